"""What `ak test check` finds in a manifest."""

from typing import Literal

from ak_documents.base import Count, Document, Part, Probability


class Finding(Part, frozen=True):
    """An `error` could skip a test that should run, or blocks every plan. A `warning` costs time or clarity."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    hint: str
    group: str | None = None
    paths: list[str] = []


class PastCommit(Part, frozen=True):
    """What today's manifest selects for one commit. `fallback_reasons` holds codes."""

    commit: str
    subject: str
    selected: list[str]
    share: Probability
    fallback_reasons: list[str] = []


class BroadeningPath(Part, frozen=True):
    path: str
    commits: Count


class History(Part, frozen=True):
    """Newest commit first. `mean_share` is null if there was no commit to plan."""

    requested: Count
    commits: list[PastCommit]
    mean_share: Probability | None
    broadening_paths: list[BroadeningPath]


class Audit(Document, frozen=True, kw_only=True, tag="ak.audit"):
    """A manifest held against the repository's files, policy and metadata."""

    status: Literal["passed", "failed"]
    groups: Count
    findings: list[Finding]
    history: History | None = None

    @property
    def exit_status(self) -> int:
        return int(self.status != "passed")
