"""What each package is made of and what it reaches, by its metadata and by what its files mention.

`init` writes a manifest from this, and `check` holds a manifest against it.
"""

from dataclasses import dataclass, field
from functools import cache

from ak_discover import cargo, go, javascript, python
from ak_discover.holdings import Holdings
from ak_discover.mentions import Mentions, prose_globs
from ak_discover.package import JAVASCRIPT, PYTHON, RUST, Package
from ak_discover.paths import base_name, escape, inside, is_sample, parent, within
from ak_discover.references import in_command, is_code
from ak_discover.regions import likely_tests
from ak_discover.requirements import canonical
from ak_discover.trails import COMMAND, Trail, follow_trails, is_settings
from ak_discover.tree import Tree
from ak_manifest.globs import GlobIndex


@dataclass
class Reach:
    """`edges`, `needs` and `test_needs` give, for each package or glob, the file that says so."""

    region: list[str]
    files: list[str]
    tests: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)  # Its own files that its tests may run or read.
    edges: dict[Package, str] = field(default_factory=dict)
    needs: dict[str, str] = field(default_factory=dict)
    test_needs: dict[str, str] = field(default_factory=dict)


class Survey:
    def __init__(self, tree: Tree, script: str | None = None) -> None:
        self.tree = tree
        self.packages = [*python.find_packages(tree), *javascript.find_packages(tree, script)]
        self.packages += [*cargo.find_packages(tree), *go.find_packages(tree)]
        self.holdings = holdings = Holdings(tree, self.packages)
        self.reach = {each: Reach(holdings.regions[each], holdings.files[each]) for each in self.packages}
        self._mentions = Mentions(holdings)
        self._has_inert = cache(lambda end: any(path.endswith(end) and holdings.is_inert(path) for path in tree.files))
        self._add_declared_edges()
        trails = follow_trails(holdings, self._mentions)
        for package, tests in self._separate_tests(trails).items():
            self._add_needs(package, trails[package], tests)
        alive = tree.matched(glob for reach in self.reach.values() for glob in (*reach.needs, *reach.test_needs))
        for reach in self.reach.values():
            reach.needs = {glob: why for glob, why in reach.needs.items() if glob in alive}
            reach.test_needs = {glob: why for glob, why in reach.test_needs.items() if glob in alive}

    def _add_declared_edges(self) -> None:
        named: dict[tuple[str, str], list[Package]] = {}
        for package in self.packages:
            own = canonical(package.name) if package.language is PYTHON else package.name
            for name in {own, *package.import_names}:
                named.setdefault((package.language.name, name), []).append(package)
        crates = [package for package in self.packages if package.language is RUST]
        for package, reach in self.reach.items():
            found = [each for name in sorted(package.requires) for each in named.get((package.language.name, name), [])]
            if package.builds_rust:
                found += [crate for crate in crates if inside(crate.folder, package.folder)] or crates
            reach.edges |= {each: package.declared_in for each in found if each is not package and not each.is_hub}
            for outer in self.holdings.holders(package.folder):
                if outer.language is package.language is JAVASCRIPT and outer is not package:
                    self.reach[outer].edges[package] = outer.declared_in

    def _separate_tests(self, trails: dict[Package, Trail]) -> dict[Package, set[str]]:
        """A glob is a test path only if nothing but its own package's tests and settings leads into it."""
        likely = {each: likely_tests(self.tree, each, reach.region) for each, reach in self.reach.items()}
        matched = self.tree.matched(glob for globs in likely.values() for glob in globs)
        index: GlobIndex[str] = GlobIndex()
        for glob in matched:
            index.add(glob, [glob])
        while True:
            tests = {each: {path for glob in likely[each] for path in matched.get(glob, [])} for each in likely}
            used = {path for package in self.packages for path in package.exports}
            for package, trail in trails.items():
                for source, paths in trail.items():
                    own = {path for path in paths if package in self.holdings.holders(path)}
                    is_private = source in tests[package] or source == COMMAND or is_settings(source)
                    # Another package needs data as it is, but a helper may import the helpers beside it.
                    used.update([] if is_private else own, (path for path in paths - own if self._is_module(path)))
            reached = {glob for path in used for glob in index.matching(self.tree.specimen(path))}
            if not [matched.pop(glob) for glob in reached & matched.keys()]:
                break
        for package in (package for package in self.packages if package.argv):
            covered: set[str] = set()
            for glob in likely[package]:
                if not covered.issuperset(matched.get(glob, [])):
                    self.reach[package].tests.append(glob)
                    covered.update(matched[glob])
        return tests

    def _add_needs(self, package: Package, trail: Trail, tests: set[str]) -> None:
        reach = self.reach[package]
        reach.needs |= dict.fromkeys([*map(self.tree.glob, package.shared), *package.input_globs], package.declared_in)
        patterns = prose_globs(in_command(package.test_setup).literals, escape(package.folder), True)
        reach.test_needs |= dict.fromkeys(patterns, package.declared_in)
        for source, paths in sorted(trail.items()):
            needs = reach.test_needs if source in tests or source == COMMAND else reach.needs
            if not _is_aside(package, source):
                own = [source] * source.endswith(package.language.suffixes) + sorted(filter(self.tree.is_file, paths))
                reach.used.update(path for path in own if package in self.holdings.holders(path))
            for path in sorted(paths):
                self._add_need(package, path, package.declared_in if source == COMMAND else source, needs)
            if source != COMMAND and is_code(source):
                found = self._mentions.references(source)
                by_test = source in tests or base_name(source) == "conftest.py"
                for glob in prose_globs(
                    found.literals if by_test else set() if package.folder else found.paths, "", False
                ):
                    if self._has_inert(glob.rpartition("*")[2]):
                        needs.setdefault(glob, source)

    def _add_need(self, package: Package, path: str, source: str, needs: dict[str, str]) -> None:
        """Code in another package makes an edge. Anything else is needed as it is."""
        holdings, edges = self.holdings, self.reach[package].edges
        holders, is_folder = holdings.holders(path), path in self.tree.children
        if package in holders and (path not in holdings.at or path == package.folder):
            return
        others = [each for each in holders if each.folder == holders[0].folder and (is_folder or self._is_module(path))]
        if is_folder and path not in holdings.at:
            others += holdings.beneath.get(path, [])
        others = [each for each in others if not each.is_hub and each is not package]
        edges |= {each: source for each in others if each not in edges}
        if path and not (others and (path in holdings.at or not is_folder)):
            # Code may come to import its neighbours, which must not be left on the allowlist.
            widened = parent(path) if self._is_module(path) and holdings.is_inert(parent(path)) else ""
            needs.setdefault(self.tree.glob(widened or path), source)

    def _is_module(self, path: str) -> bool:
        """Whether a mention of it may run it, and all that it leads to."""
        if not self.tree.is_file(path) or not is_code(path):
            return False
        return "." in base_name(path) or bool(self._mentions.references(path).literals)


def _is_aside(package: Package, path: str) -> bool:
    """Whether a file of the package is one that its owner may fairly call irrelevant to the tests."""
    top = within(path, package.folder).partition("/")[0]
    return top not in package.language.test_folders and (is_sample(top) or top in ("setup.py", "bench", "benchmarks"))
