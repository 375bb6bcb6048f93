"""The formats, by name."""

from ak_documents.base import Document
from ak_report.text import render_text
from ak_report.view import view_of

FORMATS = ("text",)


def render(document: Document, form: str, verbose: bool = False, colour: bool = False) -> bytes:
    return render_text(view_of(document, verbose), colour).encode()
