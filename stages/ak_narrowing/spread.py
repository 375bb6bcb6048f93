"""Follows a change from name to name until it reaches tests.

A statement that may now give another result taints the names that it binds and the state that it changes. A
function that mentions a tainted name counts as changed. A statement that mentions one, or that ran a changed
function at import, is tainted in turn.
"""

from collections import deque
from collections.abc import Callable, Collection
from functools import cached_property, reduce
from operator import or_

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.conventions import taint_for_pytest
from ak_narrowing.effects import functions_in, taint_effects, taint_retained
from ak_narrowing.members import class_headers, taint_member
from ak_narrowing.outline import Kind, Statement, module_name, plain_name, top_name
from ak_narrowing.resolver import Resolver
from ak_pytest.notes import CALL, GLOBAL, MEMBER, MEMBERS, NAME, READS_ANNOTATIONS, READS_DOCS


class Spread:
    """With `parent`, the spread of a change that only introspection can see.

    That reaches only the tests that have one of `keys`, and becomes the parent's at a statement that has one of them
    or mentions one of `words`.
    """

    def __init__(
        self,
        resolver: Resolver,
        parent: "Spread | None" = None,
        keys: Collection[str] = (),
        words: Collection[str] = (),
    ) -> None:
        self.resolver, self.recorded, self.parent = resolver, resolver.recorded, parent
        self.hits: list[tuple[int, str, int]] = []  # Steps, reason, tests.
        self.imports: dict[str, Cause] = {}  # Modules whose import may now fail.
        self.recollect: dict[str, Cause] = {}  # Test files, by path, that may hold new tests.
        self.conditional_imports: list[tuple[Statement, Cause]] = []  # That may now load more, or less.
        self._queue: deque[Callable[[], None]] = deque()
        self._done: set[object] = set()
        self._keys, self._words = frozenset(keys), frozenset(words)
        self._visible = reduce(or_, map(self.recorded.tests_with, keys), 0) if parent else -1
        self.has_effects: bool = parent.has_effects if parent else True  # Whether a tainted statement may change state.
        self._children: list[Spread] = []

    def _child(self, keys: Collection[str], *words: str) -> "Spread":
        if self.parent:
            return self
        self._children.append(Spread(self.resolver, self, keys, words))
        return self._children[-1]

    @cached_property
    def docs(self) -> "Spread":
        return self._child([READS_DOCS], ".__doc__", "@__doc__")

    @cached_property
    def annotations(self) -> "Spread":
        return self._child([READS_ANNOTATIONS], ".__annotations__", "@__annotations__")

    @cached_property
    def namespaces(self) -> "Spread":
        """Seen by code that reads the `__dict__` of whatever it is given."""
        outlines = {file: self.recorded.module(file).outline for file in self.recorded.modules_with(".__dict__")}
        readers = [(file, each) for file, outline in outlines.items() for each in outline.functions.values()]
        return self._child(
            [f"{CALL}{file}\0{each.name}" for file, each in readers if ".__dict__" in each.mentions], ".__dict__"
        )

    def run(self) -> None:
        while queues := [each._queue for each in (self, *self._children) if each._queue]:
            queues[0].popleft()()

    def once(self, *mark: object) -> bool:
        fresh = mark not in self._done
        self._done.add(mark)
        return fresh

    def hit(self, tests: int, cause: Cause, reason: str) -> None:
        if tests & self._visible:
            (self.parent or self).hits.append((cause.steps, reason, tests & self._visible))

    def key(self, key: str, cause: Cause, verb: str, name: str) -> None:
        """Everything that was seen to depend on a key: tests, statements and collection."""
        if not self.once(key):
            return
        self.hit(self.recorded.tests_with(key), cause, cause.phrase(verb, name))
        for file in self.recorded.modules_with(key):
            module = self.recorded.module(file)
            for statement in module.outline.statements:
                if key in module.ran.get(statement.digest, ()):
                    self.statement(file, statement, cause.further())
        for test_file in self.recorded.collected_with(key):
            keys = self.recorded.collecting(test_file)
            if self.parent and self._keys.isdisjoint(keys):
                continue
            if not test_file and self.parent:
                continue  # pytest's own start-up reads every docstring and signature.
            if not test_file:
                raise Whole(cause.phrase(f"pytest's start-up {verb}", name))
            real = self.parent or self
            real.test_file(self.recorded.path_of(test_file), cause, cause.phrase(f"its collection {verb}", name))
            if real.has_effects and real.once("collected", test_file):
                taint_retained(real, functions_in(keys), cause.further())

    def test_file(self, path: str, cause: Cause, reason: str) -> None:
        self.hit(self.recorded.tests_in(self.recorded.test_paths[path]), cause, reason)
        self.recollect.setdefault(path, cause)

    def function(self, file: str, name: str, cause: Cause) -> None:
        if name.rpartition(".")[2].startswith("pytest_") and file not in self.recorded.test_paths and not self.parent:
            raise Whole(cause.phrase("pytest calls", plain_name(name)))
        self.key(f"{CALL}{file}\0{name}", cause, "entered", plain_name(name))

    def mention(
        self, words: list[str], matches: Callable[[frozenset[str]], bool], cause: Cause, file: str = ""
    ) -> None:
        """Taint the code whose mentions match, in `file` and the files that the index lists under `words`."""
        files = [file] if file in self.recorded.stored.modules else []
        cause = cause.further()
        for each in dict.fromkeys([*files, *(other for word in words for other in self.recorded.modules_with(word))]):
            outline = self.recorded.module(each).outline
            for function in outline.functions.values():
                if matches(function.mentions):
                    self.function(each, function.name, cause)
            for statement in outline.statements:
                if matches(statement.mentions):
                    self.statement(each, statement, cause)
                elif statement.weak and matches(statement.weak):
                    self.annotation(each, statement, cause)

    def exact(self, word: str, cause: Cause) -> None:
        if self.once("word", word):
            self.mention([word], lambda mentions: word in mentions, cause)

    def annotation(self, file: str, statement: Statement, cause: Cause) -> None:
        """A statement's annotations may differ."""
        if not self.parent and not self.resolver.outline(file).lazy_annotations and statement.weak:
            self.imports.setdefault(file, cause)
        is_field = statement.scope and not statement.kind & (Kind.DEF | Kind.CLASS)
        if is_field and any(
            self.resolver.is_open(file, header) for header in class_headers(self, file, statement.scope)
        ):
            self.statement(file, statement, cause)
        else:
            self.annotations.statement(file, statement, cause)
            if is_field and not cause.steps:
                self.namespaces.statement(file, statement, cause)
                self.key(MEMBERS + statement.scope.rpartition(".")[2], cause, "lists the members of", statement.scope)

    def statement(self, file: str, statement: Statement, cause: Cause, new: bool = False) -> None:
        if self.once(file, statement.digest, new):
            self._queue.append(lambda: self._restate(file, statement, cause, new))

    def _restate(self, file: str, statement: Statement, cause: Cause, new: bool) -> None:
        recorded = file in self.recorded.stored.modules
        ran = self.recorded.module(file).ran.get(statement.digest, []) if recorded else []
        if self.parent:
            if not (self._keys.isdisjoint(ran) and self._words.isdisjoint(statement.mentions)):
                self.parent.statement(file, statement, cause)
            try:
                if self.has_effects:
                    taint_effects(self, file, statement, cause, ran, new)
            except Whole:  # A library keeps it, and any test that introspects may get it from there.
                self.hit(-1, cause.further(), cause.phrase("introspects", "what a library keeps"))
        else:
            only_passes_on = statement.kind & Kind.IMPORT and cause.steps and not cause.removal
            if not statement.kind & Kind.INERT and not only_passes_on:
                self.imports.setdefault(file, cause)
            # Only tests import some modules. Those tests are all selected, and no other can feel the effects.
            if self.has_effects and (not recorded or self.recorded.module(file).importer is not None):
                taint_effects(self, file, statement, cause, ran, new)
        if statement.scope:
            taint_member(self, file, statement, cause, new)
        elif recorded:
            old = self.recorded.module(file).outline
            for name in statement.binds:
                taint_for_pytest(self, file, statement, name, cause)
                if name != "*":
                    self.name(file, name, cause, added=new and not old.binding(name))
                elif statement.target.startswith(">!"):
                    raise Whole(f"{file} takes every name from a library, and that changed")
                else:
                    for source in sorted(self.resolver.loaded_by(statement)):
                        for each in self.resolver.outline(source).statements:
                            for bound in () if each.scope else each.binds:
                                self.name(file, bound, cause)

    def name(self, file: str, name: str, cause: Cause, added: bool = False) -> None:
        """A module's global may differ. One that is `added` matters only to code that would have found it."""
        if file not in self.recorded.stored.modules or not self.once(file, name, added):
            return
        outline, module = self.recorded.module(file).outline, module_name(file)
        if name in ("__getattr__", "__path__") and not self.parent:
            raise Whole(f"{file} computes its attributes, and {cause.what} changed")
        for function in outline.functions:
            if top_name(function) == name:
                self.function(file, function, cause)
        self.key(f"{GLOBAL}{file}\0{name}", cause, "uses", name)
        self.mention([], lambda mentions: name in mentions, cause, file)
        if self.once("listed", file):
            self.key(f"{GLOBAL}{file}\0*", cause.further(), "lists the names of", file)
            self.key(f"{GLOBAL}{file}\0__dict__", cause.further(), "lists the names of", file)
            self.mention([], lambda mentions: not mentions.isdisjoint(("globals", "eval", "exec")), cause, file)
            self.exact(f"{module}:__dict__", cause.further())
        self.mention([f":{name}"], lambda mentions: f"{module}:{name}" in mentions, cause)
        self.key(NAME + name, cause.further(), "evaluates", name)
        if file not in self.recorded.test_paths or self.recorded.modules_with(f"={module}"):
            self._through_any_object(name, added, cause)
        if name != "__all__":
            self.starred(file, name, cause, added)

    def _through_any_object(self, name: str, added: bool, cause: Cause) -> None:
        """Code may hold a module under another name, or in a variable."""
        if not self.once("any", name, added):
            return
        modules, suffix = self.resolver.by_name, f":{name}"

        def matches(mentions: frozenset[str]) -> bool:
            if added and "AttributeError" not in mentions:
                return False
            aliased = f"@{name}" in mentions and any(
                each.endswith(suffix) and each[: -len(suffix)] not in modules for each in mentions
            )
            return aliased or f".{name}" in mentions

        self.mention([f".{name}", suffix], matches, cause.further())
        if self.once("reflective"):
            finders = ("__import__", "import_module", "importlib", "sys", "inspect", "operator", "attrgetter")
            self.mention(
                [".__dict__"], lambda words: ".__dict__" in words and not words.isdisjoint(finders), cause.further()
            )

    def starred(self, file: str, name: str, cause: Cause, added: bool = False) -> None:
        for other in self.recorded.modules_with(f"{module_name(file)}:*"):
            fresh = added and not self.recorded.module(other).outline.binding(name)
            self._queue.append(lambda other=other, fresh=fresh: self.name(other, name, cause.further(), fresh))  # type: ignore[misc]
            if not self.parent:
                self.imports.setdefault(other, cause)
                for statement in self.resolver.outline(file).binding(name):
                    taint_for_pytest(self, other, statement, name, cause)

    def attribute(self, name: str, cause: Cause) -> None:
        if name.startswith("_") and "__" in name[1:-2]:  # As spelled outside its class.
            self.exact(f"@{name[name.index('__', 1) :]}", cause)
        self.exact(f"@{name}", cause)
        self.exact(f".{name}", cause)
        self.key(MEMBER + name, cause.further(), "looks up", name)
        self.key(NAME + name, cause.further(), "evaluates", name)
