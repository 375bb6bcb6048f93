"""The two arms of a trial. Both go through the real runner; only the selection arm obeys the planner."""

import time
from collections.abc import Callable

from msgspec.structs import replace

import ak_run.schedule  # noqa: F401
from ak_bench.corpus.workspace import Workspace
from ak_core.console import Show
from ak_core.signals import Interrupted
from ak_core.terminal import some
from ak_documents.base import Problem, Reason
from ak_documents.changes import Changes
from ak_documents.corpus import Case
from ak_documents.errors import AkError
from ak_documents.events import Attempt, Event, RunEnd
from ak_documents.plan import Plan, Selected
from ak_documents.trials import Arm, ArmName
from ak_manifest.project import Project
from ak_plan.planner import plan
from ak_receipt.fold import fold
from ak_run.guard import safety_groups
from ak_run.options import Options
from ak_run.run import run

# Returns the changes with `semantic` set. It is called inside the workspace's environment, and is timed as planning.
Advise = Callable[[Case, Project, Changes], Changes]
_EVERY_GROUP = [Reason("baseline", "the baseline runs every group")]


def run_arm(
    name: ArmName, workspace: Workspace, verbose: bool, advise: Advise | None = None, show: Show = "nothing"
) -> Arm:
    """`show` is how much of the groups' output appears, unless `verbose` shows it all."""
    show = "commands" if verbose else show
    steps, problems = workspace.set_up(verbose)
    try:
        arm = Arm(problems=problems) if problems else _plan_and_run(name, workspace, show, advise)
    except AkError as error:
        message = error.message.replace(f"{workspace.root}/", "")
        arm = Arm(problems=[Problem("not-run", f"it could not be planned or run: {message}", error.hint)])
    return replace(arm, setup=steps)


def _plan_and_run(name: ArmName, workspace: Workspace, show: Show, advise: Advise | None) -> Arm:
    began = time.perf_counter()
    project, changes = workspace.inspect()
    if edits := workspace.edits(changes):
        return Arm(problems=edits)
    if advise and name == "selection":
        changes = advise(workspace.fixture.case, project, changes)
    planned = plan(project, changes, named_files=workspace.leftovers)
    planning = time.perf_counter() - began
    if name == "baseline":
        everything = [Selected(group, _EVERY_GROUP) for group in project.groups]
        planned = replace(planned, selected=everything, skipped=[], fallback_reasons=[])
    events: list[Event] = []
    end = run(workspace.root, planned, Options(show=show), events.append)
    if end.signal:
        raise Interrupted(end.signal)
    arm = Arm(
        problems=_spoilers(workspace, end),
        selected=[entry.id for entry in planned.selected],
        skipped=planned.skipped,
        fallback_reasons=planned.fallback_reasons,
        groups=fold([events]).groups,
        attempts=[event for event in events if isinstance(event, Attempt)],
        semantic=planned.semantic,
    )
    return _timed_as_baseline(arm, project, planned) if name == "baseline" else _timed(arm, planning, end)


def _spoilers(workspace: Workspace, end: RunEnd) -> list[Problem]:
    """What the runner objects to, except for files that the tests left untracked."""
    found = []
    for problem in end.problems:
        if not problem.paths:
            found.append(problem)
        elif paths := [path for path in problem.paths if path in workspace.files or path in workspace.fixture.base]:
            message = f"a command edited tracked source: {some(paths, 10)}"
            found.append(Problem(problem.code, message, "Tests must not edit the fixture's files.", paths))
    return found


def _timed(arm: Arm, planning: float, end: RunEnd) -> Arm:
    planned = [attempt.finished_at for attempt in arm.attempts if not attempt.broadening]
    running = max(planned) if end.broadened else end.duration_seconds
    failure = _first_failure(arm, arm.attempts)
    return replace(
        arm,
        planning_seconds=round(planning, 6),
        duration_seconds=round(planning + running, 6),
        broadening_seconds=round(end.duration_seconds - running, 6),
        first_failure_seconds=None if failure is None else round(planning + arm.attempts[failure].finished_at, 6),
    )


def _timed_as_baseline(arm: Arm, project: Project, planned: Plan) -> Arm:
    """As if the team ran its full suite without ak: no planning, and no group that only the oracle needs."""
    usual = project.full_suite.keys() | safety_groups(project, [check.id for check in planned.required_checks])
    attempts = [attempt for attempt in arm.attempts if attempt.group in usual]
    seconds = [attempt.duration_seconds for attempt in attempts]
    failure = _first_failure(arm, attempts)
    return replace(
        arm,
        duration_seconds=round(sum(seconds), 6),
        first_failure_seconds=None if failure is None else round(sum(seconds[: failure + 1]), 6),
    )


def _first_failure(arm: Arm, attempts: list[Attempt]) -> int | None:
    """The position of the first failed attempt that no retry made good."""
    failed = {group.id for group in arm.groups if not group.ok}
    return next((number for number, each in enumerate(attempts) if not each.ok and each.group in failed), None)
