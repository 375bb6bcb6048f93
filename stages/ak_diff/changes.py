"""Committed and local changes, joined in one document."""

from msgspec.structs import replace

from ak_core.source import change_at, fingerprint, local_changes
from ak_core.terminal import printable
from ak_core.worktree import Worktree
from ak_diff.query import ChangesQuery, is_shallow
from ak_documents.base import Problem
from ak_documents.changes import REQUESTED, Changes

Modes = dict[bytes, list[bytes]]


def committed_changes(query: ChangesQuery, merge_bases: list[str]) -> tuple[Modes, list[Problem]]:
    """The paths that differ between any merge base and the head, or why they cannot be known."""
    if query.base is None or merge_bases == [query.head_commit]:
        return {}, []
    if not merge_bases:
        return {}, [Problem("history-unavailable", *_missing_history(query))]
    from ak_core.objects import MissingObjectError, changed_paths, open_objects

    found: Modes = {}
    try:
        with open_objects(query.root) as store:
            for merge_base in merge_bases:
                for path, modes in changed_paths(store, merge_base, query.head_commit):
                    found.setdefault(path, []).extend(modes)
    except MissingObjectError as error:
        return {}, [Problem("history-unavailable", error.message, error.hint)]
    return found, []


def assemble(query: ChangesQuery, committed: Modes, doubts: list[Problem], tree: Worktree) -> Changes:
    local = local_changes(tree)
    changes = dict(local)
    for path, modes in committed.items():
        change = change_at(path, modes)
        if mine := local.get(path):
            # A path that the branch deleted stays a change, even if an artifact now has its name.
            kind = change.type if mine.type == "file" else mine.type
            change = replace(mine, type=kind, committed=True)
        changes[path] = change
    return Changes(
        source_fingerprint=fingerprint(query.head_commit, local.values()),
        head_commit=query.head_commit,
        base=query.base and printable(query.base),
        base_commit=query.base_commit,
        changes=[changes[path] for path in sorted(changes)],
        doubts=doubts + [REQUESTED] * query.everything,
    )


def _missing_history(query: ChangesQuery) -> tuple[str, str]:
    base = printable(query.base or "")
    if not base.strip("0"):
        hint = "Compare with the main branch instead: git fetch origin, then --base origin/HEAD."
        return "the base is all zeros, as on the first push of a branch", hint
    if is_shallow(query.root):
        return f"this shallow clone has no merge base with {base}", "Fetch the history: git fetch --unshallow origin"
    if not query.base_commit:
        return f"the commit {base} is not in this clone", f"Fetch it: git fetch origin {base}"
    return f"there is no merge base with {base}", "Name a base that shares history with this branch."
