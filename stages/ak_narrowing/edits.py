"""Compares a Python file with its recording, and starts a spread from each difference."""

import os
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import pairwise

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.effects import reaches_others, taint_effects, taint_new_writes
from ak_narrowing.outline import CALLED, Kind, Outline, Statement, module_name, plain_name
from ak_narrowing.spread import Spread
from ak_pytest.notes import CALL, GLOBAL, MODULE


class Edits:
    """`after` holds the paths that exist now."""

    def __init__(self, spread: Spread, after: Collection[str]) -> None:
        self.spread, self.resolver, self.recorded, self.after = spread, spread.resolver, spread.recorded, after
        self.effective = False  # Whether anything changed but comments, layout and other groups' files.
        self.new_tests: dict[str, list[str]] = {}  # By path. With no names, the file is new.
        self.gone_tests: dict[str, list[str]] = {}
        self.lost_imports = False
        self.entered: set[str] = set()  # Files with a changed function that a test entered.

    def loaded(self, file: str, cause: Cause, seen: set[str] | None = None) -> None:
        """A module is now imported, or no longer is: follow its effects on others, and those of its imports."""
        seen = seen or set()
        seen.add(file)
        module = self.recorded.module(file) if file in self.recorded.stored.modules else None
        is_plugin = os.path.basename(file) == "conftest.py"
        for statement in self.resolver.outline(file).statements:
            if is_plugin and any(name.startswith("pytest_") for name in statement.binds):
                raise Whole(f"{file} adds a hook")
            taint_effects(
                self.spread, file, statement, cause, module.ran.get(statement.digest, []) if module else [], not module
            )
            for other in sorted(self.resolver.loaded_by(statement) - seen):
                if not self._stays_loaded(other, seen) if cause.removal else not self._was_loaded(other):
                    self.loaded(other, cause, seen)

    def conditional_import(self, statement: Statement, cause: Cause) -> None:
        for file in sorted(self.resolver.loaded_by(statement)):
            last = statement.kind & Kind.GUARDED and not file.endswith("/__init__.py")
            if (last or not self._was_loaded(file)) and file in self.after and self.spread.once("loaded", file):
                self.loaded(file, cause._replace(removal=False))

    def _reordered(self, file: str, cause: Cause, moved: bool) -> None:
        """A module may now be imported sooner or later, which matters where it adds to the state of others."""
        if not self._was_loaded(file) or not self.spread.once("reordered", file, moved):
            return
        module = self.recorded.module(file)
        for statement in module.outline.statements:
            ran = module.ran.get(statement.digest, [])
            if any(moved or not each.startswith(">!") for each in reaches_others(self.resolver, file, statement, ran)):
                taint_effects(self.spread, file, statement, cause.further(), ran, False)
            for other in sorted(self.resolver.loaded_by(statement)) if moved else ():
                self._reordered(other, cause, moved)

    def _submodule(self, file: str, statement: Statement, cause: Cause) -> None:
        """After `import xml.dom` anywhere, `xml.dom` works for code that imports only `xml`."""
        loads = statement.calls[0]
        if file in self.after and any(loads in each.calls for each in self.resolver.outline(file).statements):
            return
        for package, name in pairwise(loads[2:].split("/")):
            if name.islower() and package != "os":
                word = f"!{package}:{name}"
                self.spread.mention([f":{name}"], lambda mentions, word=word: word in mentions, cause)  # type: ignore[misc]

    def _was_loaded(self, file: str) -> bool:
        return file in self.recorded.stored.modules and self.recorded.module(file).importer is not None

    def _stays_loaded(self, file: str, lost: set[str]) -> bool:
        return any(
            file in self.resolver.loaded_by(statement) and "TYPE_CHECKING" not in str(statement.mentions)
            for other in dict.fromkeys([*self.resolver.analysed, *self.recorded.modules_with(f"={module_name(file)}")])
            if other not in lost and other != file and other in self.after and self._was_loaded(other)
            for statement in self.resolver.outline(other).statements
        )

    def compare(self, file: str) -> None:
        spread, old = self.spread, self.recorded.module(file).outline
        new = self.resolver.outline(file) if file in self.after else Outline([], {})
        for name, function in old.functions.items():
            if name not in new.functions or new.functions[name].digest != function.digest:
                self.effective = True
                spread.function(file, name, Cause(f"{plain_name(name)} ({file})"))
                if self.recorded.tests_with(f"{CALL}{file}\0{name}") and file not in self.recorded.test_paths:
                    self.entered.add(file)
                    gained = set(new.functions.get(name, function).writes) - set(function.writes)
                    taint_new_writes(spread, file, gained, Cause(f"{plain_name(name)} ({file})"))
        before, after = ([each.digest for each in outline.statements] for outline in (old, new))
        for action, first, last, start, end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if action == "equal":
                for was, now in zip(old.statements[first:last], new.statements[start:end], strict=True):
                    if was.prose != now.prose:
                        self.effective = True
                        spread.annotation(file, now, _cause(file, now))
                    if was.doc != now.doc:
                        self.effective = True
                        spread.docs.statement(file, now, _cause(file, now))
                continue
            self.effective = True
            for statement in old.statements[first:last]:
                self._edited(file, statement, old, new, False)
            for statement in new.statements[start:end]:
                self._edited(file, statement, old, new, True)
        if old.lazy_annotations != new.lazy_annotations:
            for statement in old.statements:
                if statement.weak or statement.kind & Kind.DEF:
                    spread.annotation(file, statement, Cause(f"the annotations of {file}"))
            for name in old.functions:
                spread.function(file, name, Cause(f"the annotations of {file}"))
        if file not in self.after:
            cause = Cause(file, removal=True)
            self.effective = self.lost_imports = True
            spread.imports.setdefault(file, cause)
            spread.exact(f"={module_name(file)}", cause)
            spread.key(f"{GLOBAL}{file}\0*", cause, "imported", file)
            spread.hit(self.recorded.tests_with(MODULE + file), cause, cause.phrase("imported", file))

    def _edited(self, file: str, statement: Statement, old: Outline, new: Outline, is_new: bool) -> None:
        spread, scope = self.spread, statement.scope
        gone = [name for name in statement.binds if not new.binding(name, scope)]
        cause = _cause(file, statement)._replace(removal=bool(gone))
        spread.statement(file, statement, cause, is_new)
        if statement.kind & (Kind.DEF | Kind.CLASS) and file in self.recorded.test_paths:
            name = "::".join([*filter(None, scope.split(".")), statement.binds[0]])
            is_test = (
                statement.kind & Kind.DEF
                and not statement.kind & Kind.FIXTURE
                and statement.binds[0].startswith("test")
            )
            if gone and not any(each.bases for each in new.binding(scope)):
                self.gone_tests.setdefault(file, []).append(name)
            elif is_test and not old.binding(statement.binds[0], scope):
                self.new_tests.setdefault(file, []).append(name)
        if "__all__" in [*statement.binds, *(each.partition("/")[0].removesuffix(CALLED) for each in statement.writes)]:
            lists = [
                [each.strings for each in outline.statements if "__all__" in each.mentions] for outline in (old, new)
            ]
            plain = all(len(each) == 1 and each[0] for each in lists)
            names = {name for outline in (old, new) for each in outline.statements for name in each.binds}
            for name in sorted(set(lists[0][0]) ^ set(lists[1][0]) if plain else names):
                spread.starred(file, name, cause._replace(removal=True))
        if statement.kind & Kind.IMPORT and "TYPE_CHECKING" not in str(statement.mentions):
            self._import(file, statement, old, cause, is_new)

    def _import(self, file: str, statement: Statement, old: Outline, cause: Cause, is_new: bool) -> None:
        for other in sorted(self.resolver.loaded_by(statement) - {file}):
            if is_new and not self._was_loaded(other):
                self.loaded(other, cause._replace(removal=False))
            elif is_new:
                moved = any(each.calls == statement.calls for each in old.statements)
                self._reordered(other, cause, moved)
            elif not is_new and other in self.after:
                if not any(other in self.resolver.loaded_by(each) for each in self.resolver.outline(file).statements):
                    self.lost_imports = True
                if not self._stays_loaded(other, set()):
                    self.loaded(other, cause._replace(removal=True))
                    for package in self.resolver.files_of(os.path.dirname(other).split("/")):
                        self.spread.name(package, module_name(other), cause)
        if not is_new and statement.target.startswith(">!"):
            self._submodule(file, statement, cause)
        library = statement.target.startswith(">!") and not self.resolver.is_standard(statement.target)
        if (library and statement.calls[0] != statement.target) or (library and "/" not in statement.target):
            new = self.resolver.outline(file) if file in self.after else old
            outline, other_outline = (new, old) if is_new else (old, new)
            used = outline.mentions(statement.binds[0])
            moved = any(each.calls == statement.calls for each in other_outline.statements)
            if not used and not moved and statement.target != ">!pytest" and file in self.after:
                raise Whole(f"{file} imports {statement.binds[0]} for its effects alone, and that changed")


def _cause(file: str, statement: Statement) -> Cause:
    name = ".".join(filter(None, [statement.scope, *statement.binds[:1]]))
    return Cause(f"{name} ({file})" if name else f"a statement of {file}")
