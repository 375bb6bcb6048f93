"""The seam between ak and a test runner: ask a group's command to select or record tests, and read its answer."""

import fcntl
import marshal
import os
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import ak_pytest
from ak_core.processes import Outcome
from ak_documents.narrowing import Narrowing, Tally
from ak_pytest.startup import JOB, TRACE

_SITE = os.path.join(os.path.dirname(ak_pytest.__file__), "site")
Choice = tuple[list[str], Narrowing]


class Answer(msgspec.Struct, frozen=True):
    """From one pytest session. `narrowed` is false if it ran everything."""

    environment: str
    narrowed: bool
    ran: int = 0
    failed: list[str] = []
    failed_otherwise: bool = False
    recording: dict[str, object] | None = None


class JobFolder:
    """Where a command finds its request and leaves its answers. A pytest that starts first waits for the request."""

    def __init__(self) -> None:
        self._temporary = TemporaryDirectory(prefix="ak-", ignore_cleanup_errors=True)
        self.path = Path(self._temporary.name)
        self._request = (self.path / "job").open("wb")
        fcntl.flock(self._request, fcntl.LOCK_EX)

    def variables(self, environment: dict[str, str]) -> dict[str, str]:
        """The environment of a command that is to use this folder."""
        search_path = os.pathsep.join(filter(None, [_SITE, environment.get("PYTHONPATH")]))
        return environment | {JOB: str(self.path), "PYTHONPATH": search_path}

    def ask(self, request: bytes) -> None:
        with self._request:
            self._request.write(request)

    def close(self) -> None:
        self._request.close()
        self._temporary.cleanup()


async def run_job(
    root: Path,
    launch: Callable[[dict[str, str]], Awaitable[Outcome]],
    environment: dict[str, str],
    choices: list[Choice],
    *,
    record: bool = False,
    ordered: Sequence[str] | None = (),
    files: Iterable[str] = (),
    fail_fast: bool = False,
    otherwise_nothing: bool = False,
    folder: JobFolder | None = None,
) -> tuple[Outcome, list[Answer]]:
    """Each choice is for one environment. In any other, every test runs, or with `otherwise_nothing` none does.

    A recording keeps the tests of each `ordered` file in one process; with None, all tests. It watches for
    native code that opens `files`.
    """
    request = {
        "root": str(root),
        "record": record,
        "folders": sorted({path.rpartition("/")[0] for path in files if not path.endswith(".py")}),
        "ordered": None if ordered is None else list(ordered),
        "fail_fast": fail_fast,
        "selections": {
            each.environment: {"tests": tests, "unaffected": each.unaffected, "preload": each.preload}
            for tests, each in choices
        },
        "otherwise": {"tests": []} if otherwise_nothing else None,
    }
    with closing(folder or JobFolder()) as job:
        job.ask(marshal.dumps(request, 4))
        variables = job.variables(environment)
        if record:
            (job.path / "processes").mkdir()
            variables[TRACE] = f"{job.path}/processes{os.pathsep}{root}"
        outcome = await launch(variables)
        answers = [path for path in job.path.glob("result-*") if not path.suffix]
        return outcome, [msgspec.convert(marshal.loads(path.read_bytes()), Answer) for path in sorted(answers)]


def tally(answers: list[Answer], choice: Choice | None) -> Tally | None:
    """None if pytest never answered, in which case it ran every test or none."""
    if not answers:
        return None
    failed = [name.encode(errors="replace").decode() for answer in answers for name in answer.failed]
    ran = sum(each.ran for each in answers)
    narrowed = choice and all(each.narrowed for each in answers)
    return Tally(ran, choice[1].skipped if choice and narrowed else 0, failed)
