"""From samples to verdicts."""

from itertools import count

import numpy as np
from msgspec.structs import replace

from ak_compare.timing import figures
from ak_compare.timing.figures import Times
from ak_core.terminal import plural, some
from ak_documents.bench_config import Thresholds
from ak_documents.errors import AkError
from ak_documents.timing import ROUNDS, Difference, Round, Samples, Side, SuiteDelta, TimingComparison, TimingSummary

Pair = tuple[str, Times, Times]


def judge(samples: Samples, thresholds: Thresholds) -> TimingComparison | TimingSummary:
    b = _times(samples.b)
    suites = _suites(samples.suites, b, thresholds)
    if not (first := samples.a):
        if not b:
            raise AkError("the samples hold no bench", "See the stage before.")
        estimates = [figures.estimate(name, times) for name, times in b.items()]
        return TimingSummary(benches=estimates, suites=suites, warnings=samples.warnings)
    a = _times(first)
    shared = [(name, a[name], b[name]) for name in b if name in a]
    obstacles = {name: _obstacle(len(x), len(y), samples, thresholds) for name, x, y in shared}
    ready = [pair for pair in shared if not obstacles[pair[0]]]
    judged = [_paired(pair, thresholds) for pair in ready] if samples.paired else _unpaired(ready, thresholds)
    found = {each.name: each for each in judged}
    benches = [
        replace(found.get(name, Difference(name, "skipped")), a=figures.estimate(name, x), b=figures.estimate(name, y))
        for name, x, y in shared
    ]
    new, missing = [name for name in b if name not in a], [name for name in a if name not in b] + samples.missing
    warnings = samples.warnings + _other_machines(first, samples.b, list(obstacles))
    warnings += [f'"{name}" was skipped: {reason}' for name, reason in obstacles.items() if reason]
    warnings += [f'"{each.name}" {doubt}' for each in benches if (doubt := _doubt(each, thresholds))]
    warnings += [f"New, so not compared: {some(new, 20)}."] * bool(new)
    warnings += [f"Only in {first.label}: {some(missing, 20)}."] * bool(missing)
    warnings += [f"{first.label} and {samples.b.label} have no bench in common."] * (not shared)
    return TimingComparison(
        a=first.label,
        b=samples.b.label,
        paired=samples.paired,
        thresholds=thresholds,
        benches=benches,
        new=[figures.estimate(name, b[name]) for name in new],
        missing=missing,
        suites=suites,
        warnings=warnings,
    )


def _times(side: Side) -> dict[str, Times]:
    return {name: np.array(series.per_iteration()) for name, series in side.run.check(side.label).benches.items()}


def _unpaired(pairs: list[Pair], thresholds: Thresholds) -> list[Difference]:
    differences = []
    tests = figures.permutation_ps([pair[1:] for pair in pairs], thresholds.significance_level)
    for (name, a, b), p in zip(pairs, tests, strict=True):
        delta, welch = figures.delta(a, b), figures.welch_p(a, b)
        plain = Difference(name, "no-change", delta, figures.interval(a, b, False), welch, p)
        is_significant = max(welch, p) < thresholds.significance_level
        differences.append(_changed(plain, delta, thresholds) if is_significant else plain)
    return differences


def _paired(pair: Pair, thresholds: Thresholds) -> Difference:
    """A change only if every round finds it. The bench's p-value is that of its weakest round."""
    name, a, b = pair
    halves = list(zip(np.split(a, ROUNDS), np.split(b, ROUNDS), strict=True))
    tests = [figures.paired_p(x, y, thresholds.significance_level) for x, y in halves]
    rounds = [Round(figures.delta(x, y), p) for (x, y), (p, _) in zip(halves, tests, strict=True)]
    delta, typical, weakest = figures.delta(a, b), figures.paired_delta(a, b), max(p for p, _ in tests)
    interval, welch = figures.interval(a, b, True), figures.welch_p(a, b)
    plain = Difference(name, "no-change", delta, interval, welch, weakest, typical, rounds)
    agree = all(direction * typical > 0 for _, direction in tests)
    # Two folders differ a little in speed, and ranks can see it even where a stall has widened the interval.
    if agree and weakest < thresholds.significance_level and abs(typical) > thresholds.noise_threshold:
        return _changed(plain, max(typical, delta) if typical > 0 else typical, thresholds)
    return plain


def _changed(significant: Difference, size: float, thresholds: Thresholds) -> Difference:
    assert significant.interval
    if max(map(abs, significant.interval)) <= thresholds.noise_threshold:
        return significant
    fails = size > 0 and size >= thresholds.fail_above
    return replace(significant, verdict="slower" if size > 0 else "faster", fails=fails)


def _obstacle(count_a: int, count_b: int, samples: Samples, thresholds: Thresholds) -> str | None:
    """Why these counts cannot be compared. With too few samples even a tenfold slowdown would read as no change."""
    level, paired = thresholds.significance_level, samples.paired
    if paired and (count_a != count_b or count_a % ROUNDS):
        return f"{count_a} and {count_b} samples do not make {ROUNDS} rounds of pairs."
    if samples.equal_counts and count_a != count_b:
        return f"the baseline has {plural(count_a, 'sample')} and this run {count_b}. Use --samples {count_a}."
    if paired:
        count_a = count_b = count_a // ROUNDS
    if figures.can_reach(level, count_a, count_b, paired):
        return None
    needed = next(size for size in count(2) if figures.can_reach(level, size, size, paired))
    remedy = f"At least {needed} a side{' per round' * paired} are needed (--samples {needed})."
    return f"{count_a} and {count_b} samples cannot reach p < {level:g}. {remedy}"


def _doubt(bench: Difference, thresholds: Thresholds) -> str | None:
    """What a reader of the verdict alone would miss."""
    if not (bench.a and bench.b and bench.interval and bench.delta is not None):
        return None
    if min(bench.a.mean, bench.b.mean) < figures.SHORTEST:
        return "has a mean time of zero, which counts as one picosecond."
    if bench.verdict != "no-change":
        if bench.paired_delta and bench.paired_delta * bench.delta < 0:
            return f"has outliers that pull its mean the other way; its median pair changed {bench.paired_delta:+.1%}."
        return None
    if bench.permutation_p == figures.LEAST_P >= thresholds.significance_level:
        return f"has the least p-value that resampling can give, {figures.LEAST_P:g}. Choose a larger --significance."
    if bench.interval[1] > max(0.1, thresholds.fail_above, thresholds.noise_threshold):
        return f"is too noisy to rule out a slowdown of {bench.interval[1]:.0%}. More samples would narrow that."
    return None


def _other_machines(a: Side, b: Side, names: list[str]) -> list[str]:
    machines = dict.fromkeys((a.run.machine_of(name), b.run.machine_of(name)) for name in names)
    return [
        f"The two sides were timed on different machines: {a.label} on {first}; {b.label} on {second}."
        for first, second in machines
        if first and second and first != second
    ]


def _suites(suites: dict[str, list[str]], times: dict[str, Times], thresholds: Thresholds) -> list[SuiteDelta]:
    deltas = []
    for names in suites.values():
        present = [name for name in names if name in times]
        for name in present[1:]:
            a, b = times[present[0]], times[name]
            if figures.can_reach(thresholds.significance_level, len(a), len(b), False):
                (found,) = _unpaired([(name, a, b)], thresholds)
                deltas.append(SuiteDelta(name, present[0], found.verdict, found.delta, found.interval))
            else:
                deltas.append(SuiteDelta(name, present[0], "skipped", None, None))
    return deltas
