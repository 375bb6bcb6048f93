"""Recording one group."""

import os
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from ak_core.console import Console
from ak_core.processes import Outcome, run_process
from ak_core.terminal import duration, plural, some
from ak_core.worktree import WorktreeQuery
from ak_documents.base import Problem
from ak_documents.manifest import Group
from ak_documents.narrowing import Narrowing, Tally
from ak_manifest.project import Project
from ak_narrowing.building import Builder
from ak_narrowing.cause import Whole
from ak_narrowing.choice import choose
from ak_narrowing.impact_map import (
    ImpactMap,
    NoMap,
    Stored,
    command_digest,
    environments,
    load_map,
    pack,
    positions,
    save_map,
    set_of,
    unpack,
)
from ak_narrowing.pytest_job import Answer, Choice, run_job, tally
from ak_narrowing.recording import Recording
from ak_narrowing.snapshot import snapshot

_TESTS_FAILED = 1  # pytest's exit code


class GroupRecording:
    def __init__(
        self, project: Project, group: Group, environment: dict[str, str], source: dict[str, str], console: Console
    ) -> None:
        self.project, self.group, self.environment, self.source = project, group, environment, source
        self.console = console
        self.problems: list[Problem] = []
        self.stale = self.saved = False
        self._began = time.time()
        self._ordered: set[str] = set()

    async def run(self, afresh: bool) -> tuple[Outcome, Tally | None]:
        """Run the tests, and save the map unless something spoiled it."""
        earlier = {} if afresh else self._earlier()
        choices, ordered = [choice for _, choice in earlier.values()], sorted(self._ordered)
        outcome, answers = await self._launch(self.group.id, choices, record=True, ordered=ordered)
        old, choice = earlier.get(answers[0].environment, (None, None)) if answers else (None, None)
        counts, stored = tally(answers, choice), None
        if outcome.exit_code in (0, _TESTS_FAILED) and len(answers) == 1:
            recording = _recording(answers[0], old, choice)
            # After a collection error, files that were not collected may be as broken as those that were.
            if not (old and "failed" in recording.files.values()):
                stored = self._build(recording, old, answers[0])
                failed = answers[0].failed
                if outcome.exit_code != 0:
                    outcome, failed, stored = await self._confirm(outcome, answers[0], stored)
                if not answers[0].narrowed:
                    outcome, failed = await self._plain_run(outcome, failed, stored)
                counts = counts and replace(counts, failed=failed)
        if changed := self._changed(list(stored.modules) if stored else []):
            hint = "The recording was discarded. Record again; if the tests write these files, add them to .gitignore."
            self.problems.append(
                Problem("source-changed", f"{some(changed)} changed during the recording", hint, changed)
            )
            self.stale = True
        elif stored is None:
            self._explain(outcome, answers)
        else:
            self._save(stored)
        return outcome, counts

    def _earlier(self) -> dict[str, tuple[ImpactMap, Choice]]:
        """What to run in each recorded environment. Only the command's interpreter can tell which one it is."""
        found = {}
        for environment in environments(self.project.root, self.group):
            with suppress(NoMap, Whole):
                old = load_map(self.project.root, self.group, environment)
                self._ordered.update(old.stored.ordered)
                found[environment] = old, choose(self.project, self.group, old, self.source)
        return found

    async def _launch(
        self, title: str, choices: list[Choice], record: bool, ordered: Sequence[str] | None = None, shown: bool = True
    ) -> tuple[Outcome, list[Answer]]:
        group, folder = self.group, self.project.folder_of(self.group)
        with self.console.pane(title, shlex.join(group.argv)) as pane:
            output = pane.write if shown else len  # A second run would only repeat the failures.

            async def launch(environment: dict[str, str]) -> Outcome:
                return await run_process(group.argv, folder, environment, group.timeout_seconds, output)

            root = self.project.root
            outcome, answers = await run_job(
                root, launch, self.environment, choices, record=record, ordered=ordered, files=self.source
            )
            pane.failed = outcome.exit_code != 0
            pane.verdict = f"{outcome.status} in {duration(outcome.seconds)}" + f" ({outcome.cause})" * pane.failed
        return outcome, answers

    def _build(self, recording: Recording, old: ImpactMap | None, answer: Answer) -> Stored:
        stored = Builder(self.project.root, recording, self.source, old).build(
            command_digest(self.group), answer.environment, self._began
        )
        return replace(stored, ordered=sorted(self._ordered & stored.test_files.keys()))

    async def _confirm(self, outcome: Outcome, first: Answer, stored: Stored) -> tuple[Outcome, list[str], Stored]:
        """Some tests cannot bear isolation, so a failure counts only if it also happens without.

        The files of the failures are recorded again, in one process.
        """
        old, failed, spent = ImpactMap(stored), first.failed, outcome.seconds
        unproven = [old.tests[at].partition("::")[0] for at in positions(unpack(stored.failed))]
        if files := list(dict.fromkeys(unproven)):
            choice = (
                files,
                Narrowing(
                    0,
                    environment=first.environment,
                    unaffected={file: [] for file in files},
                    preload=list(stored.relied_on),
                ),
            )
            for _ in range(max(self.group.retries, 1)):
                title = f"{self.group.id} (the files of the failures, without isolation)"
                outcome, answers = await self._launch(title, [choice], record=True, shown=False)
                spent += outcome.seconds
                if outcome.exit_code == 0:
                    break
            if outcome.exit_code in (0, _TESTS_FAILED) and len(answers) == 1:
                recording, failed = _recording(answers[0], old, choice), answers[0].failed
                passed = {test.id for test in recording.tests if test.outcome != "failed"}
                if outcome.exit_code == 0 and not passed.issuperset(first.failed):  # It was skipped, or not found.
                    outcome, failed = replace(outcome, exit_code=_TESTS_FAILED), first.failed
                if mended := [test for test in first.failed if test in passed]:
                    self._ordered.update(test.partition("::")[0] for test in mended)
                    stored = self._build(recording, old, first)
                    note = f"{some(mended)} failed in isolation, then passed"
                    outcome = replace(outcome, cause="; ".join(filter(None, [outcome.cause, note])))
        if first.failed_otherwise:
            outcome = replace(outcome, exit_code=_TESTS_FAILED)
        return replace(outcome, seconds=spent), failed, stored

    async def _plain_run(self, before: Outcome, suspects: list[str], stored: Stored) -> tuple[Outcome, list[str]]:
        """Isolation hides tests that spoil or need each other, so the verdict on a whole group is plain pytest's."""
        title = f"{self.group.id} (a plain run, for the verdict)"
        for _ in range(self.group.retries + 1):
            outcome, answers = await self._launch(title, [], record=False, shown=before.exit_code == 0)
            if outcome.exit_code == 0:
                break
        failed = [name for answer in answers for name in answer.failed]
        if outcome.exit_code == 0 and suspects:
            stored.refusal = f"{some(suspects)} can pass only in a plain run of the whole group"
        elif outcome.exit_code != 0 and (before.exit_code == 0 or (not suspects and failed)):
            stored.refusal = f"{some(failed) if failed else 'the group'} failed in a plain run, and passed in isolation"
        places = {test: at for at, test in enumerate(ImpactMap(stored).tests)}
        stored.failed = pack(unpack(stored.failed) | set_of([places[test] for test in failed if test in places]))
        cause = before.cause if before.exit_code == outcome.exit_code else outcome.cause
        return replace(outcome, seconds=before.seconds + outcome.seconds, cause=cause), failed

    def _changed(self, modules: list[str]) -> list[str]:
        root = self.project.root
        now = snapshot(WorktreeQuery(root).result())
        changed = {path for path, _ in now.items() ^ self.source.items()}
        # An edit that was undone again may still have been imported.
        touched = (
            path for path in modules if path in now and self._began <= os.stat(root / path).st_mtime <= time.time()
        )
        return sorted(changed.union(touched))

    def _save(self, stored: Stored) -> None:
        save_map(self.project.root, self.group, stored)
        self.saved = True
        self.console.note(f"    the map of {self.group.id} holds {plural(len(stored.microseconds), 'test')}")
        if stored.refusal:
            self.problems.append(Problem("not-narrowed", f"{self.group.id} will run in whole", stored.refusal))

    def _explain(self, outcome: Outcome, answers: list[Answer]) -> None:
        if len(answers) > 1:
            message, hint = "starts pytest more than once", "Give each pytest command a group of its own."
        elif outcome.exit_code == 0:
            message = "did not start pytest on Python 3.10 or later with ak's PYTHONPATH"
            hint = "Set PYTHONPATH in the group's env, not in its command, and do not pass python -I or -E."
        else:
            message, hint = "did not get through its tests", "Earlier recordings are kept. Mend it and record again."
        self.problems.append(Problem("not-recorded", f"{self.group.id} was not recorded: its command {message}", hint))


def _recording(answer: Answer, old: ImpactMap | None, choice: Choice | None) -> Recording:
    if old is None or choice is None:
        return msgspec.convert(answer.recording, Recording)
    stored = old.stored
    nothing = Recording([], [], [], [], {}, {}, [], stored.rootdir, stored.patterns, [], stored.python)
    recording = msgspec.convert(answer.recording, Recording) if choice[0] else nothing
    for file in choice[1].unaffected.keys() & stored.test_files.keys():
        recording.files.setdefault(file, "skipped")  # pytest passed it over, so its old record holds no longer.
    return recording
