"""The state of the source: the head commit and the contents of local changes, and their fingerprint."""

import errno
import hashlib
import json
import os
import re
import stat
from binascii import a2b_base64, b2a_base64
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ak_core.files import CACHE
from ak_core.worktree import GITLINK, SYMLINK, Worktree, WorktreeQuery
from ak_documents.changes import Change

ABSENT = "absent"
# Documents that configure ak are source. Every other kind is something that ak wrote or was handed.
_ARTIFACT_KIND = r"ak\.(?!(?:manifest|policy|bench-config)\b)[a-z0-9-]+"
_ARTIFACT_START = re.compile(rb'\s*\{\s*"kind"\s*:\s*"%s"' % _ARTIFACT_KIND.encode())
_NEVER_ARTIFACTS = (b".agentkit/test-impact.json", b".agentkit/policy.json")
_OWN_FILES = re.compile(re.escape(CACHE.encode()) + rb"/.*|(.*/)?\.ak-[0-9a-f]{16}\.tmp", re.DOTALL)
_LARGEST_PARSED = 1 << 20


def change_at(path: bytes, modes: Collection[bytes] = ()) -> Change:
    """The change to a path that has, or had, these Git modes."""
    kind: Literal["file", "symlink", "submodule"]
    kind = "submodule" if GITLINK in modes else "symlink" if SYMLINK in modes else "file"
    name = path.decode(errors="replace")
    return Change(name, None if name.encode() == path else b2a_base64(path, newline=False).decode(), kind)


def raw_path(change: Change) -> bytes:
    return a2b_base64(change.path_base64) if change.path_base64 else change.path.encode()


def local_changes(tree: Worktree) -> dict[bytes, Change]:
    """Staged, unstaged and untracked changes, each with a digest of what the working tree holds."""
    top = os.fsencode(tree.root) + b"/"
    found = {}
    for path in tree.untracked:
        if not _OWN_FILES.fullmatch(path):
            digest = _digest(top + path)
            artifact = digest.startswith("100") and path not in _NEVER_ARTIFACTS and _is_artifact(top, path)
            found[path] = replace(
                change_at(path, [digest[:6].encode()]), digest=digest, untracked=True, artifact=artifact
            )
    for path, modes in tree.modified.items():
        digest = _digest(top + path)
        found[path] = replace(change_at(path, [*modes, digest[:6].encode()]), digest=digest)
    for path in tree.submodules:
        if path not in found and os.path.exists(top + path + b"/.git"):
            digest, dirty = _repository_state(top + path)
            if dirty:
                found[path] = replace(change_at(path, [GITLINK]), digest=digest)
    return found


def with_artifacts(changes: Iterable[Change], named: Collection[str], never: Collection[str | None]) -> list[Change]:
    """Marks as artifacts the untracked files that a command's flags name, but never its configuration."""
    return [
        replace(change, artifact=change.path not in never)
        if change.untracked and (change.path in named or change.path in never)
        else change
        for change in changes
    ]


def fingerprint(head: str, changes: Iterable[Change]) -> str:
    """Covers the head commit and local contents; not the base, nor whether a change is staged."""
    local = sorted((raw_path(each), each.digest) for each in changes if each.digest and not each.artifact)
    return sha256(head.encode() + b"".join(b"\0%s\0%s" % (path, digest.encode()) for path, digest in local))


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def repository_path(root: Path, path: Path) -> str | None:
    """How changes name a path that a flag gave, or None if it is outside the repository."""
    located = path.absolute().parent.resolve() / path.name
    return change_at(os.fsencode(located.relative_to(root))).path if located.is_relative_to(root) else None


def _digest(path: bytes) -> str:
    """`mode:blob id`, as Git would stage it, so that a file keeps its digest when it is committed."""
    try:
        facts = os.lstat(path)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):  # Its folder may have become a file or a link.
            return ABSENT
        raise
    if stat.S_ISLNK(facts.st_mode):
        target = os.readlink(path)
        return "120000:" + hashlib.sha1(b"blob %d\0%s" % (len(target), target)).hexdigest()
    if stat.S_ISDIR(facts.st_mode):
        return _repository_state(path)[0] if os.path.exists(path + b"/.git") else ABSENT
    if not stat.S_ISREG(facts.st_mode) or not os.access(path, os.R_OK):
        return f"unreadable:{facts.st_size}:{facts.st_mtime_ns}"
    blob = hashlib.sha1(b"blob %d\0" % facts.st_size)
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            blob.update(chunk)
    return ("100755:" if facts.st_mode & 0o100 else "100644:") + blob.hexdigest()


def _repository_state(path: bytes) -> tuple[str, bool]:
    """The digest of a nested repository, and whether it has local changes."""
    tree = WorktreeQuery(Path(os.fsdecode(path))).result()
    changes = local_changes(tree).values()
    return "160000:" + fingerprint(tree.head or "", changes), bool(changes)


def _is_artifact(top: bytes, path: bytes) -> bool:
    is_json = path.endswith((b".json", b".jsonl"))
    with open(top + path, "rb", buffering=0) as file:
        start = file.read(_LARGEST_PARSED if is_json else 200)
    if not start:  # A shell creates `> plan.json` before the first stage looks.
        return is_json and os.path.dirname(top + path) in (top[:-1], os.getcwdb())
    if _ARTIFACT_START.match(start):
        return True
    try:
        return is_json and bool(re.fullmatch(_ARTIFACT_KIND, json.loads(start)["kind"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
