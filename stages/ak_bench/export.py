"""The files of a commit, written to a folder. The checkout, its index and its refs are only read."""

import os
import stat
from pathlib import Path

from dulwich.object_store import iter_tree_contents
from dulwich.objects import S_ISGITLINK, Commit, ObjectID

from ak_core.git import start_resolving, unknown_revision
from ak_core.objects import open_objects
from ak_documents.errors import AkError


def resolve_commit(root: Path, flag: str, revision: str) -> str:
    """The id of the commit that `revision` names. `flag` tells the user where the name came from."""
    if commit := start_resolving(root, revision).answer():
        return commit
    raise unknown_revision(root, flag, revision)


def export_commit(root: Path, commit_id: str, destination: Path, folder: str = "") -> None:
    """Write a commit, or one `folder` of it, into the empty `destination`.

    Blobs are written as stored, without Git's filters. A submodule is exported too if it is checked out.
    """
    prefix = os.fsencode(folder + "/") if folder else b""
    made: set[Path] = set()
    links: list[tuple[bytes, Path]] = []
    destination.mkdir(parents=True, exist_ok=True)
    with open_objects(root) as store:
        commit = store[ObjectID(commit_id.encode())]
        assert isinstance(commit, Commit)
        for path, mode, object_id in iter_tree_contents(store, commit.tree):
            assert path and mode and object_id
            if not path.startswith(prefix):
                continue
            if {b"", b".", b"..", b".git"} & set(path.lower().split(b"/")):
                raise AkError(f"the commit {commit_id[:12]} holds the unsafe path {os.fsdecode(path)}", "Run git fsck.")
            target = destination / os.fsdecode(path[len(prefix) :])
            if target.parent not in made:
                target.parent.mkdir(parents=True, exist_ok=True)
                made.add(target.parent)
            if S_ISGITLINK(mode):
                target.mkdir()
                if (root / os.fsdecode(path) / ".git").exists():
                    export_commit(root / os.fsdecode(path), object_id.decode(), target)
            elif stat.S_ISLNK(mode):
                links.append((store.get_raw(object_id)[1], target))
            else:
                permissions = 0o777 if mode & 0o100 else 0o666
                with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
                    file.write(store.get_raw(object_id)[1])
    for text, target in links:  # Last, so that nothing is written through one.
        os.symlink(text, target)
