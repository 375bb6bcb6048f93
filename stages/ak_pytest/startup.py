"""What happens in every interpreter that the group's command starts, before pytest loads.

The job folder holds `job` (written by ak, in marshal format: json would cost more to import than
a whole probe takes) and receives one `result-PID` for each pytest session.
"""

from __future__ import annotations

import fcntl
import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JOB = "AK_PYTEST_JOB"
TRACE = "AK_PYTEST_TRACE"
# pytest always loads this plugin of its own, and does so before it reads its options or anything of the project's.
_LAST_MOMENT = "_pytest.helpconfig"


class Job:
    """ak's request to one pytest session, and the session's answer."""

    def __init__(self, folder: str, site: str, request: dict[str, Any]) -> None:
        from .environment import digest

        self.folder, self.site = folder, site
        self.root: str = request["root"]
        self.record: bool = request["record"]
        self.fail_fast: bool = request["fail_fast"]
        # Test files that a recording must not split; None to run every test in pytest's own process.
        self.ordered: list[str] | None = request["ordered"]
        self.folders: list[str] = request["folders"]  # Those of the repository that hold data.
        self.environment = digest(self.root)
        # None runs everything: no selection was made for this environment.
        self.selection: dict[str, Any] | None = request["selections"].get(self.environment, request["otherwise"])
        self.paused_gc = False
        self.hurried = self.record or self.fail_fast or self.selection is not None  # Otherwise a plain run.
        self.plugins = os.environ.get("PYTEST_PLUGINS")

    def answer(self, **result: object) -> None:
        result.update(environment=self.environment, narrowed=self.selection is not None)
        path = os.path.join(self.folder, f"result-{os.getpid()}")
        with open(path + ".part", "wb") as file:
            marshal.dump(result, file, 4)
        os.replace(path + ".part", path)

    def restore_plugins(self) -> None:
        _set("PYTEST_PLUGINS", self.plugins)

    def hide(self) -> None:
        """Keep the job from any pytest that the tests themselves start."""
        os.environ.pop(JOB, None)
        if not self.record:
            entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
            _set("PYTHONPATH", os.pathsep.join(e for e in entries if e != self.site) or None)


job: Job


class _AwaitPytest:
    """An import hook that tells pytest's interpreter from wrappers written in Python, and holds it for the request."""

    def __init__(self, folder: str, site: str) -> None:
        self.folder, self.site, self.done, self.paused_gc = folder, site, False, False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        global job
        if self.done or name.partition(".")[0] != "_pytest":
            return
        # Start-up makes objects that last. Collecting among them, then and at exit, costs a fifth of a short run.
        self.paused_gc |= gc.isenabled()
        gc.disable()
        with open(os.path.join(self.folder, "job"), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | (0 if name == _LAST_MOMENT else fcntl.LOCK_NB))
            except BlockingIOError:  # ak is still choosing the tests.
                return
            self.done = True
            job = Job(self.folder, self.site, marshal.loads(file.read()))
        if job.selection is not None and not job.selection["tests"]:
            job.answer()
            sys.stdout.flush()
            os._exit(0)
        job.paused_gc = self.paused_gc and job.hurried
        if self.paused_gc and not job.hurried:
            gc.enable()
        ours = f"{__package__}.{'recorder' if job.record else 'selector'}"
        _set("PYTEST_PLUGINS", f"{job.plugins},{ours}" if job.plugins else ours)


def _set(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def begin(site: str) -> None:
    if JOB in os.environ:
        sys.meta_path.insert(0, _AwaitPytest(os.environ[JOB], site))
    if TRACE in os.environ:
        from . import tracer

        folder, _, root = os.environ[TRACE].partition(os.pathsep)
        tracer.begin(folder, root)
