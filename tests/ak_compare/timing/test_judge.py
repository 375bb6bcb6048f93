"""Verdicts and figures, against known values."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ak_compare.timing.judge import judge
from ak_documents.baseline import Baseline, Provenance, Series
from ak_documents.bench_config import Thresholds
from ak_documents.codec import decode, encode
from ak_documents.timing import Samples, Side, TimingComparison
from ak_report.formats import render

STEADY = [10 + number / 100 for number in range(10)]


def side(label, benches, machine=None):
    series = {name: Series(len(times), [1] * len(times), times) for name, times in benches.items()}
    return Side(label, Baseline(benches=series, provenance=Provenance(machine=machine)))


def compare(a, b, paired=False, **thresholds):
    return judge(Samples(a=side("a", {"x": a}), b=side("b", {"x": b}), paired=paired), Thresholds(**thresholds))


def scaled(times, factor):
    return [time * factor for time in times]


def test_welch_matches_a_known_value():
    # t = -2.46 on 25.0 degrees of freedom.
    a = [27.5, 21.0, 19.0, 23.6, 17.0, 17.9, 16.9, 20.1, 21.9, 22.6, 23.1, 19.6, 19.0, 21.7, 21.4]
    b = [27.1, 22.0, 20.8, 23.4, 23.4, 23.5, 25.8, 22.0, 24.8, 20.2, 21.9, 22.1, 22.9, 20.5, 24.4]
    (bench,) = compare(a, b).benches
    assert bench.welch_p == pytest.approx(0.021, abs=0.0005)
    assert bench.permutation_p == pytest.approx(0.021, abs=0.006)
    assert bench.delta == pytest.approx(344.8 / 312.3 - 1)
    assert bench.verdict == "slower"


@pytest.mark.parametrize(
    ("a", "b", "p"),
    [
        ([1, 2, 3, 4], [11, 12, 13, 14], 2 / 70),
        ([1, 2, 3, 5], [4, 6, 7, 8], 4 / 70),
        ([1, 2, 3], [11, 12, 13, 14, 15, 16], 2 / 84),
        ([0.1, 0.1, 0.1, 0.3], [0.3, 0.3, 0.3, 0.3], 10 / 70),
    ],
)
def test_small_permutation_tests_are_exact(a, b, p):
    assert compare(a, b).benches[0].permutation_p == pytest.approx(p)
    assert compare(b, a).benches[0].permutation_p == pytest.approx(p)


def test_intervals_are_students():
    (bench,) = compare([10] * 5, [11, 12, 13, 14, 15]).benches
    margin = 2.776445 * math.sqrt(2.5 / 5)
    assert bench.b.interval == pytest.approx((13 - margin, 13 + margin))
    assert bench.interval == pytest.approx((0.3 - margin / 10, 0.3 + margin / 10))


def test_times_are_per_iteration_and_outliers_stay_in():
    run = Baseline(benches={"x": Series(6, [1, 2, 4, 8, 1, 1], [1, 2, 4, 8, 1, 7])})
    (bench,) = judge(Samples(b=Side("b", run)), Thresholds()).benches
    assert (bench.times, bench.mean, bench.median, bench.outliers) == ([1, 1, 1, 1, 1, 7], 2, 1, 1)


@pytest.mark.parametrize(
    ("factor", "thresholds", "verdict", "status"),
    [
        (1, {}, "no-change", 0),
        (1.2, {}, "slower", 1),
        (0.8, {}, "faster", 0),
        (1.005, {}, "no-change", 0),
        (1.005, {"noise_threshold": 0.001}, "slower", 1),
        (1.2, {"noise_threshold": 0.3}, "no-change", 0),
        (1.2, {"fail_above": 0.25}, "slower", 0),
        (1.2, {"fail_above": 0.15}, "slower", 1),
    ],
)
@pytest.mark.parametrize("paired", [False, True])
def test_a_change_is_significant_and_outside_the_noise(factor, thresholds, verdict, status, paired):
    comparison = compare(STEADY * 2, scaled(STEADY * 2, factor), paired, **thresholds)
    assert (comparison.benches[0].verdict, comparison.exit_status) == (verdict, status)


def test_both_tests_must_be_significant():
    (bench,) = compare([1, 2, 3, 4, 5], [6, 7, 8, 9, 100]).benches
    assert bench.permutation_p < 0.05 < bench.welch_p
    assert bench.verdict == "no-change"


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ([5] * 10, [5] * 10, "no-change"),
        ([0.3] * 10, [0.1 + 0.2] * 10, "no-change"),
        ([5] * 10, [6] * 10, "slower"),
        ([5] * 10, STEADY, "slower"),
        ([0] * 10, [0] * 10, "no-change"),
        ([0] * 10, STEADY, "slower"),
        (STEADY, [0] * 10, "faster"),
    ],
)
def test_constant_and_zero_times_have_an_answer(a, b, verdict):
    assert compare(a, b, noise_threshold=0).benches[0].verdict == verdict
    assert compare(a * 2, b * 2, paired=True, noise_threshold=0).benches[0].verdict == verdict


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.floats(0, 1e15)] * 2), min_size=6, max_size=6), st.booleans())
def test_every_figure_is_finite_and_can_be_shown(pairs, paired):
    a, b = (list(times) * (1 + paired) for times in zip(*pairs, strict=True))
    comparison = compare(a, b, paired)
    (bench,) = comparison.benches
    assert all(map(math.isfinite, [bench.delta, *bench.interval, bench.welch_p, bench.permutation_p]))
    assert bench.interval[0] <= bench.delta <= bench.interval[1]
    assert decode(encode(comparison), TimingComparison, "test") == comparison
    assert b"nan" not in render(comparison, "text")


@pytest.mark.parametrize(
    ("count", "paired", "level", "needed"),
    [(3, False, 0.05, 4), (1, False, 0.05, 4), (4, False, 0.01, 5), (10, True, 0.05, 6)],
)
def test_too_few_samples_are_skipped_with_the_count_needed(count, paired, level, needed):
    comparison = compare(STEADY[:count], scaled(STEADY[:count], 10), paired, significance_level=level)
    (bench,) = comparison.benches
    assert (bench.verdict, bench.delta, bench.interval, bench.welch_p) == ("skipped", None, None, None)
    assert f"At least {needed} a side" in comparison.warnings[0]
    assert comparison.exit_status == 1


def test_a_strict_level_gets_the_resamples_that_it_needs():
    assert compare(STEADY * 2, scaled(STEADY * 2, 2), significance_level=1e-4).benches[0].verdict == "slower"


def test_pairs_see_through_drift():
    a = [10 + number for number in range(20)]
    (bench,) = compare(a, scaled(a, 1.05), paired=True).benches
    assert [each.permutation_p for each in bench.rounds] == [2 / 2**10] * 2
    assert (bench.verdict, bench.paired_delta) == ("slower", pytest.approx(0.05))
    assert bench.welch_p > 0.5


@pytest.mark.parametrize("second", [1, 0.9])
def test_both_rounds_must_agree(second):
    comparison = compare(STEADY * 2, scaled(STEADY, 1.5) + scaled(STEADY, second), paired=True)
    assert comparison.benches[0].verdict == "no-change"
    assert "too noisy to rule out" in comparison.warnings[0]


def test_one_stall_does_not_hide_a_slowdown():
    comparison = compare([500, *(STEADY * 6)[1:]], scaled(STEADY * 6, 1.1), paired=True, fail_above=0.05)
    assert (comparison.benches[0].verdict, comparison.exit_status) == ("slower", 1)
    assert "median pair changed +10.0%" in comparison.warnings[0]


def test_the_answer_depends_on_a_bench_alone():
    chance = random.Random(1)
    a, b = ({name: [chance.gauss(10, 1) for _ in range(20)] for name in "xyz"} for _ in range(2))
    together = judge(Samples(a=side("a", a), b=side("b", b)), Thresholds())
    assert [each.permutation_p for each in together.benches] == [
        compare(a[name], b[name]).benches[0].permutation_p for name in "xyz"
    ]


def test_benches_on_one_side_are_listed_and_none_in_common_fails():
    comparison = judge(Samples(a=side("a", {"old": STEADY}), b=side("b", {"fresh": STEADY})), Thresholds())
    assert ([each.name for each in comparison.new], comparison.missing) == (["fresh"], ["old"])
    assert comparison.exit_status == 1
    assert b"nothing was compared" in render(comparison, "text")


@pytest.mark.parametrize(("other", "warned"), [("arm", True), ("x86", False), (None, False)])
def test_another_machine_is_a_warning(other, warned):
    samples = Samples(a=side("a", {"x": STEADY}, other), b=side("b", {"x": STEADY}, "x86"))
    comparison = judge(samples, Thresholds())
    assert (any("different machines" in each for each in comparison.warnings), comparison.exit_status) == (warned, 0)


def test_a_suite_shows_deltas_against_its_first_and_never_fails():
    b = side("b", {"s/one": STEADY, "s/two": scaled(STEADY, 3)})
    summary = judge(Samples(b=b, suites={"s": ["s/one", "s/two"]}), Thresholds())
    assert [(each.name, each.first, each.delta) for each in summary.suites] == [("s/two", "s/one", pytest.approx(2))]
    assert summary.exit_status == 0
    assert b"+200.0%" in render(summary, "text")
