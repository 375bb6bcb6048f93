"""One attempt of one group."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from functools import partial

import anyio

from ak_core.console import Console
from ak_core.processes import Outcome, run_process
from ak_core.terminal import duration, plural
from ak_documents.errors import AkError
from ak_documents.events import Attempt
from ak_documents.manifest import Group
from ak_documents.narrowing import Tally
from ak_documents.plan import Selected
from ak_manifest.project import Project
from ak_run.options import Options

Result = tuple[Outcome, Tally | None]


class Attempter:
    """Starts commands, as many at once as there are workers."""

    def __init__(self, project: Project, options: Options, console: Console, clock: Callable[[], float]) -> None:
        self._project = project
        self._options = options
        self._console = console
        self._clock = clock

    async def attempt(
        self, entry: Selected, environment: dict[str, str], number: int, workers: anyio.Semaphore | None
    ) -> Attempt:
        """The caller holds one worker. A large narrowed group borrows more from `workers`, as they come free."""
        group = self._project.groups[entry.id]
        parts = [entry]
        if entry.tests and workers:
            from ak_run.narrowing import split

            parts = split(entry, self._options.jobs)
        began = self._clock()
        results = await self._run_parts(group, parts, environment, workers)
        outcome = next((outcome for outcome, _ in results if outcome.exit_code != 0), results[0][0])
        status = outcome.status
        leftovers = sum(outcome.leftovers for outcome, _ in results)
        notes = [outcome.cause, f"ended {plural(leftovers, 'leftover background command')}" if leftovers else ""]
        return Attempt(
            group=group.id,
            number=number,
            status=status,
            argv=group.argv,
            exit_code=outcome.exit_code,
            signal=outcome.signal,
            duration_seconds=round(outcome.seconds if len(parts) == 1 else self._clock() - began, 6),
            finished_at=round(self._clock(), 6),
            detail="; ".join(filter(None, notes)),
            rerun=None if status == "passed" else rerun_command(group),
            tests=_total([tally for _, tally in results if tally]),
        )

    async def _run_parts(
        self, group: Group, parts: list[Selected], environment: dict[str, str], workers: anyio.Semaphore | None
    ) -> list[Result]:
        if not workers or len(parts) == 1:
            return [await self._run_part(group, parts[0], group.id, environment)]
        results: list[Result] = []
        pending = list(enumerate(parts, 1))
        waiting = [anyio.CancelScope() for _ in parts[1:]]

        async def work() -> None:
            while pending:
                number, part = pending.pop(0)
                results.append(await self._run_part(group, part, f"{group.id} ({number}/{len(parts)})", environment))
                if self._options.fail_fast and results[-1][0].exit_code != 0:
                    tasks.cancel_scope.cancel()

        async def borrow(wait: anyio.CancelScope) -> None:
            with wait:
                await workers.acquire()
            if not wait.cancelled_caught:
                try:
                    await work()
                finally:
                    workers.release()

        async with anyio.create_task_group() as tasks:
            for wait in waiting:
                tasks.start_soon(borrow, wait)
            await work()
            for wait in waiting:
                wait.cancel()
        return results

    async def _run_part(self, group: Group, part: Selected, title: str, environment: dict[str, str]) -> Result:
        with self._console.pane(title, rerun_command(group)) as pane:
            launch = partial(self._launch, group, pane.write)
            if group.narrow:
                from ak_run.narrowing import run_tests

                result = await run_tests(self._project, group, part, environment, launch, self._options)
            else:
                result = await launch(group.argv, environment), None
            outcome = result[0]
            pane.failed = outcome.exit_code != 0
            pane.verdict = f"{outcome.status} in {duration(outcome.seconds)}" + f" ({outcome.cause})" * pane.failed
        return result

    async def _launch(
        self, group: Group, output: Callable[[bytes], object], argv: list[str], environment: dict[str, str]
    ) -> Outcome:
        if (ahead := self._options.head_start) and ahead.folder:
            return await ahead.finish(group, group.timeout_seconds, output)
        try:
            folder = self._project.folder_of(group)  # An earlier command may have moved a link.
        except AkError as error:
            return Outcome(0.0, started=False, cause=error.message)
        return await run_process(argv, folder, environment, group.timeout_seconds, output)


def rerun_command(group: Group) -> str:
    """A shell command that runs a group from the repository root."""
    variables = ["env", *(f"{name}={value}" for name, value in group.env.items())] if group.env else []
    command = shlex.join([*variables, *group.argv])
    return command if group.cwd in ("", ".") else f"(cd {shlex.quote('./' + group.cwd)} && {command})"


def _total(tallies: list[Tally]) -> Tally | None:
    """Each part counts as skipped all that it did not run, the other parts' tests included."""
    if len(tallies) <= 1:
        return next(iter(tallies), None)
    ran = sum(tally.run for tally in tallies)
    known = max(tally.run + tally.skipped for tally in tallies)
    return Tally(ran, max(known - ran, 0), sorted({name for tally in tallies for name in tally.failed}))
