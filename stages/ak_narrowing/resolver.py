"""Follows references through imports and aliases to the statements that define them."""

import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ak_narrowing.analysis import Analysis
from ak_narrowing.impact_map import ImpactMap
from ak_narrowing.outline import Function, Kind, Outline, Statement, module_name, module_path, plain_name

# A file ("" if it is not the project's), the name there ("" for the module itself), and its statement.
Definition = tuple[str, str, Statement | None]
_PLAIN_BASES = frozenset(["object", "Generic"])
_CONSTRUCTORS = frozenset(["__init__", "__new__", "__init_subclass__", "__post_init__", "__set_name__"])


class Resolver:
    """Reads the recorded source, and the present source of the files that changed."""

    def __init__(self, root: Path, recorded: ImpactMap, source: dict[str, str]) -> None:
        self.root, self.recorded, self._source = root, recorded, source
        self.foreign = frozenset(recorded.stored.foreign)
        self.analysed: dict[str, Analysis] = {}
        self._calls: dict[tuple[str, str], list[tuple[str, Function]]] = {}
        self._functions: dict[str, dict[str, list[Function]]] = {}

    def analyse(self, file: str) -> Analysis:
        if file not in self.analysed:
            earlier = self.recorded.module(file).outline if file in self.recorded.stored.modules else None
            self.analysed[file] = Analysis(file, (self.root / file).read_bytes(), self.foreign, earlier)
        return self.analysed[file]

    def outline(self, file: str) -> Outline:
        if file in self.analysed or file not in self.recorded.stored.modules:
            return self.analyse(file).outline
        return self.recorded.module(file).outline

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in {**self._source, **self.recorded.stored.modules}:
            if file.endswith(".py"):
                found.setdefault(module_name(file), []).append(file)
        return found

    def files_of(self, parts: list[str]) -> list[str]:
        """The files that a dotted module name may mean. Those that were executed hide namesakes."""
        suffix = "/" + "/".join(parts)
        files = [file for file in self.by_name.get(parts[-1], ()) if f"/{module_path(file)}".endswith(suffix)]
        return [file for file in files if file in self.recorded.stored.modules] or files

    def loaded_by(self, statement: Statement) -> set[str]:
        """The project's files that an import statement executes."""
        paths = [each[1:].split("/") for each in statement.calls if each[0] == ">" and each[:2] != ">!"]
        if not statement.kind & Kind.IMPORT:
            return set()
        return {file for parts in paths for end in range(len(parts)) for file in self.files_of(parts[: end + 1])}

    def resolve(
        self, file: str, reference: str, seen: frozenset[tuple[str, str]] = frozenset()
    ) -> Iterator[Definition]:
        if (file, reference) in seen or len(seen) > 20:
            return
        seen |= {(file, reference)}
        if reference.startswith(">"):
            yield from self._resolve_import(reference, seen)
            return
        name, slash, rest = reference.partition("/")
        outline = self.outline(file)
        statements = outline.binding(name)
        for statement in statements:
            if statement.target:
                yield from self.resolve(file, statement.target + slash + rest, seen)
            elif statement.kind & Kind.IMPORT:
                for target in statement.calls:
                    yield from self.resolve(file, target + slash + rest, seen) if target[0] == ">" else ()
            if not statement.target or statement.kind & Kind.ALIAS:
                yield file, name, statement
        # `NAME += ...` changes the object that a star import bound.
        for star in outline.binding("*") if all(name in each.writes for each in statements) else ():
            if star.target and not star.target.startswith(">!"):
                yield from self.resolve(file, star.target[:-1] + reference, seen)

    def _resolve_import(self, reference: str, seen: frozenset[tuple[str, str]]) -> Iterator[Definition]:
        parts = reference[1:].split("/")
        for end in range(0 if reference.startswith(">!") else len(parts), 0, -1):
            if files := self.files_of(parts[:end]):
                for file in files:
                    if end == len(parts):
                        yield file, "", None
                    else:
                        yield from self.resolve(file, "/".join(parts[end:]), seen)
                # A package may bind an object under the name of the module that defines it.
                for package in self.files_of(parts[: end - 1]) if end > 1 else ():
                    yield from self.resolve(package, "/".join(parts[end - 1 :]), seen)
                return
        yield "", reference.lstrip(">!"), None

    def ancestors(self, file: str, header: Statement) -> list[Definition]:
        found: list[Definition] = [(file, header.binds[0], header)]
        for home, _, statement in found:
            for base in statement.bases if statement else ():
                resolved = list(self.resolve(home, base)) or [("", base, None)]
                found += [each for each in resolved if each not in found]
        return found

    def descendants(self, file: str, header: Statement) -> list[tuple[str, Statement]]:
        """The class, and those that name it as a base."""
        found = [(file, header)]
        for _, statement in found:
            word = f"^{statement.binds[0]}"
            for other in self.recorded.modules_with(word):
                named = [
                    (other, each) for each in self.recorded.module(other).outline.statements if word in each.mentions
                ]
                found += [each for each in named if each not in found]
        return found

    def is_open(self, file: str, header: Statement) -> bool:
        """Whether code that we cannot read may use a member of this class without looking it up by name."""
        for home, heir in self.descendants(file, header):
            for where, name, statement in self.ancestors(home, heir):
                if statement is None:
                    if name.rpartition("/")[2] not in _PLAIN_BASES:
                        return True
                elif (
                    statement.kind & Kind.OPEN
                    or not statement.kind & Kind.CLASS
                    or any(self.outline(where).binding(hook, name) for hook in ("__getattr__", "__init_subclass__"))
                ):
                    return True
        return False

    def is_standard(self, reference: str) -> bool:
        return reference.lstrip(">!").partition("/")[0] in sys.stdlib_module_names

    def callees(self, calls: list[tuple[str, str]], functions: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """The project's functions that may be run by these calls, or by these functions as they are now."""
        found: set[tuple[str, str]] = set()
        pending, seen = list(calls), set()
        for file, name in functions:
            if function := self.outline(file).functions.get(name):
                pending += [(file, call) for call in function.calls]
        while pending:
            home, call = entry = pending.pop()
            if entry in seen:
                continue
            seen.add(entry)
            if entry not in self._calls:
                targets = self._called(home, call)
                self._calls[entry] = [
                    (where, each) for where, wanted in targets for each in self._within(where).get(wanted, ())
                ]
            for where, function in self._calls[entry]:
                if (where, function.name) not in found:
                    found.add((where, function.name))
                    pending += [(where, each) for each in function.calls]
        return found

    def _within(self, file: str) -> dict[str, list[Function]]:
        """A file's functions by their own names, by those of the functions around them, and methods by `@name`."""
        if file not in self._functions:
            found = self._functions[file] = {}
            for function in self.outline(file).functions.values():
                parts = plain_name(function.name).split(".")
                for key in (
                    *(".".join(parts[: end + 1]) for end in range(len(parts))),
                    *(f"@{each}" for each in parts[1:2]),
                ):
                    found.setdefault(key, []).append(function)
        return self._functions[file]

    def _called(self, file: str, call: str) -> Iterator[tuple[str, str]]:
        method = call.lstrip("@").rpartition("/")[2]
        if call.startswith("@"):
            yield file, call
            return
        for home, name, statement in self.resolve(file, call):
            if statement is None:
                continue
            if statement.kind & Kind.DEF:
                yield home, name
                continue
            # A class, or an object: then the classes and functions that made it stand in for it.
            makers = [each for made in statement.calls for each in self.resolve(home, made)]
            for where, maker, origin in [(home, name, statement), *makers]:
                if origin and origin.kind & Kind.CLASS:
                    family = self.ancestors(where, origin)
                    for place, kind, header in family:
                        metaclasses = (
                            [each for made in header.calls for each in self.resolve(place, made)] if header else []
                        )
                        builds = origin is statement
                        wanted = (*_CONSTRUCTORS, method) if builds else ("__call__",) if method == name else (method,)
                        yield from ((place, f"{kind}.{each}") for each in wanted if header)
                        for spot, owner, found in metaclasses if builds else ():
                            if found and (spot, owner, found) not in family:
                                yield from ((spot, f"{owner}.{each}") for each in (*_CONSTRUCTORS, "__call__"))
                elif origin and origin.kind & Kind.DEF:
                    yield where, maker
