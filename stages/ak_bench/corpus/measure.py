"""Corpus in, trials out."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from ak_bench.corpus.arms import Advise, run_arm
from ak_bench.corpus.fixture import Fixture
from ak_bench.corpus.homes import inherited, only
from ak_bench.corpus.recordings import Recordings
from ak_bench.corpus.scratch import scratch_folder
from ak_bench.corpus.sources import Sources
from ak_bench.corpus.workspace import open_workspace
from ak_core.progress import progress
from ak_core.streams import STDIN, source_name
from ak_core.terminal import say
from ak_documents.changes import Change, Changes
from ak_documents.corpus import Case, Corpus
from ak_documents.errors import AkError
from ak_documents.trials import Arm, ArmName, CaseTrials, ChangedPath, Trial, Trials
from ak_manifest.project import Project

_ARMS: list[ArmName] = ["baseline", "selection"]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """`pass_env` names variables that commands get besides the harmless ones; `verbose` shows their output."""

    pass_env: list[str] = []
    quiet: bool = False
    verbose: bool = False
    advise: Advise | None = None


def measure(corpus: Corpus, file: Path, settings: Settings) -> Trials:
    """`file` is where the corpus came from: its sources are relative to that."""
    variables, cases = inherited(settings.pass_env), []
    total = len(corpus.cases) * corpus.repetitions * len(_ARMS)
    with _checked(corpus, file) as sources, progress("Trials", total, settings.quiet or settings.verbose) as step:
        recordings = Recordings(sources.scratch / "recording", variables, settings.verbose)
        for position, case in enumerate(corpus.cases):
            step(case.id, 0)
            fixture = Fixture(case, sources)
            recording, trials = recordings.prepare(fixture), []
            for number in range(1, corpus.repetitions + 1):
                order = _ARMS if (position * corpus.repetitions + number) % 2 else _ARMS[::-1]
                arms: dict[ArmName, Arm] = {}
                for name in order:
                    if settings.verbose:
                        say(f"### {case.id}, trial {number}: {name}")
                    with open_workspace(fixture, variables) as workspace:
                        if name == "selection":
                            recordings.install(workspace.root)
                        arms[name] = run_arm(name, workspace, settings.verbose, settings.advise)
                    step(case.id)
                trials.append(Trial(number=number, order=order, baseline=arms["baseline"], selection=arms["selection"]))
            expected = {name: case.expected_exit_codes.get(name, 1) for name in case.expected_failures}
            cases.append(
                CaseTrials(id=case.id, expected=expected, changes=_claims(fixture), recording=recording, trials=trials)
            )
    return Trials(cases=cases)


def each_case(corpus: Corpus, file: Path) -> Generator[tuple[Case, Project, Changes], None, None]:
    """What the planner would be given for each case. No command runs; a project's files last until the next case.

    The loop's body has the caller's own environment. Wrap the iterator in `closing`.
    """
    ours = dict(os.environ)
    with _checked(corpus, file) as sources:
        for case in corpus.cases:
            with open_workspace(Fixture(case, sources), inherited()) as workspace:
                project, changes = workspace.inspect()
                with only(ours):
                    yield case, project, changes


@contextmanager
def _checked(corpus: Corpus, file: Path) -> Iterator[Sources]:
    """Refuses a corpus with any bad case, before anything runs."""
    with scratch_folder() as scratch:
        sources = Sources(scratch, Path() if file == STDIN else file.parent)
        with closing(sources.store):
            first: dict[str, int] = {}
            for number, case in enumerate(corpus.cases):
                try:
                    if first.setdefault(case.id, number) != number:
                        raise AkError(f"cases[{first[case.id]}] has the same id", "Give each its own id.")
                    Fixture(case, sources)
                except AkError as error:
                    message = f'{source_name(file)}: cases[{number}] ("{case.id}"): {error.message}'
                    raise AkError(message, error.hint, error.code) from error
            yield sources


def _claims(fixture: Fixture) -> list[ChangedPath]:
    project = Project(Path(), fixture.case.manifest)
    claims = ((path, project.claims(Change(path))) for path in sorted(fixture.changed_paths))
    return [
        ChangedPath(path, sorted(owners - project.bystanders), sorted(testers - project.bystanders))
        for path, (owners, testers, _) in claims
    ]
