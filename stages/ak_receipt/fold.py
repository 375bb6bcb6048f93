"""Events in, receipt out."""

from collections.abc import Sequence

from ak_documents.base import Problem, Reason
from ak_documents.events import Attempt, RunEnd
from ak_documents.plan import Plan, RequiredCheck
from ak_documents.receipt import CheckResult, GroupResult, GroupStatus, Receipt, ReceiptStatus
from ak_receipt.runs import Stream, sort_into_runs

_AFTER_FAILURE = [Reason("failure", "added after a failure")]
_WORST_FIRST: tuple[ReceiptStatus, ...] = ("interrupted", "blocked", "stale", "failed")


def fold(streams: Sequence[Stream]) -> Receipt:
    """One stream for each shard. The verdict rests on the attempts, not only on what each run says of itself."""
    runs, gaps = sort_into_runs(streams)
    plan = runs[0].start.plan
    ends = [run.end for run in runs if run.end]
    attempts: dict[str, list[Attempt]] = {entry.id: [] for entry in plan.selected}
    for attempt in (attempt for run in runs if run.start.plan == plan for attempt in run.attempts):
        attempts.setdefault(attempt.group, []).append(attempt)
    reasons = {entry.id: entry.reasons for entry in plan.selected}
    groups = {name: _result(name, tries, reasons.get(name, _AFTER_FAILURE)) for name, tries in attempts.items()}
    problems = {(each.code, each.message): each for end in ends for each in end.problems}
    return Receipt(
        status=_status(plan, ends, gaps, list(groups.values())),
        revision=plan.head_commit,
        source_fingerprint=plan.source_fingerprint,
        manifest_fingerprint=plan.manifest_fingerprint,
        policy_fingerprint=plan.policy_fingerprint,
        broadened=bool(plan.fallback_reasons) or any(end.broadened for end in ends),
        duration_seconds=max((end.duration_seconds for end in ends), default=0.0),
        cost=plan.semantic.cost if plan.semantic else None,
        signal=next((end.signal for end in ends if end.signal), None),
        required_checks=[_check(check, groups) for check in plan.required_checks],
        groups=list(groups.values()),
        skipped=[entry for entry in plan.skipped if entry.id not in groups],
        fallback_reasons=plan.fallback_reasons,
        problems=[*gaps, *problems.values()],
        semantic=plan.semantic,
    )


def _status(plan: Plan, ends: list[RunEnd], gaps: list[Problem], groups: list[GroupResult]) -> ReceiptStatus:
    if gaps:
        return "incomplete"
    said = {end.status for end in ends} | ({"blocked"} if plan.status == "blocked" else set())
    worst = next((status for status in _WORST_FIRST if status in said), None)
    return worst or ("passed" if all(group.ok for group in groups) else "failed")


def _result(name: str, attempts: list[Attempt], reasons: list[Reason]) -> GroupResult:
    if not attempts:
        return GroupResult(name, "not-run", reasons=reasons)
    # A group that ran in part may run again in whole after a failure. If either round failed, it failed.
    rounds = list({attempt.broadening: attempt for attempt in attempts}.values())
    deciding = next((attempt for attempt in reversed(rounds) if not attempt.ok), rounds[-1])
    status: GroupStatus = "flaky" if deciding.ok and not all(each.ok for each in attempts) else deciding.status
    return GroupResult(
        id=name,
        status=status,
        exit_code=deciding.exit_code,
        attempts=sum(attempt.number > 0 for attempt in attempts),
        duration_seconds=round(sum(attempt.duration_seconds for attempt in attempts), 6),
        reasons=reasons,
        detail=deciding.detail,
        rerun=deciding.rerun,
        tests=deciding.tests,
    )


def _check(check: RequiredCheck, groups: dict[str, GroupResult]) -> CheckResult:
    results = [groups.get(name, GroupResult(name, "not-run")) for name in check.groups]
    if not results:
        return CheckResult(check.id, "unresolved")
    unmet = {result.status for result in results if not result.ok}
    return CheckResult(
        check.id, "passed" if not unmet else "not-run" if unmet == {"not-run"} else "failed", check.groups
    )
