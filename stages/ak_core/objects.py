"""Commits and trees, read with dulwich. Git resolves names; this module takes only object ids."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dulwich.errors import ApplyDeltaError, ChecksumMismatch, FileFormatException
from dulwich.object_format import get_object_format
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Commit, ObjectID, Tree

from ak_core.git import Git
from ak_documents.errors import AkError

Entries = dict[bytes, tuple[int, ObjectID]]


class MissingObjectError(AkError):
    """The repository lacks an object, as a treeless or damaged clone does."""


@contextmanager
def open_objects(root: Path) -> Iterator[DiskObjectStore]:
    """The repository's object store. Within the block, an absent or damaged object raises MissingObjectError."""
    facts = os.fsdecode(Git(root, "rev-parse", "--show-object-format", "--git-path", "objects").output()[:-1])
    algorithm, _, folder = facts.partition("\n")
    with closing(DiskObjectStore(root / folder, object_format=get_object_format(algorithm))) as store:
        try:
            yield store
        except (KeyError, zlib.error, ApplyDeltaError, ChecksumMismatch, FileFormatException) as error:
            hint = "Fetch them: git fetch --refetch --no-filter origin"
            raise MissingObjectError("objects of the history are missing or damaged", hint, "git-error") from error


def changed_paths(store: DiskObjectStore, old_commit: str, new_commit: str) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each path that differs between two commits, with its Git modes. Equal subtrees and blobs are never read."""
    pending: list[tuple[bytes, ObjectID | None, ObjectID | None]]
    pending = [(b"", _tree_of(store, old_commit), _tree_of(store, new_commit))]
    while pending:
        folder, old_tree, new_tree = pending.pop()
        old, new = _entries(store, old_tree), _entries(store, new_tree)
        for name in {name for name, _ in old.items() ^ new.items()}:
            sides = [old.get(name), new.get(name)]
            before, after = (side[1] if side and stat.S_ISDIR(side[0]) else None for side in sides)
            if before or after:
                pending.append((folder + name + b"/", before, after))
            if modes := [b"%o" % side[0] for side in sides if side and not stat.S_ISDIR(side[0])]:
                yield folder + name, modes


def _tree_of(store: DiskObjectStore, commit_id: str) -> ObjectID:
    commit = store[ObjectID(commit_id.encode())]
    assert isinstance(commit, Commit)
    return ObjectID(commit.tree)


def _entries(store: DiskObjectStore, tree_id: ObjectID | None) -> Entries:
    if tree_id is None:
        return {}
    tree = store[tree_id]
    assert isinstance(tree, Tree)
    return {name: tree[name] for name in tree}
