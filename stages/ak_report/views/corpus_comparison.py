"""A corpus comparison: a row for each case, then every miss with its remedy."""

from collections.abc import Iterable
from statistics import median

from ak_core.terminal import duration, plural, some
from ak_documents.trials import CaseVerdict, CorpusComparison
from ak_report.view import Block, Note, Row, Table, Tone, View, abridged
from ak_report.views.semantic_replay import outcome_notes

_HEADINGS = ["Case", "Verdict", "Groups", "Baseline", "Planned run", "After failure", "First failure", "Plan broadened"]
_SCOPE = "These figures describe this corpus only: they are not evidence of full coverage, or of savings in production."


def view(comparison: CorpusComparison, verbose: bool) -> View:
    cases = comparison.cases
    blocks = abridged(Table(_HEADINGS, [_row(case) for case in cases], headed=True), verbose)
    blocks.append(Note("Times are medians. First failure: with selection, then in the baseline.", tone="faint"))
    blocks += _gap_notes(cases) + [note for case in cases for note in _doubts(case)]
    if any(case.gaps for case in cases):
        blocks.append(Note("To check an edited manifest on this corpus, add --manifest FILE.", tone="faint"))
    if sound := [case for case in cases if case.status == "passed"]:
        baseline = sum(median(trial.baseline.duration_seconds for trial in case.trials) for case in sound)
        planned = sum(median(trial.selection.duration_seconds for trial in case.trials) for case in sound)
        added = sum(median(trial.selection.broadening_seconds for trial in case.trials) for case in sound)
        times = f"baseline {duration(baseline)}, planned runs {duration(planned)}, after failures {duration(added)}"
        blocks.append(Note(f"Over {plural(len(sound), 'passed case')}: {times}"))
    blocks += outcome_notes(comparison.semantic, verbose)
    blocks.append(Note(_SCOPE, tone="faint"))
    return View(_headline(comparison), "bad" if comparison.exit_status else "good", blocks)


def _headline(comparison: CorpusComparison) -> str:
    tried = [case for case in comparison.cases if any(trial.valid for trial in case.trials)]
    known = sum(len(case.expected) for case in tried)
    missed = f"{comparison.missed_regressions:,} of {plural(known, 'known regression')} missed"
    late = sum(len(case.found_by_broadening) for case in comparison.cases)
    parts = [
        plural(comparison.invalid_trials, "invalid trial") * bool(comparison.invalid_trials),
        f"{missed} in {plural(len(tried), 'case')}" * bool(tried),
        f"{late:,} found only after another failure" * bool(late),
    ]
    return f"{comparison.status.upper()}: {'; '.join(filter(None, parts))}"


def _row(case: CaseVerdict) -> Row:
    baselines, selections = [trial.baseline for trial in case.trials], [trial.selection for trial in case.trials]
    arm = selections[0]
    groups = f"{len(arm.selected)} of {len(arm.selected) + len(arm.skipped)}"
    if added := len(arm.groups) - len(arm.selected):
        groups += f", +{added}"
    first = [_time(each.first_failure_seconds for each in arms) for arms in (selections, baselines)]
    measured = [
        groups,
        _time(each.duration_seconds for each in baselines),
        _time(each.duration_seconds for each in selections),
        _time(each.broadening_seconds or None for each in selections),
        "-" if first == ["-", "-"] else " / ".join(first),
        ", ".join(problem.code for problem in arm.fallback_reasons) or "no",
    ]
    if case.status == "invalid":
        return Row([case.id, "invalid", *["-"] * len(measured)], "bad")
    tone: Tone = "bad" if case.missed else "doubt" if case.gaps else "plain"
    return Row([case.id, f"missed {some(case.missed, 2)}" if case.missed else "passed", *measured], tone)


def _time(seconds: Iterable[float | None]) -> str:
    known = [each for each in seconds if each is not None]
    return duration(median(known)) if known else "-"


def _gap_notes(cases: list[CaseVerdict]) -> list[Block]:
    """One note for each fault of the manifest, however many cases show it. Misses come first."""
    shown: dict[tuple[bool, str, str, str], list[str]] = {}
    for case in cases:
        for gap in case.gaps:
            shown.setdefault((gap.group not in case.missed, gap.group, gap.reason, gap.remedy), []).append(case.id)
    return [
        Note(
            f"{'Found only after another failure' if late else 'Missed'}: {group}, in {some(names, 5)}",
            [f"It was {reason}.", remedy],
            "doubt" if late else "bad",
        )
        for (late, group, reason, remedy), names in sorted(shown.items())
    ]


def _doubts(case: CaseVerdict) -> list[Block]:
    problems = {problem.message: problem for trial in case.trials for problem in trial.problems}
    notes: list[Block] = [
        Note(f"Invalid ({problem.code}): {case.id}, {problem.message}", [problem.hint] * bool(problem.hint), "bad")
        for problem in problems.values()
    ]
    if case.recording not in (None, "recorded"):
        notes.append(Note(f"Narrowing may be untested in {case.id}: on the base, {case.recording}", tone="doubt"))
    return notes
