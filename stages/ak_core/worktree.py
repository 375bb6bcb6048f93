"""What differs between HEAD and the working tree, whatever the repository's settings hide."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ak_core.git import Git
from ak_documents.errors import AkError

GITLINK = b"160000"
SYMLINK = b"120000"
# Any entry of `ls-files -v --stage --others` but a plain cached file or symlink. One scan beats 500,000 splits.
_UNUSUAL = re.compile(rb"\0(?!H 1[02])([^\0]+)")


class WorktreeQuery:
    """Starts Git at once, so that the caller can import what it needs while Git walks the tree."""

    def __init__(self, root: Path) -> None:
        self.root = root
        status = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no"]
        self._status = Git(root, "status", *status, "--ignore-submodules=dirty")
        self._listing = Git(root, "ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")

    def result(self) -> "Worktree":
        try:
            listing = self._listing.output()
        finally:
            status = self._status.output()
        return Worktree(self.root, status, listing)


class Worktree:
    """Paths are bytes, relative to the root. `head` is None before the first commit."""

    def __init__(self, root: Path, status: bytes, listing: bytes) -> None:
        self.root = root
        self.head: str | None = None
        self.modified: dict[bytes, list[bytes]] = {}  # With the modes that each path has had.
        self.untracked: list[bytes] = []
        self.submodules: list[bytes] = []
        self.left_out: set[bytes] = set()  # Tracked, unchanged and not on disk: sparse, or a submodule never fetched.
        self._listing = listing
        for record in status.split(b"\0")[:-1]:
            self._read_status(record)
        hidden = []
        for record in _UNUSUAL.findall(b"\0" + listing):
            if record.startswith(b"? "):
                self.untracked.append(record[2:].removesuffix(b"/"))
                continue
            tag, mode, blob, path = _index_entry(record)
            if mode == GITLINK:
                self._add_submodule(path)
            if tag.islower() or tag == b"S":
                hidden.append((tag, mode, blob, path))
        if hidden:
            self._find_hidden_edits(hidden)

    def index(self) -> Iterator[tuple[bytes, str]]:
        """Every tracked path, with `mode:object id` as staged."""
        for record in self._listing.split(b"\0")[:-1]:
            if not record.startswith(b"? "):
                _, mode, blob, path = _index_entry(record)
                yield path, f"{mode.decode()}:{blob.decode()}"

    def _read_status(self, record: bytes) -> None:
        if record.startswith(b"# branch.oid ") and not record.endswith(b"(initial)"):
            self.head = record.split()[2].decode()
        elif not record.startswith(b"# "):
            count = {b"1 ": 8, b"u ": 10}.get(record[:2])
            if count is None or len(fields := record.split(b" ", count)) <= count:
                raise AkError(f"git status wrote a record that ak cannot read: {record!r}", code="git-error")
            self.modified[fields[count]] = fields[3:7]

    def _add_submodule(self, path: bytes) -> None:
        if path == b"./":  # Git passed over a damaged .git, and answered for the repository above.
            hint = "Remove that folder, then: git submodule update --init"
            raise AkError(f"the submodule {self.root} has a damaged .git", hint, "git-error")
        self.submodules.append(path)
        folder = os.fsencode(self.root) + b"/" + path
        if not os.path.isdir(folder) or not os.listdir(folder):
            self.left_out.add(path)
        elif not os.path.exists(folder + b"/.git"):  # Git does not look at these files, so any may have changed.
            self.modified.setdefault(path, [GITLINK])

    def _find_hidden_edits(self, entries: list[tuple[bytes, bytes, bytes, bytes]]) -> None:
        """Status does not look at assume-unchanged and skip-worktree entries, so compare them here."""
        sparse = Git(self.root, "config", "--bool", "core.sparseCheckout").answer() == "true"
        trust_mode = Git(self.root, "config", "--bool", "core.fileMode").answer() != "false"
        top = os.fsencode(self.root) + b"/"
        files = {}
        for tag, mode, blob, path in entries:
            if not os.path.lexists(top + path):
                if same := sparse and tag.upper() == b"S":
                    self.left_out.add(path)
            elif mode == GITLINK:
                head = Git(self.root / os.fsdecode(path), "rev-parse", "HEAD").answer()
                same = head == blob.decode() or not os.path.exists(top + path + b"/.git")
            elif os.path.islink(top + path):
                target = os.readlink(top + path)
                same = mode == SYMLINK and Git(self.root, "hash-object", "--stdin").output(target).strip() == blob
            elif same := mode != SYMLINK and os.path.isfile(top + path):
                same = not trust_mode or bool(os.stat(top + path).st_mode & 0o100) == (mode == b"100755")
                files[path] = blob
            if not same:
                self.modified.setdefault(path, [mode])
        quoted = b"".join(b'"%s"\n' % re.sub(rb'["\\\n\r]', lambda m: b"\\%03o" % m[0][0], path) for path in files)
        blobs = Git(self.root, "hash-object", "--stdin-paths").output(quoted).split()
        for (path, staged), current in zip(files.items(), blobs, strict=True):
            if staged != current:
                self.modified.setdefault(path, [])


def _index_entry(record: bytes) -> tuple[bytes, bytes, bytes, bytes]:
    facts, _, path = record.partition(b"\t")
    tag, mode, blob, _ = facts.split()
    return tag, mode, blob, path
