"""A folder of code to time, and the commands that time it."""

import os
import re
import shlex
import shutil
from pathlib import Path

import msgspec

from ak_bench.redirect import redirected
from ak_bench.timing import function_sample
from ak_core.console import Console
from ak_core.event_loop import supervise
from ak_core.processes import run_process
from ak_documents.bench_config import Bench
from ak_documents.errors import AkError

SETUP_SECONDS = 3600


class Command(msgspec.Struct, frozen=True):
    """One sample's process, as the stopwatch takes it. `title` and `typed` are for error messages."""

    title: str
    typed: str
    program: str
    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float
    times_itself: bool


class Tree(msgspec.Struct, frozen=True):
    """The working tree, or an export of it. `benches` are those that it has, as its own config defines them.

    Both trees of a pair load the hook that redirects Python's imports, so that they pay the same at start-up.
    """

    label: str
    folder: Path
    checkout: Path
    environment: dict[str, str]
    interpreter: list[str] | None
    benches: dict[str, Bench]
    paired: bool = False

    def set_up(self, commands: list[list[str]], quiet: bool) -> None:
        for argv in commands:
            self._set_up(argv, Console("failures" if quiet else "output", 1))

    def command(self, key: str, scratch: Path, warm: float = 0, measure: float = 0) -> Command:
        """A function spends `warm` and `measure` seconds in each process. A command just runs once."""
        bench = self.benches[key]
        env = self._variables(bench.env)
        argv = self._words(bench.argv or self.interpreter or [self._python()])
        if bench.python:
            argv += [function_sample.__file__, bench.python, str(warm), str(measure), str(scratch / "result")]
        search = os.pathsep.join(str(self.folder / entry) for entry in os.get_exec_path(env))
        program = argv[0] if "/" in argv[0] else shutil.which(argv[0], path=search) or ""
        typed = bench.python or shlex.join(bench.argv or [])
        title = f'the bench "{key}" failed in {self.label}'
        return Command(title, typed, program, argv, str(self.folder), env, bench.timeout_seconds, bool(bench.python))

    def _set_up(self, argv: list[str], console: Console) -> None:
        with console.pane(f"setup in {self.label}: {shlex.join(argv)}", "") as pane:
            words, env = self._words(argv), self._variables({})
            outcome = supervise(lambda: run_process(words, self.folder, env, SETUP_SECONDS, pane.write))
            pane.failed, pane.verdict = outcome.exit_code != 0, outcome.cause or "done"
        if pane.failed:
            message = f"setup failed in {self.label}: {shlex.join(argv)}: {outcome.cause}"
            raise AkError(message, 'Check "setup" in the bench config.', "setup-failed")

    def _variables(self, own: dict[str, str]) -> dict[str, str]:
        env = self.environment | {name: self._local(text) for name, text in own.items()} | {"PWD": str(self.folder)}
        if not self.paired:
            return env
        # An inherited path may name a tool that was installed in the checkout, so it moves only if this tree has it.
        moved = {name: self._local(text, if_present=True) for name, text in env.items()}
        return redirected(moved, self.checkout, self.folder)

    def _python(self) -> str:
        """The project's: its own environment's, or else the one on PATH."""
        names = (".venv/bin/python", "venv/bin/python")
        return next((name for name in names if (self.folder / name).exists() or self.is_lent(name)), "python3")

    def _words(self, argv: list[str]) -> list[str]:
        program = str(self.checkout / argv[0]) if "/" in argv[0] and self.is_lent(argv[0]) else self._local(argv[0])
        return [program, *map(self._local, argv[1:])]

    def _local(self, text: str, if_present: bool = False) -> str:
        """An absolute path into the checkout must lead to this tree's file, or both sides would time the same code."""

        def move(found: re.Match[str]) -> str:
            there = f"{self.folder}{found[1]}"
            stays = self.is_lent(found[1].lstrip("/")) or (if_present and not os.path.exists(there))
            return found[0] if stays else there

        return re.sub(rf"(?<![\w./-]){re.escape(str(self.checkout))}(/[^\s:'\"]*|(?![\w.-]))", move, text)

    def is_lent(self, name: str) -> bool:
        """Whether a path lies in one of the checkout's virtual environments, and setup has not made this tree one."""
        return any(
            os.path.exists(self.checkout / each / "pyvenv.cfg") and not (self.folder / each / "pyvenv.cfg").exists()
            for each in [Path(name), *Path(name).parents]
        )
