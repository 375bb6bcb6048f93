"""Plan in, events out."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ak_core.durations import save_durations
from ak_core.signals import Interrupted
from ak_core.worktree import WorktreeQuery
from ak_documents.base import Problem
from ak_documents.events import Event, RunEnd, RunStart
from ak_documents.plan import Plan
from ak_run.guard import State, changes_during_run, obstacles
from ak_run.options import Options
from ak_run.shares import selected_share


def run(root: Path, plan: Plan, options: Options, emit: Callable[[Event], object]) -> RunEnd:
    """Execute a plan, and return its last event. After a signal that event is `interrupted`, and names the signal."""
    began = time.monotonic()
    schedule = None

    def clock() -> float:
        return round(time.monotonic() - began, 6)

    def end(
        status: Literal["passed", "failed", "stale", "blocked", "interrupted"],
        problems: list[Problem],
        signal: int | None = None,
    ) -> RunEnd:
        broadened = bool(schedule and schedule.broadened)
        emit(
            last := RunEnd(
                status=status, duration_seconds=clock(), broadened=broadened, signal=signal, problems=problems
            )
        )
        return last

    query = WorktreeQuery(root)
    from ak_run.schedule import Schedule  # While Git is at work.

    state = State(query, plan, options)
    stale = state.differences(plan)
    blocked = [] if stale else obstacles(state.project, plan)
    if not stale and not blocked:
        for entry in plan.selected:
            state.project.folder_of(state.project.groups[entry.id])
    share = selected_share(plan, options.shard)
    try:
        emit(RunStart(plan=plan, shard=options.shard, groups=share))
        if stale or blocked:
            return end("stale" if stale else "blocked", stale or blocked)
        if not share:
            return end("passed", [])
        schedule = Schedule(state, plan, share, options, emit, clock)
        schedule.run()
        if problems := changes_during_run(state, plan, options):
            return end("stale", problems)
    except Interrupted as stop:
        return end("interrupted", [], stop.number)
    passes = schedule.clean_passes
    schedule.passes.remember(list(passes))
    save_durations(root, {name: round(each.duration_seconds, 3) for name, each in passes.items() if each.number})
    return end("failed" if schedule.failed else "passed", [])
