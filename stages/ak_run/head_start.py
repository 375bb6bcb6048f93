"""Starting pytest while its tests are being chosen, since it takes longer to load than they take to choose."""

import os
import re
import time
from contextlib import suppress
from functools import partial

from ak_core.event_loop import supervise
from ak_core.git import child_environment
from ak_core.processes import Command, Outcome, Sink
from ak_documents.manifest import Group
from ak_manifest.project import Project
from ak_narrowing.pytest_job import JobFolder


class HeadStart:
    """For a whole plan, run one group at a time. pytest waits for its request before it reads the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._waiting: tuple[Group, Command] | None = None
        self.folder: JobFolder | None = None  # Set while a command waits.

    def begin(self, names: list[str]) -> None:
        """`names` are the groups that will run, in order."""
        groups = [self._project.groups[name] for name in names]
        # A wrapper is not held, and could touch the checkout while it is being compared.
        if not groups or not groups[0].narrow or groups[0].reuse or not _is_pytest_itself(groups[0].argv):
            return
        first, cwds = groups[0], [self._project.folder_of(group) for group in groups]  # A bad one stops them all.
        with suppress(OSError, ValueError):  # The run will meet this too, and say why.
            self.folder = folder = JobFolder()
            self._waiting = first, Command(first.argv, cwds[0], folder.variables(child_environment() | first.env))
        if not self._waiting:
            self.close()

    async def finish(self, group: Group, timeout: float, output: Sink) -> Outcome:
        if not self._waiting or self._waiting[0] != group:  # Its result must never count for another group.
            raise RuntimeError(f"the command that waits is not that of {group.id}")
        command, self._waiting, self.folder = self._waiting[1], None, None
        command.began = time.perf_counter()  # Its wait is part of planning.
        return await command.finish(timeout, output)

    def close(self) -> None:
        """End a command that the run did not take over."""
        folder, self.folder = self.folder, None
        try:
            if self._waiting:
                supervise(partial(self.finish, self._waiting[0], 0, len))
        finally:
            if folder:
                folder.close()


def _is_pytest_itself(argv: list[str]) -> bool:
    program = os.path.basename(argv[0])
    return program == "pytest" or bool(re.fullmatch(r"python[0-9.]*", program) and argv[1:3] == ["-m", "pytest"])
