"""Finding and ending everything that a command started, even what left its session or lost its parent."""

import atexit
import os
import signal
import subprocess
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
# Each line of its input lists the process groups that are running. The input ends when we do, however we do.
_WATCHDOG = f"""exec 3<&0; {{
  while read -r line <&3; do running=$line; done
  [ -z "$running" ] || {{ kill -s TERM -- $running; sleep {GRACE_SECONDS:g}; kill -s KILL -- $running; }}
}} &"""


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
        self._tell_watchdog()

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
            for pid in {process.pid for process in self._known} - self._leaders:
                with suppress(ChildProcessError):  # By id, since a leader that awaits its Popen holds up `_reap`.
                    os.waitpid(pid, os.WNOHANG)
            self._reap()
            return count
        finally:
            self._leaders.discard(self._leader)
            self._tell_watchdog()

    def _tell_watchdog(self) -> None:
        if (watchdog := _watchdog()) and watchdog.stdin:
            with suppress(BrokenPipeError):
                watchdog.stdin.write(b" ".join(b"-%d" % leader for leader in self._leaders) + b"\n")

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
def _watchdog() -> subprocess.Popen[bytes] | None:
    """A shell that ends our commands if we are killed outright, as agents and `timeout -s KILL` do."""
    if os.getpid() == 1 or not os.path.exists("/bin/sh"):  # A container's processes end with its first.
        return None
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    shell = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG], bufsize=0, cwd="/", stdin=pipe, stdout=pipe, stderr=null, start_new_session=True
    )
    shell.wait()
    atexit.register(shell.communicate)
    return shell


@cache
def _adopt_orphans() -> bool:
    """On Linux, have orphaned descendants become our children in place of init's."""
    _watchdog()  # First, so that it is not one of them.
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
