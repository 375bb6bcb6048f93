"""A manifest from a survey."""

from collections import Counter

from ak_discover.drift import drift_check
from ak_discover.inert import TEST_FILES, is_quiet
from ak_discover.package import GO, JAVASCRIPT, PYTHON, Package
from ak_discover.paths import base_name, lineage, parent
from ak_discover.survey import Survey
from ak_documents.errors import AkError
from ak_documents.manifest import Group, Manifest


def draft(survey: Survey, coverage_complete: bool, check_flags: list[str]) -> Manifest:
    """`check_flags` are what `ak test check` needs to audit this manifest."""
    tested = [package for package in survey.packages if package.argv]
    if not tested:
        hint = (
            "ak looks in tracked files for pytest tests, package.json scripts, Cargo.toml and go.mod.\n"
            "`git add` new files, name the script with --script, or write the manifest yourself: `ak schema manifest`."
        )
        raise AkError("found no tests in this repository", hint, "no-tests")
    ids = _ids(tested)
    groups = [_group(survey, package, ids) for package in tested]
    checks = drift_check(survey, ids, check_flags)
    return Manifest(
        schema_version=1,
        coverage_complete=coverage_complete,
        groups=groups + checks,
        full_suite=[group.id for group in groups + checks],
        allowlist=_allowlist(survey, groups),
    )


def _ids(packages: list[Package]) -> dict[Package, str]:
    """The package's name and, where two share one, what tells them apart."""
    ids = {package: package.name for package in packages}
    for spell in ("{0.name} ({0.language.name})", "{0.name} ({0.language.name}, ./{0.folder})"):
        counts = Counter(ids.values())
        ids = {package: spell.format(package) if counts[name] > 1 else name for package, name in ids.items()}
    return ids


def _group(survey: Survey, package: Package, ids: dict[Package, str]) -> Group:
    """A package without tests has no group: those that use it own its files and take over its edges."""
    parts = [package]
    for part in parts:
        parts += [each for each in survey.reach[part].edges if not each.argv and each not in parts]
    reach, others = survey.reach[package], [survey.reach[part] for part in parts[1:]]
    region = [glob for each in (reach, *others) for glob in each.region if glob not in reach.tests]
    needs = [*reach.needs, *(glob for each in others for glob in (*each.needs, *each.test_needs))]
    owned = _shortest([*region, *sorted(needs)])
    tests = _shortest([*reach.tests, *sorted(reach.test_needs)], owned, keep=reach.tests)
    cuts = [f"!{glob}" for glob in reach.tests if glob not in reach.region] if owned else []
    edges = {ids[each] for part in (reach, *others) for each in part.edges if each.argv and each is not package}
    assert package.argv
    return Group(
        ids[package],
        package.argv,
        cwd=package.cwd or ".",
        # `go test ./...` runs packages side by side, so their tests are written for it.
        execution_class="parallel-hermetic" if package.language is GO else "exclusive-process",
        owned_paths=_braced(owned) + cuts,
        test_paths=_braced(tests),
        depends_on=sorted(edges),
        env=package.env,
        narrow="pytest" if package.language is PYTHON else None,
    )


def _shortest(globs: list[str], besides: list[str] | None = None, keep: list[str] | None = None) -> list[str]:
    """Without those that a folder's glob, here or `besides`, already covers."""
    wider = {*globs, *(besides or [])}

    def is_covered(glob: str) -> bool:
        above = (f"{folder}/**" for folder in lineage(parent(glob.removesuffix("/**"))))
        return glob in (besides or []) or any(each in wider for each in above)

    return [glob for glob in dict.fromkeys(globs) if glob in (keep or []) or not is_covered(glob)]


def _braced(globs: list[str]) -> list[str]:
    """Four or more plain files of one folder become one glob."""
    files: dict[str, list[str]] = {}
    for glob in globs:
        if not set(glob) & set("*{},"):
            files.setdefault(parent(glob), []).append(glob)
    many = {folder: paths for folder, paths in files.items() if len(paths) >= 4}
    joined = [
        f"{folder}/".lstrip("/") + "{" + ",".join(map(base_name, paths[start : start + 50])) + "}"
        if paths[start + 1 :]
        else paths[start]
        for folder, paths in many.items()
        for start in range(0, len(paths), 50)
    ]
    return [glob for glob in globs if glob not in many.get(parent(glob), [])] + joined


def _allowlist(survey: Survey, groups: list[Group]) -> list[str]:
    """What is inert and unclaimed. Ownership would win anyway; the subtractions keep the list true by itself."""
    tree = survey.tree
    positive = (glob for group in groups for glob in (*group.owned_paths, *group.test_paths) if glob[0] != "!")
    claimed = {path for paths in tree.matched(positive).values() for path in paths}
    candidates = [*_idle_folders(survey, claimed), *survey.holdings.inert]
    matched = tree.matched(candidates)
    globs: list[str] = []
    covered = set(claimed)
    for glob in candidates:
        if glob not in matched or not covered.issuperset(matched[glob]):
            globs.append(glob)
            covered.update(matched.get(glob, []))
    listed = {path for glob in globs for path in matched.get(glob, [])}
    needs = {glob for reach in survey.reach.values() for glob in (*reach.needs, *reach.test_needs)}
    mentioned = [
        glob for glob, paths in tree.matched(needs).items() if listed.issuperset(paths) and claimed.issuperset(paths)
    ]
    cuts = _braced(_shortest(sorted(mentioned))) + [TEST_FILES] * any(glob.endswith("/**") for glob in globs)
    return _braced(globs) + [f"!{glob}" for glob in cuts]


def _idle_folders(survey: Survey, claimed: set[str]) -> list[str]:
    """JavaScript packages with no tests that nothing uses, such as examples and sites, by their widest folder."""
    tree = survey.tree
    idle: set[str] = set()
    for package, reach in survey.reach.items():
        unused = package.language is JAVASCRIPT and package.folder and not claimed.issuperset(reach.files)
        if unused and not package.argv and not any(map(package.looks_like_test, reach.files)):
            idle.update(reach.files)
    folders = set()
    for package in survey.packages:
        above = [folder for folder in lineage(package.folder) if folder]
        quiet = [
            folder
            for folder in above
            if all(path in idle or (is_quiet(path) and path not in claimed) for path in tree.beneath(folder))
        ]
        if quiet and package.language is JAVASCRIPT and not package.argv:
            folders.add(tree.glob(quiet[-1]))
    return _shortest(sorted(folders))
