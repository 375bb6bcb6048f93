"""What ak-receipt concludes."""

from typing import Literal

from ak_documents.advice import Advice
from ak_documents.base import Count, Document, Name, Part, Problem, Reason, Seconds
from ak_documents.narrowing import Tally
from ak_documents.plan import Skipped

ReceiptStatus = Literal["passed", "failed", "stale", "blocked", "interrupted", "incomplete"]
GroupStatus = Literal["passed", "flaky", "reused", "failed", "timed-out", "not-started", "not-run"]


class GroupResult(Part, frozen=True):
    """How a group ended. `rerun` is a shell command that repeats a failure from the repository root."""

    id: Name
    status: GroupStatus
    exit_code: int | None = None
    attempts: Count = 0
    duration_seconds: Seconds = 0.0
    reasons: list[Reason] = []
    detail: str = ""
    rerun: str | None = None
    tests: Tally | None = None

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "flaky", "reused")


class CheckResult(Part, frozen=True):
    """How an active policy check ended."""

    id: Name
    status: Literal["passed", "failed", "not-run", "unresolved"]
    groups: list[str] = []


class Receipt(Document, frozen=True, kw_only=True, tag="ak.receipt"):
    """The verdict on one revision: what ran, what did not, and why. It holds no command output."""

    status: ReceiptStatus
    revision: str
    source_fingerprint: str
    manifest_fingerprint: str
    policy_fingerprint: str
    broadened: bool
    duration_seconds: Seconds
    cost: float | None = None
    signal: int | None = None
    required_checks: list[CheckResult] = []
    groups: list[GroupResult]
    skipped: list[Skipped] = []
    fallback_reasons: list[Problem] = []
    problems: list[Problem] = []
    semantic: Advice | None = None

    @property
    def exit_status(self) -> int:
        return int(self.status != "passed")
