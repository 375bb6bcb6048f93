"""Traces one process, and gathers the traces of the Python processes that it starts.

Each process leaves an empty file in the shared folder as it starts and fills it as it ends. Tests
run one at a time, so whatever the folder holds after a test belongs to that test.
"""

from __future__ import annotations

import atexit
import marshal
import os
import sys

from . import lookups
from .access import Access
from .calls import Calls
from .notes import OPAQUE, Notes

Lines = dict[tuple[str, int], set[str]]
exit_now = os._exit


class Tracer:
    def __init__(self, folder: str, root: str) -> None:
        self.folder = folder
        self.notes = Notes(root)
        self.notes.in_test = "AK_PYTEST_JOB" not in os.environ
        self.reports = True  # false in pytest's own process and in the forks that run its tests
        self.own_fork = False
        self.wrappers: set[str] = set()
        self.unattributed: set[str] = set()
        self._seen = lookups.watch(self.notes)
        self.calls = Calls(self.notes)
        self._access = Access(self.notes, self.calls)
        self._announce()
        atexit.register(self._report)
        os.register_at_fork(after_in_child=self._forked)
        os._exit = self._exit  # type: ignore[assignment]
        # What was imported before this point ran unseen.
        for module in list(sys.modules.values()):
            file = self.notes.source(getattr(module, "__file__", None) or "")
            if file and not module.__name__.startswith(("_ak_pytest", "sitecustomize")):
                self.notes.add(OPAQUE)

    def _announce(self) -> None:
        self._path = os.path.join(self.folder, str(os.getpid()))
        try:
            os.close(_open(self._path, os.O_CREAT | os.O_WRONLY))
        except OSError:  # the recording is over
            self.reports = False

    def _forked(self) -> None:
        self.calls.forked()
        self.reports, self.own_fork = not self.own_fork, False
        self._access.interpreters = 0
        if self.reports:
            self._access.now_and_then = None  # The events are pytest's process's to read.
            self._announce()

    def _exit(self, status: int) -> None:
        self._report()
        exit_now(status)

    def _report(self) -> None:
        if self.reports:
            self.reports = False
            self.calls.pause()
            try:
                with _file(self._path + ".part", "wb") as file:
                    marshal.dump((self.notes.current, self.notes.by_line, self._owed()), file, 4)
                _replace(self._path + ".part", self._path)
            except OSError:  # the empty file stays, and says that this process was not followed
                pass

    def _owed(self) -> int:
        owed, self._access.interpreters = self._access.interpreters, 0
        return owed

    def lead(self, folders: list[str]) -> None:
        """This is pytest's process. Those that are still running are the command's wrappers."""
        self.reports = False
        from .native import NativeReads

        self._native = NativeReads(self.notes.root, folders)
        self._access.now_and_then = self._native.drain
        os.unlink(self._path)
        self.wrappers = set(os.listdir(self.folder))

    def take(self) -> set[str]:
        """The keys since the last call. Tracing pauses until `calls.proceed()`."""
        self.calls.pause()
        owed = self._owed()
        for name in _listdir(self.folder):
            if name not in self.wrappers:
                owed += self._gather(name)
        if owed > 0:
            self.notes.current.add(OPAQUE)
        keys, self.notes.current = self.notes.current, set()
        native = self._native.take(self.notes.opened)
        # Before the tests there is no telling which module read it, or who uses what it read.
        (keys if self.notes.in_test else self.unattributed).update(native)
        self.notes.opened.clear()
        self._seen.clear()
        return keys

    def _gather(self, name: str) -> int:
        """Take in a child's report; returns the change in the number of reports owed."""
        path = os.path.join(self.folder, name)
        try:
            with _file(path, "rb") as file:
                keys, lines, owed = marshal.load(file)
        except (OSError, EOFError, ValueError):
            self.notes.current.add(OPAQUE)
            if name.isdigit() and not _alive(int(name)):
                _unlink(path)
            return 0
        _unlink(path)
        self.notes.current |= keys
        merge(self.notes.by_line, lines)
        return int(owed) - 1


def merge(into: Lines, lines: Lines) -> None:
    for line, keys in lines.items():
        into.setdefault(line, set()).update(keys)


def _alive(pid: int) -> bool:
    try:
        _kill(pid, 0)
    except OSError:
        return False
    return True


# Tests replace these functions with fakes.
_open, _file, _listdir, _kill = os.open, open, os.listdir, os.kill
_replace, _unlink = os.replace, os.unlink
active: Tracer


def begin(folder: str, root: str) -> None:
    global active
    active = Tracer(folder, root)
