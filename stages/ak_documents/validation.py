"""What `ak validate` answers when it finds no fault."""

from ak_documents.base import Document, Part


class ValidFile(Part, frozen=True):
    path: str
    kind: str


class Validation(Document, frozen=True, kw_only=True, tag="ak.validation"):
    """Files that match their schemas."""

    files: list[ValidFile]
