"""Notes which functions are entered, without taking the hook that coverage tools use."""

from __future__ import annotations

import sys

from .notes import CALL, COPIERS, MODULE, OPAQUE, READ, READS_ANNOTATIONS, READS_DOCS, Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_FUNCTION = 1  # CO_OPTIMIZED: clear for modules and class bodies
_introspection = frozenset(("__doc__", "__annotations__", "__annotate__", "_eval_type"))


class _Calls:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes

    def note(self, code: CodeType) -> None:
        file = self.notes.source(code.co_filename)
        if file is not None:
            self.notes.add(f"{CALL}{file}\0{code.co_firstlineno}\0{code.co_name}")
        reads = code.co_flags & _FUNCTION and not _introspection.isdisjoint(code.co_names)
        if reads and not code.co_filename.endswith(COPIERS):
            for name in _introspection.intersection(code.co_names):
                self.notes.add(READS_DOCS if name == "__doc__" else READS_ANNOTATIONS)

    def enter(self, frame: FrameType, code: CodeType) -> bool:
        """Note a frame; true if it is a module or a class body, whose end must be reported."""
        notes = self.notes
        file = None if code.co_flags & _FUNCTION else notes.source(code.co_filename)
        if file is None:
            self.note(code)
            return False
        if code.co_name == "<module>":
            if not file.endswith(".py") or frame.f_globals.get("__name__") == "__main__":
                notes.current.update((READ + file, MODULE + file))
                return False
            notes.current.add(MODULE + file)
        elif not notes.importing or notes.importing[-1][0] is not frame.f_back:
            self.note(code)
            return False
        notes.importing.append((frame, file))
        return True

    def leave(self, frame: FrameType) -> None:
        self.notes.importing[:] = [each for each in self.notes.importing if each[0] is not frame]


class _Profiled(_Calls):
    """Python 3.10 and 3.11: the C profiler, and a slower callback for imports and other threads."""

    def __init__(self, notes: Notes) -> None:
        import _lsprof
        import _thread
        import threading

        super().__init__(notes)
        self._profiler: Any = _lsprof.Profiler(subcalls=False, builtins=False)
        self._thread = _thread.get_ident
        self._main = self._thread()
        self._slow: Any = None
        self._switching = False
        threading.setprofile(self._profile)
        self._switch(self._profiler.enable)

    def _switch(self, action: Any, *arguments: object) -> None:
        self._switching = True
        action(*arguments)
        self._switching = False

    def displaced(self) -> None:
        """Someone set a profile function."""
        if not self._switching and self._thread() == self._main:
            self.notes.current.add(OPAQUE)

    def forked(self) -> None:
        self._main = self._thread()

    def before_module(self) -> None:
        if self._slow is None and self._thread() == self._main:
            self._switch(self._profiler.disable)
            self._slow = sys.setprofile if sys.gettrace() else sys.settrace
            self._switch(self._slow, self._profile if sys.gettrace() else self._trace)

    def _resume(self) -> None:
        if self._slow and not self.notes.importing and self._thread() == self._main:
            if self._slow is sys.settrace and sys.gettrace() != self._trace:
                self.notes.current.add(OPAQUE)
            else:
                self._switch(self._slow, None)
            self._slow = None
            self._switch(self._profiler.enable)

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_flags & _FUNCTION:
            if self.notes.files.get(code.co_filename, 1) or not _introspection.isdisjoint(code.co_names):
                self.note(code)
        elif self.enter(frame, code):
            frame.f_trace_lines = False
            return self._profile
        elif not self.notes.importing:
            self._resume()
        return None

    def _profile(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "call":
            self.enter(frame, frame.f_code)
        elif event == "return" and self.notes.importing and not frame.f_code.co_flags & _FUNCTION:
            self.leave(frame)
            self._resume()
        return self._profile

    def pause(self) -> None:
        self._resume()
        self._switch(self._profiler.disable)
        files = self.notes.files
        for entry in self._profiler.getstats():
            code = entry.code
            if files.get(code.co_filename, 1) or not _introspection.isdisjoint(code.co_names):
                self.note(code)
        self._profiler.clear()

    def proceed(self) -> None:
        if self._slow is None:
            self._switch(self._profiler.enable)


class _Monitored(_Calls):
    """Python 3.12 and later: each function reports once in a test, and each time in an import."""

    def __init__(self, notes: Notes) -> None:
        super().__init__(notes)
        monitoring: Any = vars(sys)["monitoring"]
        self._monitoring, events = monitoring, monitoring.events
        self._tool = next(tool for tool in (4, 3, 5) if monitoring.get_tool(tool) is None)
        self._silenced = False
        monitoring.use_tool_id(self._tool, "ak")
        monitoring.register_callback(self._tool, events.PY_START, self._start)
        monitoring.register_callback(self._tool, events.PY_RETURN, self._end)
        monitoring.register_callback(self._tool, events.PY_UNWIND, self._end)
        monitoring.set_events(self._tool, events.PY_START | events.PY_UNWIND)

    def _start(self, code: CodeType, offset: int) -> object:
        notes = self.notes
        if not notes.source(code.co_filename) and _introspection.isdisjoint(code.co_names):
            return self._monitoring.DISABLE
        if self.enter(sys._getframe(1), code):
            self._monitoring.set_local_events(self._tool, code, self._monitoring.events.PY_RETURN)
        elif notes.in_test and not notes.importing:
            self._silenced = True
            return self._monitoring.DISABLE
        return None

    def _end(self, code: CodeType, offset: int, value: object) -> None:
        if not code.co_flags & _FUNCTION:
            self.leave(sys._getframe(1))

    def before_module(self) -> None:
        if self._silenced:
            self._silenced = False
            self._monitoring.restart_events()

    forked = before_module

    def displaced(self) -> None:
        """Profile functions do not disturb monitoring."""

    def pause(self) -> None:
        """Calls are noted as they happen."""

    def proceed(self) -> None:
        """Monitoring never stops."""


Calls = _Profiled if sys.version_info < (3, 12) else _Monitored
