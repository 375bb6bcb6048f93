"""One pass over a piece of syntax: its digest, the names that it mentions, and the state that it may change."""

import ast
import re
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any

from ak_narrowing.syntax import Chain, Def, Imports, chain_of, choices_of, import_mentions, imported, origin_of, yields

MUTATOR = re.compile(
    r"_*(set(?!up$)|add|append|extend|insert|update(?!_wrapper)|pop|remove|discard|clear|register|unregister|install"
    r"|connect|subscribe|configure|basicConfig|patch|enable|disable|reset|seed|signal|load_dotenv|put|sort$|chdir|use$)"
)
_REPORTS = frozenset(
    ["debug", "info", "warn", "warning", "error", "exception", "log", "importorskip", "skip", "__init__"]
)
_BY_STRING = frozenset(["attrgetter", "methodcaller", "__getattribute__", "getattr_static", "__dict__"])
_FILE_NAME = re.compile(r"(?:^|[/\\])([\w.-]+\.\w{1,10})$")
_FORMATTED = re.compile(r"\{\w*((?:\.\w+)+)")


class Scan:
    def __init__(self, file: str, foreign: Collection[str]) -> None:
        self.file, self.foreign = file, foreign
        self.parts: list[object] = []
        self.chains: set[Chain] = set()
        self.tokens: set[str] = set()
        self.stores: set[str] = set()  # Local names, in a function.
        self.declared: dict[str, bool] = {}  # True for `global`, false for `nonlocal`.
        self.imports: Imports = {}
        self.sources: dict[str, list[Chain]] = {}  # Where a local name's object may have come from.
        self.assigned: set[Chain] = set()
        self.mutated: set[Chain] = set()
        self.discarded: set[tuple[Chain, Chain]] = set()  # Calls made for their effect, and their first arguments.
        self.called: set[Chain] = set()
        self.passed: set[Chain] = set()
        self.nested: list[tuple[str, Def]] = []
        self._prefix = ""
        self._hidden = 0  # Inside a scope of its own, whose names are not ours.
        self._annotating = False

    def walk(self, node: Any) -> None:
        kind = type(node)
        if kind is list:
            self.parts.append(len(node))
            for each in node:
                self.walk(each)
        elif (special := _SPECIAL.get(kind)) is not None:
            special(self, node)
        elif isinstance(node, ast.AST):
            self._fields(node)
        else:
            self.parts.append(node)

    def _fields(self, node: ast.AST) -> None:
        self.parts.append(type(node).__name__)
        for field in node._fields:
            self.walk(getattr(node, field, None))

    def annotation(self, node: ast.AST | None) -> None:
        was, self._annotating = self._annotating, True
        self.walk(node)
        self._annotating = was

    def _name(self, node: ast.Name) -> None:
        self.parts.append(("n", node.id))
        self.chains.add((node.id,))
        if type(node.ctx) is not ast.Load:
            self._store(node.id)

    def _store(self, name: str | None) -> None:
        if name and not self._hidden:
            self.stores.add(name)

    def _attribute(self, node: ast.Attribute) -> None:
        names, inner = [node.attr], node.value
        while type(inner) is ast.Attribute:
            names.append(inner.attr)
            inner = inner.value
        self.parts.append(("a", *names))
        if type(inner) is ast.Name:
            self.parts.append(("n", inner.id))
            self.chains.add((inner.id, *reversed(names)))
        else:
            self.chains.add(("", *reversed(names)))
            self.walk(inner)
        if type(node.ctx) is not ast.Load:
            self.assigned.add(chain_of(node, through_calls=True))

    def _subscript(self, node: ast.Subscript) -> None:
        self.parts.append("[")
        self.walk(node.value)
        if chain_of(node.value)[-1:] != ("Literal",) and (chain_of(node.value) or ("",))[-1][:1].isupper():
            self.annotation(node.slice)  # Optional["Name"]
        else:
            was, self._annotating = self._annotating, self._annotating and chain_of(node.value)[-1:] != ("Literal",)
            self.walk(node.slice)
            self._annotating = was
        if type(node.ctx) is not ast.Load:
            self.mutated.add(chain_of(node, through_calls=True))

    def _constant(self, node: ast.Constant) -> None:
        value = node.value
        self.parts.append((hex(value), 0) if type(value) is int else (value,))
        if type(value) is str and len(value) < 300:
            if self._annotating:
                self.chains.update(tuple(words.split(".")) for words in re.findall(r"[^\W\d][\w.]*", value))
            if "." in value:
                self.tokens.update(f"/{name}" for name in _FILE_NAME.findall(value))
                for names in _FORMATTED.findall(value):
                    self.chains.add(("", *names[1:].split(".")))

    def _call(self, node: ast.Call, discarded: bool = False) -> None:
        callee = chain_of(node.func, through_calls=True)
        self.called.add(callee)
        arguments = [chain_of(each) for each in (*node.args, *(word.value for word in node.keywords))]
        self.passed.update(arguments)
        if discarded and callee and callee[-1] not in _REPORTS:
            self.discarded.add((callee, arguments[0] if arguments else ()))
        if callee in (("setattr",), ("delattr",)) and node.args:
            self.assigned.add((*chain_of(node.args[0], through_calls=True), "*"))
        elif callee in (("exec",),) and len(node.args) == 1:
            self.mutated.add(("globals",))
        elif len(callee) > 1 and callee[-1] not in _REPORTS and (discarded or MUTATOR.match(callee[-1])):
            self.mutated.add((*callee[:-1], f"{callee[-1]}()"))
        was, self._annotating = self._annotating, callee[-1:] in (("TypeVar",), ("ForwardRef",), ("NewType",))
        self._fields(node)
        self._annotating = was

    def _expression(self, node: ast.Expr) -> None:
        if type(node.value) is ast.Call:
            self._call(node.value, discarded=True)
        elif type(node.value) is ast.Constant:
            self.parts.append((node.value.value,))
        else:
            self._fields(node)

    def _assign(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For | ast.NamedExpr) -> None:
        value = node.iter if isinstance(node, ast.For) else node.value
        choices = choices_of(value, isinstance(node, ast.For)) if value else []
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for name in target.elts if isinstance(target, ast.Tuple) else [target]:
                if isinstance(name, ast.Name | ast.Attribute):
                    self.sources.setdefault(".".join(chain_of(name)), []).extend(origin_of(each) for each in choices)
            if isinstance(node, ast.AugAssign):
                self.mutated.add(chain_of(target))
        if isinstance(node, ast.AnnAssign):
            self.annotation(node.annotation)
            self.walk([node.target, node.value])
        else:
            self._fields(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name, target, loads = imported(node, alias, self.file, self.foreign)
            self.parts.append((name, loads.lstrip(">!")))
            self.imports.setdefault(name, []).append(target)
            self.tokens |= import_mentions(loads)
            self._store(name)

    def _declare(self, node: ast.Global | ast.Nonlocal) -> None:
        self.declared.update(dict.fromkeys(node.names, isinstance(node, ast.Global)))
        self._fields(node)

    def _def(self, node: Def) -> None:
        self._store(node.name)
        self.nested.append((self._prefix + node.name, node))
        self.parts.append((type(node).__name__, node.name, ast.get_docstring(node, clean=False), yields(node)))
        self.walk([node.decorator_list, node.args, getattr(node, "type_params", [])])
        self.annotation(node.returns)
        self.decorate(node.decorator_list)

    def decorate(self, decorators: list[ast.expr]) -> None:
        for decorator in decorators:
            chain = chain_of(decorator, through_calls=True)
            self.called.add(chain)
            if len(chain) > 1 and chain[-1] not in ("setter", "getter", "deleter"):
                self.mutated.add((*chain[:-1], f"{chain[-1]}()"))

    def _class(self, node: ast.ClassDef) -> None:
        self._store(node.name)
        prefix, self._prefix = self._prefix, f"{self._prefix}{node.name}."
        self._scope(node)
        self._prefix = prefix
        self.called.update(chain_of(base) for base in node.bases)
        self.decorate(node.decorator_list)

    def _scope(self, node: ast.AST) -> None:
        self._hidden += 1
        self._fields(node)
        self._hidden -= 1

    def _argument(self, node: ast.arg) -> None:
        self.parts.append(node.arg)
        self.annotation(node.annotation)

    def _capture(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        self._store(node.name)
        self._fields(node)

    def _match_class(self, node: ast.MatchClass) -> None:
        self.chains.update(("", name) for name in node.kwd_attrs)
        self._fields(node)

    def mentions(self, local: Collection[str], imports: Imports) -> frozenset[str]:
        """`imports` holds the imported names in scope; a local name that is not among them hides a global."""
        found = set(self.tokens)
        for root, *names in self.chains:
            if root and root not in local:
                found.add(root)
            if root in _BY_STRING or not _BY_STRING.isdisjoint(names):
                own = root == "self" and names[:1] == ["__dict__"]
                found.update(() if own else (".__dict__",))
            for target in imports.get(root, [""]):
                if target.startswith(">!"):
                    found.update(f"@{name}" for name in names[1:])
                    # Every step but the last may be a submodule that someone else imported.
                    found.update(f"!{a}:{b}" for a, b in pairwise([target[2:].rpartition("/")[2], *names[:-1]]))
                elif target:
                    # A module that is handed on whole may have any of its names read.
                    path = [target[1:].rpartition("/")[2], *names, "__dict__"]
                    found.update(f"{a}:{b}" for a, b in pairwise(path))
                    found.update(f"@{name}" for name in names)
                else:
                    own = root in ("self", "cls")
                    found.update(f"{'@' if own and not at else '.'}{name}" for at, name in enumerate(names))
        return frozenset(found)

    def references(self, chains: Collection[Chain], local: Collection[str], imports: Imports) -> list[str]:
        found: set[str] = set()
        for chain in filter(None, chains):
            if chain[0] in imports:
                found.update("/".join([target, *chain[1:]]) for target in imports[chain[0]])
            elif chain[0] not in local:
                found.add("/".join(chain))
            elif len(chain) > 1:
                found.add(f"@{chain[-1]}")
        return sorted(found)


_SPECIAL: dict[type, Callable[[Scan, Any], None]] = {
    ast.Name: Scan._name,
    ast.Attribute: Scan._attribute,
    ast.Subscript: Scan._subscript,
    ast.Constant: Scan._constant,
    ast.Call: Scan._call,
    ast.Expr: Scan._expression,
    ast.ClassDef: Scan._class,
    ast.arg: Scan._argument,
    ast.MatchClass: Scan._match_class,
    **dict.fromkeys([ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For, ast.NamedExpr], Scan._assign),
    **dict.fromkeys([ast.Import, ast.ImportFrom], Scan._import),
    **dict.fromkeys([ast.Global, ast.Nonlocal], Scan._declare),
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef], Scan._def),
    **dict.fromkeys([ast.Lambda, ast.comprehension], Scan._scope),
    **dict.fromkeys([ast.ExceptHandler, ast.MatchAs, ast.MatchStar], Scan._capture),
}
