"""The tracked files of a repository."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ak_core.git import Git
from ak_core.source import change_at
from ak_core.worktree import GITLINK, SYMLINK
from ak_discover.paths import base_name, escape, join, lineage, parent
from ak_discover.tables import parse
from ak_documents.changes import Change
from ak_documents.errors import AkError
from ak_manifest.globs import GlobError, GlobIndex


class Tree:
    def __init__(self, root: Path, untracked: bool = False) -> None:
        """`untracked` adds the files that `git add -A` would."""
        self.root = root
        records = [record.split(b"\t", 1) for record in Git(root, "ls-files", "-z", "-s").output().split(b"\0")[:-1]]
        modes = {path.decode(errors="replace"): facts[:6] for facts, path in records}
        if untracked:
            others = Git(root, "ls-files", "-z", "--others", "--exclude-standard").output().decode(errors="replace")
            for path in (path for path in others.split("\0")[:-1] if not path.endswith("/")):
                modes[path] = SYMLINK if os.path.islink(root / path) else b"100644"
        self.files = sorted(modes)
        self.is_file = modes.__contains__
        self._modes = modes
        self._entries = cache(self._find_entries)
        self.links = {path for path, mode in modes.items() if mode == SYMLINK}
        self.children: dict[str, list[str]] = {"": []}
        for path in self.files:
            self._enter(path)

    def _enter(self, path: str) -> None:
        folder = parent(path)
        if folder not in self.children:
            self.children[folder] = []
            self._enter(folder)
        self.children[folder].append(path)

    def has(self, path: str) -> bool:
        return self.is_file(path) or path in self.children

    def change(self, path: str) -> Change:
        """A change to a tracked path, as ak-diff would give it."""
        return change_at(path.encode(), [self._modes[path]])

    def specimen(self, path: str) -> str:
        """The path of a file or, for a folder, one that globs match only if they match all that is in it."""
        return join(path, "\0") if path in self.children else path

    def beneath(self, folder: str) -> list[str]:
        if not folder:
            return self.files
        return self.files[bisect_left(self.files, folder + "/") : bisect_left(self.files, folder + "0")]

    def named(self, *names: str) -> list[str]:
        """The files with one of these names, shallowest first."""
        found = [path for name in names for path in self._by_name.get(name, [])]
        return sorted(found, key=lambda path: (path.count("/"), path))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files:
            found.setdefault(base_name(path), []).append(path)
        return found

    def above(self, folder: str, globs: list[str]) -> list[str]:
        """What matches in a folder or in one that holds it: where tools look for their configuration."""
        return sorted(path for each in lineage(folder) for path in self._entries(each, tuple(globs)))

    def _find_entries(self, folder: str, globs: tuple[str, ...]) -> list[str]:
        matches = _kept_matcher(globs)
        return [path for path in self.children.get(folder, []) if matches(base_name(path))]

    def matched(self, globs: Iterable[str]) -> dict[str, list[str]]:
        """The files that each glob matches. One that matches nothing, or is not valid, is left out."""
        index: GlobIndex[str] = GlobIndex()
        for glob in set(globs):
            with suppress(GlobError):
                index.add(glob, [glob])
        found: dict[str, list[str]] = {}
        for path in self.files:
            for glob in index.matching(path) | (index.reaching(path) if self._modes[path] == GITLINK else set()):
                found.setdefault(glob, []).append(path)
        return found

    def glob(self, path: str) -> str:
        """A glob for a file, or for all that is in a folder."""
        return join(escape(path), "**") if path in self.children else escape(path)

    def relative(self, absolute: str) -> str | None:
        path = Path(os.path.realpath(absolute))
        return join(str(path.relative_to(self.root))) if path.is_relative_to(self.root) else None

    def text(self, path: str) -> str:
        """Empty for a file that is not on the disk, as in a sparse checkout."""
        file = self.root / path
        return file.read_text("utf-8-sig", "replace") if self.is_file(path) and file.is_file() else ""

    def table(self, path: str) -> dict[str, Any]:
        """A TOML, YAML or JSON file, comments allowed. Empty if there is none."""
        if not (text := self.text(path)).strip():
            return {}
        try:
            value = parse(path, text)
        except (ValueError, RecursionError) as error:
            raise AkError(f"{path}: cannot be read ({error})", "Correct the file, and try again.") from error
        return value if isinstance(value, dict) else {}


def matcher(globs: Iterable[str], source: str = "") -> Callable[[str], bool]:
    index: GlobIndex[bool] = GlobIndex()
    try:
        index.add(True, listed := list(globs))
    except GlobError as error:
        raise AkError(f'{source}: "{listed[error.position]}" {error}', error.hint) from error
    return lambda path: bool(index.matching(path))


_kept_matcher = cache(matcher)
