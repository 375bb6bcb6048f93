"""What makes a trial invalid: anything but the oracle's own failures, with the oracle's exit codes."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from ak_documents.base import Problem
from ak_documents.events import Attempt
from ak_documents.trials import Arm, Trial

_OUTPUT = "-V shows its output."
_ORACLE = f'Correct "expected_failures", or the fixture. {_OUTPUT}'
_PROGRAM = "Workspaces have your PATH, a fresh HOME, and only the fixture's files."


def problems_of(trial: Trial, expected: Mapping[str, int]) -> list[Problem]:
    found = {
        "baseline": list(arm_problems(trial.baseline, expected)) or list(_unmet(trial.baseline, expected)),
        "selection": list(arm_problems(trial.selection, expected)),
    }
    both = [problem for problem in found["baseline"] if problem in found["selection"]]
    labelled = (
        replace(problem, message=f"{'both arms' if problem in both else name}: {problem.message}")
        for name, problems in found.items()
        for problem in problems
    )
    return list({problem.message: problem for problem in labelled}.values())


def arm_problems(arm: Arm, expected: Mapping[str, int]) -> Iterator[Problem]:
    yield from arm.problems
    failed = {group.id for group in arm.groups if not group.ok}
    for attempt in arm.attempts:
        name, code = attempt.group, attempt.exit_code
        if abnormal := _abnormal(attempt):
            yield abnormal
        elif attempt.ok or name not in failed:
            continue
        elif name not in expected:
            yield Problem("wrong-oracle", f"{name} failed (exit {code}), and the oracle expects it to pass", _ORACLE)
        elif code != expected[name]:
            hint = f'If that is how its tests fail, declare it in "expected_exit_codes". {_OUTPUT}'
            yield Problem(
                "unexpected-exit-code", f"{name} exited {code}, and the oracle expects {expected[name]}", hint
            )
    tried = {attempt.group for attempt in arm.attempts}
    for name in arm.selected if not arm.problems else []:
        if name not in tried:
            yield Problem("not-run", f"{name} was selected, and did not run", "Run ak-bench again.")


def _abnormal(attempt: Attempt) -> Problem | None:
    """A shell reports a command that it cannot start as 126 or 127, and one that a signal killed as 128 + N."""
    name, code = attempt.group, attempt.exit_code or 0
    if attempt.status == "timed-out":
        return Problem("timeout", f"{name} {attempt.detail}", 'Raise its "timeout_seconds", or mend the fixture.')
    if attempt.status == "not-started":
        return Problem("missing-command", f"{name} did not start: {attempt.detail}", _PROGRAM)
    if code in (126, 127):
        return Problem("missing-command", f"{name} exited {code}: a command was not found or cannot run", _PROGRAM)
    if attempt.signal:
        return Problem("signal", f"{name} was {attempt.detail}", _OUTPUT)
    if 128 < code <= 128 + 64:
        return Problem("signal", f"{name} exited {code}, as a shell does after signal {code - 128}", _OUTPUT)
    return None


def _unmet(baseline: Arm, expected: Mapping[str, int]) -> Iterator[Problem]:
    failed = {group.id for group in baseline.groups if not group.ok}
    for name in expected:
        if name not in failed:
            yield Problem("wrong-oracle", f"{name} did not fail, and the oracle expects it to", _ORACLE)
