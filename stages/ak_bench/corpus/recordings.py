"""Impact maps for the cases that narrow. The base is recorded in a workspace of its own, outside any arm's time."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from ak_bench.corpus.fixture import Fixture
from ak_bench.corpus.workspace import open_workspace
from ak_core.files import CACHE
from ak_core.signals import Interrupted
from ak_documents.errors import AkError
from ak_manifest.project import load_project

RECORDED = "recorded"


class Recordings:
    """Keeps the latest recording, which the next case can use if it has the same base."""

    def __init__(self, folder: Path, inherited: Mapping[str, str], verbose: bool) -> None:
        self._folder = folder
        self._inherited = inherited
        self._verbose = verbose
        self._base: object = None
        self._outcome: str | None = None

    def prepare(self, fixture: Fixture) -> str | None:
        """RECORDED, or why not. None if no group of the case narrows."""
        case = fixture.case
        if (base := (fixture.commit, case.source, case.setup)) != self._base:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._base = base
            self._outcome = self._record(fixture) if any(group.narrow for group in case.manifest.groups) else None
        return self._outcome

    def install(self, root: Path) -> None:
        """As CI restores its cache into a new clone."""
        if self._folder.exists():
            shutil.copytree(self._folder, root / CACHE, dirs_exist_ok=True)

    def _record(self, fixture: Fixture) -> str:
        from ak_record.record import record

        with open_workspace(fixture, self._inherited, changed=False) as workspace:
            if problems := workspace.set_up(self._verbose)[1]:
                return problems[0].message
            try:
                end = record(load_project(workspace.root), show="commands" if self._verbose else "nothing")
            except AkError as error:
                return error.message.replace(f"{workspace.root}/", "")
            if end.signal:
                raise Interrupted(end.signal)
            if (workspace.root / CACHE).exists():
                shutil.copytree(workspace.root / CACHE, self._folder)
        if end.status == "passed":
            return RECORDED
        return end.problems[0].message if end.problems else "a group failed while it was recorded"
