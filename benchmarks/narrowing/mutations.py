"""Small faults to seed in source and data files. Nothing here knows which code the tests reach."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from random import Random

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
PAIRS = [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)]
PAIRS += [(ast.And, ast.Or), (ast.Add, ast.Sub)]
OPPOSITE = dict(PAIRS) | {right: left for left, right in PAIRS}


@dataclass(frozen=True)
class Splice:
    """Bytes `start` to `end` of a file become `text`."""

    kind: str
    operator: str
    start: int
    end: int
    text: str


def code_splices(source: bytes) -> Iterator[Splice]:
    """Every possible fault. Its kind is `body` inside a function's body, and `module` anywhere else."""
    lines = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
    tree = ast.parse(source)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}

    def span(node: ast.AST) -> tuple[int, int]:
        return lines[node.lineno - 1] + node.col_offset, lines[node.end_lineno - 1] + node.end_col_offset

    def definition_faults(node: ast.AST) -> Iterator[tuple[str, int, int, str]]:
        start, end = span(node)
        name_end = re.compile(rb"(def|class)\s+\w+").search(source, start).end()
        yield "rename", name_end, name_end, "_old"
        for decorator in node.decorator_list:
            yield "drop-decorator", lines[decorator.lineno - 1], lines[decorator.end_lineno], ""
        if isinstance(node, ast.ClassDef):
            for base in node.bases:
                yield "drop-base", *span(base), "object"
                for name in sorted(methods(classes.get(ast.unparse(base))) - methods(node)):
                    indent = " " * node.body[0].col_offset
                    override = f"\n\n{indent}def {name}(self, *args, **kwargs):\n{indent}    return None"
                    yield "add-override", end, end, override
        elif len(parameters := [a for a in node.args.args if a.arg not in ("self", "cls")]) > 1:
            first, second = span(parameters[0]), span(parameters[1])
            swapped = source[slice(*second)] + source[first[1] : second[0]] + source[slice(*first)]
            yield "swap-parameters", first[0], second[1], swapped.decode()

    def visit(node: ast.AST, kind: str, place: str) -> Iterator[Splice]:
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            return
        for operator, target, text in node_faults(node):
            yield Splice(kind, f"{place}{operator}", *span(target), text)
        if kind == "module" and isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield from (Splice(kind, *fault) for fault in definition_faults(node))
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns"):
                continue
            if field == "body" and isinstance(node, (*FUNCTIONS, ast.Lambda)):
                inner = "body", ""
            elif kind == "module" and isinstance(node, (ast.ClassDef, ast.arguments)):
                inner = kind, "class:" if isinstance(node, ast.ClassDef) else "default:"
            else:
                inner = kind, place
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from visit(child, *inner)

    return visit(tree, "module", "")


def methods(node: ast.ClassDef | None) -> set[str]:
    return {child.name for child in node.body if isinstance(child, FUNCTIONS)} if node else set()


def node_faults(node: ast.AST) -> Iterator[tuple[str, ast.AST, str]]:
    """Each fault's name, the node that it replaces, and the replacement."""

    def having(**fields: object) -> str:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return ast.unparse(changed)

    match node:
        case ast.Constant(value=bool(value)):
            yield "constant", node, repr(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield "constant", node, repr(value + 1)
        case ast.Constant(value=str(value)):
            yield "string", node, repr(value + "x")
        case ast.Compare(ops=[op]) if type(op) in OPPOSITE:
            yield "comparison", node, having(ops=[OPPOSITE[type(op)]()])
        case ast.BoolOp(op=op) | ast.BinOp(op=op) if type(op) in OPPOSITE:
            yield "operator", node, having(op=OPPOSITE[type(op)]())
        case ast.If(test=test) | ast.IfExp(test=test):
            yield "negate", test, f"not ({ast.unparse(test)})"
        case ast.Return(value=ast.AST() as value):
            yield "return-none", value, "None"
        case ast.Call(keywords=[*kept, _]):
            yield "drop-keyword", node, having(keywords=kept)
        case ast.Call(args=[first, second, *rest]):
            yield "swap-arguments", node, having(args=[second, first, *rest])
        case ast.List(elts=[_, *kept]) | ast.Tuple(elts=[_, *kept]) if kept and isinstance(node.ctx, ast.Load):
            yield "drop-item", node, having(elts=kept)
        case ast.Dict(keys=[_, *keys], values=[_, *values]):
            yield "drop-item", node, having(keys=keys, values=values)
        case ast.Import() | ast.ImportFrom():
            yield "drop-import", node, "pass"
        case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Raise():
            yield "drop-statement", node, "pass"


def data_fault(text: str, random: Random) -> tuple[str, str | None]:
    """A fault's name and the file's new text, or None to delete the file."""
    lines = text.splitlines(keepends=True)
    at = random.randrange(len(lines))
    word = random.choice(list(re.finditer(r"\w+|\S", text)))
    faults = {
        "drop-line": "".join(lines[:at] + lines[at + 1 :]),
        "repeat-line": "".join(lines[: at + 1] + lines[at:]),
        "change-word": text[: word.start()] + "x" * len(word[0]) + text[word.end() :],
        "cut-short": text[: word.start()],
        "append": text + "}{ stray\n",
        "delete-file": None,
    }
    return random.choice(list(faults.items()))
