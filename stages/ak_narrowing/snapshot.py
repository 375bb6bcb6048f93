"""The contents of the repository as digests, to compare with those of a recording."""

import os
from collections.abc import Iterable
from pathlib import Path

from ak_core.source import ABSENT, change_at, local_changes, sha256
from ak_core.worktree import Worktree
from ak_documents.changes import Change


def snapshot(tree: Worktree, local: Iterable[Change] | None = None) -> dict[str, str]:
    """Every tracked or untracked file but artifacts. A digest is the same before and after a commit."""
    found = {path.decode(errors="replace"): digest for path, digest in tree.index()}
    for change in local_changes(tree).values() if local is None else local:
        if change.digest == ABSENT or change.artifact:
            found.pop(change.path, None)
        else:
            found[change.path] = change.digest or ""
    return found


def extra_digests(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """For files that Git ignores, or that lie in a submodule or behind a link."""
    return {
        path: sha256((root / path).read_bytes())
        for path in paths
        if os.access(root / path, os.R_OK) and (root / path).is_file()
    }


def as_listed(text: str) -> str:
    """Text from another process, with bytes that are not UTF-8 spelled as a snapshot spells them."""
    return text if text.isascii() else change_at(text.encode(errors="surrogateescape")).path
