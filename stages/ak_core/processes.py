"""The one process runner: no shell, no standard input, a time limit, and no survivors."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import anyio
import msgspec

from ak_core.event_loop import loop_ready, stop_if_cancelled
from ak_core.process_tree import ProcessTree

Sink = Callable[[bytes], object]


class Outcome(msgspec.Struct, frozen=True):
    """How a command ended. `exit_code` is None unless it exited by itself; `cause` then says why, for people."""

    seconds: float
    exit_code: int | None = None
    signal: int | None = None
    timed_out: bool = False
    started: bool = True
    cause: str = ""
    leftovers: int = 0

    @property
    def status(self) -> Literal["passed", "failed", "timed-out", "not-started"]:
        if not self.started:
            return "not-started"
        return "timed-out" if self.timed_out else "passed" if self.exit_code == 0 else "failed"


async def run_process(argv: Sequence[str], cwd: Path, env: Mapping[str, str], timeout: float, output: Sink) -> Outcome:
    """Run a command under `supervise`, handing its standard output and error to `output` as they arrive."""
    await stop_if_cancelled()
    try:
        command = Command(argv, cwd, env)
    except (OSError, ValueError) as error:
        return Outcome(0.0, started=False, cause=_launch_failure(error, argv[0], cwd))
    return await command.finish(timeout, output)


class Command:
    """Starts at once, so that no cancellation can fall between the start of a process and our knowing of it."""

    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._tree = ProcessTree()
        self._reader, writer = os.pipe()
        os.set_blocking(self._reader, False)
        self.began = time.perf_counter()
        try:
            self._process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**env, "PWD": str(cwd), self._tree.marker: "1"},
                stdin=subprocess.DEVNULL,
                stdout=writer,
                stderr=writer,
                start_new_session=True,
            )
        except (OSError, ValueError):
            os.close(self._reader)
            raise
        finally:
            os.close(writer)
        self._tree.follow(self._process.pid)

    async def finish(self, timeout: float, output: Sink) -> Outcome:
        reader, process = self._reader, self._process
        await loop_ready()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_pump, reader, output, pumping := anyio.CancelScope(shield=True))
                try:
                    with anyio.move_on_after(timeout) as limit:
                        await anyio.to_thread.run_sync(
                            process.wait, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
                        )
                    seconds = time.perf_counter() - self.began
                finally:
                    with anyio.CancelScope(shield=True):
                        leftovers = await self._tree.end()
                        code = process.wait()
                    pumping.cancel()
            for _ in range(16):  # What the pipe still holds; bounded, since a writer may have escaped us.
                if not (chunk := _read(reader)):
                    break
                output(chunk)
        finally:
            os.close(reader)
        if limit.cancelled_caught:
            return Outcome(seconds, timed_out=True, cause=f"timed out after {timeout:g} s")
        if code < 0:
            name = {each.value: each.name for each in signal.Signals}.get(-code, f"signal {-code}")
            return Outcome(seconds, signal=-code, cause=f"killed by {name}", leftovers=leftovers)
        return Outcome(seconds, code, cause=f"exit {code}" if code else "", leftovers=leftovers)


async def _pump(reader: int, output: Sink, scope: "anyio.CancelScope") -> None:
    """Shielded, so that a command that is asked to stop can still write its last words."""
    with scope:
        while (chunk := _read(reader)) != b"":
            if chunk:
                output(chunk)
            await anyio.wait_readable(reader)


def _read(reader: int) -> bytes | None:
    try:
        return os.read(reader, 1 << 16)
    except BlockingIOError:
        return None


def _launch_failure(error: OSError | ValueError, program: str, cwd: Path) -> str:
    if not cwd.is_dir():
        return f"its working folder {cwd.name} does not exist"
    if isinstance(error, FileNotFoundError):
        advice = " (argv runs without a shell: give each word as its own item)" if " " in program else ""
        return f"command not found: {program}{advice}"
    return f"cannot start {program}: {getattr(error, 'strerror', None) or error}"
