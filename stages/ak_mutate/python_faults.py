"""Small faults in Python source. Each replaces one expression, and leaves a file that still compiles."""

import ast
import warnings
from collections.abc import Iterator
from itertools import accumulate
from random import Random

_OPPOSITE_PAIRS = [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)]
_OPPOSITES = {one: other for pair in _OPPOSITE_PAIRS for one, other in (pair, pair[::-1])}
_OPERATORS: dict[type[ast.operator], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
}
# Annotations do nothing when tests run, and a pattern is not an expression.
_INERT_FIELDS = ("annotation", "returns", "type_params", "pattern")
_INERT_CONDITIONS = ("TYPE_CHECKING", "__name__")


def python_faults(source: bytes, random: Random) -> Iterator[tuple[str, str]]:
    """(description, faulty text) in a seeded order. None for a file that is not Python in UTF-8."""
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError:
        return
    tree = _parse(text)
    edits = list(_edits(tree)) if tree else []
    random.shuffle(edits)
    raw = text.encode()  # Columns count bytes.
    starts = [0, 0, *accumulate(len(line) for line in raw.splitlines(keepends=True))]
    for old, new in edits:
        start, end = starts[old.lineno] + old.col_offset, starts[old.end_lineno or 0] + (old.end_col_offset or 0)
        written = ast.unparse(new)
        faulty = (
            raw[:start].decode() + (written if isinstance(new, ast.Constant) else f"({written})") + raw[end:].decode()
        )
        if _parse(faulty):
            yield f"line {old.lineno}: {_brief(ast.unparse(old))} becomes {_brief(written)}", faulty


def _parse(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError):
            return None


def _edits(tree: ast.Module) -> Iterator[tuple[ast.expr, ast.expr]]:
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if _is_inert(node):
            continue
        if edit := _edit(node):
            yield edit
        for field, value in ast.iter_fields(node):
            children = [] if field in _INERT_FIELDS else value if isinstance(value, list) else [value]
            pending += [child for child in children if isinstance(child, ast.AST)]


def _is_inert(node: ast.AST) -> bool:
    """Docstrings, code that tests do not run, and f-strings, whose parts have no exact place before Python 3.12."""
    if isinstance(node, ast.If):
        return any(word in ast.unparse(node.test) for word in _INERT_CONDITIONS)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _edit(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    match node:
        case ast.Compare(ops=[first, *rest]):
            return node, ast.Compare(node.left, [_OPPOSITES[type(first)](), *rest], node.comparators)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return node, ast.BinOp(node.left, _OPERATORS[type(node.op)](), node.right)
        case ast.BoolOp():
            return node, ast.BoolOp(ast.Or() if isinstance(node.op, ast.And) else ast.And(), node.values)
        case ast.Constant(value=bool(value)):
            return node, ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)) if value + 1 != value:
            return node, ast.Constant(value + 1)
        case ast.Constant(value=str(text)):
            return node, ast.Constant(f"{text}X")
        case ast.If() | ast.IfExp() if not isinstance(node.test, ast.Compare):
            return node.test, ast.UnaryOp(ast.Not(), node.test)
        case ast.Return(value=ast.expr() as result) if not isinstance(result, ast.Constant):
            return result, ast.Constant(None)
    return None


def _brief(code: str) -> str:
    return code if len(code) <= 40 else code[:37] + "..."
