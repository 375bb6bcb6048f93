"""What ak-diff finds."""

from typing import Literal

from ak_documents.advice import Advice
from ak_documents.base import Document, Part, Problem

REQUESTED = Problem("requested", "--all asked for the full suite")


class Change(Part, frozen=True, omit_defaults=True):
    """One changed path, relative to the repository root.

    `digest` identifies the contents of a local change, and is absent for one that is only committed.
    `committed` marks a local change to a path that the commits changed too.
    `path_base64` holds the bytes of a name that is not UTF-8.
    """

    path: str
    path_base64: str | None = None
    type: Literal["file", "symlink", "submodule"] = "file"
    digest: str | None = None
    untracked: bool = False
    artifact: bool = False
    committed: bool = False

    @property
    def is_source(self) -> bool:
        return self.committed or not self.artifact


class Changes(Document, frozen=True, kw_only=True, tag="ak.changes"):
    """The paths that differ between a base and the checkout. With any `doubts`, the list may be incomplete."""

    source_fingerprint: str
    head_commit: str
    base: str | None = None
    base_commit: str | None = None
    changes: list[Change]
    doubts: list[Problem] = []
    semantic: Advice | None = None
