"""Trials in, comparison out."""

from collections.abc import Mapping

from msgspec.structs import asdict

from ak_compare.corpus.gaps import gap_of
from ak_compare.corpus.replay import outcome_of
from ak_compare.corpus.validity import problems_of
from ak_documents.replay import Labels
from ak_documents.trials import CaseTrials, CaseVerdict, CorpusComparison, JudgedTrial, Trial, Trials, Verdict


def judge(trials: Trials, labels: Labels | None = None) -> CorpusComparison:
    cases = [_judge_case(case) for case in trials.cases]
    missed = sum(len(case.missed) for case in cases)
    invalid = sum(not trial.valid for case in cases for trial in case.trials)
    return CorpusComparison(
        status=_verdict(invalid, missed),
        missed_regressions=missed,
        invalid_trials=invalid,
        semantic=outcome_of(cases, labels),
        cases=cases,
    )


def _judge_case(case: CaseTrials) -> CaseVerdict:
    """A group that any valid trial missed is missed."""
    trials = [_judge_trial(trial, case.expected) for trial in case.trials]
    missed = {name: trial for trial in trials for name in trial.missed}
    late = {name: trial for trial in trials for name in trial.found_by_broadening if name not in missed}
    return CaseVerdict(
        id=case.id,
        expected=case.expected,
        changes=case.changes,
        recording=case.recording,
        classes=case.classes,
        trials=trials,
        status=_verdict(sum(not trial.valid for trial in trials), len(missed)),
        missed=list(missed),
        found_by_broadening=list(late),
        gaps=[gap_of(name, trial.selection, case.changes) for name, trial in (missed | late).items()],
    )


def _judge_trial(trial: Trial, expected: Mapping[str, int]) -> JudgedTrial:
    if problems := problems_of(trial, expected):
        return JudgedTrial(**asdict(trial), valid=False, problems=problems)
    failed = {group.id for group in trial.selection.groups if not group.ok}
    as_planned = {attempt.group: not attempt.ok for attempt in trial.selection.attempts if not attempt.broadening}
    return JudgedTrial(
        **asdict(trial),
        valid=True,
        missed=[name for name in expected if name not in failed],
        found_by_broadening=[name for name in expected if name in failed and not as_planned.get(name)],
    )


def _verdict(invalid: int, missed: int) -> Verdict:
    return "invalid" if invalid else "failed" if missed else "passed"
