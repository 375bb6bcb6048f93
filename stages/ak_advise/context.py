"""The facts that may leave the machine, and the check that a reviewed copy of them describes this request."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from ak_core.source import fingerprint, repository_path, sha256, with_artifacts
from ak_documents.advice import Context, GroupFacts
from ak_documents.changes import Changes
from ak_documents.codec import read, shown
from ak_documents.errors import AkError
from ak_manifest.project import Project

_AGAIN = "Make it again with --print-context."


def group_facts(project: Project) -> list[GroupFacts]:
    """Named field by field, so that nothing new in the manifest is sent by accident."""
    return [
        GroupFacts(group.id, group.description, group.owned_paths, group.test_paths, group.depends_on)
        for group in project.groups.values()
    ]


def context_of(project: Project, found: Changes, named_files: Iterable[Path | None] = ()) -> Context:
    """Bound to the source as the planner sees it: without artifacts, which include `named_files`."""
    located = {repository_path(project.root, file) for file in named_files if file}
    changes = with_artifacts(found.changes, set(filter(None, located)), project.config_paths)
    source = found.source_fingerprint if changes == found.changes else fingerprint(found.head_commit, changes)
    paths = [change.path for change in changes if change.is_source]
    return Context(
        source_fingerprint=source,
        manifest_fingerprint=project.manifest_fingerprint,
        policy_fingerprint=project.policy_fingerprint,
        changes_fingerprint=sha256(msgspec.json.encode(paths)),
        changed_paths=paths,
        groups=group_facts(project),
    )


def reviewed(file: Path, current: Context) -> Context:
    """The context in a file, with whatever a person changed or took out, if it was made for the current request."""
    try:
        context = read(file, Context)
    except AkError as error:  # A plan reads the same from any folder, so it does not say where the file was.
        raise AkError(error.message.removeprefix(shown(file)).lstrip(": ").replace("\n", " "), error.hint) from error
    subjects = {"manifest": "another manifest", "policy": "another policy", "source": "other source"}
    for name, subject in (subjects | {"changes": "the changes since another base"}).items():
        if getattr(context, f"{name}_fingerprint") != getattr(current, f"{name}_fingerprint"):
            raise AkError(f"it describes {subject}", _AGAIN)
    unseen = {group.id for group in current.groups}
    for group in context.groups:
        if group.id not in unseen:
            raise AkError(f'its group "{group.id}" is listed twice, or is not in the manifest', _AGAIN)
        unseen.remove(group.id)
    return context
