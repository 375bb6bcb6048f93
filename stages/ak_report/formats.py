"""The formats, by name. Each is imported when it is used, since arguments are parsed before Git starts."""

from __future__ import annotations

from ak_documents.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.base import Document

FORMATS = ("text", "markdown", "junit", "html", "matrix")
MOST_SHARDS = 8
_ONLY_FOR = {
    "junit": ("ak.receipt", "ak.timing-comparison", "ak.corpus-comparison"),
    "matrix": ("ak.plan",),
}


def check_format(form: str, kind: str | None) -> None:
    """Refuse a format that makes no sense for a kind of document."""
    fitting = [each for each in FORMATS if each not in _ONLY_FOR or kind in _ONLY_FOR[each]]
    if form not in fitting:
        subject = kind or "this command's result"
        message = f"the {form} format shows {', '.join(_ONLY_FOR[form])}, not {subject}"
        raise UsageError(message, f"The formats for {subject}: {', '.join(fitting)}.")


def render(
    document: Document, form: str, verbose: bool = False, colour: bool = False, most_shards: int = MOST_SHARDS
) -> bytes:
    from ak_documents.base import kind_of
    from ak_documents.codec import encode
    from ak_documents.plan import Plan
    from ak_report.view import view_of

    check_format(form, kind_of(type(document)))
    if form == "matrix":
        from ak_report.matrix import matrix_of

        assert isinstance(document, Plan)
        return encode(matrix_of(document, most_shards))
    if form == "junit":
        from ak_report.junit import render_junit

        return render_junit(document, view_of(document, verbose))
    if form == "html":
        from ak_report.page import render_page

        return render_page(document, view_of(document, verbose=True)).encode()
    if form == "markdown":
        from ak_report.markdown import render_markdown

        return render_markdown(view_of(document, verbose), verbose).encode()
    from ak_report.text import render_text

    return render_text(view_of(document, verbose), colour).encode()
