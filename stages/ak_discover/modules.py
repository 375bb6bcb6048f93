"""Where an import leads, for the imports that stay inside the repository."""

import sys
from contextlib import suppress

from ak_discover.package import GO, PYTHON, Package
from ak_discover.paths import base_name, inside, join, lineage, parent, within
from ak_discover.tables import dig, strings
from ak_discover.tree import Tree
from ak_documents.errors import AkError


class PythonModules:
    """A module is known by its path from any folder that is no package, since any may be on `sys.path`."""

    def __init__(self, tree: Tree, packages: list[Package]) -> None:
        self._tree = tree
        self._files: dict[str, list[str]] = {}
        self._projects = {package.folder for package in packages if package.language is PYTHON}
        for path in (path for path in tree.files if path.endswith((".py", ".pyx"))):
            stem = path.rpartition(".")[0].removesuffix("/__init__")
            for folder in lineage(parent(stem)):
                if not folder or not tree.is_file(f"{folder}/__init__.py"):
                    self._files.setdefault(within(stem, folder).replace("/", "."), []).append(path)
        self._tops = {name.partition(".")[0] for name in self._files} - sys.stdlib_module_names

    def find(self, name: str, file: str, by_test: bool) -> list[str]:
        if name.startswith("."):
            dots = len(name) - len(name.lstrip("."))
            stem = join(parent(file), *[".."] * (dots - 1), *name[dots:].split("."))
            options = [each + end for each in (stem, parent(stem)) for end in (".py", "/__init__.py")]
            return [path for path in options if self._tree.is_file(path)][:1]
        if name.partition(".")[0] not in self._tops:
            return []
        while name and name not in self._files:
            name = name.rpartition(".")[0]
        found = self._files.get(name, [])
        if not by_test:  # pytest puts the folders of tests on the path, but only for tests.
            found = [path for path in found if "/tests/" not in f"/{path}" or "tests." in f"{name}."]
        # Every project has its `tests` and its `conftest`.
        own = [path for path in found if self._project(path) == self._project(file)]
        installed = [path for path in found if self._is_installed(path, name)]
        return own if set(own) & set(installed) else own + installed if own else found

    def _is_installed(self, path: str, name: str) -> bool:
        """Whether a project offers the file under this name, as opposed to a script that happens to have it."""
        rest = within(path, self._project(path)).removeprefix("src/")
        return rest.startswith(name.replace(".", "/")) and rest != "conftest.py"

    def _project(self, path: str) -> str:
        return next((folder for folder in lineage(parent(path)) if folder in self._projects), "")


class Specifiers:
    """The names of JavaScript and Go packages, and the `paths` of tsconfig.json files."""

    def __init__(self, tree: Tree, packages: list[Package]) -> None:
        self._packages: dict[str, list[Package]] = {}
        for package in packages:
            for name in package.import_names:
                self._packages.setdefault(name, []).append(package)
        self._aliases: list[tuple[str, str, str]] = []  # The folder where it holds, the name, the path.
        folders = {package.folder for package in packages if not package.is_hub}
        for file in filter(is_tsconfig, tree.files):
            options = dig(tsconfig(tree, file), "compilerOptions")
            base = join(parent(file), *strings(options.get("baseUrl")))
            # Settings outside every package are there to be extended.
            scope = next((folder for folder in lineage(parent(file)) if folder in folders), "")
            scope = scope if base_name(file) == "tsconfig.json" or (inside(base, scope) and _is_local(options)) else ""
            for name, paths in dig(options, "paths").items():
                self._aliases += [(scope, name, join(base, path)) for path in strings(paths)]
            if "baseUrl" in options:
                self._aliases.append((scope, "*", join(base, "*")))

    def packages(self, specifier: str, file: str) -> tuple[list[Package], str]:
        """The packages with the longest name that it starts with, and the rest of it."""
        for name in lineage(specifier):
            found = [each for each in self._packages.get(name, []) if (each.language is GO) == file.endswith(".go")]
            if found:
                return found, within(specifier, name)
        return [], ""

    def aliased(self, specifier: str, file: str) -> list[tuple[str, int]]:
        """Each path, and how many of its last segments may be built files. A catch-all matches any library too."""
        found = []
        for scope, name, path in self._aliases:
            start, star, end = name.partition("*")
            if (specifier.startswith(start) and specifier.endswith(end) if star else specifier == name) and inside(
                file, scope
            ):
                target = join(path.replace("*", specifier[len(start) : len(specifier) - len(end)]))
                found.append((target, 0 if name == "*" else target.count("/") + 1))
        return found


def _is_local(options: dict[str, object]) -> bool:
    return not any(".." in path for path in strings(options.get("paths")))


def is_tsconfig(path: str) -> bool:
    return path.endswith(".json") and base_name(path).startswith(("tsconfig", "jsconfig"))


def tsconfig(tree: Tree, file: str) -> dict[str, object]:
    """One that cannot be read is some test's fixture: no compiler could use it."""
    with suppress(AkError):
        return tree.table(file)
    return {}
