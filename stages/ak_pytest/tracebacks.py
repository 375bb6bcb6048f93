"""Spares pytest from parsing a whole file for each frame of a traceback. The report is the same."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from contextlib import suppress
from typing import Any

_DEFINITION = re.compile(r"(\s*)(@|(def|async def|class) )")


def hasten() -> None:
    entry: Any = getattr(sys.modules.get("_pytest._code.code"), "TracebackEntry", None)
    original = getattr(entry, "getsource", None)

    def getsource(self: Any, *args: Any, **kwargs: Any) -> Any:
        assert original
        with suppress(Exception):  # Text that does not parse alone, or another pytest.
            code = self.frame.code
            tree = definition(code.fullsource.lines, self.getfirstlinesource(), self.lineno)
            return original(self, {code.path: tree})
        return original(self, *args, **kwargs)

    if original:
        entry.getsource = getsource


def definition(lines: list[str], first: int, line: int) -> ast.Module:
    """The syntax from the definition that starts at `first` to the next one after `line`, which is left empty."""
    if not (start := _DEFINITION.match(lines[first])):
        raise ValueError("not a definition")
    found = (
        at for at in range(line + 1, len(lines)) if (match := _DEFINITION.match(lines[at])) and match[1] <= start[1]
    )
    end = next(found, len(lines))
    head = "\n" * (first - 1) + "if 1:\n" if start[1] else "\n" * first
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(head + "\n".join(lines[first:end]) + "\npass" * (end < len(lines)))
