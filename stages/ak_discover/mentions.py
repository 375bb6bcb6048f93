"""From a file's references to the tracked files and folders that they may name."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ak_discover.holdings import Holdings
from ak_discover.inert import PROSE, READERS, TOOLS
from ak_discover.modules import PythonModules, Specifiers, is_tsconfig, tsconfig
from ak_discover.package import JAVASCRIPT, Package
from ak_discover.paths import base_name, inside, join, lineage, parent
from ak_discover.references import References, in_file, is_code
from ak_discover.tables import dig, strings

_VARIABLE = re.compile(r"^(?:\$?\{[^/]*\}|<\w+>|\$\w+|%s)?/+")
_COMPUTED = re.compile(r"[*{$%]")
_ANY_PROSE = re.compile(r"(?:\./\*\*/|\*\*/)?[^/]*\*(\.(?:md|mdx|rst|adoc|txt))")
# Words of a test command that make it read prose.
_PROSE_READERS = {"prettier", "markdownlint", "cspell", "remark", "markdown-docs", "codeblocks", "doctest-rst"}
_NOTEBOOK_READERS = {"nbval", "nbval-lax", "nbmake"}


class Mentions:
    """Every path that it gives exists."""

    def __init__(self, holdings: Holdings) -> None:
        tree, packages = holdings.tree, holdings.packages
        self._tree = tree
        self._is_inert = holdings.is_inert
        self._is_held = holdings.is_held
        self._python = PythonModules(tree, packages)
        self._specifiers = Specifiers(tree, packages)
        self._folders = {package.folder for package in packages if not package.is_hub}
        self._programs = {name: package.folder for package in packages for name in package.programs}
        names = {base_name(path) for path in (*tree.files, *tree.children)}
        self._names = names | {name.rpartition(".")[0] for name in names} | {".", ".."}
        self._tools = {tool: tree.above("", globs) for tool, globs in (TOOLS | READERS).items()}
        self._read: dict[str, References] = {}

    def references(self, file: str) -> References:
        if file not in self._read:
            if is_tsconfig(file):
                table = tsconfig(self._tree, file)
                used = [table.get(key) for key in ("extends", "files", "references")]
                used += [dig(table, "compilerOptions").get("types"), self._is_held(file) and table.get("include")]
                self._read[file] = References(paths=set(strings(used)), specifiers=set(strings(used)))
            else:
                self._read[file] = in_file(file, self._tree.text(file) if is_code(file) else "")
        return self._read[file]

    def paths(self, found: References, file: str, package: Package, by_test: bool) -> set[str]:
        """`file` holds the references. A test's word counts for more: any that names an inert file is believed."""
        anywhere = list(lineage(parent(file)))
        near = [folder for folder in anywhere if inside(folder, package.folder)]
        named: set[str] = set()
        for text in found.paths | {text for text in found.literals if "/" in text or text in self._names}:
            is_word = text not in found.paths and "/" not in text
            if text.startswith(("./", "../")) and text in found.beside:
                starts = anywhere[:1]
            elif _VARIABLE.sub("", text).startswith(("./", "../")):
                starts = [anywhere[0], package.folder, package.cwd]
            else:
                starts = near if is_word and not by_test else anywhere
            located = self._locate(text, starts, by_test or file.endswith(".py"))
            named.update(path for path in located if not is_word or "." in text or (by_test and self._is_inert(path)))
        named.update(path for name in found.modules for path in self._python.find(name, file, by_test))
        named.update(path for text in found.specifiers for path in self._imported(text, file))
        if by_test:
            words = found.literals | found.specifiers
            named.update(path for tool in words & self._tools.keys() for path in self._tools[tool])
            named.update(self._programs[name] for name in words & self._programs.keys())
        named.update(self._link_target(file))
        return named | {target for path in named for target in self._link_target(path)}

    def _link_target(self, path: str) -> list[str]:
        if path not in self._tree.links or not os.path.islink(file := self._tree.root / path):
            return []
        return [target for target in [self._tree.relative(str(file))] if target and self._tree.has(target)]

    def _imported(self, text: str, file: str) -> Iterator[str]:
        if text.startswith("."):
            if (folder := join(parent(file), text)) in self._folders and not file.endswith(".go"):
                yield folder
            return
        packages, rest = self._specifiers.packages(text, file)
        for package in packages:
            yield package.folder
            if file.endswith(".go"):  # `go list` leaves out testdata/, which may be imported all the same.
                beside = self._tree.children.get(join(package.folder, rest), []) if rest else []
                yield from (path for path in beside if path.endswith(".go"))
            elif rest:  # Built files mirror the source, in the package's folder or in its src/.
                built = re.sub(r"^(dist|lib|build)/", "", rest)
                stems = [join(package.folder, *parts) for parts in ([rest], [built], ["src", built])]
                yield from (path for stem in stems for path in self._module_files(stem))
        if not file.endswith(".go"):
            for stem, levels in self._specifiers.aliased(text, file):
                yield from self._module_files(stem) or self._built_in(stem, levels)

    def _locate(self, text: str, starts: list[str], may_climb: bool) -> list[str]:
        """The text may be relative to the file, to the command's folder, or to a root that the code works out."""
        fixed, *computed = _COMPUTED.split(_VARIABLE.sub("", text.rpartition("=")[2]), maxsplit=1)
        fixed, prefix = (parent(fixed), base_name(fixed)) if computed else (fixed.rstrip("/"), "")
        first = fixed.partition("/")[0]
        if computed and fixed in ("", ".") and "/" not in computed[0]:
            # `./*.md` and `README*`, but not a bare `*`, which says nothing of where.
            pattern = f"{prefix}*{computed[0].rpartition('}')[2]}"
            folders = starts if len(prefix) > 3 else starts[:1] * bool(fixed and pattern != "*")
            entries = (path for folder in folders for path in self._tree.children.get(folder, []))
            return [path for path in entries if self._tree.is_file(path) and fnmatchcase(base_name(path), pattern)]
        if not fixed or first not in self._names or fixed == "." or not (computed or fixed.strip("./")):
            return []
        levels = len([part for part in fixed.split("/") if part.strip(".")]) - bool(first.strip("."))
        hits: list[str] = []
        for start in dict.fromkeys(starts):
            path = join(start, fixed)
            if prefix:
                options = [each for each in self._tree.children.get(path, []) if base_name(each).startswith(prefix)]
            else:
                options = self._module_files(path) if "/" in fixed else [path] * self._tree.is_file(path)
                options += [path] * (bool(path) and path in self._tree.children)
            if not options and not hits:
                options = self._built_in(path, levels)
            if hits and (not first.strip(".") or "/" not in fixed):
                # `../utils` beside the file is not also the package of that name.
                options = [each for each in options if self._is_data(each) or (may_climb and not self._is_held(each))]
            hits += options
        return hits

    def _is_data(self, path: str) -> bool:
        return self._tree.is_file(path) and not is_code(path)

    def _module_files(self, path: str) -> list[str]:
        if self._tree.is_file(path):
            return [path]
        stems = dict.fromkeys([path, re.sub(r"\.[cm]?jsx?$", "", path), f"{path}/index"])
        files = (stem + end for stem in stems for end in (*JAVASCRIPT.suffixes, ".d.ts", ".json"))
        return list(filter(self._tree.is_file, files))

    def _built_in(self, path: str, most: int) -> list[str]:
        """The folder in a package that would hold an untracked path such as dist/index.js, within `most` levels."""
        nearest = next((folder for folder in list(lineage(path))[:most] if folder and self._tree.has(folder)), None)
        return [nearest] if nearest and self._is_held(nearest) else []


def prose_globs(words: set[str], folder: str, is_command: bool) -> list[str]:
    """Globs for a test that reads prose by pattern, as `--doctest-glob=*.md` does."""
    suffixes = {match[1] for text in words if "*" in text and (match := _ANY_PROSE.fullmatch(text))}
    if is_command and words & _PROSE_READERS:
        suffixes |= set(PROSE)
    if is_command and words & _NOTEBOOK_READERS:
        suffixes.add(".ipynb")
    globs = [join(folder if is_command else "", f"**/*{suffix}") for suffix in sorted(suffixes)]
    if is_command and not folder:
        collected = {word for word in words if re.fullmatch(r"\w*\*\w*\.py", word)}  # pytest's python_files.
        globs += [f"{{doc,docs}}/**/{name}" for name in (["*.py"] if "doctest-modules" in words else sorted(collected))]
    return globs
