"""Changes that reach a package's tests, by the survey, and that the manifest would not run them for.

The manifest is judged by what it selects, so it may draw its groups and edges in any way that has the same effect.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from ak_discover.drift import is_drift_check
from ak_discover.package import Package
from ak_discover.paths import base_name, inside, join
from ak_discover.survey import Survey
from ak_documents.audit import Finding
from ak_documents.manifest import Group
from ak_manifest.project import Project


class Gaps:
    def __init__(self, project: Project, survey: Survey) -> None:
        self._project = project
        self._survey = survey
        self._claims = cache(lambda path: project.claims(survey.tree.change(path)))
        self._reaching = cache(project.with_dependencies)
        self._testless = project.bystanders | {name for name, group in project.groups.items() if is_drift_check(group)}
        reaches = survey.reach
        self._files = survey.tree.matched(glob for each in reaches.values() for glob in (*each.needs, *each.test_needs))
        self._tests = {each: {path for path in reaches[each].files if each.looks_like_test(path)} for each in reaches}
        # Paths that the manifest treats alike need one question between them.
        self._sources = {each: self._one_of_each_kind(self._source(each) - self._tests[each]) for each in reaches}
        self._named = {
            each: [name for name in self._claimants(reaches[each].files) if _points_at(project.groups[name], each)]
            for each in reaches
        }
        particular = {name for names in self._named.values() for name in names} | self._testless
        self._general = [name for name in project.groups if name not in particular]

    def findings(self) -> Iterator[Finding]:
        for package in (package for package in self._survey.packages if package.argv):
            if not (runners := self._runners(package)):
                message, hint = f"no group runs the tests of {package.name}", "`ak-discover` prints a group for it:"
                yield Finding("missing-group", "error", message, hint, None, [package.folder or "."])
                continue
            skipped = [path for path in self._survey.reach[package].used if self._claims(path) == (set(), set(), True)]
            if skipped:
                yield _missing_input(runners[0], f"files that {package.name} uses are allowlisted", sorted(skipped))
            yield from self._beyond(package, runners)

    def _runners(self, package: Package) -> list[str]:
        """The groups that run a package's tests. One that points at no package may run any."""
        if self._named[package]:
            return self._named[package]
        wide = [name for name, group in self._project.groups.items() if _runs_beneath(group, package.folder)]
        claiming = self._claimants(self._tests[package]) or self._claimants(self._survey.reach[package].files)
        return wide or [name for name in claiming if name in self._general] or self._general

    def _beyond(self, package: Package, runners: list[str]) -> Iterator[Finding]:
        """What lies past a missing edge is not reported: adding the edge may bring it in."""
        reach, parts = self._survey.reach, [package]
        seen = {package}
        for part in parts:
            for other, why in reach[part].edges.items():
                if other not in seen:
                    seen.add(other)
                    if missed := [path for path in self._sources[other] if not self._runs(path, runners)]:
                        yield self._missing_edge(package, runners[0], other, why, missed[0])
                    else:
                        parts.append(other)
        missing: dict[str, str] = {}
        for part in parts:
            for glob, why in (reach[part].needs | (reach[part].test_needs if part is package else {})).items():
                if not all(path in self._tests[part] or self._runs(path, runners) for path in self._files[glob]):
                    missing.setdefault(glob, why)
        for why in dict.fromkeys(missing.values()):
            message = f"{package.name} depends on paths ({why}) whose changes do not run {runners[0]}"
            yield _missing_input(runners[0], message, [glob for glob in missing if missing[glob] == why])

    def _missing_edge(self, package: Package, runner: str, other: Package, why: str, path: str) -> Finding:
        owners = sorted(self._claims(path)[0] - self._testless, key=lambda name: name not in self._named[other])
        globs = ", ".join(f'"{glob}"' for glob in self._survey.reach[other].region)
        remedy = f'"{owners[0]}" to "depends_on"' if owners else f'{globs} to "owned_paths"'
        message = f"{package.name} depends on {other.name} ({why}), and a change there does not run {runner}"
        return Finding("missing-edge", "error", message, f"Add {remedy} of {runner}. One such path:", runner, [path])

    def _runs(self, path: str, names: list[str]) -> bool:
        """Whether a change to a file runs any of these groups."""
        project = self._project
        owners, testers, known = self._claims(path)
        return path in project.config_paths or any(
            name in testers
            or project.groups[name].mandatory
            or project.groups[name].critical
            or (not known and name in project.full_suite)
            or not owners.isdisjoint(self._reaching(name))
            for name in names
        )

    def _source(self, package: Package) -> set[str]:
        return {path for path in self._survey.reach[package].files if path.endswith(package.language.suffixes)}

    def _one_of_each_kind(self, paths: set[str]) -> list[str]:
        kinds = {}
        for path in sorted(paths, reverse=True):
            owners, testers, known = self._claims(path)
            kinds[frozenset(owners), frozenset(testers), known] = path
        return sorted(kinds.values())

    def _claimants(self, paths: Iterable[str]) -> list[str]:
        names = {name for path in paths for side in self._claims(path)[:2] for name in side}
        return sorted(names - self._testless)


def _missing_input(group: str, message: str, paths: list[str]) -> Finding:
    return Finding("missing-input", "error", message, f'Add to "owned_paths" of {group}:', group, paths)


def _points_at(group: Group, package: Package) -> bool:
    """Whether a group's id, command or folder names this package."""
    words = [word.rpartition("=")[2] for word in group.argv[1:] if not word.startswith(("--ignore", "--exclude"))]
    if package.name in (group.id.partition(" (")[0], *words):
        return True
    places = {join(group.cwd), *(join(group.cwd, word.removesuffix("...")) for word in words)}
    return bool(package.folder) and (package.folder in places or group.id == base_name(package.folder))


def _runs_beneath(group: Group, folder: str) -> bool:
    """As `go test ./a/...` runs a/b."""
    return any(word.endswith("/...") and inside(folder, join(group.cwd, word[:-3])) for word in group.argv)
