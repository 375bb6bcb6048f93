"""The contents of the repository as digests, to compare with those of a recording."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from ak_core.source import ABSENT, change_at, local_changes, sha256
from ak_core.worktree import Worktree
from ak_documents.changes import Change
from ak_pytest.notes import PACKAGES

_NOT_INPUTS = ("__pycache__", ".pytest_cache", ".coverage", ".agentkit", ".git")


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
    """For what Git ignores, or lies in a submodule or behind a link. A path that ends in `/` stands for its listing."""
    found = {}
    for path in paths:
        place = f"{root}/{path}"
        with suppress(OSError, ValueError):
            if path.endswith("/"):
                names = sorted(name for name in os.listdir(place) if not name.startswith(_NOT_INPUTS))
                found[path] = sha256(os.fsencode("/".join(names)))
            elif path.endswith(PACKAGES):
                names = sorted(name for name in os.listdir(os.path.dirname(place)) if is_package_metadata(name))
                found[path] = sha256(os.fsencode("/".join(names)))
            elif stat.S_ISREG(os.stat(place).st_mode):
                with open(place, "rb") as file:
                    found[path] = file_digest(file, "sha256").hexdigest()
            else:
                found[path] = "folder"
    return found


def is_package_metadata(path: str) -> bool:
    return path.lower().endswith(PACKAGES[1:])


def as_listed(text: str) -> str:
    """Text from another process, with bytes that are not UTF-8 spelled as a snapshot spells them."""
    return text if text.isascii() else change_at(text.encode(errors="surrogateescape")).path
