"""The order of a run: what goes side by side, what is tried again, and what a failure adds."""

from __future__ import annotations

from collections.abc import Callable

import anyio
from msgspec.structs import replace

from ak_core.console import Console
from ak_core.event_loop import stop_if_cancelled, supervise
from ak_core.git import child_environment
from ak_documents.events import Attempt
from ak_documents.plan import Plan, Selected
from ak_run.attempts import Attempter
from ak_run.guard import State, safety_groups
from ak_run.options import Options
from ak_run.reuse import Passes
from ak_run.shares import expected_seconds, reserve_share

# Only a change to a group's own inputs may be answered by an earlier pass. These reasons say that there is more.
_BEYOND_REUSE = ("evidence", "semantic", "broadened")


class Schedule:
    def __init__(
        self,
        state: State,
        plan: Plan,
        share: list[str],
        options: Options,
        emit: Callable[[Attempt], object],
        clock: Callable[[], float],
    ) -> None:
        self.failed = False
        self.broadened = False
        self.clean_passes: dict[str, Attempt] = {}  # Whole or reused, and at the first try.
        self.passes = Passes(state)
        self._project, self._plan, self._options, self._emit, self._clock = state.project, plan, options, emit, clock
        wanted = set(share)
        self._entries = [entry for entry in plan.selected if entry.id in wanted]
        self._console = Console(options.show, len(share), side_by_side=options.jobs > 1)
        self._attempter = Attempter(state.project, options, self._console, clock)
        self._environment = child_environment(options.environment)
        self._safety = safety_groups(state.project, [check.id for check in plan.required_checks])
        self._ran_whole: set[str] = set()
        self._tainted: set[str] = set()  # Failed at least once.

    def run(self) -> None:
        supervise(self._run, beside=self._console.keep_time, head_start=self._options.jobs == 1)

    async def _run(self) -> None:
        groups = self._project.groups
        await self._run_all([entry for entry in self._entries if groups[entry.id].critical])
        await self._run_all([entry for entry in self._entries if not groups[entry.id].critical])
        if self.failed and not self._stopped:
            await self._broaden()

    @property
    def _stopped(self) -> bool:
        return self.failed and self._options.fail_fast

    async def _broaden(self) -> None:
        """After a failure, run in whole what is left of this share of the full suite."""
        full_suite = self._project.full_suite
        partial = [entry.id for entry in self._entries if entry.id in full_suite and entry.id not in self._ran_whole]
        if rest := partial + reserve_share(self._plan, list(full_suite), self._options.shard):
            self.broadened = True
            self._console.total += len(rest)
            self._console.note("A group failed, so the rest of the full suite runs too (--fail-fast stops instead).")
            await self._run_all([Selected(name, []) for name in rest])

    async def _run_all(self, entries: list[Selected]) -> None:
        """Hermetic groups side by side, longest first, and then the others alone. With one job, the plan's order."""
        groups, jobs = self._project.groups, self._options.jobs
        hermetic = {each.id for each in entries if jobs > 1 and groups[each.id].execution_class == "parallel-hermetic"}
        if hermetic and not self._stopped:
            seconds = expected_seconds(self._plan)
            workers = anyio.Semaphore(jobs)

            async def run_and_release(entry: Selected) -> None:
                try:
                    await self._run_group(entry, workers)
                    if self._stopped:
                        tasks.cancel_scope.cancel()
                finally:
                    workers.release()

            async with anyio.create_task_group() as tasks:
                for entry in sorted(entries, key=lambda each: -seconds.get(each.id, 0)):
                    if entry.id in hermetic:
                        await workers.acquire()
                        tasks.start_soon(run_and_release, entry)
        for entry in entries:
            if entry.id not in hermetic and not self._stopped:
                await self._run_group(entry, None)

    async def _run_group(self, entry: Selected, workers: anyio.Semaphore | None) -> None:
        await stop_if_cancelled()
        group = self._project.groups[entry.id]
        environment = self._environment | group.env
        if group.reuse and await self.passes.holds(group, environment) and self._may_reuse(entry):
            self._console.note(f"=== {group.id}: reused, since it passed with the same inputs")
            attempt = Attempt(group=group.id, number=0, status="reused", argv=group.argv, finished_at=self._clock())
            self._emit(attempt)
        else:
            self.passes.forget(group.id)
            self.clean_passes.pop(group.id, None)
            for number in range(1, group.retries + 2):
                attempt = await self._attempter.attempt(entry, environment, number, workers)
                self._emit(replace(attempt, broadening=self.broadened))
                if attempt.ok:
                    break
        self._conclude(entry, attempt)

    def _conclude(self, entry: Selected, attempt: Attempt) -> None:
        self._console.done += 1
        whole = entry.tests is None and attempt.status != "reused"
        if whole:
            self._ran_whole.add(entry.id)
        if not attempt.ok or attempt.number > 1:
            self._tainted.add(entry.id)
        elif (whole or attempt.status == "reused") and entry.id not in self._tainted:
            self.clean_passes[entry.id] = attempt
        if not attempt.ok:
            self.failed = True

    def _may_reuse(self, entry: Selected) -> bool:
        in_doubt = (
            self._plan.fallback_reasons or self.failed or any(each.code in _BEYOND_REUSE for each in entry.reasons)
        )
        return self._options.reuse and not in_doubt and entry.id not in self._safety
