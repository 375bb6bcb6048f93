"""Notes the files, folders and programs that code uses, through audit events."""

from __future__ import annotations

import os
import sys

from .notes import EXISTS, LISTED, NAME, OPAQUE, PACKAGES, READ, Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

    from .calls import _Monitored, _Profiled

# Callers that touch a file only to import it, which is followed name by name instead.
_IMPORTERS = {"get_code", "_rewrite_test", "_fill_cache", "_read_pyc", "_early_rewrite_bailout"}
_IMPORT_MODULES = ("importlib._bootstrap", "_frozen_importlib", "_pytest.assertion.rewrite")
# What these compile mentions only names that its class already binds.
_GENERATORS = ("dataclasses", "collections", "attr._make")
# These start programs only to ask about the machine.
_ASK_THE_SYSTEM = ("platform", "ctypes.util", "uuid")

# These stat each folder of sys.path, list it unless they have before, and look only at names that end in "-info".
_FIND_PACKAGES = ("importlib.metadata", "importlib_metadata")


class Access:
    def __init__(self, notes: Notes, calls: _Monitored | _Profiled) -> None:
        self.notes, self.calls = notes, calls
        self.interpreters = 0  # Python children that were started and owe a report
        self._written: set[str] = set()
        self.now_and_then: Callable[[], None] | None = None
        self._opens = 0
        handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "sqlite3.connect": self._read,
            "ctypes.dlopen": self._read,
            "os.link": self._read,
            "os.rename": self._read,
            "import": lambda name, file, *_: self._read(file),  # set for extension modules
            "exec": self._exec,
            "pickle.find_class": lambda module, name: notes.add(NAME + name.partition(".")[0]),
            "subprocess.Popen": self._spawn,
            "os.posix_spawn": self._posix_spawn,
            "os.system": self._opaque,
            "os.exec": self._opaque,
            "os.spawn": self._opaque,
            "sys.setprofile": calls.displaced,
            "_thread.start_new_thread": self._thread,
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(audit)
        for name in ("stat", "lstat", "access"):
            self._watch_existence(name)

    def _note(self, kind: str, path: Any) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            for name in self.notes.paths(os.fsdecode(path)):
                if kind == READ:
                    self.notes.opened.add(name)
                if name not in self._written:
                    self.notes.add(kind + name)

    def _read(self, path: Any, *_: object) -> None:
        if isinstance(path, str) and path.startswith("file:"):
            path = path[5:].partition("?")[0]
        self._note(READ, path)

    def _open(self, path: Any, mode: object, flags: int) -> None:
        self._opens += 1
        if self.now_and_then and not self._opens % 500:
            self.now_and_then()
        if isinstance(path, int) or _importing(_caller(2)):
            return
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._written.update(self.notes.paths(os.fsdecode(path)))
        elif not self._for_project(_caller(2)) and (self.notes.finished or os.fsdecode(path).endswith(".py")):
            self.notes.opened.update(self.notes.paths(os.fsdecode(path)))
            return  # For a report: of coverage, or of a warning's source line.
        self._note(READ, path)

    def _list(self, path: Any) -> None:
        frame = _caller(2)
        if not _importing(frame) and self._for_project(frame):
            self._look(LISTED, "." if path is None else path, frame)

    def _look(self, kind: str, path: Any, frame: FrameType | None) -> None:
        if searching := frame and frame.f_globals.get("__name__") in _FIND_PACKAGES:
            self._note(READ, os.path.join(os.fsdecode(path), PACKAGES))
        if kind == EXISTS or not searching:
            self._note(kind, path)

    def _for_project(self, frame: FrameType | None) -> bool:
        """False while pytest looks for tests and plugins: it would make every file a dependency."""
        if self.notes.in_test or self.notes.importing:
            return True
        while frame is not None:
            if frame.f_globals.get("__name__", "").startswith("_pytest."):
                return False
            if self.notes.source(frame.f_code.co_filename):
                return True
            frame = frame.f_back
        return False

    def _watch_existence(self, name: str) -> None:
        real = getattr(os, name)
        access = self

        class Noting:
            """Not a function, which would become a method where a class stores it."""

            __name__ = name

            def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
                __tracebackhide__ = True
                if not access.notes.busy and access._for_project(frame := _caller(1)):
                    access._look(EXISTS, path, frame)
                return real(path, *arguments, **options)

            def __reduce__(self) -> str:
                return name

        Noting.__module__ = "os"
        noting: Any = Noting()
        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if real in able:
                able.add(noting)
        setattr(os, name, noting)
        if name == "stat" and sys.version_info < (3, 11) and "pathlib" in sys.modules:
            sys.modules["pathlib"]._NormalAccessor.stat = noting

    def _exec(self, code: Any) -> None:
        if not hasattr(code, "co_filename"):
            return
        frame = _caller(2)
        caller = str(frame.f_globals.get("__name__")) if frame else ""
        if frame and caller == "_pytest.assertion.rewrite":
            # pytest's cached bytecode keeps the old path after a checkout is copied or moved.
            module = frame.f_locals.get("module")
            if module is not None:
                self.notes.files[code.co_filename] = self.notes.source(module.__file__)
        file = self.notes.source(code.co_filename)
        if file and file.endswith(".py"):
            self.calls.before_module()
        elif not caller.startswith(_IMPORT_MODULES + _GENERATORS) and self._for_project(frame):
            self._mention(code)

    def _mention(self, code: CodeType) -> None:
        for name in code.co_names:
            if not name.startswith("__"):
                self.notes.add(NAME + name)
        for constant in code.co_consts:
            if isinstance(constant, type(code)):
                self._mention(constant)

    def _thread(self, *_: object) -> None:
        frame = _caller(2)
        if sys.version_info < (3, 12) and frame and frame.f_globals["__name__"] != "threading":
            self.notes.add(OPAQUE)

    def _posix_spawn(self, program: Any, *_: object) -> None:
        frame = _caller(2)
        if not frame or frame.f_globals.get("__name__") != "subprocess":
            self._spawn(program)

    def _spawn(self, program: Any, *_: object) -> None:
        if os.path.basename(os.fsdecode(program)).startswith("python") and self.notes.in_test:
            self.interpreters += 1
        else:
            self._opaque()

    def _opaque(self, *_: object) -> None:
        """A program ran that may read anything, unless a library ran it for its own import."""
        frame = _caller(1)
        while frame is not None:
            if self.notes.source(frame.f_code.co_filename):
                break
            if frame.f_globals.get("__name__") in _ASK_THE_SYSTEM:
                return
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return
            frame = frame.f_back
        if frame is not None or self.notes.in_test:
            self.notes.add(OPAQUE)


def _caller(depth: int) -> FrameType | None:
    try:
        return sys._getframe(depth + 1)
    except ValueError:
        return None


def _importing(frame: FrameType | None) -> bool:
    for _ in range(4):
        if frame is None:
            break
        if frame.f_code.co_name in _IMPORTERS:
            return bool(frame.f_globals.get("__name__", "").startswith(_IMPORT_MODULES))
        frame = frame.f_back
    return False
