"""A receipt: the verdict, each group's part in it, and how to repeat a failure."""

from collections import Counter

from ak_core.terminal import duration, plural
from ak_documents.receipt import GroupResult, Receipt
from ak_report.view import Block, Note, Row, Table, Tone, View, abridged
from ak_report.views.plan import advice_notes, fallback_notes, skipped_blocks, why

MOST_FAILURES = 10
_TONES: dict[str, Tone] = {"passed": "good", "reused": "good", "flaky": "doubt", "not-run": "faint"}


def view(receipt: Receipt, verbose: bool) -> View:
    rows = [_row(group, verbose) for group in receipt.groups]
    blocks = abridged(Table(["Group", "Status", "Time", "Tests", "Detail"], rows), verbose)
    blocks += skipped_blocks(receipt.skipped, verbose)
    blocks += fallback_notes(receipt.fallback_reasons, verbose) + advice_notes(receipt.semantic)
    if checks := [f"{check.id} {check.status}" for check in receipt.required_checks]:
        blocks.append(Note(f"Required checks: {', '.join(checks)}"))
    blocks += [Note(f"{each.code}: {each.message}", [each.hint] * bool(each.hint), "bad") for each in receipt.problems]
    failures = [group for group in receipt.groups if group.rerun]
    for group in failures if verbose else failures[:MOST_FAILURES]:
        blocks += _failure(group, verbose)
    return View(_headline(receipt), "bad" if receipt.exit_status else "good", blocks)


def tone_of(group: GroupResult) -> Tone:
    return _TONES.get(group.status, "bad")


def _headline(receipt: Receipt) -> str:
    counts = Counter(group.status for group in receipt.groups)
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "no group had to run"
    return f"{receipt.status.upper()}: {summary} in {duration(receipt.duration_seconds)} ({receipt.revision[:7]})"


def _row(group: GroupResult, verbose: bool) -> Row:
    tests = f"{group.tests.run:,} run, {group.tests.skipped:,} skipped" if group.tests else ""
    details = [group.detail, plural(group.attempts, "attempt") * (group.attempts > 1), why(group.reasons, verbose)]
    time = duration(group.duration_seconds) if group.attempts else ""
    cells = [group.id, group.status, time, tests, "; ".join(filter(None, details))]
    return Row(cells, tone_of(group))


def _failure(group: GroupResult, verbose: bool) -> list[Block]:
    blocks: list[Block] = []
    if group.tests and (failed := group.tests.failed):
        listed = failed if verbose else failed[:MOST_FAILURES]
        blocks.append(Note(f"{plural(len(failed), 'test')} failed in {group.id}:", listed, "bad", code=True))
    return [*blocks, Note(f"Rerun {group.id} from the repository root:", [group.rerun or ""], code=True)]
