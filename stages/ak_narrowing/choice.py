"""Which tests of a recorded group must run, in what order, and why."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from ak_documents.changes import Change
from ak_documents.manifest import Group
from ak_documents.narrowing import Narrowing
from ak_manifest.project import Project
from ak_narrowing.cause import Cause, Whole
from ak_narrowing.changes import Changes
from ak_narrowing.impact_map import UNKNOWN_IMPORTER, ImpactMap, positions, unpack
from ak_narrowing.order import FIRST, arrange
from ak_narrowing.outline import module_name
from ak_narrowing.resolver import Resolver
from ak_narrowing.spread import Spread
from ak_pytest.notes import CALL, MODULE

_IMPORTS, _LAST = 2, 1000


def choose(project: Project, group: Group, recorded: ImpactMap, source: dict[str, str]) -> tuple[list[str], Narrowing]:
    """The tests to run, likeliest failures first. Raises Whole if none can be ruled out."""
    if recorded.stored.refusal:
        raise Whole(recorded.stored.refusal)
    closure = project.with_dependencies(group.id)

    def matters(path: str) -> bool:
        if path in project.config_paths:
            return False
        owners, testers, known = project.claims(Change(path))
        return not closure.isdisjoint(owners) or group.id in testers or not known

    return _Choice(project.root, recorded, source, matters).result()


class _Choice:
    def __init__(self, root: Path, recorded: ImpactMap, source: dict[str, str], matters: Callable[[str], bool]) -> None:
        self.root, self.recorded = root, recorded
        self.spread = Spread(Resolver(root, recorded, source))
        self.changes = Changes(self.spread, source, matters)
        self.changes.follow()
        self.hits = self.spread.hits
        self.whole_files: dict[str, tuple[int, str]] = {}  # Files and new tests that have no recorded id.
        self.live = self._live()
        self.selected = 0

    def _live(self) -> int:
        """The recorded tests that still exist, as far as the source tells."""
        recorded, gone = self.recorded, 0
        for path in self.changes.paths:
            if (file := recorded.test_paths.get(path)) is None:
                continue
            tests = recorded.tests_in(file)
            if path not in self.changes.after:
                gone |= tests
            names = tuple(
                f"{file}::{name}{end}" for name in self.changes.edits.gone_tests.get(path, ()) for end in ("[", "::")
            )
            gone |= sum(
                1 << at for at in positions(tests if names else 0) if f"{recorded.tests[at]}[".startswith(names)
            )
        return ~gone

    def _exists(self, path: str) -> bool:
        return path in self.changes.after or os.path.exists(self.root / path)

    def _add(self, steps: int, reason: str, tests: int) -> None:
        self.hits.append((steps, reason, tests))
        self.selected |= tests & self.live

    def _one_of(self, tests: int, steps: int, reason: str) -> bool:
        """See to it that one of these tests runs; the quickest, if none does yet."""
        tests &= self.live
        if tests and not tests & self.selected:
            alone = tests & ~unpack(self.recorded.stored.follows) or tests
            self._add(steps, reason, 1 << min(positions(alone), key=self.recorded.stored.microseconds.__getitem__))
        return bool(tests)

    def _collect(self, path: str, steps: int, reason: str) -> bool:
        file = self.recorded.test_paths[path]
        if self._exists(path) and not self._one_of(self.recorded.tests_in(file), steps, reason):
            self.whole_files.setdefault(file, (steps, reason))
        return self._exists(path)

    def _import(self, file: str, cause: Cause) -> None:
        """A change that can break an import must be met by something that imports the module."""
        recorded, reason = self.recorded, cause.phrase("imports", file)
        if file not in recorded.stored.modules:
            return
        self._add(_IMPORTS + cause.steps, reason, recorded.tests_with(MODULE + file))
        module = recorded.module(file)
        importer, found = module.importer, False
        if file in recorded.test_paths and self._collect(file, _IMPORTS, reason):
            return
        if importer is None:
            return
        if importer == "" or importer.endswith("/"):
            under = sum(recorded.tests_in(each) for each in recorded.stored.test_files if each.startswith(importer))
            found = self._one_of(under, _IMPORTS, reason)
        elif importer != UNKNOWN_IMPORTER and recorded.path_of(importer) in recorded.test_paths:
            found = self._collect(recorded.path_of(importer), _IMPORTS, reason)
        if file in recorded.test_paths and not recorded.modules_with(f"={module_name(file)}"):
            self._one_of((1 << len(recorded.tests)) - 1, _IMPORTS, f"the command may name {file}, which is gone")
        elif not found or self.changes.edits.lost_imports:
            users = 0
            for name in module.outline.functions:
                users |= recorded.tests_with(f"{CALL}{file}\0{name}")
            if self.changes.edits.lost_imports or not self._one_of(users, _IMPORTS, reason):
                self._importers(file, reason, users)

    def _importers(self, file: str, reason: str, users: int) -> None:
        """The recorded importer may import a module no longer, so ask the source who else does."""
        recorded, found = self.recorded, [file]
        for each in found:
            found += [other for other in recorded.modules_with(f"={module_name(each)}") if other not in found]
        files = [each for each in found if each in recorded.test_paths]
        direct = [
            each for each in files if each not in self.changes.paths and f"={module_name(file)}" in self._imported(each)
        ]
        self._one_of(users, _IMPORTS, reason)
        for path in direct[:1] or files or recorded.test_paths:
            self._collect(path, _LAST, reason)

    def _imported(self, file: str) -> set[str]:
        statements = self.recorded.module(file).outline.statements
        return {
            word
            for each in statements
            if each.target and "TYPE_CHECKING" not in str(each.mentions)
            for word in each.mentions
        }

    def result(self) -> tuple[list[str], Narrowing]:
        recorded, stored, changes = self.recorded, self.recorded.stored, self.changes
        for _, _, tests in self.hits:
            self.selected |= tests & self.live
        self._add(FIRST, "did not pass when recorded", unpack(stored.failed))
        if changes.edits.effective:
            self._add(_LAST, "was skipped when recorded, so what it depends on is unknown", unpack(stored.skipped))
        for path, file in recorded.test_paths.items():
            outcome = stored.test_files[file]
            if outcome != "passed" and (outcome != "skipped" or changes.edits.effective):
                self._collect(path, _LAST if outcome == "skipped" else FIRST, "could not be collected when recorded")
        for path, names in changes.edits.new_tests.items():
            file = os.path.relpath(self.root / path, self.root / stored.rootdir)
            self.whole_files.update(
                (test, (FIRST, "is new")) for test in [f"{file}::{name}" for name in names] or [file]
            )
        for path, cause in self.spread.recollect.items():
            if path not in changes.edits.new_tests:
                self._collect(path, _IMPORTS, f"its file may hold new tests, since {cause.what} changed")
        for file, cause in self.spread.imports.items():
            if file not in changes.edits.new_tests:
                self._import(file, cause)
        if (
            self.live != -1
            and not self.whole_files
            and not self._one_of((1 << len(recorded.tests)) - 1, _LAST, "tests were removed")
        ):
            raise Whole("no recorded test is left")
        for file in stored.ordered:
            if recorded.tests_in(file) & self.selected:
                self._add(_LAST, "the tests of its file pass only in order", recorded.tests_in(file))
        chosen, narrowing = arrange(recorded, self.hits, self.whole_files, self.live, changes.paths)
        return chosen, replace(narrowing, preload=self._preload(narrowing)) if chosen else narrowing

    def _preload(self, narrowing: Narrowing) -> list[str]:
        """Files whose imports the selected tests were seen to rely on, or may come to rely on through the change."""
        recorded, stored = self.recorded, self.recorded.stored
        files = {file for file, tests in stored.relied_on.items() if self.whole_files or unpack(tests) & self.selected}
        files.update(test.partition("::")[0] for test, (steps, _) in self.whole_files.items() if steps == FIRST)
        importers = [recorded.module(file).importer or "" for file in self.spread.imports if file in stored.modules]
        files.update(file for file in narrowing.seconds if file in importers)
        folders = {each for each in importers if each.endswith("/")}
        files.update(next((file for file in narrowing.seconds if file.startswith(folder)), "") for folder in folders)
        return sorted(file for file in files if file and self._exists(recorded.path_of(file)))
