"""What ak-bench observes on a corpus, and what ak-compare makes of it."""

from typing import Annotated, Literal

from msgspec import Meta

from ak_documents.advice import Advice
from ak_documents.base import Count, Document, Name, Part, Problem, Seconds
from ak_documents.classification import ClassAdvice
from ak_documents.corpus import ExitCode
from ak_documents.events import Attempt
from ak_documents.plan import Skipped
from ak_documents.receipt import GroupResult
from ak_documents.replay import ReplayOutcome

ArmName = Literal["baseline", "selection"]
Verdict = Literal["passed", "failed", "invalid"]


class SetupStep(Part, frozen=True):
    """One setup command. `exit_code` is null unless it exited by itself."""

    argv: list[str]
    exit_code: int | None
    duration_seconds: Seconds


class Arm(Part, frozen=True, kw_only=True):
    """One run of a case in a fresh workspace. `problems` kept it from running, or spoiled it.

    `selected` and `skipped` are the plan's; `groups` also has those that a failure added. For the selection arm,
    `duration_seconds` is planning and the planned run, and `broadening_seconds` what a failure added. For the baseline
    it is the commands of `full_suite` and the safety groups.
    """

    problems: list[Problem] = []
    setup: list[SetupStep] = []
    selected: list[str] = []
    skipped: list[Skipped] = []
    fallback_reasons: list[Problem] = []
    groups: list[GroupResult] = []
    attempts: list[Attempt] = []
    duration_seconds: Seconds = 0.0
    planning_seconds: Seconds = 0.0
    broadening_seconds: Seconds = 0.0
    first_failure_seconds: Seconds | None = None
    semantic: Advice | None = None


class Trial(Part, frozen=True, kw_only=True):
    """Both arms, in the order that they ran."""

    number: Count
    order: list[ArmName]
    baseline: Arm
    selection: Arm


class ChangedPath(Part, frozen=True):
    """A path that a case changes, the groups that own it, and those that have it in `test_paths`."""

    path: str
    owners: list[str] = []
    testers: list[str] = []


class CaseFacts(Part, frozen=True, kw_only=True):
    """`expected` is the oracle: the exit code of each group that must fail.

    `recording` is null unless a group narrows; then it is "recorded", or why the base could not be recorded.
    `classes` is the classifier advice of a replay.
    """

    id: Name
    expected: dict[str, ExitCode]
    changes: list[ChangedPath] = []
    recording: str | None = None
    classes: list[ClassAdvice] = []


class CaseTrials(CaseFacts, frozen=True, kw_only=True):
    """A case, and what happened each time that it was tried."""

    trials: Annotated[list[Trial], Meta(min_length=1)]


class Trials(Document, frozen=True, kw_only=True, tag="ak.trials"):
    """The trials of a corpus, not yet judged."""

    cases: Annotated[list[CaseTrials], Meta(min_length=1)]


class JudgedTrial(Trial, frozen=True, kw_only=True):
    """A trial with any `problems` is invalid, and says nothing about misses."""

    valid: bool
    problems: list[Problem] = []
    missed: list[str] = []
    found_by_broadening: list[str] = []


class Gap(Part, frozen=True):
    """Why the planned run did not find a group's failure, and what to change.

    An edge from the group to any one of `depends_on` would have selected it.
    """

    group: Name
    reason: str
    remedy: str
    depends_on: list[str] = []


class CaseVerdict(CaseFacts, frozen=True, kw_only=True):
    """`gaps` explains each group of `missed` and `found_by_broadening`."""

    status: Verdict
    missed: list[str]
    found_by_broadening: list[str]
    gaps: list[Gap] = []
    trials: Annotated[list[JudgedTrial], Meta(min_length=1)]


class CorpusComparison(Document, frozen=True, kw_only=True, tag="ak.corpus-comparison"):
    """Selection against the oracle. It describes one corpus: not coverage, and not savings in production."""

    status: Verdict
    missed_regressions: Count
    invalid_trials: Count
    cost: float | None = None
    semantic: ReplayOutcome | None = None
    cases: list[CaseVerdict]

    @property
    def exit_status(self) -> int:
        return int(self.status != "passed")
