"""Asking Git what changed. Nothing slow is imported until Git is at work."""

from __future__ import annotations

import re
from pathlib import Path

from ak_core.git import Git, start_resolving, unknown_revision
from ak_core.worktree import WorktreeQuery
from ak_documents.errors import AkError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.changes import Changes


class ChangesQuery:
    """Starts Git. `result()` waits for it; what the caller does in between is free."""

    def __init__(self, root: Path, base: str | None, head: str = "HEAD", everything: bool = False) -> None:
        self.root = root
        self.base = base
        self.everything = everything
        if base is not None and not base.strip():
            default = Git(root, "rev-parse", "--abbrev-ref", "origin/HEAD").answer() or _likely_base(root)
            raise UsageError("--base is empty", f"Is a variable unset? Name what to compare with, such as {default}.")
        resolving = {name: start_resolving(root, name) for name in {head, base} if name is not None}
        self._worktree = WorktreeQuery(root)
        try:
            commits = {name: each.answer() for name, each in resolving.items()}
            self.base_commit = commits.get(base or "")
            self.head_commit = _require_head(root, head, commits[head])
            if base and not self.base_commit and not _is_unfetched(root, base):
                raise unknown_revision(root, "--base", base)
        except AkError:
            self._worktree.result()
            raise
        self._merging = None
        if self.base_commit and self.base_commit != self.head_commit:
            self._merging = Git(root, "merge-base", "--all", self.base_commit, self.head_commit)

    def result(self) -> Changes:
        from ak_diff.changes import assemble, committed_changes

        merge_bases = (self._merging.answer() or "").split() if self._merging else [*filter(None, [self.base_commit])]
        committed, doubts = committed_changes(self, merge_bases)
        return assemble(self, committed, doubts, self._worktree.result())


def is_shallow(root: Path) -> bool:
    return Git(root, "rev-parse", "--is-shallow-repository").answer() == "true"


def _require_head(root: Path, name: str, commit: str | None) -> str:
    if commit:
        return commit
    if name == "HEAD":
        raise AkError("this branch has no commit yet", "Commit once, then try again.", "unknown-revision")
    raise unknown_revision(root, "--head", name)


def _is_unfetched(root: Path, base: str) -> bool:
    """Whether the base is a commit that this clone lacks, as opposed to a wrong name."""
    stem = re.split(r"[~^]", base)[0]
    if start_resolving(root, stem).answer():
        return is_shallow(root)
    return bool(re.fullmatch(r"[0-9a-fA-F]{7,64}", stem))


def _likely_base(root: Path) -> str:
    names = ("origin/main", "origin/master", "main", "master")
    return next((name for name in names if start_resolving(root, name).answer()), "HEAD")
