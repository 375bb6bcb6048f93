"""What ak-run reports, one document to a line."""

from typing import Annotated, Literal

from msgspec import Meta

from ak_documents.base import Document, Name, Part, Problem, Seconds
from ak_documents.narrowing import Tally
from ak_documents.plan import Plan

AttemptStatus = Literal["passed", "reused", "failed", "timed-out", "not-started"]


class Shard(Part, frozen=True):
    """Share `index` of `count`, from 1."""

    index: Annotated[int, Meta(ge=1, le=10_000)] = 1
    count: Annotated[int, Meta(ge=1, le=10_000)] = 1


class RunStart(Document, frozen=True, kw_only=True, tag="ak.run-start"):
    """The first event: the plan, and the groups of it that this run takes."""

    plan: Plan
    shard: Shard = Shard()
    groups: list[str]


class Attempt(Document, frozen=True, kw_only=True, tag="ak.attempt"):
    """One finished try of a group.

    `number` counts retries from 1, and is 0 when no command was needed. `broadening` marks a try that only an
    earlier failure asked for. `finished_at` is seconds since the run began.
    """

    group: Name
    number: int
    status: AttemptStatus
    argv: list[str]
    exit_code: int | None = None
    signal: int | None = None
    duration_seconds: Seconds = 0.0
    finished_at: Seconds = 0.0
    broadening: bool = False
    detail: str = ""
    rerun: str | None = None
    tests: Tally | None = None

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "reused")


class RunEnd(Document, frozen=True, kw_only=True, tag="ak.run-end"):
    """The last event. Events without one were cut off."""

    status: Literal["passed", "failed", "stale", "blocked", "interrupted"]
    duration_seconds: Seconds
    broadened: bool = False
    signal: int | None = None
    problems: list[Problem] = []

    @property
    def exit_status(self) -> int:
        return 128 + self.signal if self.signal else int(self.status != "passed")


Event = RunStart | Attempt | RunEnd
