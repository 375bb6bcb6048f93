"""Running only some of a group's tests."""

from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from ak_core.processes import Outcome
from ak_documents.manifest import Group
from ak_documents.narrowing import Tally
from ak_documents.plan import Selected
from ak_manifest.project import Project
from ak_narrowing.pytest_job import run_job, tally
from ak_run.options import Options

# Starts a command in the group's folder, with its timeout and its place on the console: (argv, environment).
Launch = Callable[[list[str], dict[str, str]], Awaitable[Outcome]]
# Less work than this does not pay for another start of pytest.
_SMALLEST_PART_SECONDS = 1.0
_OTHER_ENVIRONMENT = "ran every test: the environment is not the recorded one (run `ak test record` in it)"
_NOT_REACHED = "not narrowed: the command did not start pytest with ak's PYTHONPATH (set PYTHONPATH in the group's env)"


class _LaterPart(Selected, frozen=True):
    """In another environment the first part runs every test, so this one runs none."""


async def run_tests(
    project: Project, group: Group, entry: Selected, environment: dict[str, str], launch: Launch, options: Options
) -> tuple[Outcome, Tally | None]:
    """One attempt of a group that declares `narrow`; `entry.tests` is None when it runs in whole."""
    choice = (entry.tests, entry.narrowing) if entry.tests is not None and entry.narrowing else None
    outcome, answers = await run_job(
        project.root,
        partial(launch, group.argv),
        environment,
        [choice] if choice else [],
        fail_fast=options.fail_fast,
        otherwise_nothing=isinstance(entry, _LaterPart),
        folder=options.head_start.folder if options.head_start else None,
    )
    note = ""
    if choice and not all(answer.narrowed for answer in answers):
        note = _OTHER_ENVIRONMENT
    elif choice and not answers and outcome.exit_code == 0:
        note = _NOT_REACHED
    if isinstance(entry, _LaterPart) and any(each.environment != choice[1].environment for each in answers if choice):
        return outcome, None
    return replace(outcome, cause="; ".join(filter(None, [outcome.cause, note]))), tally(answers, choice)


def split(entry: Selected, workers: int) -> list[Selected]:
    """A narrowed group in at most `workers` parts that share no file, if it is large enough to gain by that."""
    if not entry.tests or not entry.narrowing:
        return [entry]
    seconds = entry.narrowing.seconds
    loads = [0.0] * min(workers, len(seconds), int(sum(seconds.values()) / _SMALLEST_PART_SECONDS))
    if len(loads) < 2:
        return [entry]
    part_of = {}
    for file in sorted(seconds, key=lambda file: -seconds[file]):
        part_of[file] = lightest = loads.index(min(loads))
        loads[lightest] += seconds[file] + 0.01
    parts: list[list[str]] = [[] for _ in loads]
    for test in entry.tests:
        parts[part_of.get(test.partition("::")[0], 0)].append(test)
    narrowing = entry.narrowing
    return [
        (_LaterPart if number else Selected)(
            entry.id,
            entry.reasons,
            tests,
            replace(narrowing, skipped=narrowing.skipped + len(entry.tests) - len(tests)),
        )
        for number, tests in enumerate(filter(None, parts))
    ]
