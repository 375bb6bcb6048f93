"""Turns Python source into an outline."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from importlib.util import decode_source

from ak_narrowing.outline import ANYTHING, Function, Kind, Outline, Statement, top_name
from ak_narrowing.scan import Scan
from ak_narrowing.syntax import Def, Imports, chain_of, digest_of, import_mentions, imported, yields
from ak_narrowing.writes import changed, writes_of

_PLAIN_DECORATORS = re.compile(
    "property|setter|getter|deleter|staticmethod|classmethod|overload|override|"
    "final|wraps|contextmanager|asynccontextmanager|cached_property|lru_cache|cache|no_type_check|"
    "skip|skipIf|skipUnless"
)
_CACHING = re.compile("cache|memo|lazy|once|reify|singleton|defaultdict", re.IGNORECASE)
_BUILT_IN_TYPES = frozenset(["str", "bytes", "int", "float", "bool", "object", "list", "dict", "set", "tuple", "type"])


class Unreadable(Exception):
    """The source is not Python that this interpreter can compile."""


class Analysis:
    """An outline, and where its parts stand in the file.

    `foreign` names the top-level packages that are not the project's. Functions whose text is the same as in
    `earlier` are taken from it.
    """

    def __init__(self, file: str, source: bytes, foreign: Collection[str], earlier: Outline | None = None) -> None:
        self.file, self.foreign = file, foreign
        self.outline = Outline([], {})
        self.statement_lines: list[range] = []
        self.function_lines: dict[str, tuple[int, range]] = {}  # The first line, and those of the body.
        self._earlier: dict[str, list[Function]] = {}
        self._imports: Imports = {}
        for function in earlier.functions.values() if earlier else ():
            self._earlier.setdefault(top_name(function.name), []).append(function)
        try:
            with warnings.catch_warnings(action="ignore"):
                self._lines = decode_source(source).split("\n")
                self.tree = ast.parse(source)
            for node in _module_imports(self.tree.body):
                for alias in node.names:
                    name, target, _ = imported(node, alias, file, foreign)
                    self._imports.setdefault(name, []).append(target)
            self.outline.lazy_annotations = ">!__future__/annotations" in self._imports.get("annotations", ())
            self._body(self.tree.body, "", self._scan(), documented=True)
        except (SyntaxError, ValueError, RecursionError, LookupError) as error:
            raise Unreadable(str(error)) from error

    def _scan(self, *nodes: object) -> Scan:
        scan = Scan(self.file, self.foreign)
        scan.walk(list(nodes))
        return scan

    def _body(self, body: list[ast.stmt], scope: str, guard: Scan, documented: bool = False) -> None:
        """`guard` is the conditions under which these statements run."""
        for number, node in enumerate(body):
            if isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                if documented and number == 0 and not scope:
                    self._add(node, scope, guard, self._scan(node), ["__doc__"], Kind.INERT)
            elif isinstance(node, ast.If):
                self._branch(node, scope, guard)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, scope, guard)
            elif isinstance(node, Def):
                self._def(node, scope, guard)
            elif isinstance(node, ast.ClassDef):
                self._class(node, scope, guard)
            else:
                self._other(node, scope, guard)

    def _branch(self, node: ast.If, scope: str, guard: Scan) -> None:
        if not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'":
            self._other(node, scope, guard)
            script = self.outline.statements[-1]  # Its effects stay in the script's own process.
            script.kind, script.writes, script.calls, script.passed = Kind.NONE, [], [], []
            return
        test = self._scan(node.test)
        self._add(node.test, scope, guard, test, sorted(test.stores), Kind.NONE)
        for taken, body in enumerate([node.orelse, node.body]):
            inner = self._scan(node.test, taken)
            inner.parts += guard.parts
            inner.chains |= guard.chains
            self._body(body, scope, inner)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: str, guard: Scan) -> None:
        for alias in node.names:
            name, target, loads = imported(node, alias, self.file, self.foreign)
            scan = self._scan(name, loads.lstrip(">!"))
            scan.tokens = import_mentions(loads)
            statement = self._add(node, scope, guard, scan, [name], Kind.IMPORT)
            statement.target, statement.calls = target, [loads]

    def _def(self, node: Def, scope: str, guard: Scan) -> None:
        is_generator = self._function(f"{scope}.{node.name}".lstrip("."), node, set(), self._imports, True)
        arguments = node.args
        kinds: list[Sequence[ast.arg | None]] = [arguments.posonlyargs, arguments.args, [arguments.vararg]]
        kinds += [arguments.kwonlyargs, [arguments.kwarg]]
        names = [[each and each.arg for each in kind] for kind in kinds]
        defaults = [arguments.defaults, arguments.kw_defaults]
        scan = self._scan(type(node).__name__, node.name, is_generator, names, defaults, node.decorator_list)
        prose = self._scan(getattr(node, "type_params", []))
        for annotation in [*(each.annotation for kind in kinds for each in kind if each), node.returns]:
            prose.annotation(annotation)
        kind, binds = Kind.DEF | self._decorators(node, scan), [node.name]
        safe = self.outline.lazy_annotations or all(chain[0] in _BUILT_IN_TYPES for chain in prose.chains)
        if safe and not scan.chains and not scope:
            kind |= Kind.INERT
        for decorator in node.decorator_list:
            if "fixture" in "".join(chain_of(decorator, through_calls=True)[-1:]):
                words = {word.arg: word.value for word in getattr(decorator, "keywords", [])}
                kind |= Kind.FIXTURE | (Kind.AUTOUSE if words.keys() & {"autouse", None} else 0)
                if "name" in words:
                    known = isinstance(words["name"], ast.Constant)
                    binds, kind = ([*binds, str(words["name"].value)], kind) if known else (binds, kind | Kind.AUTOUSE)
        self._add(node, scope, guard, scan, binds, kind, prose).doc = digest_of(ast.get_docstring(node, clean=False))

    def _class(self, node: ast.ClassDef, scope: str, guard: Scan) -> None:
        scan = self._scan(
            "class", node.name, node.bases, node.keywords, node.decorator_list, getattr(node, "type_params", [])
        )
        bases = [chain_of(base, through_calls=True) or ("?",) for base in node.bases]
        scan.called.update(bases, (chain_of(word.value) for word in node.keywords))
        names = scan.references(bases, (), self._imports)
        scan.tokens.update(f"^{name.lstrip('>!').rpartition('/')[2]}" for name in names)
        kind = Kind.CLASS | self._decorators(node, scan)
        if node.keywords:
            kind |= Kind.OPEN
        header = self._add(node, scope, guard, scan, [node.name], kind)
        header.bases, header.doc = names, digest_of(ast.get_docstring(node, clean=False))
        self._body(node.body, f"{scope}.{node.name}".lstrip("."), guard)

    def _decorators(self, node: Def | ast.ClassDef, scan: Scan) -> Kind:
        kind = Kind.NONE
        for decorator in node.decorator_list:
            chain = chain_of(decorator, through_calls=True) or ("?",)
            if _CACHING.search(chain[-1]):
                kind |= Kind.CACHES
            origin = "".join(self._imports.get(chain[0], ()))
            if not origin.startswith(">!pytest") and (
                not _PLAIN_DECORATORS.fullmatch(chain[-1]) or origin[:2] not in ("", ">!")
            ):
                kind |= Kind.OPEN
            scan.decorate([decorator])
        return kind

    def _other(self, node: ast.stmt, scope: str, guard: Scan) -> None:
        prose = None
        if isinstance(node, ast.AnnAssign):
            scan, prose = self._scan(node.target, node.value), self._scan()
            prose.annotation(node.annotation)
        else:
            scan = self._scan(node)
        for name, inner in scan.nested:
            self._function(f"{scope}.{name}".lstrip("."), inner, set(), self._imports, True)
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr) else None
        kind = Kind.CACHES if any(_CACHING.search(chain[-1]) for chain in scan.called if chain) else Kind.NONE
        if isinstance(value, ast.Constant) and isinstance(node, ast.Assign) and not scope and not scan.assigned:
            kind |= Kind.INERT if all(isinstance(each, ast.Name) for each in node.targets) else Kind.NONE
        if isinstance(node, ast.Assign | ast.AnnAssign) and (value is None or isinstance(value, ast.Constant)):
            kind |= Kind.CONSTANT
        # Work done for its effect alone: a library that is called so changes something of its own.
        for each in ast.walk(node):
            if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
                callee = chain_of(each.value.func, through_calls=True)
                origin = "".join(self._imports.get(callee[0], ())) if callee else ""
                if origin.startswith(">!") and not origin.startswith(">!pytest") and callee[-1] != "warn":
                    scan.mutated.add(("globals",))
                kind |= Kind.OPEN
            elif isinstance(each, ast.Assert | ast.Raise):
                kind &= ~Kind.INERT
        statement = self._add(node, scope, guard, scan, sorted(scan.stores), kind, prose)
        if scan.imports:
            statement.kind |= Kind.IMPORT
            statement.calls = [*statement.calls, *(target for targets in scan.imports.values() for target in targets)]
        sources = scan.references(
            [chain for name, chains in scan.sources.items() if "." not in name for chain in chains], (), self._imports
        )
        if isinstance(value, ast.Call) and "".join(chain_of(value.func)[-1:]).startswith(("get", "import_")):
            statement.kind |= Kind.SHARED
        elif len(sources) == 1 and not isinstance(value, ast.Call):
            statement.kind, statement.target = statement.kind | Kind.ALIAS, sources[0]
        if "__all__" in statement.binds and isinstance(value, ast.List | ast.Tuple):
            names = [
                each.value for each in value.elts if isinstance(each, ast.Constant) and isinstance(each.value, str)
            ]
            statement.strings = names if len(names) == len(value.elts) else []

    def _add(
        self,
        node: ast.stmt | ast.expr,
        scope: str,
        guard: Scan,
        scan: Scan,
        binds: list[str],
        kind: Kind,
        prose: Scan | None = None,
    ) -> Statement:
        imports = self._imports
        scan.chains |= guard.chains
        if any(chain[-1] != "TYPE_CHECKING" for chain in guard.chains):
            kind |= Kind.GUARDED
        writes = {
            changed(target, chain)
            for chain in filter(None, scan.assigned | scan.mutated)
            for target in imports.get(chain[0], chain[:1])
        }
        if "*" in scan.stores:  # A star import inside `try`.
            writes.add(ANYTHING)
        statement = Statement(
            scope,
            int(kind),
            digest_of([scope, guard.parts, scan.parts]),
            digest_of(prose.parts) if prose else 0,
            binds,
            scan.mentions((), imports),
            prose.mentions((), imports) if prose else frozenset(),
            sorted(writes - {""}),
            scan.references(scan.called, (), imports),
            scan.references(scan.passed, (), imports),
        )
        self.outline.statements.append(statement)
        self.statement_lines.append(range(_first_line(node), (node.end_lineno or 0) + 1))
        return statement

    def _function(self, name: str, node: Def, enclosing: set[str], imports: Imports, outermost: bool) -> bool:
        """Adds the function and those inside it. True for a generator."""
        functions, plain, count = self.outline.functions, name, 1
        while name in functions:
            count += 1
            name = f"{plain}#{count}"
        first = _first_line(node)
        self.function_lines[name] = (first, range(node.body[0].lineno, (node.end_lineno or 0) + 1))
        written = "\n".join(self._lines[first - 1 : node.end_lineno])
        text, is_generator = digest_of(written), "yield" in written and yields(node)
        earlier = self._earlier.get(top_name(name), []) if outermost else []
        if any(each.name == name and each.text == text for each in earlier):
            functions.update({each.name: each for each in earlier if f"{each.name}.".startswith(f"{name}.")})
            return is_generator
        scan = self._scan(*(node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body))
        arguments = node.args
        parameters = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
        local = ({each.arg for each in parameters if each} | scan.stores) - scan.declared.keys()
        hidden = (local | enclosing) - {each for each, is_global in scan.declared.items() if is_global}
        imports = {key: value for key, value in imports.items() if key not in local} | scan.imports
        functions[name] = Function(
            name,
            digest_of([[each and each.arg for each in parameters], scan.parts]),
            text,
            scan.mentions(hidden, imports),
            writes_of(scan, node, local, enclosing, imports, in_class=outermost and "." in name),
            scan.references(scan.called, hidden, imports),
        )
        for inner_name, inner in scan.nested:
            self._function(f"{name}.{inner_name}", inner, hidden, imports, False)
        return is_generator


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def _module_imports(body: list[ast.stmt]) -> Iterator[ast.Import | ast.ImportFrom]:
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif not isinstance(node, Def | ast.ClassDef):
            for field in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _module_imports(getattr(node, field, []))
