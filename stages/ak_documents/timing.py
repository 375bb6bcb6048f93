"""Timing samples, and what ak-compare makes of them. Times are milliseconds per iteration; deltas are B/A − 1."""

from typing import Literal

from ak_documents.base import Count, Document, Part, Probability
from ak_documents.baseline import Baseline
from ak_documents.bench_config import Thresholds

ROUNDS = 2
Verdict = Literal["faster", "slower", "no-change", "skipped"]


class Side(Part, frozen=True):
    """One side's samples, and what to call it."""

    label: str
    run: Baseline


class Samples(Document, frozen=True, kw_only=True, tag="ak.samples"):
    """What ak-bench measured (b), and what to compare it with (a).

    `paired`: sample i of a and of b were taken together, and each half of the samples is a round.
    `equal_counts`: a bench whose counts differ is skipped. `suites`: each suite's benches, in order.
    `missing`: benches that only a has, and that were not timed.
    """

    a: Side | None = None
    b: Side
    paired: bool = False
    equal_counts: bool = False
    suites: dict[str, list[str]] = {}
    missing: list[str] = []
    thresholds: Thresholds = Thresholds()
    warnings: list[str] = []


class Estimate(Part, frozen=True):
    """One bench on one side. `interval` is the mean's, at 95%. Outliers lie past Tukey's fences, and stay in."""

    name: str
    mean: float
    median: float
    interval: tuple[float, float] | None
    outliers: Count
    times: list[float]


class Round(Part, frozen=True):
    """One round of a paired comparison."""

    delta: float
    permutation_p: Probability


class Difference(Part, frozen=True):
    """How B differs from A. The figures are null if the bench was skipped; `rounds` and `paired_delta` need pairs."""

    name: str
    verdict: Verdict
    delta: float | None = None
    interval: tuple[float, float] | None = None
    welch_p: Probability | None = None
    permutation_p: Probability | None = None
    paired_delta: float | None = None
    rounds: list[Round] = []
    fails: bool = False
    a: Estimate | None = None
    b: Estimate | None = None


class SuiteDelta(Part, frozen=True):
    """A bench against the first of its suite. It never fails a run."""

    name: str
    first: str
    verdict: Verdict
    delta: float | None
    interval: tuple[float, float] | None


class TimingSummary(Document, frozen=True, kw_only=True, tag="ak.timing-summary"):
    """A run with nothing to compare it with."""

    benches: list[Estimate]
    suites: list[SuiteDelta] = []
    warnings: list[str] = []


class TimingComparison(Document, frozen=True, kw_only=True, tag="ak.timing-comparison"):
    """The benches that A and B share, those that only B has (`new`) and those that only A has (`missing`)."""

    a: str
    b: str
    paired: bool = False
    thresholds: Thresholds = Thresholds()
    benches: list[Difference]
    new: list[Estimate] = []
    missing: list[str] = []
    suites: list[SuiteDelta] = []
    warnings: list[str] = []

    @property
    def exit_status(self) -> int:
        compared = [bench for bench in self.benches if bench.verdict != "skipped"]
        return int(not compared or any(bench.fails for bench in compared))
