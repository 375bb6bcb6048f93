"""Changes in, plan out."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ak_core.durations import load_durations
from ak_core.source import fingerprint, repository_path, with_artifacts
from ak_core.terminal import some
from ak_documents.base import Problem, Reason
from ak_documents.changes import REQUESTED, Change, Changes
from ak_documents.plan import Plan, Selected, Skipped
from ak_manifest.project import Project
from ak_plan.evidence import apply_advice, apply_evidence
from ak_plan.impact import Impact
from ak_plan.safety import select_safety_groups
from ak_plan.selection import OWNER, Selection

_UNAFFECTED = [Reason("unaffected", "no change reaches its paths or its dependencies")]
_INCOMPLETE = Problem(
    "coverage-incomplete",
    "the manifest does not declare its coverage complete",
    'Once its paths and edges cover every way a change can break a test, set "coverage_complete": true.',
)


def plan(
    project: Project,
    found: Changes,
    evidence: Path | None = None,
    everything: bool = False,
    named_files: Sequence[Path] = (),
    on_groups: Callable[[list[str]], None] | None = None,
) -> Plan:
    """`named_files` are other files that the command's flags name, which are artifacts like the evidence.

    `on_groups` gets the groups of an executable plan, in order, before their tests are chosen.
    """
    context = project.root / found.semantic.context if found.semantic and found.semantic.context else None
    located = (repository_path(project.root, file) for file in [evidence, context, *named_files] if file)
    artifacts = sorted(set(filter(None, located)) - project.config_paths)
    changes = with_artifacts(found.changes, artifacts, project.config_paths)
    source = found.source_fingerprint if changes == found.changes else fingerprint(found.head_commit, changes)
    doubts = found.doubts + [REQUESTED] * everything

    selection = Selection(project)
    checks = select_safety_groups(selection, changes, uncertain=bool(doubts))
    Impact(project, changes).select(selection)
    _select_recorded_readers(selection, changes)
    for doubt in [*doubts, *_manifest_doubts(project, changes)]:
        selection.broaden(doubt)
    if evidence:
        apply_evidence(selection, evidence, source)
    advice = found.semantic and apply_advice(selection, found.semantic)

    unresolved = [check.id for check in checks if not check.groups]
    if on_groups and not unresolved:
        on_groups(selection.in_run_order())
    return Plan(
        status="blocked" if unresolved else "executable",
        source_fingerprint=source,
        manifest_fingerprint=project.manifest_fingerprint,
        policy_fingerprint=project.policy_fingerprint,
        head_commit=found.head_commit,
        base=found.base,
        base_commit=found.base_commit,
        manifest=repository_path(project.root, project.manifest_file),
        policy=repository_path(project.root, project.policy_file) if project.policy_file.exists() else None,
        artifacts=artifacts,
        changed_files=sum(change.is_source for change in changes),
        selected=_entries(selection, replace(found, changes=changes)),
        skipped=[Skipped(name, _UNAFFECTED) for name in project.groups if name not in selection.reasons],
        fallback_reasons=selection.fallbacks,
        required_checks=checks,
        unresolved_checks=unresolved,
        semantic=advice,
    )


def _manifest_doubts(project: Project, changes: list[Change]) -> list[Problem]:
    doubts = [] if project.manifest.coverage_complete else [_INCOMPLETE]
    names = {change.path for change in changes}
    lineages = ((path, {path, *map(str, Path(path).parents)}) for path in project.config_paths)
    if edited := sorted(path for path, lineage in lineages if lineage & names):
        hint = "Every group runs until the base has this change too."
        doubts.append(Problem("config-changed", f"{some(edited)} changed", hint, edited))
    return doubts


def _select_recorded_readers(selection: Selection, changes: list[Change]) -> None:
    """A file that a recorded test read selects its group, whatever the manifest says of the file."""
    project = selection.project
    if not changes or not any(group.narrow for group in project.groups.values()):
        return
    from ak_plan.narrowing import recorded_readers

    read = recorded_readers(project, [change.path for change in changes if change.is_source])
    for name, paths in read.items():
        if name not in selection.reasons:
            selection.add(name, Reason("recorded", f"its tests read {some(paths, 2)}"), OWNER)


def _entries(selection: Selection, found: Changes) -> list[Selected]:
    project = selection.project
    durations = load_durations(project.root)
    entries = []
    for name in selection.in_run_order():
        group = project.groups[name]
        entry = Selected(
            name, selection.reasons[name], via=selection.via.get(name), estimated_seconds=durations.get(name)
        )
        if group.narrow and not selection.fallbacks and name not in selection.whole:
            from ak_plan.narrowing import narrow

            entry = narrow(project, group, entry, found)
        entries.append(entry)
    return entries
