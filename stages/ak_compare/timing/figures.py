"""The statistics of times per iteration. Everything is seeded, and every figure is finite."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats  # type: ignore[import-untyped]

from ak_documents.timing import Estimate

Times = NDArray[np.float64]

# A picosecond, in ms. A mean below it counts as this much, so that a ratio always exists.
SHORTEST = 1e-9
LEAST_P = 2 / 200_000  # What the most resamples can give.
_SEED = 0
_UPPER_QUANTILE = 0.975
_CELLS_AT_ONCE = 2_000_000


def estimate(name: str, times: Times) -> Estimate:
    mean, count = float(times.mean()), len(times)
    low, median, high = np.percentile(times, [25, 50, 75])
    fence = 1.5 * (high - low) + 1e-12 * high  # Rounding must not make outliers of constant times.
    outliers = np.count_nonzero((times < low - fence) | (times > high + fence))
    interval = _around(mean, _mean_variance(times), count - 1, 0) if count > 1 else None
    return Estimate(name, mean, float(median), interval, int(outliers), times.tolist())


def delta(a: Times, b: Times) -> float:
    return _mean(b) / _mean(a) - 1


def paired_delta(a: Times, b: Times) -> float:
    """The delta of the median pair, which a stall in a few runs does not move."""
    return float(np.median(np.maximum(b, SHORTEST) / np.maximum(a, SHORTEST))) - 1


def interval(a: Times, b: Times, paired: bool) -> tuple[float, float]:
    """The 95% interval of `delta`, from the first-order error of a ratio of means."""
    change = delta(a, b)
    if paired:
        return _around(change, _mean_variance(b - (change + 1) * a) / _mean(a) ** 2, len(a) - 1, -1)
    parts = [(_mean_variance(side / _mean(a)), len(side) - 1) for side in ((change + 1) * a, b)]
    variance = sum(part for part, _ in parts)
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts) if variance else 1
    return _around(change, variance, freedom, -1)


def welch_p(a: Times, b: Times) -> float:
    if max(np.ptp(a), np.ptp(b)) <= 1e-12 * max(_mean(a), _mean(b)):
        return float(abs(delta(a, b)) < 1e-11)  # Without any spread, the means are equal or they are not.
    summaries = [figure for side in (a, b) for figure in (side.mean(), side.std(ddof=1), len(side))]
    return float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


def permutation_ps(pairs: Sequence[tuple[Times, Times]], significance: float) -> list[float]:
    """Two-sided tests of the difference of means, exact where the arrangements are few enough to list."""
    by_counts = defaultdict(list)
    for number, (a, b) in enumerate(pairs):
        by_counts[len(a), len(b)].append(number)
    found: dict[int, float] = {}
    for (count, _), numbers in by_counts.items():
        pooled = np.column_stack([np.concatenate(pairs[number]) for number in numbers])
        found |= zip(numbers, _permute(pooled, count, resamples_for(significance, len(pooled))), strict=True)
    return [found[number] for number in range(len(pairs))]


def paired_p(a: Times, b: Times, significance: float) -> tuple[float, int]:
    """A two-sided test that swaps the sides within pairs, and the direction of the change.

    Its statistic is the sum of signed ranks. With the sum of the differences, one stall would hide any slowdown.
    """
    differences = np.where(np.isclose(a, b, rtol=1e-12, atol=0), 0, b - a)
    ranks = np.sign(differences) * stats.rankdata(np.abs(differences))
    batch, resamples = max(1, _CELLS_AT_ONCE // len(a)), resamples_for(significance, len(a))
    test = stats.permutation_test(
        [ranks], np.sum, permutation_type="samples", vectorized=True, n_resamples=resamples, batch=batch, rng=_SEED
    )
    return float(test.pvalue), int(np.sign(test.statistic))


def resamples_for(significance: float, samples: int) -> int:
    """9,999: fewer past 2,000 samples, where each is slow, and more if p could not fall well under the level."""
    return math.ceil(min(max(min(10_000, 20_000_000 / samples), 20 / significance), round(2 / LEAST_P))) - 1


def can_reach(significance: float, count_a: int, count_b: int, paired: bool) -> bool:
    """Whether the most extreme arrangement of so many samples would be significant."""
    count_a, count_b = min(count_a, 2000), min(count_b, 2000)  # Enough for any level that a float can hold.
    arrangements = 2**count_a if paired else math.comb(count_a + count_b, count_a)
    return min(count_a, count_b) > 1 and 2 / arrangements < significance


def _permute(pooled: Times, count_a: int, resamples: int) -> list[float]:
    """Each column is a bench. scipy arranges row numbers, so that one matrix product serves every column."""
    rows = np.arange(len(pooled), dtype=float)

    def sum_of_b(_: Times, chosen: Times, axis: int) -> Times:
        members = np.zeros((*chosen.shape[:-1], len(pooled)))
        np.put_along_axis(members, chosen.astype(int), 1, axis)
        return members @ pooled

    batch = max(1, _CELLS_AT_ONCE // len(pooled))
    sides = (rows[:count_a], rows[count_a:])
    test = stats.permutation_test(sides, sum_of_b, vectorized=True, n_resamples=resamples, batch=batch, rng=_SEED)
    return [float(p) for p in test.pvalue]


def _mean(times: Times) -> float:
    return max(float(times.mean()), SHORTEST)


def _mean_variance(times: Times) -> float:
    return float(times.var(ddof=1)) / len(times)


def _around(centre: float, variance: float, freedom: float, least: float) -> tuple[float, float]:
    margin = float(stats.t.ppf(_UPPER_QUANTILE, freedom)) * math.sqrt(variance)
    return max(centre - margin, least), centre + margin
