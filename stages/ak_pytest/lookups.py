"""Notes names that are looked up at run time, which no reading of the source could find."""

from __future__ import annotations

import builtins
import sys

from .notes import COPIERS, GLOBAL, MEMBER, MEMBERS, MISSING, READS_ANNOTATIONS, READS_DOCS, Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_Module = type(sys)
_namespace = vars(_Module)["__dict__"].__get__
_ancestors = type.__dict__["__mro__"].__get__
_class_name = type.__dict__["__name__"].__get__


def watch(notes: Notes) -> set[str]:
    """Wrap the built-in lookups. Returns the names already noted, to clear when the notes are."""
    real_getattr, real_hasattr, real_setattr, real_dir, real_vars = getattr, hasattr, setattr, dir, vars
    seen: set[str] = set()

    def by_collection() -> bool:
        """pytest reads every name of a test module; the planner knows which of them matter."""
        if notes.in_test or notes.importing:
            return False
        frame: Any = sys._getframe(3)
        while frame.f_back and frame.f_globals.get("__name__") in ("inspect", "unittest.loader"):
            frame = frame.f_back
        return not notes.source(frame.f_code.co_filename)

    def note(target: object, name: object) -> None:
        if not isinstance(name, str) or by_collection():
            return
        if name in ("__doc__", "__annotations__") or (
            name == "__dict__" and sys._getframe(2).f_code.co_name == "get_annotations"
        ):
            caller: Any = sys._getframe(2)
            while caller.f_back and caller.f_globals.get("__name__") == "inspect":
                caller = caller.f_back
            # pytest asks for signatures only to learn the names of arguments.
            if not caller.f_code.co_filename.endswith((*COPIERS, "/_pytest/compat.py")):
                notes.add(READS_DOCS if name == "__doc__" else READS_ANNOTATIONS)
        if issubclass(type(target), _Module):
            filename = _namespace(target).get("__file__")
            file = notes.source(filename) if type(filename) is str else None
            if file:
                notes.add(f"{GLOBAL}{file}\0{name}")
        elif name == "*":
            for kind in _ancestors(target if issubclass(type(target), type) else type(target)):
                notes.add(MEMBERS + _class_name(kind))
        elif not name.startswith("__"):  # a change to such a member affects its whole class
            notes.add(MEMBER + name)
            if notes.in_test and not notes.importing:
                seen.add(name)

    def noting_getattr(target: object, name: str, /, *default: object) -> Any:
        __tracebackhide__ = True
        if type(name) is not str or name not in seen or notes.importing or type(target) is _Module:
            note(target, name)
        return real_getattr(target, name, *default)

    def noting_hasattr(target: object, name: str, /) -> bool:
        __tracebackhide__ = True
        if type(name) is not str or name not in seen or notes.importing or type(target) is _Module:
            note(target, name)
        return real_hasattr(target, name)

    def noting_setattr(target: object, name: str, value: object, /) -> None:
        """mock.patch finds what it replaces in `__dict__`, which cannot be watched."""
        __tracebackhide__ = True
        if type(name) is not str or name not in seen or notes.importing or type(target) is _Module:
            note(target, name)
        real_setattr(target, name, value)

    def noting_dir(*target: object) -> list[str]:
        if not target:
            return sorted(sys._getframe(1).f_locals)
        note(target[0], "*")
        return real_dir(*target)

    def noting_vars(*target: object) -> Any:
        if not target:
            frame = sys._getframe(1)
            return dict(frame.f_locals) if frame.f_code.co_flags & 1 else frame.f_locals
        note(target[0], "*")
        return real_vars(*target)

    for wrapper in (noting_getattr, noting_hasattr, noting_setattr, noting_dir, noting_vars):
        name = wrapper.__name__.removeprefix("noting_")
        wrapper.__name__ = wrapper.__qualname__ = name
        wrapper.__module__ = "builtins"  # pickles name these functions
        real_setattr(builtins, name, wrapper)
    sys.meta_path.append(_Misses(notes))
    return seen


class _Misses:
    """The last finder: it is asked only for modules that do not exist, or not yet."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.notes.add(MISSING + name.rpartition(".")[2])
