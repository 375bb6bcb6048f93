"""What one fork may pass on to the next because it owes nothing to the project.

That is the modules of the standard library that it imported, and the patterns that it compiled.
"""

from __future__ import annotations

import re
import sys
import warnings
from contextlib import suppress
from typing import Any

Warmth = tuple[list[str], list[tuple[Any, int]]]
_patterns: dict[tuple[type, Any, int], object] = getattr(re, "_cache", {})
# Importing these does something, or depends on how a test set things up.
_LEFT_COLD = frozenset(["this", "antigravity", "readline", "rlcompleter", "tkinter", "turtle", "webbrowser", "site"])


def mark() -> tuple[int, int]:
    return len(sys.modules), len(_patterns)


def since(mark: tuple[int, int]) -> Warmth:
    modules = [name for name in list(sys.modules)[mark[0] :] if _is_standard(name)]
    fresh = list(_patterns)[mark[1] :]
    return modules, [(text, int(flags)) for kind, text, flags in fresh if kind in (str, bytes)]


def _is_standard(name: str) -> bool:
    top = name.partition(".")[0]
    file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
    return top in sys.stdlib_module_names and top not in _LEFT_COLD and file.startswith(sys.base_prefix + "/lib")


def adopt(warmth: Warmth) -> None:
    vars(re)["_MAXCACHE"] = 20_000
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # What warns is left for each test to meet.
        for name in warmth[0]:
            with suppress(Exception):
                __import__(name)
        for text, flags in warmth[1]:
            with suppress(Exception):
                re.compile(text, flags)
