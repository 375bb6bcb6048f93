"""Passes that still hold: one empty file for each, named by a hash of everything that the pass depended on."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

import msgspec

from ak_core.files import CACHE, cache_folder
from ak_core.processes import run_process
from ak_core.source import ABSENT, change_at, raw_path, sha256
from ak_documents.changes import Change
from ak_documents.manifest import Group
from ak_run.guard import State

MOST_PASSES = 20_000
_FOLDER = "passes"


class Passes:
    def __init__(self, state: State) -> None:
        self._state = state
        self._project = state.project
        self._keys: dict[str, str] = {}

    async def holds(self, group: Group, environment: dict[str, str]) -> bool:
        """Whether the group has passed with the inputs that it has now. Runs its probes."""
        assert group.reuse
        answers = []
        for probe in group.reuse.probes:
            answer = hashlib.sha256()
            folder = self._project.folder_of(group)
            if (await run_process(probe, folder, environment, group.timeout_seconds, answer.update)).exit_code != 0:
                return False
            answers.append(answer.hexdigest())
        names = sorted(self._project.with_dependencies(group.id))
        # A recording may tie a group that narrows to any file at all.
        sets = ["all"] if group.narrow else ["unknown", f"tested {group.id}", *(f"owned {name}" for name in names)]
        inputs = [
            [self._project.groups[name] for name in names],
            group.id,
            [self._digests.get(each) for each in sets],
            [os.fsencode(environment[name]) if name in environment else None for name in group.reuse.env],
            answers,
            [os.uname().sysname, os.uname().machine],  # The jobs of a CI matrix may share one cache.
        ]
        key = self._keys[group.id] = sha256(msgspec.json.encode(inputs))
        return os.path.isfile(self._project.root / CACHE / _FOLDER / key)

    def forget(self, name: str) -> None:
        """Called before a group runs, so that however the run ends, an older pass cannot speak for it."""
        if (key := self._keys.get(name)) and os.path.isfile(file := self._project.root / CACHE / _FOLDER / key):
            file.unlink(missing_ok=True)

    def remember(self, names: list[str]) -> None:
        """Store clean passes, and drop the least recently used ones past the limit."""
        if keys := [self._keys[name] for name in names if name in self._keys]:
            with suppress(OSError):  # Another ak may be pruning too; a pass that is not stored only runs again.
                folder = cache_folder(self._project.root, _FOLDER)
                for key in keys:
                    (folder / key).touch()
                if len(entries := list(folder.iterdir())) > MOST_PASSES:
                    for entry in sorted(entries, key=os.path.getmtime)[: -MOST_PASSES * 9 // 10]:
                        entry.unlink(missing_ok=True)

    @cached_property
    def _digests(self) -> dict[str, str]:
        """A digest of each set of files that a key can cover."""
        tree = self._state.tree
        present = ((path, digest) for path, digest in tree.index() if path not in tree.left_out)
        files = {path: (change_at(path, [digest[:6].encode()]), digest) for path, digest in present}
        for change in self._state.changes:
            path, digest = raw_path(change), change.digest or ABSENT
            # The files of a submodule that has no .git are not known, so they never match.
            unseen = digest == ABSENT and path in tree.submodules and path not in tree.left_out
            files[path] = change, os.urandom(20).hex() if unseen else digest
        hashes = defaultdict[str, "hashlib._Hash"](hashlib.sha256)
        for path, (change, digest) in sorted(files.items()):
            for name in self._sets_holding(change) if digest != ABSENT else []:
                hashes[name].update(b"%s\0%s\0" % (path, digest.encode()))
        return {name: each.hexdigest() for name, each in hashes.items()}

    def _sets_holding(self, file: Change) -> list[str]:
        owners, testers, known = self._project.claims(file)
        names = [f"owned {name}" for name in owners] + [f"tested {name}" for name in testers]
        return names if file.artifact else [*names, "all"] + ["unknown"] * (not known)
