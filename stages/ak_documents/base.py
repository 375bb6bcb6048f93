"""What all documents share."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

Name = Annotated[str, Meta(min_length=1, max_length=500)]
Argv = Annotated[list[str], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
Seconds = Annotated[float, Meta(ge=0)]
Probability = Annotated[float, Meta(ge=0, le=1)]


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An object inside a document. An unknown key is an error, since an ignored one could skip tests."""


class Document(Part, frozen=True, kw_only=True, tag_field="kind"):
    """Subclass with `frozen=True, kw_only=True, tag="ak.NAME"`; kw_only keeps `schema_version` second."""

    schema_version: Literal[1] = 1
    schema_url: str | UnsetType = msgspec.field(default=UNSET, name="$schema")

    @property
    def exit_status(self) -> int:
        """How a command that prints or forwards this document exits."""
        return 0


def kind_of(shape: type[Document]) -> str:
    return str(shape.__struct_config__.tag)


class Reason(Part, frozen=True):
    """Why a group is selected or skipped: a code for programs and a phrase for people."""

    code: str
    message: str


class Problem(Part, frozen=True):
    """Something that broadened a plan or spoiled a run, with its remedy."""

    code: str
    message: str
    hint: str = ""
    paths: list[str] = []


class Error(Document, frozen=True, kw_only=True, tag="ak.error"):
    """An error, as written to standard error under --json."""

    error: str
    error_code: str
    exit_code: int
    hint: str = ""

    @property
    def exit_status(self) -> int:
        return 1
