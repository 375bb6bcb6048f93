"""Selecting tests inside a group."""

import os
from functools import lru_cache

from msgspec.structs import replace

from ak_core.source import fingerprint, local_changes
from ak_core.worktree import WorktreeQuery
from ak_documents.base import Reason
from ak_documents.changes import Changes
from ak_documents.manifest import Group
from ak_documents.plan import Selected
from ak_manifest.project import Project
from ak_narrowing.impact_map import ImpactMap, NoMap, load_map
from ak_narrowing.snapshot import is_package_metadata, snapshot
from ak_pytest.notes import EXISTS, LISTED, MISSING, OPENED, PACKAGES, READ

_REMEDY = "run `ak test record` to narrow again"


@lru_cache(maxsize=1)
def _loaded(project: Project) -> dict[str, ImpactMap | NoMap]:
    """Each map is read once for a plan."""
    maps: dict[str, ImpactMap | NoMap] = {}
    for group in project.groups.values():
        try:
            if group.narrow:
                maps[group.id] = load_map(project.root, group)
        except NoMap as reason:
            maps[group.id] = reason
    return maps


def recorded_readers(project: Project, paths: list[str]) -> dict[str, list[str]]:
    """For each group that narrows, the changed paths that its recorded tests depend on."""
    _loaded.cache_clear()
    maps = {name: each for name, each in _loaded(project).items() if isinstance(each, ImpactMap)}
    read = {name: [path for path in paths if _depends_on(project, each, path)] for name, each in maps.items()}
    return {name: found for name, found in read.items() if found}


def _depends_on(project: Project, recorded: ImpactMap, path: str) -> bool:
    if path in recorded.stored.modules or any(recorded.knows(kind + path) for kind in (READ, OPENED, EXISTS)):
        return True
    if path in recorded.stored.source and os.path.lexists(project.root / path):
        return False
    if path.endswith(".py") and recorded.knows(
        MISSING + os.path.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
    ):
        return True
    while path:  # The file came or went, and with it perhaps its folders.
        if is_package_metadata(path) and recorded.knows(READ + os.path.join(os.path.dirname(path), PACKAGES)):
            return True
        path = os.path.dirname(path)
        lasts = path in recorded.folders and os.path.isdir(project.root / path)
        if recorded.knows(LISTED + path) or (not lasts and recorded.knows(EXISTS + path)):
            return True
        if lasts:
            break
    return False


def narrow(project: Project, group: Group, selected: Selected, diffed: Changes) -> Selected:
    """`selected` with only the tests that can differ from their recording, or whole with the reason why."""
    recorded = _loaded(project)[group.id]
    if isinstance(recorded, NoMap):
        return _whole(selected, f"{recorded}; run `ak test record`")
    query = WorktreeQuery(project.root)
    from ak_narrowing.cause import Whole
    from ak_narrowing.choice import choose

    tree = query.result()
    local = list(local_changes(tree).values())
    artifacts = {change.path for change in diffed.changes if change.artifact}
    local = [replace(change, artifact=change.path in artifacts or change.artifact) for change in local]
    if fingerprint(tree.head or "", local) != fingerprint(diffed.head_commit, diffed.changes):
        return _whole(selected, "the checkout is not the one whose changes were planned")
    try:
        tests, narrowing = choose(project, group, recorded, snapshot(tree, local))
    except Whole as reason:
        return _whole(selected, str(reason) if recorded.stored.refusal else f"{reason}; {_REMEDY}")
    return replace(
        selected, tests=tests, narrowing=narrowing, estimated_seconds=round(sum(narrowing.seconds.values()), 3)
    )


def _whole(selected: Selected, why: str) -> Selected:
    return replace(selected, reasons=[*selected.reasons, Reason("not-narrowed", f"not narrowed: {why}")])
