"""Running only some of a group's tests."""

from collections.abc import Awaitable, Callable

from ak_core.processes import Outcome
from ak_documents.manifest import Group
from ak_documents.narrowing import Tally
from ak_documents.plan import Selected
from ak_manifest.project import Project

# Starts a command in the group's folder, with its timeout and its place on the console: (argv, environment).
Launch = Callable[[list[str], dict[str, str]], Awaitable[Outcome]]


async def run_tests(
    project: Project, group: Group, entry: Selected, environment: dict[str, str], launch: Launch, fail_fast: bool
) -> tuple[Outcome, Tally | None]:
    """One attempt of a group that declares `narrow`; `entry.tests` is None when it runs in whole."""
    return await launch(group.argv, environment), None


def split(entry: Selected, workers: int) -> list[Selected]:
    """A narrowed group in at most `workers` parts that share no file, if it is large enough to gain by that."""
    return [entry]
