"""A corpus: changes whose effect on the tests is known."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from ak_documents.base import Argv, Count, Document, Name, Part
from ak_documents.manifest import Check, Manifest

ExitCode = Annotated[int, Meta(ge=1, le=125)]


class Source(Part, frozen=True, omit_defaults=True):
    """A folder, relative to the corpus file, as it is now or at a commit.

    With `borrow`, workspaces get its ignored dependencies and built files. By default they do unless there is a setup.
    """

    path: Annotated[str, Meta(min_length=1)]
    revision: Name | None = None
    borrow: bool | None = None


class CasePolicy(Part, frozen=True, omit_defaults=True):
    """A policy, which within a corpus need not repeat its version."""

    kind: Literal["ak.policy"] = "ak.policy"
    schema_version: Literal[1] = 1
    schema_url: str | UnsetType = msgspec.field(default=UNSET, name="$schema")
    checks: list[Check] = []


class Case(Part, frozen=True, kw_only=True, omit_defaults=True):
    """A base (`files`, on top of `source`), `changes` to it, and the groups that then fail. Null deletes a file."""

    id: Name
    description: str | None = None
    source: Source | None = None
    files: dict[str, str | None] = {}
    changes: dict[str, str | None]
    manifest: Manifest
    policy: CasePolicy | None = None
    setup: list[Argv] = []
    expected_failures: list[str]
    expected_exit_codes: dict[str, ExitCode] = {}


class Dropped(Part, frozen=True):
    """Faults that made no case. `abnormal` ones ended a group in a way that no oracle accepts, such as a signal."""

    harmless: Count = 0
    hanging: Count = 0
    flaky: Count = 0
    abnormal: Count = 0


class Generation(Part, frozen=True):
    """How ak-mutate made a corpus."""

    seed: int
    requested: Count
    dropped: Dropped


class Corpus(Document, frozen=True, kw_only=True, tag="ak.corpus"):
    """Cases, each tried `repetitions` times with and without selection."""

    schema_version: Literal[1]
    description: str | UnsetType = UNSET
    repetitions: Annotated[int, Meta(ge=1, le=1000)] = 3
    generation: Generation | UnsetType = UNSET
    cases: Annotated[list[Case], Meta(min_length=1, max_length=100_000)]
