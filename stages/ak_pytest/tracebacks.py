"""Spares pytest from walking a whole file's syntax for each frame of a traceback. The report is the same."""

from __future__ import annotations

import ast
import copy
import sys
from bisect import bisect_right
from typing import Any


def hasten() -> None:
    source = sys.modules.get("_pytest._code.source")
    find = getattr(source, "get_statement_startend2", None)
    if source and find:
        vars(source)["get_statement_startend2"] = lambda line, tree: find(line, around(tree, line + 1))


def around(node: Any, line: int) -> Any:
    """A module or class with only the statement at a line and its neighbours."""
    if not isinstance(node, ast.Module | ast.ClassDef):
        return node
    at = bisect_right([statement.lineno for statement in node.body], line)
    pruned = copy.copy(node)
    pruned.body = [around(statement, line) for statement in node.body[max(at - 2, 0) : at + 2]]
    return pruned
