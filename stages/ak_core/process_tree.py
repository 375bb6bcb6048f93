"""Finding and ending everything that a command started, even what left its session or lost its parent."""

import os
import signal
import sys
import time
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import anyio

if TYPE_CHECKING:
    import psutil

GRACE_SECONDS = 2.0
_PR_SET_CHILD_SUBREAPER = 36


class ProcessTree:
    """One command's processes: those in its session, those with its marker in their environment, and their children."""

    hurry = False  # Set by a second signal: skip the grace period.
    _leaders: ClassVar[set[int]] = set()

    def __init__(self) -> None:
        self.marker = f"AK_TREE_{os.urandom(6).hex().upper()}"
        self._adopting = _adopt_orphans()
        self._known: set[psutil.Process] = set()

    def follow(self, leader: int) -> None:
        self._leader = leader
        self._leaders.add(leader)

    async def end(self) -> int:
        """TERM, a short grace, then KILL. Returns how many processes were still alive."""
        try:
            members = self._members()
            count = len(members)
            self._send(members, signal.SIGTERM)
            grace_ends = time.monotonic() + GRACE_SECONDS
            while members and time.monotonic() < grace_ends + GRACE_SECONDS:
                if self.hurry or time.monotonic() > grace_ends:
                    self._send(members, signal.SIGKILL)
                await anyio.sleep(0.01)
                members = self._members()
            self._reap()
            return count
        finally:
            self._leaders.discard(self._leader)

    @classmethod
    async def reap_adopted(cls) -> None:
        """Do init's job for the orphans that we adopt: a test that waits for one to vanish must not see a zombie."""
        while True:
            await anyio.sleep(0.05)
            cls._reap()

    @classmethod
    def _reap(cls) -> None:
        with suppress(ChildProcessError, ProcessLookupError):
            while _adopt_orphans() and (dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
                if dead.si_pid in cls._leaders or os.getsid(dead.si_pid) == os.getsid(0):
                    return  # We started this one, and its Popen will collect it.
                os.waitpid(dead.si_pid, 0)

    def _members(self) -> "list[psutil.Process]":
        if self._adopting:
            try:
                os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            except ChildProcessError:
                return []  # Orphans become our children, so with no child there is no survivor.
        import psutil

        members = set()
        for process in psutil.Process().children(recursive=True) if self._adopting else psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process not in members and self._belongs(process):
                    members |= {process, *process.children(recursive=True)}
        self._known |= members
        alive = []
        for process in members:
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def _belongs(self, process: "psutil.Process") -> bool:
        session = os.getsid(process.pid)
        if session == self._leader or process in self._known:
            return True
        if session == os.getsid(0) or session in self._leaders:
            return False
        # With one command running, an adopted orphan can be nobody else's, even if it cleared its environment.
        adopted = self._adopting and len(self._leaders) == 1 and process.ppid() == os.getpid()
        return adopted or self.marker in process.environ()

    @staticmethod
    def _send(members: "list[psutil.Process]", number: int) -> None:
        for process in members:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process.pid, number)


@cache
def _adopt_orphans() -> bool:
    """On Linux, have orphaned descendants become our children in place of init's."""
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
