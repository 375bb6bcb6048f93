"""Everything that a package's tests could be led to: what its files mention, and what those mention in turn."""

from ak_discover.holdings import Holdings
from ak_discover.inert import is_quiet
from ak_discover.mentions import Mentions
from ak_discover.package import GO, RUST, Package
from ak_discover.paths import base_name, join, parent, within
from ak_discover.references import References, in_command, is_code

# The source of what a package's test command mentions. No file has this name.
COMMAND = "/command"
Trail = dict[str, set[str]]

_TOOL_FOLDERS = ("scripts", "script", "tools", "ci", "hack")
_TOOL_FILES = ("Makefile", "noxfile.py", "tasks.py", "dodo.py", "setup.py")


def follow_trails(holdings: Holdings, mentions: Mentions) -> dict[Package, Trail]:
    """For each package, the paths that each source mentions. Another package's code is left to that package."""
    tree = holdings.tree
    trails = {package: _from_metadata(package, holdings, mentions) for package in holdings.packages}
    pending = [
        (each, path) for each, files in holdings.files.items() for path in files if _is_in_use(each, path, holdings)
    ]
    seen: set[tuple[Package, str]] = set()

    def reach(package: Package, paths: set[str]) -> None:
        for path in paths:
            if (package, path) not in seen and path not in holdings.at:
                seen.add((package, path))
                for file in tree.beneath(path) or [path]:
                    readers = holdings.holders(file) if holdings.is_held(file) else [package]
                    pending.extend((reader, file) for reader in readers)

    for package, trail in trails.items():
        reach(package, set().union(*trail.values()))
    while pending:
        package, file = pending.pop()
        if file not in trails[package] and (is_code(file) or file in tree.links) and not is_quiet(file):
            by_test = package.looks_like_test(file) or base_name(file) == "conftest.py"
            trails[package][file] = paths = mentions.paths(mentions.references(file), file, package, by_test)
            reach(package, paths)
    return trails


def _is_in_use(package: Package, path: str, holdings: Holdings) -> bool:
    """Release scripts and their like name half the repository. They count once something else names them."""
    top = within(path, package.folder).partition("/")[0]
    is_source = package.language in (GO, RUST) or holdings.tree.is_file(join(package.folder, top, "__init__.py"))
    is_tool = top in _TOOL_FILES or path.endswith(".sh") or (top in _TOOL_FOLDERS and not is_source)
    return not is_tool or package.looks_like_test(path)


def _from_metadata(package: Package, holdings: Holdings, mentions: Mentions) -> Trail:
    file = join(package.folder, "metadata")
    trail = {COMMAND: mentions.paths(in_command(package.test_setup), file, package, True)}
    trail[package.declared_in] = mentions.paths(References(paths=set(package.inputs)), file, package, False)
    for path in filter(is_code, filter(holdings.tree.is_file, package.shared)):
        paths = mentions.paths(mentions.references(path), path, package, base_name(path) != "setup.py")
        if base_name(path) == "setup.py":  # It reads the README only to publish it.
            paths = {each for each in paths if not is_quiet(each)} if parent(path) == package.folder else set()
        elif not path.endswith(".py"):  # Settings for all that list the packages do not tie each to the others.
            paths = {each for each in paths if not _lists_packages(each, holdings)}
        trail[path] = paths
    return trail


def _lists_packages(path: str, holdings: Holdings) -> bool:
    is_their_settings = is_settings(path) and bool(parent(path)) and parent(path) in holdings.at
    return is_their_settings or path in holdings.beneath


def is_settings(path: str) -> bool:
    name = base_name(path)
    return name.endswith(".json") or ".config." in name or name.startswith(".") or name == "conftest.py"
