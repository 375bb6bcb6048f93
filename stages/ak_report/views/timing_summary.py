"""A timing run with nothing to compare it with, and the parts that a comparison shares."""

from ak_documents.timing import Estimate, SuiteDelta, TimingSummary
from ak_report.view import Block, Note, Row, Table, View, abridged

_UNITS = [(1e3, "s"), (1.0, "ms"), (1e-3, "µs"), (1e-6, "ns")]


def view(summary: TimingSummary, verbose: bool) -> View:
    blocks = estimate_blocks(summary.benches, "Bench", verbose) + suite_blocks(summary.suites, verbose)
    return View(f"Timed {benches(len(summary.benches))}", "plain", blocks + warning_notes(summary.warnings, verbose))


def estimate_blocks(estimates: list[Estimate], heading: str, verbose: bool) -> list[Block]:
    rows = [Row([each.name, time(each.mean), _interval(each), time(each.median), *_counts(each)]) for each in estimates]
    headings = [heading, "Mean", "95% interval", "Median", "Samples", "Outliers"]
    return abridged(Table(headings, rows, headed=True), verbose) if rows else []


def suite_blocks(deltas: list[SuiteDelta], verbose: bool) -> list[Block]:
    rows = [Row([each.name, each.first, change(each.delta), span(each.interval), each.verdict]) for each in deltas]
    headings = ["In a suite", "Against", "Change", "95% interval", "Verdict"]
    return abridged(Table(headings, rows, headed=True), verbose) if rows else []


def warning_notes(warnings: list[str], verbose: bool) -> list[Block]:
    listed = warnings if verbose else warnings[:20]
    notes: list[Block] = [Note(f"Warning: {warning}", tone="doubt") for warning in listed]
    rest = len(warnings) - len(listed)
    return notes + [Note(f"and {rest:,} more (-V lists them)", tone="faint")] * bool(rest)


def time(milliseconds: float) -> str:
    size, unit = next((each for each in _UNITS if milliseconds >= each[0]), _UNITS[-1])
    number = milliseconds / size
    return f"{number:.{3 if number < 10 else 2 if number < 100 else 1}f} {unit}"


def change(delta: float | None) -> str:
    return "" if delta is None else f"{delta:+.1%}" if delta < 10 else f"×{delta + 1:.3g}"


def span(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(change, interval or ()))


def benches(count: int) -> str:
    return f"{count:,} bench" + "es" * (count != 1)


def _interval(estimate: Estimate) -> str:
    return " to ".join(map(time, estimate.interval or ()))


def _counts(estimate: Estimate) -> list[str]:
    return [f"{len(estimate.times):,}", f"{estimate.outliers:,}"]
