"""The folders that cases name as their `source`, each read once into an object store."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

import msgspec
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, ObjectID

from ak_bench.borrow import ignored_paths, is_dependencies
from ak_bench.corpus.scratch import scratch_folder
from ak_bench.export import export_commit, resolve_commit
from ak_core.files import CACHE
from ak_core.git import Git, find_root
from ak_documents.codec import shown
from ak_documents.corpus import Source
from ak_documents.errors import AkError

FILE, PROGRAM, LINK = 0o100644, 0o100755, 0o120000
Files = dict[str, tuple[int, ObjectID]]  # The Git mode and blob of each path.


class Snapshot(msgspec.Struct, frozen=True):
    """`lent` is what a workspace may borrow from `folder`."""

    folder: Path
    files: Files
    lent: list[str]


class Sources:
    """Edits to a folder during a long benchmark do not reach its later trials."""

    def __init__(self, scratch: Path, corpus_folder: Path) -> None:
        self.scratch = scratch
        self.store = DiskObjectStore.init(scratch / "objects")
        self.store.loose_compression_level = 1
        self._corpus_folder = corpus_folder
        self._snapshots: dict[tuple[str, str | None], Snapshot] = {}

    def add_blob(self, data: bytes) -> ObjectID:
        blob = Blob.from_string(data)
        self.store.add_object(blob)
        return blob.id

    def snapshot(self, source: Source) -> Snapshot:
        key = source.path, source.revision
        if key not in self._snapshots:
            self._snapshots[key] = self._take(source)
        return self._snapshots[key]

    def _take(self, source: Source) -> Snapshot:
        if not os.path.isdir(folder := self._corpus_folder / source.path):
            hint = "Write it relative to the corpus file, with forward slashes."
            raise AkError(f'source.path "{source.path}" is not a folder ({shown(folder)})', hint)
        folder = folder.resolve()
        if source.revision is None:
            names = list(self._listing(folder))
            dependencies = [name for name in names if is_dependencies(folder / name)]
            return Snapshot(folder, self._read(folder, names), dependencies + ignored_paths(folder))
        try:
            root = find_root(folder)
        except AkError as error:
            message = f'source.revision needs a Git repository, and "{source.path}" is not in one'
            raise AkError(message, "Remove the revision, or correct the path.") from error
        commit = resolve_commit(root, "source.revision", source.revision)
        with scratch_folder(self.scratch) as exported:
            export_commit(root, commit, exported, "/".join(folder.relative_to(root).parts))
            files = self._read(exported, list(self._walk(exported, everything=True)))
        if not files:
            raise AkError(f'source.path "{source.path}" has no files at {source.revision}', "Name a later commit.")
        return Snapshot(folder, files, ignored_paths(folder))

    def _listing(self, folder: Path) -> Iterator[str]:
        """What Git would commit or, where Git knows nothing, all that is there."""
        listing = Git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").answer()
        if not listing or listing == "./\0":
            yield from self._walk(folder)
            return
        for name in {name.removesuffix("/") for name in listing.split("\0")[:-1]}:
            if os.path.exists(folder / name / ".git") and not (folder / name).is_symlink():
                yield from (f"{name}/{inner}" for inner in self._listing(folder / name))
            elif not (folder / name).is_relative_to(self.scratch):
                yield name

    def _walk(self, folder: Path, everything: bool = False) -> Iterator[str]:
        """Files and links. Unless `everything`, a folder of dependencies is listed but not entered."""
        for entry in folder.iterdir():
            if not everything and (entry.name in (".git", "__pycache__") or entry == self.scratch):
                continue
            if entry.is_symlink() or not entry.is_dir() or (not everything and is_dependencies(entry)):
                yield entry.name
            else:
                yield from (f"{entry.name}/{inner}" for inner in self._walk(entry, everything))

    def _read(self, folder: Path, names: list[str]) -> Files:
        files: Files = {}
        for name in names:
            path = folder / name
            if name.startswith(f"{CACHE}/"):
                continue
            if path.is_symlink():
                files[name] = LINK, self.add_blob(os.fsencode(os.readlink(path)))
            elif path.is_file():
                files[name] = PROGRAM if path.stat().st_mode & stat.S_IXUSR else FILE, self.add_blob(path.read_bytes())
        return files
