"""Selecting tests inside a group."""

from ak_documents.manifest import Group
from ak_documents.plan import Selected
from ak_manifest.project import Project


def recorded_readers(project: Project, paths: list[str]) -> dict[str, list[str]]:
    """For each group that narrows, the changed paths that its recorded tests depend on."""
    return {}


def narrow(project: Project, group: Group, selected: Selected, paths: list[str]) -> Selected:
    """`selected` with only the tests that `paths` can affect, or whole with the reason why."""
    return selected
