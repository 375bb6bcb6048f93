"""A case, checked and turned into two sets of files: the base, and the base with the changes."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import msgspec
from dulwich.index import commit_tree
from dulwich.objects import Commit
from msgspec.structs import replace

from ak_bench.corpus.sources import FILE, LINK, Files, Sources
from ak_bench.redirect import with_startup
from ak_documents.corpus import Case
from ak_documents.errors import AkError, nearest
from ak_documents.manifest import Manifest, Policy
from ak_manifest.project import MANIFEST, POLICY, Project

# Long ago, so that make and Python's bytecode cache see every changed file as newer than the base.
BASE_TIME = 1_000_000_000
_RELATIVE = "Write it relative to the fixture's root, with forward slashes."


class Fixture:
    """Raises AkError for a case that could not be built safely, or that makes no sense."""

    def __init__(self, case: Case, sources: Sources) -> None:
        self.case = case
        self.sources = sources
        self.snapshot = sources.snapshot(case.source) if case.source else None
        policy = Policy(schema_version=1, checks=case.policy.checks) if case.policy else None
        Project(Path(), case.manifest, policy, Path("manifest"), Path("policy"))
        settings = {MANIFEST: _text(_reaching_the_copy(case.manifest) if case.source else case.manifest)}
        settings |= {POLICY: _text(policy)} if policy else {}
        if twice := settings.keys() & {os.path.normpath(name) for name in case.files}:
            raise AkError(f'files has "{min(twice)}", which the case gives again', "Remove it from files.")
        own = (
            {name: entry for name, entry in self.snapshot.files.items() if name not in settings}
            if self.snapshot
            else {}
        )
        self.base = self._edited(self._edited(own, case.files, "files"), settings, "the path")
        self.changed = self._edited(self.base, case.changes, "changes")
        self._check_oracle()

    @cached_property
    def commit(self) -> str:
        """The base. Its id depends on its files alone."""
        commit = Commit()
        blobs = ((os.fsencode(name), blob, mode) for name, (mode, blob) in self.base.items())
        commit.tree = commit_tree(self.sources.store, blobs)
        commit.author = commit.committer = b"ak <ak@example.invalid>"
        commit.author_time = commit.commit_time = BASE_TIME
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = b"Base\n"
        self.sources.store.add_object(commit)
        return commit.id.decode()

    @cached_property
    def changed_paths(self) -> set[str]:
        return {name for name, _ in self.base.items() ^ self.changed.items()}

    @property
    def borrows(self) -> bool:
        """A setup may install or delete things, which must not happen in the original's folders."""
        source = self.case.source
        return source is not None and (not self.case.setup if source.borrow is None else source.borrow)

    def _edited(self, before: Files, edits: Mapping[str, str | None], place: str) -> Files:
        after = dict(before)
        named: dict[str, str] = {}
        for written, text in edits.items():
            where = f'{place} "{written[:200]}"'
            name = _checked(written, where)
            if name in named:
                raise AkError(f'{where} is the same path as "{named[name][:200]}"', "Keep one of them.")
            named[name] = written
            passed = [*_folders(name), *([] if text is None else [name])]
            if link := next((each for each in passed if each in before and before[each][0] == LINK), None):
                raise AkError(f'{where} passes through the symlink "{link}"', "Name the file that it leads to.")
            if text is not None:
                after[name] = before[name][0] if name in before else FILE, self.sources.add_blob(text.encode())
            elif not after.pop(name, None):
                raise AkError(f"{where} deletes a file that is not there", nearest(name, list(before), "Remove it."))
        if clash := after.keys() & {folder for name in after for folder in _folders(name)}:
            raise AkError(f'{place}: "{min(clash)}" is both a file and a folder', "Rename or delete one of them.")
        return after

    def _check_oracle(self) -> None:
        case, known = self.case, [group.id for group in self.case.manifest.groups]
        for name in case.expected_failures:
            if name not in known and MANIFEST not in self.changed_paths:
                hint = nearest(name, known, "Use the ids of the case's manifest.")
                raise AkError(f'expected_failures names the unknown group "{name}"', hint)
        for name in case.expected_exit_codes:
            if name not in case.expected_failures:
                hint = nearest(name, case.expected_failures, "Add it there, or remove its exit code.")
                raise AkError(f'expected_exit_codes names "{name}", which expected_failures lacks', hint)


def _checked(written: str, where: str) -> str:
    segments = [segment for segment in written.split("/") if segment not in ("", ".")]
    if written.startswith("/") or written[1:3] in (":/", ":\\"):
        raise AkError(f"{where} is an absolute path", _RELATIVE)
    if ".." in segments:
        raise AkError(f'{where} climbs with ".."', _RELATIVE)
    if ".git" in (segment.lower() for segment in segments):
        raise AkError(f"{where} enters .git", "A workspace's repository is made by ak: remove the path.")
    if "\\" in written or "\0" in written:
        raise AkError(f"{where} has a backslash or a NUL character", _RELATIVE)
    if not segments or written.endswith("/"):
        raise AkError(f"{where} does not name a file", "Folders are made for the files in them.")
    if len(written) > 800 or any(len(segment.encode()) > 255 for segment in segments):
        raise AkError(f"{where} is past the limit of 800 characters, or of 255 bytes in a name", "Shorten it.")
    return "/".join(segments)


def _folders(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name


def _reaching_the_copy(manifest: Manifest) -> Manifest:
    """A group's own PYTHONPATH replaces ours, which would undo the redirection."""
    groups = [
        replace(group, env=group.env | {"PYTHONPATH": with_startup(group.env["PYTHONPATH"])})
        if "PYTHONPATH" in group.env
        else group
        for group in manifest.groups
    ]
    return replace(manifest, groups=groups)


def _text(document: Manifest | Policy) -> str:
    return msgspec.json.encode(document).decode() + "\n"
