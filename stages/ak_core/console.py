"""What people see on standard error while commands run: their output, never interleaved, and our progress."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

from ak_core.terminal import duration, is_live, printable, write_all, write_stderr

# Each level shows more: `failures` is -q, and `commands` is -V.
Show = Literal["nothing", "failures", "output", "commands"]
_ERASE_LINE = b"\r\x1b[K"


class Pane:
    """One command's place on the console. Set `verdict` and `failed` before it closes."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write = write
        self.verdict = "stopped"
        self.failed = False


class Console:
    """Plain lines in CI. On a terminal, also a status line beneath the output, redrawn by `keep_time`."""

    def __init__(self, show: Show, total: int, side_by_side: bool = False) -> None:
        self.total = total
        self.done = 0
        self._show = show
        self._chatty = show in ("output", "commands")
        self._holding = show == "failures" or (side_by_side and self._chatty)
        self._live = self._chatty and is_live()
        self._running: list[str] = []
        self._began = time.monotonic()
        self._mid_line = False
        self._status_drawn = False

    def note(self, line: str) -> None:
        if self._chatty:
            self._line(line)

    @contextmanager
    def pane(self, name: str, command: str) -> Iterator[Pane]:
        """Output goes straight through or, held on disk, appears in one piece when the command ends."""
        self.note(f"==> {name}" + (f": {command}" if self._show == "commands" else ""))
        self._running.append(name)
        with ExitStack() as stack:
            held = None
            lost: set[str | None] = set()

            def hold(data: bytes) -> None:
                """A full disk costs the rest of the output, and not the verdict."""
                try:
                    if held and not lost:
                        write_all(held.fileno(), data)
                except OSError as error:
                    lost.add(error.strerror)

            if self._holding:
                from tempfile import TemporaryFile

                held = stack.enter_context(TemporaryFile(buffering=0))
            pane = Pane(hold if held else self._write if self._chatty else len)
            self._draw_status()
            try:
                yield pane
            finally:
                self._running.remove(name)
                visible = self._chatty or (pane.failed and self._show == "failures")
                if held and held.tell() and visible:
                    self._line(f"--- output of {name}")
                    held.seek(0)
                    while chunk := held.read(1 << 16):
                        self._write(chunk)
                if visible and lost:
                    self._line(f"--- the rest of the output of {name} could not be held on disk: {lost.pop()}")
                if visible:
                    self._line(f"<== {name}: {pane.verdict}")

    async def keep_time(self) -> None:
        """Run this beside the commands, and cancel it at the end."""
        import anyio

        try:
            while self._live:
                self._draw_status()
                await anyio.sleep(0.1)
        finally:
            self._write(b"")

    def _line(self, line: str) -> None:
        self._write(b"\n" * self._mid_line + printable(line).encode() + b"\n")

    def _write(self, data: bytes) -> None:
        write_stderr(_ERASE_LINE * self._status_drawn + data)
        self._status_drawn = False
        if data:
            self._mid_line = not data.endswith(b"\n")

    def _draw_status(self) -> None:
        """A command in the middle of a line is showing its own progress, so it is left alone."""
        if self._live and self._running and not self._mid_line:
            status = (
                f"[{self.done}/{self.total}] {duration(time.monotonic() - self._began)}  {', '.join(self._running)}"
            )
            try:
                width = os.get_terminal_size(2).columns or 80
            except OSError:  # The terminal hung up.
                return
            # Line wrapping is off while it is drawn, since a wrapped line could not be erased.
            write_stderr(_ERASE_LINE + b"\x1b[?7l\x1b[2m%s\x1b[0m\x1b[?7h" % printable(status)[: width - 1].encode())
            self._status_drawn = True
