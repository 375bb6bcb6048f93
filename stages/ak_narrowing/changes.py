"""Compares the repository with a recording, and starts a spread from each difference."""

import ast
import os
import sys
import warnings
from collections.abc import Callable
from fnmatch import fnmatch
from functools import cached_property

from ak_narrowing.analysis import Unreadable
from ak_narrowing.cause import Cause, Whole
from ak_narrowing.edits import Edits
from ak_narrowing.impact_map import folders_of
from ak_narrowing.outline import module_name, module_path
from ak_narrowing.snapshot import extra_digests
from ak_narrowing.spread import Spread
from ak_pytest.notes import EXISTS, LISTED, MISSING, OPAQUE, OPENED, READ

_CONFIGURATION = frozenset(
    [
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        ".pytest.toml",
        "pyproject.toml",
        "tox.ini",
        "setup.cfg",
        "conftest.py",
        "__init__.py",
    ]
)
_COMPILED = (".c", ".h", ".cc", ".cpp", ".hpp", ".cu", ".pyx", ".pxd", ".pxi", ".rs", ".f", ".f90", ".go", ".proto")


class Changes:
    """`matters` says whether the manifest lets a path affect the group, seen by a recording or not."""

    def __init__(self, spread: Spread, source: dict[str, str], matters: Callable[[str], bool]) -> None:
        self.spread, self.resolver, self.recorded, self.matters = spread, spread.resolver, spread.recorded, matters
        stored = self.recorded.stored
        self.listed = source
        self.before = stored.source | stored.extras
        # A file that has entered or left Git's care is compared as the recording knew it.
        self.after = source | extra_digests(self.resolver.root, stored.extras)
        self.paths = sorted({path for path, _ in self.before.items() ^ self.after.items()})
        self.paths = [path for path in self.paths if self.before.get(path) or path in self.after]
        self.edits = Edits(spread, self.after)

    def follow(self) -> None:
        modules = [path for path in self.paths if path in self.recorded.stored.modules]
        try:
            for path in modules:
                if path in self.after:
                    self._parse(path)
            for path in self.paths:
                self._path(path)
            if any(path in modules or self.matters(path) for path in self.paths):
                what = next(path for path in self.paths if path in modules or self.matters(path))
                self.spread.key(OPAQUE, Cause(what, 3), "runs", "a program that cannot be followed")
            self.spread.run()
            for statement, cause in self.spread.conditional_imports:  # The list grows meanwhile.
                self.edits.conditional_import(statement, cause)
                self.spread.run()
            for path in modules:
                if path in self.after and path not in self.edits.entered:
                    self._check(path)
        except Unreadable as error:
            raise Whole(f"a Python file cannot be compiled: {error}") from error
        except OSError as error:
            raise Whole(f"{os.path.relpath(error.filename, self.resolver.root)} cannot be read") from error

    def _parse(self, path: str) -> None:
        try:
            self.resolver.analyse(path)
        except Unreadable as error:
            raise Whole(f"{path} cannot be compiled: {error}") from error

    def _check(self, path: str) -> None:
        """Some errors, such as `return` outside a function, appear only after parsing.

        A test that enters the file would meet them too, so this is needed only where no such test is selected.
        """
        try:
            tree, python = self.resolver.analyse(path).tree, self.recorded.stored.python
            with warnings.catch_warnings(record=True) as seen:
                warnings.simplefilter("always")
                source = (self.resolver.root / path).read_bytes()
                if python < sys.version_info[1]:
                    tree = ast.parse(source, feature_version=(3, python))
                compile(source if b"\\" in source else tree, path, "exec", dont_inherit=True)
        except (Unreadable, SyntaxError, ValueError, RecursionError) as error:
            raise Whole(f"{path} cannot be compiled: {error}") from error
        if seen or python != sys.version_info[1]:  # Warnings may be errors there, and the grammar another.
            self.spread.imports.setdefault(path, Cause(path))

    def _path(self, path: str) -> None:
        recorded, spread, cause = self.recorded, self.spread, Cause(path)
        if path.endswith("/"):
            spread.key(LISTED + path[:-1], cause, "listed", path)
            return
        added, removed = not self.before.get(path), path not in self.after
        folder, name = os.path.split(path)
        is_module = path in recorded.stored.modules
        ignored = path in recorded.stored.extras and path not in self.listed
        accounted = is_module or ignored or (recorded.knows(READ + path) and not self._may_be_built(path))
        spread.key(READ + path, cause, "read", path)
        spread.key(OPENED + path, cause, "read", path)  # Perhaps a stranger did, so this accounts for nothing.
        if added or removed or not is_module:
            spread.key(EXISTS + path, cause._replace(steps=1), "looked for", path)
        if added or removed:
            if name in _CONFIGURATION and self._above_code(folder):
                raise Whole(f"{path} was {'added' if added else 'removed'}")
            accounted |= self._listing(path, cause) and added
        if path in recorded.test_paths and not removed and (not is_module or recorded.stored.patterns == ["*.py"]):
            spread.recollect.setdefault(path, cause)
        if is_module:
            self.edits.compare(path)
            return
        if added and name.endswith(".py"):
            accounted |= self._new_module(path)
        elif name.endswith(".py") and f"{folder}/__init__.py" in recorded.stored.modules:
            accounted = True  # The package is imported from here, so the recording would have seen this part run.
        elif accounted or self.matters(path):
            spread.exact(f"/{name}", cause)  # Native code may read it too.
        if added and any(not each.endswith(".py") for each in recorded.test_paths) and self.matters(path):
            self.edits.new_tests.setdefault(path, [])
        self.edits.effective |= accounted
        special = (self.before.get(path, "") + " " + self.after.get(path, "")).split()
        if (not accounted or any(each.startswith(("120000:", "160000:")) for each in special)) and self.matters(path):
            raise Whole(f"{path} changed, and the recording does not show what depends on it")

    def _may_be_built(self, path: str) -> bool:
        """Source that a test reads as text, while other tests may run a compiled or installed copy of it."""
        if path in self.recorded.test_paths:
            return False
        copied = path.endswith(".py") and not self.resolver.foreign.isdisjoint(module_path(path).split("/"))
        return copied or path.endswith(_COMPILED)

    @cached_property
    def _code_folders(self) -> set[str]:
        return folders_of([*self.recorded.stored.modules, *self.recorded.test_paths])

    def _above_code(self, folder: str) -> bool:
        return folder in self._code_folders

    @cached_property
    def _lasting_folders(self) -> set[str]:
        return self.recorded.folders & folders_of(self.after)

    def _listing(self, path: str, cause: Cause) -> bool:
        """A file came or went, and with it perhaps its folders. True if a test would notice."""
        seen = self.recorded.knows(EXISTS + path)
        while True:
            path = os.path.dirname(path)
            seen |= self.recorded.knows(LISTED + path)
            self.spread.key(LISTED + path, cause, "listed", f"{path or '.'}/")
            if path in self._lasting_folders or not path:
                return seen
            self.spread.key(EXISTS + path, cause, "looked for", path)
            self.spread.key(MISSING + os.path.basename(path), cause, "tried to import", os.path.basename(path))

    def _new_module(self, path: str) -> bool:
        """True if the file is where the recording would have seen it imported or collected."""
        folder, name, cause = os.path.dirname(path), module_name(path), Cause(path)
        self.spread.key(MISSING + name, cause, "tried to import", name)
        home = os.path.dirname(folder) if path.endswith("/__init__.py") else folder
        stored = self.recorded.stored
        namesakes = [file for file in self.resolver.by_name.get(name, ()) if file in stored.modules]
        in_package = f"{home}/__init__.py" in self.after
        loose = any(os.path.dirname(module_path(file)) + "/__init__.py" not in self.before for file in namesakes)
        hides = (
            f"{home}/{name}.py" in namesakes
            if in_package
            else loose or (name in self.resolver.foreign and self._above_code(home))
        )
        if hides and (self._above_code(home) or self.matters(path)):
            raise Whole(f"the new {path} may hide another module of that name")
        if not self.matters(path):
            return False
        is_test = any(
            fnmatch(os.path.basename(path), each) or (fnmatch(path, f"*{each}") and "/" in each)
            for each in stored.patterns
        )
        if is_test:
            self.edits.new_tests[path] = []
        self._check(path)
        self.edits.loaded(path, cause)
        while folder and not self._above_code(folder) and folder not in self._lasting_folders:
            folder = os.path.dirname(folder)
        return is_test or (self._above_code(folder) and bool(folder or not os.path.dirname(path)))
