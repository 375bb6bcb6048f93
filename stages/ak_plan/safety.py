"""The groups that run whatever changed, and those that the policy requires."""

from ak_documents.base import Reason
from ak_documents.changes import Change
from ak_documents.plan import RequiredCheck
from ak_manifest.project import touched
from ak_plan.selection import SAFETY, Selection


def select_safety_groups(selection: Selection, changes: list[Change], uncertain: bool) -> list[RequiredCheck]:
    """Returns the active checks. One without groups is unresolved, and blocks the plan."""
    project = selection.project
    for name, group in project.groups.items():
        if group.critical:
            selection.add(name, Reason("critical", "critical"), SAFETY, whole=True)
        if group.mandatory:
            selection.add(name, Reason("mandatory", "mandatory"), SAFETY, whole=True)
    checks = project.policy.checks
    sources = (change for change in changes if change.is_source) if checks else ()
    triggered = {name for change in sources for name in touched(project.checks, change)}
    active = [
        RequiredCheck(check.id, project.manifest.required_checks.get(check.id, []))
        for check in checks
        if uncertain or not check.paths or check.id in triggered
    ]
    for check in active:
        for name in dict.fromkeys(check.groups):
            selection.add(name, Reason("required", f"required by the check {check.id}"), SAFETY, whole=True)
    return active
