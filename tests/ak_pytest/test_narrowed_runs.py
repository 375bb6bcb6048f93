"""Running a narrowed plan: what pytest collects, runs and reports."""

import os
import sys

import pytest

from ak_diff.query import ChangesQuery
from ak_documents.narrowing import Narrowing, Tally
from ak_documents.plan import Selected
from ak_manifest.project import load_project
from ak_plan.planner import plan
from ak_run.narrowing import split
from ak_run.options import Options
from ak_run.run import run
from checkout import Checkout
from narrowed import PYTEST, edited, recorded, suite

LOG = "import lib, os\nopen('events.log', 'a').write(__name__ + ' ')\n"
FILES = {
    "lib.py": "SIZES = [1, 2]\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n",
    "conftest.py": LOG,
    "test_a.py": LOG + "def test_one():\n    assert lib.one() == 1\ndef test_two():\n    assert lib.two() == 2\n",
    "test_b.py": LOG
    + "import pytest\n@pytest.mark.parametrize('n', lib.SIZES)\ndef test_size(n):\n    assert n < 3\n"
    + "@pytest.mark.parametrize('pid', [os.getpid()])\ndef test_unstable(pid):\n    assert lib.two() < 9\n",
}
BREAK_ONE = {"lib.py": ("return 1", "return 0")}
FAILED_ONE = Tally(1, 4, ["test_a.py::test_one"])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Checkout.create(tmp_path_factory.mktemp("narrowed") / "repo")
    repo.commit(suite(FILES))
    assert recorded(repo)[1].status == "passed"
    return repo


def attempts(repo, edits, fail_fast=True, **variables):
    """The attempts of a run, and the modules that it imported."""
    log, events = repo.root / "events.log", []
    log.write_text("")
    with edited(repo, edits):
        planned = plan(load_project(repo.root), ChangesQuery(repo.root, "HEAD").result())
        options = Options(fail_fast=fail_fast, show="nothing", environment={**os.environ, **variables})
        run(repo.root, planned, options, events.append)
    return events[1:-1], log.read_text().split()


def test_only_the_needed_files_are_collected(project):
    (attempt,), imported = attempts(project, BREAK_ONE)
    assert (attempt.status, attempt.tests, imported) == ("failed", FAILED_ONE, ["conftest", "test_a"])


def test_a_failure_broadens_to_the_whole_group(project):
    assert [attempt.tests.run for attempt in attempts(project, BREAK_ONE, fail_fast=False)[0]] == [1, 5]


def test_pytest_does_not_start_when_nothing_is_affected(project):
    (attempt,), imported = attempts(project, {"lib.py": ("SIZES", "# Sizes.\nSIZES")})
    assert (attempt.status, attempt.tests, imported) == ("passed", Tally(0, 5), [])


def test_other_packages_run_every_test_even_when_none_was_selected(project, tmp_path):
    (tmp_path / "extra-1.0.dist-info").mkdir()
    (attempt,), _ = attempts(project, {"lib.py": ("SIZES", "# Sizes.\nSIZES")}, PYTHONPATH=str(tmp_path))
    assert attempt.tests == Tally(5, 0)
    assert "the environment is not the recorded one" in attempt.detail


def test_a_new_parameter_runs(project):
    (attempt,), _ = attempts(project, {"lib.py": ("[1, 2]", "[1, 2, 3]")})
    assert attempt.tests.failed == ["test_b.py::test_size[3]"]


def test_an_id_that_differs_between_runs_loses_no_test(project):
    (attempt,), imported = attempts(project, {"lib.py": ("return 2", "return 1 + 1")})
    assert (attempt.status, attempt.tests.run, len(imported)) == ("passed", 2, 3)


def test_a_later_file_is_not_collected_after_a_failure(project):
    (attempt,), imported = attempts(project, {"lib.py": ("return 2", "return 9")})
    assert (attempt.status, len(imported)) == ("failed", 2)


@pytest.mark.parametrize(
    "edits",
    [
        {"lib.py": ("SIZES", "import absent\nSIZES")},
        {"test_new.py": "def test_it():\n    assert 0\n"},
        {"test_new.py": "def test_it():\n    pass\n", "test_b.py": ("import pytest", "import absent, pytest")},
    ],
)
def test_a_broken_import_or_new_test_fails(project, edits):
    assert attempts(project, edits)[0][0].status == "failed"


def test_a_new_file_without_tests_passes(project):
    assert attempts(project, {"test_new.py": ""})[0][0].status == "passed"


@pytest.mark.parametrize(
    "argv",
    [
        ["pytest", "test_a.py", "test_b.py::test_size", "test_b.py::test_unstable"],
        ["coverage", "run", "-m", "pytest", "--import-mode=importlib"],
        [*PYTEST, "-pxdist.plugin", "-n2", "-k", "not unstable"],
        [sys.executable, "-c", f"import subprocess; exit(subprocess.call({PYTEST}))"],
    ],
)
def test_the_groups_own_command_works(repo, argv):
    repo.commit(suite(FILES, argv))
    assert recorded(repo)[1].status == "passed"
    (attempt,), _ = attempts(repo, BREAK_ONE)
    assert (attempt.tests.run, attempt.tests.failed) == (1, FAILED_ONE.failed)


def test_a_coverage_floor_judges_a_recording_and_not_a_narrowed_run(repo):
    repo.commit(suite(FILES, [*PYTEST, "-ppytest_cov.plugin", "--cov=lib", "--cov-fail-under=100"]))
    attempt, end = recorded(repo)
    assert (end.status, attempt.detail) == ("passed", "")
    (attempt,), _ = attempts(repo, {"lib.py": ("return 1", "return 0 + 1")})
    assert (attempt.status, attempt.tests.run) == ("passed", 1)
    repo.write({"lib.py": FILES["lib.py"] + "def three():\n    return 3\n"})
    assert recorded(repo, afresh=True)[1].status == "failed"


def test_doctests_run_when_their_docstring_changes(repo):
    files = {"lib.py": "def one():\n    '''\n    >>> one()\n    1\n    '''\n    return 1\n", "other.py": "X = 1\n"}
    repo.commit(suite(files, [*PYTEST, "--doctest-modules"]))
    recorded(repo)
    assert attempts(repo, {"lib.py": ("    1\n", "    2\n")})[0][0].tests.failed == ["lib.py::lib.one"]
    assert attempts(repo, {"other.py": "'''\n>>> 1\n2\n'''\nX = 1\n"})[0][0].tests.failed == ["other.py::other"]


def test_a_selected_test_that_pytest_does_not_collect_is_a_failure(repo):
    repo.commit(suite({**FILES, "conftest.py": "import os\ncollect_ignore = os.environ.get('HIDE', '').split()\n"}))
    recorded(repo)
    (attempt,), _ = attempts(repo, BREAK_ONE, HIDE="test_a.py")
    assert (attempt.status, attempt.tests.failed) == ("failed", ["test_a.py"])


def test_a_new_method_of_an_imported_test_class_runs(repo):
    cases = "class TestShared:\n    def test_old(self):\n        pass\n"
    repo.commit(suite({"cases.py": cases, "test_a.py": "from cases import TestShared\n"}))
    recorded(repo)
    (attempt,), _ = attempts(repo, {"cases.py": cases + "    def test_new(self):\n        assert 0\n"})
    assert attempt.tests.failed == ["test_a.py::TestShared::test_new"]


@pytest.mark.parametrize("everyone", ["base.Model.__subclasses__()", "base.ALL"])
def test_a_registry_is_as_full_as_in_the_whole_suite(repo, everyone):
    files = {
        "base.py": "ALL = []\nclass Model:\n    def __init_subclass__(cls):\n        ALL.append(cls)\n",
        "user.py": "import base\nclass User(base.Model):\n    def table(self):\n        return 'user'\n",
        "test_all.py": f"import base\ndef test_it():\n    assert all(c().table().islower() for c in {everyone})\n",
        "test_user.py": "import user\ndef test_it():\n    pass\n",
    }
    repo.commit(suite(files))
    recorded(repo)
    (attempt,), _ = attempts(repo, {"user.py": ("'user'", "'User'")})
    assert attempt.tests == Tally(1, 1, ["test_all.py::test_it"])


def test_a_group_in_a_subfolder_narrows(repo):
    repo.commit(suite({f"sub/{name}": text for name, text in FILES.items()}, cwd="sub"))
    recorded(repo)
    assert attempts(repo, {"sub/lib.py": BREAK_ONE["lib.py"]})[0][0].tests == FAILED_ONE


def test_parts_share_no_file_and_lose_no_test():
    tests = [f"test_{file}.py::test_{number}" for file in "abc" for number in (1, 2)]
    narrowing = Narrowing(9, 3, seconds={"test_a.py": 5, "test_b.py": 2, "test_c.py": 2})
    parts = split(Selected("unit", [], tests, narrowing), 2)
    assert [part.tests for part in parts] == [tests[:2], tests[2:]]
    assert len(split(Selected("unit", [], tests, Narrowing(9, seconds=dict.fromkeys(narrowing.seconds, 0.1))), 2)) == 1
