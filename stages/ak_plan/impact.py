"""From changed paths to groups: owners, their dependents, and the paths that nobody accounts for."""

from collections import deque

from ak_core.terminal import plural, some
from ak_documents.base import Problem, Reason
from ak_documents.changes import Change
from ak_manifest.project import Project
from ak_plan.selection import DEPENDENT, OWNER, Selection


class Impact:
    """Which changed paths each group owns or is tested by, and which paths are unknown."""

    def __init__(self, project: Project, changes: list[Change]) -> None:
        self.project = project
        self.owned: dict[str, list[str]] = {}
        self.tested: dict[str, list[str]] = {}
        self.unknown: list[Change] = []
        for change in changes:
            owners, testers, known = project.claims(change)
            for name in owners:
                self.owned.setdefault(name, []).append(change.path)
            for name in testers - owners:
                self.tested.setdefault(name, []).append(change.path)
            if change.is_source and not known:
                self.unknown.append(change)

    def select(self, selection: Selection) -> None:
        for name, paths in self.owned.items():
            selection.add(name, Reason("owns", f"owns {some(paths, 2)}"), OWNER)
        for name, paths in self.tested.items():
            selection.add(name, Reason("test-path", f"its tests changed: {some(paths, 2)}"), OWNER)
        # Breadth first, in the manifest's order, so that each dependent names its shortest route to a change.
        distances = {name: 0 for name in self.project.groups if name in self.owned}
        pending = deque(distances)
        while pending:
            dependency = pending.popleft()
            for name in self.project.dependents[dependency]:
                if name not in distances:
                    distances[name] = distances[dependency] + 1
                    selection.via[name] = dependency
                    selection.add(name, Reason("depends-on", f"depends on {dependency}"), DEPENDENT + distances[name])
                    pending.append(name)
        if unknown := [change for change in self.unknown if change.path not in self.project.config_paths]:
            selection.broaden(_unknown_paths(unknown))


def _unknown_paths(changes: list[Change]) -> Problem:
    paths = [change.path for change in changes]
    hint = 'Add each to the "owned_paths" of a group or, if no test depends on it, to "allowlist":'
    subject = some(paths) if len(paths) <= 3 else plural(len(paths), "changed path")
    return Problem("unknown-path", f"no group owns {subject}", hint, paths)
