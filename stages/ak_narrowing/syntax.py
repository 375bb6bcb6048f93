"""Small questions about a piece of syntax."""

import ast
from collections.abc import Collection
from hashlib import blake2b
from itertools import pairwise

Def = ast.FunctionDef | ast.AsyncFunctionDef
Chain = tuple[str, ...]
Imports = dict[str, list[str]]


def digest_of(value: object) -> int:
    return int.from_bytes(blake2b(ascii(value).encode(), digest_size=7).digest())


def chain_of(node: ast.AST, through_calls: bool = False) -> Chain:
    """`a.b[0].c` as (a, b, c); empty if it does not start at a name."""
    names = []
    while True:
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
            node = node.value
        elif isinstance(node, ast.Subscript | ast.Starred | ast.Await):
            node = node.value
        elif through_calls and isinstance(node, ast.Call):
            node = node.func
        else:
            return (node.id, *reversed(names)) if isinstance(node, ast.Name) else ()


def imported(
    node: ast.Import | ast.ImportFrom, alias: ast.alias, file: str, foreign: Collection[str]
) -> tuple[str, str, str]:
    """The name that an import binds, a reference to what it binds, and one to all that it loads."""
    if isinstance(node, ast.Import):
        parts = alias.name.split(".")
        mark = ">!" if parts[0] in foreign else ">"
        return alias.asname or parts[0], mark + "/".join(parts if alias.asname else parts[:1]), mark + "/".join(parts)
    parts = file.split("/")[: -node.level] if node.level else []
    parts += node.module.split(".") if node.module else []
    target = (">!" if not node.level and parts[0] in foreign else ">") + "/".join([*parts, alias.name])
    return alias.asname or alias.name, target, target


def import_mentions(loads: str) -> set[str]:
    if loads.startswith(">!"):
        return set()
    parts = loads[1:].split("/")
    return {f"={part}" for part in parts} | {f"{a}:{b}" for a, b in pairwise(parts)}


def choices_of(value: ast.expr, iterated: bool) -> list[ast.expr]:
    """The expressions that may give a value its object."""
    if isinstance(value, ast.BoolOp):
        return value.values
    if isinstance(value, ast.IfExp):
        return [value.body, value.orelse]
    return value.elts if isinstance(value, ast.Tuple) or (iterated and isinstance(value, ast.List)) else [value]


def origin_of(value: ast.expr) -> Chain:
    """The name whose object an expression may yield. Classes and libraries' functions make new ones."""
    chain = chain_of(value, through_calls=True)
    if isinstance(value, ast.Call) and chain:
        if chain[-1].lstrip("_")[:1].isupper() or chain[-1] in ("copy", "deepcopy", "split", "cls", "__new__"):
            return ()
        if chain == ("getattr",) and value.args:
            return chain_of(value.args[0])
        if chain[-1] == "cast" and value.args:
            return origin_of(value.args[-1])
        return (*chain[:-1], f"{chain[-1]}()") if len(chain) > 1 else (*chain, f"{chain[0]}()")
    return chain


def yields(node: Def) -> bool:
    """Calling a generator does not enter it, so this belongs to a function's header."""
    pending: list[ast.AST] = list(node.body)
    while pending:
        each = pending.pop()
        if isinstance(each, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(each, Def | ast.Lambda):
            pending += ast.iter_child_nodes(each)
    return False
