"""A manifest in; maps in the cache and events out."""

import time
from collections.abc import Callable, Sequence
from typing import Literal

import anyio

from ak_core.console import Console, Show
from ak_core.event_loop import supervise
from ak_core.git import child_environment
from ak_core.signals import Interrupted
from ak_core.source import fingerprint, local_changes
from ak_core.worktree import WorktreeQuery
from ak_documents.base import Problem, Reason
from ak_documents.errors import AkError, nearest
from ak_documents.events import Attempt, Event, RunEnd, RunStart
from ak_documents.manifest import Group
from ak_documents.plan import Plan, Selected
from ak_manifest.project import Project
from ak_narrowing.snapshot import snapshot
from ak_record.group import GroupRecording


def record(
    project: Project,
    emit: Callable[[Event], object] = id,
    *,
    names: Sequence[str] = (),
    afresh: bool = False,
    environment: dict[str, str] | None = None,
    show: Show = "nothing",
) -> RunEnd:
    """Record the named groups, or all that declare `narrow`. The events are those of a run; the last is returned."""
    began = time.monotonic()
    groups = _groups(project, names)
    tree = WorktreeQuery(project.root).result()
    if tree.head is None:
        raise AkError("the repository has no commit yet", "Commit first: a receipt names a revision.")
    plan = Plan(
        status="executable",
        source_fingerprint=fingerprint(tree.head, local_changes(tree).values()),
        manifest_fingerprint=project.manifest_fingerprint,
        policy_fingerprint=project.policy_fingerprint,
        head_commit=tree.head,
        selected=[Selected(group.id, [Reason("recording", "recorded for narrowing")]) for group in groups],
        skipped=[],
    )
    source, console = snapshot(tree), Console(show, len(groups))
    problems: list[Problem] = []
    verdicts: list[Literal["passed", "failed", "stale"]] = ["passed"]

    def clock() -> float:
        return round(time.monotonic() - began, 6)

    async def work() -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(console.keep_time)
            for group in groups:
                variables = child_environment(environment) | group.env
                recording = GroupRecording(project, group, variables, source, console)
                outcome, counts = await recording.run(afresh)
                emit(
                    Attempt(
                        group=group.id,
                        number=1,
                        status=outcome.status,
                        argv=group.argv,
                        exit_code=outcome.exit_code,
                        signal=outcome.signal,
                        duration_seconds=round(outcome.seconds, 6),
                        finished_at=clock(),
                        detail=outcome.cause,
                        tests=counts,
                    )
                )
                problems.extend(recording.problems)
                console.done += 1
                if recording.stale:
                    verdicts.append("stale")
                    break
                if outcome.exit_code != 0 or not recording.saved:
                    verdicts.append("failed")
            tasks.cancel_scope.cancel()

    try:
        emit(RunStart(plan=plan, groups=[group.id for group in groups]))
        supervise(work)
        end = RunEnd(status=verdicts[-1], duration_seconds=clock(), problems=problems)
    except Interrupted as stop:
        end = RunEnd(status="interrupted", duration_seconds=clock(), signal=stop.number, problems=problems)
    emit(end)
    return end


def _groups(project: Project, names: Sequence[str]) -> list[Group]:
    narrowing = {name: group for name, group in project.groups.items() if group.narrow}
    hint = 'Add "narrow": "pytest" to each group whose command runs pytest.'
    for name in names:
        if name not in narrowing:
            raise AkError(f'no group "{name}" declares "narrow"', nearest(name, list(narrowing), hint))
    if not narrowing:
        raise AkError('no group declares "narrow", so there is nothing to record', hint)
    groups = [group for name, group in narrowing.items() if not names or name in names]
    for group in groups:
        project.folder_of(group)
    return groups
