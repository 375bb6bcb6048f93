"""A fresh repository that holds a fixture. It is built without the `git` program, whose settings are the caller's."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from dulwich.index import Index, index_entry_from_stat
from msgspec.structs import replace

from ak_bench.borrow import borrow
from ak_bench.corpus.fixture import BASE_TIME, Fixture
from ak_bench.corpus.homes import fresh_homes, go_downloads, only
from ak_bench.corpus.scratch import scratch_folder
from ak_bench.corpus.sources import LINK, Files
from ak_bench.redirect import redirected
from ak_core.event_loop import supervise
from ak_core.git import child_environment
from ak_core.processes import run_process
from ak_core.source import ABSENT, fingerprint, raw_path
from ak_core.terminal import some, write_stderr
from ak_diff.query import ChangesQuery
from ak_documents.base import Problem
from ak_documents.changes import Changes
from ak_documents.trials import SetupStep
from ak_manifest.project import Project, load_project

SETUP_TIMEOUT_SECONDS = 1800
_GIT_FILES = {
    "HEAD": "ref: refs/heads/main\n",
    "config": "[core]\nrepositoryformatversion = 0\nfilemode = true\nbare = false\n[gc]\nauto = 0\n",
    "info/everything": "*\n",
    # Files are stored as they are, whatever the fixture's .gitattributes would convert.
    "info/attributes": "* -text -eol -filter -ident -working-tree-encoding\n",
}


class Workspace:
    def __init__(self, fixture: Fixture, root: Path, files: Files) -> None:
        self.fixture = fixture
        self.root = root
        self.files = files
        self.leftovers: list[Path] = []  # Untracked, and not ignored because the fixture's .gitignore says so.

    def set_up(self, verbose: bool) -> tuple[list[SetupStep], list[Problem]]:
        steps, environment, output = [], child_environment(), write_stderr if verbose else len
        for argv in self.fixture.case.setup:
            outcome = supervise(partial(run_process, argv, self.root, environment, SETUP_TIMEOUT_SECONDS, output))
            steps.append(SetupStep(argv, outcome.exit_code, round(outcome.seconds, 6)))
            if outcome.exit_code != 0:
                message = f"setup command {len(steps)} ({argv[0]}) failed: {outcome.cause}"
                return steps, [Problem("setup-error", message, "-V shows its output.")]
        return steps, []

    def inspect(self) -> tuple[Project, Changes]:
        """The manifest and the changes, found as `ak test optimize` finds them, less what is untracked."""
        query = ChangesQuery(self.root, self.fixture.commit)
        found = query.result()
        tracked = [change for change in found.changes if not change.untracked]
        self.leftovers = [self.root / change.path for change in found.changes if change.untracked]
        changes = replace(found, changes=tracked, source_fingerprint=fingerprint(found.head_commit, tracked))
        return load_project(self.root), changes

    def edits(self, changes: Changes) -> list[Problem]:
        """Whether the setup changed tracked files too, which would select groups that the case does not reach."""
        wanted = {(name, self._digest(name)) for name in self.fixture.changed_paths}
        found = {(os.fsdecode(raw_path(change)), change.digest) for change in changes.changes}
        if paths := sorted({os.fsencode(name).decode(errors="replace") for name, _ in wanted ^ found}):
            hint = "Put the edit in the case's files or changes, or leave the file out of them."
            return [Problem("source-changed", f"the setup edited tracked source: {some(paths, 10)}", hint, paths)]
        return []

    def _digest(self, name: str) -> str:
        return f"{self.files[name][0]:o}:{self.files[name][1].decode()}" if name in self.files else ABSENT


@contextmanager
def open_workspace(fixture: Fixture, inherited: Mapping[str, str], changed: bool = True) -> Iterator[Workspace]:
    """The base is committed and the changes are staged. Within the block, our own environment is the workspace's."""
    with scratch_folder(fixture.sources.scratch) as folder:
        workspace = Workspace(fixture, folder / "repo", fixture.changed if changed else fixture.base)
        _create_repository(workspace)
        variables = {**fresh_homes(folder), **inherited}  # A home is inherited only if the user asked for it by name.
        if source := fixture.snapshot:
            if fixture.borrows:
                variables |= borrow(source.folder, workspace.root, source.lent) | go_downloads(variables.get("GOPROXY"))
            variables = redirected(variables, source.folder, workspace.root)
        with only(variables | _ignoring_untracked(workspace.root)):
            yield workspace
    gc.collect(1)  # Commands put off collections for the sake of start-up, and each event loop leaves cycles behind.


def _ignoring_untracked(root: Path) -> dict[str, str]:
    """The case's own files are staged, so whatever is untracked came from the setup or the tests.

    Only our Git may ignore it all, or a linter would find no file to read. `child_environment` withholds this setting.
    """
    file = f"{root}/.git/info/everything"
    return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": file}


def _create_repository(workspace: Workspace) -> None:
    fixture, root = workspace.fixture, workspace.root
    store = fixture.sources.store
    own = {"packed-refs": f"{fixture.commit} refs/heads/main\n", "objects/info/alternates": f"{store.path}\n"}
    for folder in {os.path.dirname(name) for name in workspace.files} | {
        ".git/info",
        ".git/refs",
        ".git/objects/info",
    }:
        os.makedirs(root / folder, exist_ok=True)
    for name, text in (_GIT_FILES | own).items():
        (root / ".git" / name).write_bytes(os.fsencode(text))
    index = Index(root / ".git/index", read=False)
    # Links come last, so that nothing is written through one where file names ignore case.
    for name, (mode, blob) in sorted(workspace.files.items(), key=lambda item: item[1][0] == LINK):
        path, data = f"{root}/{name}", store.get_raw(blob)[1]
        if mode == LINK:
            os.symlink(data, path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o777), "wb") as file:
                file.write(data)
            if fixture.base.get(name) == (mode, blob):
                os.utime(path, (BASE_TIME, BASE_TIME))
        index[os.fsencode(name)] = index_entry_from_stat(os.lstat(path), blob, mode)
    index.write()
