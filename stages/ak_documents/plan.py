"""What ak-plan decides."""

from typing import Literal

from ak_documents.advice import Advice
from ak_documents.base import Count, Document, Name, Part, Problem, Reason, Seconds
from ak_documents.narrowing import Narrowing


class Selected(Part, frozen=True):
    """A group that must run. `tests` is null for the whole group; `via` is the dependency that carried the change."""

    id: Name
    reasons: list[Reason]
    tests: list[str] | None = None
    narrowing: Narrowing | None = None
    via: str | None = None
    estimated_seconds: Seconds | None = None


class Skipped(Part, frozen=True):
    """A group that the changes cannot affect."""

    id: Name
    reasons: list[Reason]


class RequiredCheck(Part, frozen=True):
    """An active policy check, and the groups that satisfy it."""

    id: Name
    groups: list[str]


class Plan(Document, frozen=True, kw_only=True, tag="ak.plan"):
    """The groups to run, in order, and why.

    `manifest` and `policy` are null for a file outside the repository. `artifacts` are paths named by the planning
    command's flags: while untracked, they are no part of the source.
    """

    status: Literal["executable", "blocked"]
    source_fingerprint: str
    manifest_fingerprint: str
    policy_fingerprint: str
    head_commit: str
    base: str | None = None
    base_commit: str | None = None
    manifest: str | None = None
    policy: str | None = None
    artifacts: list[str] = []
    changed_files: Count = 0
    selected: list[Selected]
    skipped: list[Skipped]
    fallback_reasons: list[Problem] = []
    required_checks: list[RequiredCheck] = []
    unresolved_checks: list[str] = []
    semantic: Advice | None = None

    @property
    def exit_status(self) -> int:
        return int(self.status != "executable")
