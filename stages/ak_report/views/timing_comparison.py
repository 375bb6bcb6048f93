"""A timing comparison: each bench's change, how sure it is, and what could not be compared."""

from collections import Counter

from ak_documents.timing import Difference, TimingComparison
from ak_report.view import Note, Row, Table, Tone, View, abridged
from ak_report.views.timing_summary import change, estimate_blocks, span, suite_blocks, time, warning_notes

_HEADINGS = ["Bench", "Before", "After", "Change", "95% interval", "Median pair", "p", "Outliers", "Verdict"]
_TONES: dict[str, Tone] = {"faster": "good", "slower": "doubt", "no-change": "plain", "skipped": "doubt"}


def view(comparison: TimingComparison, verbose: bool) -> View:
    rows = [_row(bench, comparison.paired) for bench in comparison.benches]
    blocks = abridged(Table(_HEADINGS, rows, headed=True), verbose) if rows else []
    blocks += estimate_blocks(comparison.new, "New", verbose) + suite_blocks(comparison.suites, verbose)
    if any(bench.verdict == "slower" and not bench.fails for bench in comparison.benches):
        blocks.append(Note(f"A slowdown under {comparison.thresholds.fail_above:.1%} passes (--fail-above)."))
    blocks += warning_notes(comparison.warnings, verbose)
    return View(_headline(comparison), "bad" if comparison.exit_status else "good", blocks)


def _headline(comparison: TimingComparison) -> str:
    counts = Counter[str](bench.verdict for bench in comparison.benches)
    words = {"slower": "slower", "faster": "faster", "no-change": "with no change", "skipped": "skipped"}
    parts = [f"{counts[verdict]:,} {word}" for verdict, word in words.items() if verdict in counts]
    parts += [f"{len(comparison.new):,} new"] * bool(comparison.new)
    parts += ["nothing was compared"] * (counts.keys() <= {"skipped"})
    status = "FAILED" if comparison.exit_status else "PASSED"
    return f"{status}: {', '.join(parts)}, from {comparison.a} to {comparison.b}"


def _row(bench: Difference, paired: bool) -> Row:
    sides = (bench.a, bench.b)
    means = [time(side.mean) if side else "" for side in sides]
    outliers = ", ".join(f"{side.outliers}/{len(side.times)}" for side in sides if side)
    deciding = [p for p in (bench.permutation_p, None if paired else bench.welch_p) if p is not None]
    figures = [change(bench.delta), span(bench.interval), change(bench.paired_delta)]
    cells = [bench.name, *means, *figures, f"{max(deciding):.2g}" if deciding else "", outliers, bench.verdict]
    return Row(cells, "bad" if bench.fails else _TONES[bench.verdict])
