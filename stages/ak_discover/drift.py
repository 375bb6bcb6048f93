"""The group that fails once the manifest no longer matches the repository.

A new package's files run the full suite, which does not have its tests, and a new dependency has no edge. Either would
leave later runs green for good.
"""

import shutil

from ak_discover.package import GO, Package
from ak_discover.paths import base_name, escape, join, parent
from ak_discover.survey import Survey
from ak_documents.manifest import Group

CHECK = ["ak", "test", "check"]


def is_drift_check(group: Group) -> bool:
    return [base_name(group.argv[0]), *group.argv[1:3]] == CHECK


def drift_check(survey: Survey, ids: dict[Package, str], flags: list[str]) -> list[Group]:
    """None for a lone package at the root, whose command finds new tests by itself."""
    if not any(package.folder for package in survey.packages) or not shutil.which(CHECK[0]):
        return []
    files = filter(survey.tree.is_file, (package.declared_in for package in survey.packages))
    # With `*` for the package's own folder, which keeps the list short and takes in its future neighbours.
    globs = {join(escape(parent(parent(file))), "*" if parent(file) else "", base_name(file)) for file in files}
    group = Group(
        "manifest-check",
        [*CHECK, *flags],
        description="Fails when a package or a dependency is missing from this manifest",
        owned_paths=sorted(globs),
        # Go declares its dependencies in its source.
        depends_on=sorted(name for package, name in ids.items() if package.language is GO),
    )
    return [group]
