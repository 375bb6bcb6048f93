"""Runs as the project's interpreter starts, and turns imports from $AK_ORIGINAL into imports from $AK_COPY.

It must run on any Python 3 that a project may use, and import nothing that start-up has not already loaded.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_ORIGINAL = os.path.join(os.environ.get("AK_ORIGINAL", ""), "")
_COPY = os.path.join(os.environ.get("AK_COPY", ""), "")
_PREFIXES = [os.path.join(os.path.realpath(prefix), "") for prefix in (sys.prefix, sys.base_prefix)]
# A virtual environment, or the copy itself, may lie inside the original.
_STAYING = tuple(folder for folder in [*_PREFIXES, _COPY] if folder.startswith(_ORIGINAL) and folder != _ORIGINAL)


def _moved(path: str) -> str:
    real = os.path.join(os.path.realpath(path), "")
    inner = real[len(_ORIGINAL) :]
    if not real.startswith(_ORIGINAL) or real.startswith(_STAYING) or "site-packages" in inner.split(os.sep):
        return path
    return (_COPY + inner)[:-1]


class _Finder:
    """Asks the other finders, and corrects the answer. An editable install may be a finder, or a tree of links."""

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        later = [each for each in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(each, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        origin = _moved(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, origin)


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if _ORIGINAL and _COPY:
        sys.path[:] = [_moved(entry) if os.path.exists(_moved(entry)) else entry for entry in sys.path]
        sys.meta_path.insert(0, _Finder)
    # This module hides any other of its name, which must still run.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    _start()
