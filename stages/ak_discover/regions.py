"""The globs of the files that belong to a package, and of those among them that look like tests.

Nested packages are left out by listing what surrounds them, never by subtracting, since a subtraction would also
remove whatever else a group must own there. A new folder among them is an unknown path, which broadens.
"""

from collections.abc import Callable, Iterator

from ak_discover.package import JAVASCRIPT, PYTHON, Package
from ak_discover.paths import base_name, escape, join, lineage, parent
from ak_discover.tree import Tree

_NEVER_THE_ROOTS = (".github", ".agentkit", ".circleci", ".gitlab-ci.yml")


def region_of(tree: Tree, package: Package, packages: list[Package], is_inert: Callable[[str], bool]) -> list[str]:
    """`packages` are those in the package's folder, itself among them."""
    holes = {each.folder for each in packages if _is_hole(tree, each, package)}
    around = {folder for hole in holes for folder in lineage(parent(hole))}

    def pieces(folder: str) -> Iterator[str]:
        if folder in around:
            if any(map(tree.is_file, tree.children[folder])) and (package.folder or holds_source(folder, holes)):
                yield f"{escape(folder)}/*"
            for child in tree.children[folder]:
                if child in tree.children and child not in holes and (package.folder or holds_source(child, holes)):
                    yield from pieces(child)
        else:
            yield tree.glob(folder)

    def holds_source(path: str, but: set[str]) -> bool:
        files = (file for file in tree.beneath(path) if file.endswith(package.language.suffixes))
        return any(but.isdisjoint(lineage(parent(file))) for file in files)

    if package.folder:
        return list(pieces(package.folder))
    # The root also holds what serves every package. What is left unknown there runs them all.
    entries = [path for path in tree.children[""] if path not in holes and path not in _NEVER_THE_ROOTS]
    live = [path for path in entries if not all(map(is_inert, tree.beneath(path) or [path]))]
    files = [path for path in live if path.endswith(package.language.suffixes) and tree.is_file(path)]
    suffixes = [suffix for suffix in package.language.suffixes if any(path.endswith(suffix) for path in files)]
    found = list(map(escape, files)) if package.language is JAVASCRIPT else [f"*{suffix}" for suffix in suffixes]
    if [each for each in packages if each.argv] == [package]:
        return found + [tree.glob(path) for path in live if path not in files]
    found += [escape(path) for path in live if path.endswith((".c", ".h", ".s"))]
    folders = [path for path in live if path in package.language.test_folders or holds_source(path, holes)]
    return found + [piece for folder in folders if folder in tree.children for piece in pieces(folder)]


def _is_hole(tree: Tree, other: Package, package: Package) -> bool:
    if other.folder == package.folder:
        return False
    if other.language is package.language:
        # Jest and its like collect tests from nested packages too. pytest is told to leave out those with a group.
        return package.language is not JAVASCRIPT and (package.language is not PYTHON or bool(other.argv))
    return not any(path.endswith(package.language.suffixes) for path in tree.beneath(other.folder))


def likely_tests(tree: Tree, package: Package, region: list[str]) -> list[str]:
    """Globs inside the region, widest first. They may match nothing."""
    language = package.language
    folders = [join(package.folder, name) for name in language.test_folders]
    whole = [tree.glob(folder) for folder in folders if folder in tree.children]
    found = [glob for glob in whole if glob in region or tree.glob(package.folder) in region]
    for piece in region:
        if piece.endswith("/**"):
            found += [f"{piece}/{glob}" for glob in language.test_files]
        elif base_name(piece).startswith("*"):
            found += [join(parent(piece), glob) for glob in language.test_files if "/" not in glob]
    return list(dict.fromkeys(found))
