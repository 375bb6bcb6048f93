"""A plan, which answers "why"."""

import json

from ak_core.terminal import plural, some
from ak_documents.advice import Advice
from ak_documents.base import Problem, Reason
from ak_documents.plan import Plan, Selected, Skipped
from ak_report.view import Block, Note, Row, Table, View, abridged

MOST_PATHS = 10
MOST_REASONS = 5


def view(plan: Plan, verbose: bool) -> View:
    rows = [Row([entry.id, why(entry.reasons, verbose), _tests(entry)]) for entry in plan.selected]
    blocks = abridged(Table(["Group", "Why", "Tests"], rows), verbose)
    blocks += [note for entry in plan.selected for note in _test_notes(entry, verbose)]
    blocks += skipped_blocks(plan.skipped, verbose)
    if plan.base_commit == plan.head_commit and not plan.changed_files:
        blocks.append(Note(f"Nothing changed: {plan.base} is the head commit, and the working tree is clean."))
    blocks += fallback_notes(plan.fallback_reasons, verbose) + advice_notes(plan.semantic)
    for check in plan.unresolved_checks:
        remedy = f'Map it in the manifest: "required_checks": {{{json.dumps(check)}: ["GROUP"]}}'
        blocks.append(Note(f"Blocked: no group satisfies the required check {check}", [remedy], "bad"))
    return View(_headline(plan), "bad" if plan.exit_status else "plain", blocks)


def why(reasons: list[Reason], verbose: bool) -> str:
    """Once a group has a reason of its own, the doubts that would have added it anyway are detail."""
    own = [reason for reason in reasons if verbose or reason.code != "broadened"]
    return "; ".join(reason.message for reason in own or reasons)


def skipped_blocks(skipped: list[Skipped], verbose: bool) -> list[Block]:
    if not skipped:
        return []
    if not verbose:
        return [Note(f"{len(skipped):,} skipped, unaffected (-V lists them)", tone="faint")]
    rows = [Row([entry.id, why(entry.reasons, verbose)], "faint") for entry in skipped]
    return [Note(f"{len(skipped):,} skipped"), Table(["Group", "Why"], rows)]


def fallback_notes(problems: list[Problem], verbose: bool) -> list[Block]:
    notes: list[Block] = []
    for problem in problems:
        details = [problem.hint] if problem.hint else []
        if problem.code == "unknown-path":
            listed = problem.paths if verbose else problem.paths[:MOST_PATHS]
            details += [f"  {_manifest_line(path)}" for path in listed]
            if rest := len(problem.paths) - len(listed):
                details.append(f"  and {rest:,} more (-V lists them)")
        notes.append(Note(f"Broadened ({problem.code}): {problem.message}", details, "doubt"))
    return notes


def advice_notes(advice: Advice | None) -> list[Block]:
    if advice is None:
        return []
    if advice.status == "unavailable":
        return [Note(f"No semantic advice: {advice.detail}", tone="faint")]
    verb = "added" if advice.mode == "advisory" else "would have added"
    source = f" from {advice.provider} ({advice.model})" if advice.provider else ""
    details = [advice.detail] if advice.detail and advice.mode == "shadow" else []
    return [Note(f"Semantic advice{source} {verb} {some(advice.would_add, 10) or 'nothing'}", details)]


def _manifest_line(path: str) -> str:
    """A glob that matches the path. Characters that a glob would read otherwise become `?`."""
    glob = "".join("?" if char in "*{}\\" else char for char in path)
    glob = f"./{glob}" if glob[:1] in ("!", " ") else glob
    return json.dumps(glob[:-1] + "?" if glob[-1:].isspace() else glob, ensure_ascii=False) + ","


def _headline(plan: Plan) -> str:
    counts = f"{len(plan.selected):,} of {plural(len(plan.selected) + len(plan.skipped), 'group')} selected"
    if any(problem.code == "history-unavailable" for problem in plan.fallback_reasons):
        return f"{counts}: could not tell what changed since {plan.base}"
    if plan.base is None:
        return counts
    return f"{counts} for {plural(plan.changed_files, 'changed file')} ({plan.base}, {(plan.base_commit or '')[:7]})"


def _test_notes(entry: Selected, verbose: bool) -> list[Block]:
    """Why a narrowed group's tests run: a count for each reason or, if `verbose`, the tests themselves."""
    if not entry.tests:
        return []
    if not entry.narrowing or len(entry.narrowing.reason_of) != len(entry.tests):
        return [Note(f"Tests of {entry.id}", entry.tests, code=True)] * verbose
    tests: dict[int, list[str]] = {}
    for test, number in zip(entry.tests, entry.narrowing.reason_of, strict=True):
        tests.setdefault(number, []).append(test)
    reasons = [(text, tests[number]) for number, text in enumerate(entry.narrowing.reasons) if number in tests]
    if verbose:
        return [Note(f"{entry.id}: {text}", names, code=True) for text, names in reasons]
    lines = [f"{plural(len(names), 'test')}: {text}" for text, names in reasons[:MOST_REASONS]]
    if rest := sum(len(names) for _, names in reasons[MOST_REASONS:]):
        lines.append(f"{rest:,} more for other reasons (-V lists them)")
    return [Note(f"Tests of {entry.id}", lines)]


def _tests(entry: Selected) -> str:
    if entry.tests is None:
        return ""
    total = f" of {entry.narrowing.total:,}" if entry.narrowing else ""
    return f"{len(entry.tests):,}{total} tests"
