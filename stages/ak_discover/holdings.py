"""Which packages a file or a folder belongs to."""

from functools import cache

from ak_discover.inert import inert_globs
from ak_discover.package import Package
from ak_discover.paths import lineage
from ak_discover.regions import region_of
from ak_discover.tree import Tree, matcher
from ak_manifest.globs import GlobIndex


class Holdings:
    def __init__(self, tree: Tree, packages: list[Package]) -> None:
        self.tree = tree
        self.packages = packages
        self.inert = inert_globs(tree)
        self._matches_inert = matcher(self.inert)
        self.beneath: dict[str, list[Package]] = {}  # By folder: the packages in it, at any depth.
        for package in packages:
            for folder in lineage(package.folder):
                self.beneath.setdefault(folder, []).append(package)
        self.regions = {
            each: region_of(tree, each, self.beneath[each.folder], self._matches_inert) for each in packages
        }
        self.at: dict[str, list[Package]] = {}  # By folder.
        self._index: GlobIndex[Package] = GlobIndex()
        for package, region in self.regions.items():
            self._index.add(package, region)
            self.at.setdefault(package.folder, []).append(package)
        self.holders = cache(self._holders)
        self.files: dict[Package, list[str]] = {package: [] for package in packages}
        for path in tree.files:
            for package in self.holders(path):
                self.files[package].append(path)

    def _holders(self, path: str) -> list[Package]:
        """Deepest first."""
        found = {*self._index.matching(self.tree.specimen(path)), *self.at.get(path, [])}
        return sorted(found, key=lambda package: (-len(package.folder), package.language.name))

    def is_held(self, path: str) -> bool:
        """Whether an edge can lead to it."""
        return any(not package.is_hub for package in self.holders(path))

    def is_inert(self, path: str) -> bool:
        """Whether it will be allowlisted unless something mentions it."""
        return self._matches_inert(self.tree.specimen(path)) and not self.holders(path)
