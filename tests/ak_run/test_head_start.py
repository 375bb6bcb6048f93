"""pytest loads while its tests are chosen, and touches nothing of the project until they are."""

import time
from contextlib import closing

import psutil
import pytest

from ak_diff.query import ChangesQuery
from ak_documents.narrowing import Tally
from ak_manifest.project import load_project
from ak_plan.planner import plan
from ak_run.head_start import HeadStart
from ak_run.options import Options
from ak_run.run import run
from checkout import MANIFEST, Checkout, group, manifest
from narrowed import PYTEST, QUICK, edited, recorded, suite

FILES = {
    "site/sitecustomize.py": "import os\nprint(os.getpid(), file=open('started.log', 'a'))\n",
    "lib.py": "def one():\n    return 1\n",
    "conftest.py": "open('loaded.log', 'a').write('loaded')\n",
    "test_a.py": "import lib\ndef test_one():\n    assert lib.one() == 1\ndef test_two():\n    pass\n",
}
BREAK_ONE = {"lib.py": ("return 1", "return 0")}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    repo = Checkout.create(tmp_path_factory.mktemp("head-start") / "repo")
    repo.commit(suite(FILES, env={**QUICK, "PYTHONPATH": "site"}))
    assert recorded(repo)[1].status == "passed"
    return repo


@pytest.fixture
def project(recording):
    recording.write({"started.log": "", "loaded.log": ""})
    return recording


def logs(repo):
    return (repo.root / "started.log").read_text().split(), (repo.root / "loaded.log").read_text()


def waiting_pytest(repo, head_start):
    """The plan, and the process once it has gone as far as it will."""
    planned = plan(load_project(repo.root), ChangesQuery(repo.root, "HEAD").result(), on_groups=head_start.begin)
    for _ in range(3000):
        if (started := logs(repo)[0]) and (process := psutil.Process(int(started[0]))).status() == "sleeping":
            return planned, process
        time.sleep(0.01)
    raise AssertionError("pytest never waited")


def events_of(repo, planned, head_start):
    events = []
    run(repo.root, planned, Options(fail_fast=True, show="nothing", head_start=head_start), events.append)
    return events


def test_the_waiting_pytest_runs_the_chosen_tests(project):
    with edited(project, BREAK_ONE), closing(HeadStart(load_project(project.root))) as head_start:
        planned, process = waiting_pytest(project, head_start)
        assert logs(project) == ([str(process.pid)], "")
        _, attempt, _ = events_of(project, planned, head_start)
    assert attempt.tests == Tally(1, 1, ["test_a.py::test_one"])
    assert logs(project) == ([str(process.pid)], "loaded")


def test_a_stale_plan_ends_the_waiting_pytest(project):
    with edited(project, BREAK_ONE), closing(HeadStart(load_project(project.root))) as head_start:
        planned, process = waiting_pytest(project, head_start)
        folder = head_start.folder.path
        project.write({"lib.py": "def one():\n    return 2\n"})
        assert events_of(project, planned, head_start)[-1].status == "stale"
    assert (process.is_running(), folder.exists(), logs(project)[1]) == (False, False, "")


def test_the_command_starts_once_for_each_attempt(project):
    with edited(project, BREAK_ONE):
        receipt = project.optimize("--run").json
    assert (receipt["status"], receipt["broadened"], len(logs(project)[0])) == ("failed", True, 2)


def test_no_test_is_loaded_when_none_is_affected(project):
    with edited(project, {"lib.py": ("def", "# One.\ndef")}):
        assert project.optimize("--run").json["status"] == "passed"
    assert logs(project)[1] == ""


@pytest.mark.parametrize(
    "first",
    [
        group("first"),
        group("first", argv=["sh", "-c", "pytest"], narrow="pytest"),
        group("first", argv=["./absent/pytest"], narrow="pytest"),
        group("first", argv=PYTEST, narrow="pytest", reuse={}),
    ],
)
def test_only_pytest_itself_starts_early_and_only_if_it_is_sure_to_be_first(repo, first):
    repo.commit({MANIFEST: manifest(first, group("second", argv=PYTEST, narrow="pytest"))})
    with closing(HeadStart(load_project(repo.root))) as head_start:
        head_start.begin(["first", "second"])
        assert head_start.folder is None


def test_a_blocked_plan_starts_nothing(repo):
    policy = {"schema_version": 1, "checks": [{"id": "audit"}]}
    repo.commit(suite({**FILES, ".agentkit/policy.json": policy}))
    told = []
    planned = plan(load_project(repo.root), ChangesQuery(repo.root, "HEAD").result(), None, True, (), told.append)
    assert (planned.status, told) == ("blocked", [])


def test_the_waiting_pytest_never_answers_for_another_group(repo):
    repo.commit({MANIFEST: manifest(group("first", "false"), group("second", argv=PYTEST, narrow="pytest"))})
    planned = plan(load_project(repo.root), ChangesQuery(repo.root, "HEAD").result(), everything=True)
    with closing(HeadStart(load_project(repo.root))) as head_start:
        head_start.begin(["second", "first"])
        with pytest.raises(RuntimeError, match="not that of first"):
            events_of(repo, planned, head_start)
