"""Recording: its verdict, what it redoes, and what it leaves when it goes wrong."""

import os
import signal
import subprocess
import time

import pytest

from checkout import MANIFEST, group, manifest
from narrowed import PYTEST, edited, planned, recorded, suite

LIBRARY = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"
TESTS = """\
import lib


def note(name):
    with open("ran.log", "a") as log:
        log.write(name + " ")


def test_one():
    note("one")
    assert lib.one() == 1


def test_two():
    note("two")
    assert lib.two() == 2
"""
FILES = {"lib.py": LIBRARY, "test_lib.py": TESTS}
ONE, TWO = "test_lib.py::test_one", "test_lib.py::test_two"
BREAK_ONE, REWORD_ONE = ("return 1", "return 0"), ("return 1", "return 0 + 1")


def ran(repo):
    log = repo.root / "ran.log"
    names = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def maps(repo):
    return {path: path.read_bytes() for path in repo.root.glob(".agentkit/cache/maps/*/*.map")}


def test_the_command_gives_a_receipt_and_the_map_serves_another_clone(repo, tmp_path):
    repo.commit(suite(FILES))
    result = repo.ak("test", "record", "--json")
    assert (result.code, result.json["status"]) == (0, "passed")
    assert result.json["groups"][0]["tests"] == {"run": 2, "skipped": 0, "failed": []}
    clone = repo.clone(tmp_path / "clone")
    (repo.root / ".agentkit/cache").rename(clone.root / ".agentkit/cache")
    clone.write({"lib.py": LIBRARY.replace(*BREAK_ONE)})
    result = clone.shell("ak-diff --base HEAD | ak-plan | ak-run --fail-fast | ak-receipt")
    assert (result.code, result.json["groups"][0]["tests"]) == (1, {"run": 1, "skipped": 1, "failed": [ONE]})


def test_recording_again_redoes_only_what_changed(repo):
    repo.commit(suite(FILES))
    recorded(repo)
    ran(repo)
    assert recorded(repo)[0].tests.run == 0
    repo.write({"lib.py": LIBRARY.replace(*REWORD_ONE)})
    recorded(repo)
    assert ran(repo) == ["one"]
    assert planned(repo).tests == []
    with edited(repo, {"lib.py": ("return 2", "return 3")}):
        assert planned(repo).tests == [TWO]
    repo.commit({"test_lib.py": TESTS.replace("test_two", "test_three")})
    recorded(repo)
    with edited(repo, {"lib.py": ("return 2", "return 3")}):
        entry = planned(repo)
    assert (entry.tests, entry.narrowing.total) == (["test_lib.py::test_three"], 2)


def test_a_change_since_the_recording_counts_even_if_the_base_has_it(repo):
    repo.commit(suite(FILES))
    recorded(repo)
    repo.commit({"lib.py": LIBRARY.replace(*BREAK_ONE)})
    with edited(repo, {"lib.py": ("return 2", "return 3")}):
        assert set(planned(repo).tests) == {ONE, TWO}


def test_a_head_that_is_not_checked_out_is_not_narrowed(repo):
    base = repo.commit(suite(FILES))
    broken = repo.commit({"lib.py": LIBRARY.replace(*BREAK_ONE)})
    repo.commit({"lib.py": LIBRARY})
    recorded(repo)
    assert repo.optimize("--base", base, "--head", broken).json["selected"][0]["tests"] is None


def test_a_test_that_failed_runs_first_until_it_passes(repo):
    other = "import lib\ndef test_it():\n    assert lib.one()\n"
    repo.commit(suite({**FILES, "lib.py": LIBRARY.replace("return 2", "return 3"), "test_a.py": other}))
    attempt, end = recorded(repo)
    assert (end.status, attempt.tests.failed) == ("failed", [TWO])
    with edited(repo, {"lib.py": REWORD_ONE}):
        assert planned(repo).tests[0] == TWO
    repo.write({"lib.py": LIBRARY})
    assert recorded(repo)[1].status == "passed"
    assert planned(repo).tests == []


def test_a_test_that_needs_an_earlier_one_passes_and_keeps_it(repo):
    ordered = "import lib\nS = []\ndef test_a():\n    S.append(1)\ndef test_b():\n    assert S and lib.two()\n"
    repo.commit(suite({**FILES, "test_order.py": ordered}))
    assert recorded(repo)[1].status == "passed"
    repo.write({"lib.py": LIBRARY.replace("return 2", "return 1 + 1")})
    assert set(planned(repo).tests) == {TWO, "test_order.py::test_a", "test_order.py::test_b"}
    attempt, end = recorded(repo)
    assert (end.status, attempt.detail) == ("passed", "")


def test_a_test_that_needs_another_file_turns_narrowing_off(repo):
    first, second = (
        "import lib\ndef test_a():\n    lib.ready = 1\n",
        "import lib\ndef test_b():\n    assert lib.ready\n",
    )
    repo.commit(suite({"lib.py": LIBRARY, "test_a.py": first, "test_b.py": second}))
    assert recorded(repo)[1].status == "passed"
    with edited(repo, {"lib.py": REWORD_ONE}):
        assert "test_b.py::test_b can pass only in a plain run" in planned(repo).reasons[-1].message


def test_a_test_that_an_earlier_one_spoils_fails_as_in_plain_pytest(repo):
    tests = "S = []\ndef test_a():\n    S.append(1)\ndef test_b():\n    assert not S\n"
    repo.commit(suite({"test_leak.py": tests}))
    for _ in range(2):
        attempt, end = recorded(repo)
        assert (end.status, attempt.tests.failed) == ("failed", ["test_leak.py::test_b"])


def test_a_thread_started_at_import_keeps_working(repo):
    pool = (
        "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n"
    )
    test = "import lib\ndef test_it():\n    assert lib.POOL.submit(lambda: lib.one()).result(5) == 1\n"
    repo.commit(suite({"lib.py": LIBRARY + pool, "test_pool.py": test}))
    attempt, end = recorded(repo)
    assert (end.status, attempt.detail) == ("passed", "")
    with edited(repo, {"lib.py": BREAK_ONE}):
        assert planned(repo).tests == ["test_pool.py::test_it"]


def test_a_test_that_kills_its_process_fails(repo):
    repo.commit(suite({**FILES, "test_crash.py": "import os\ndef test_it():\n    os._exit(3)\n"}))
    assert recorded(repo)[1].status == "failed"


def test_a_skipped_test_is_not_known_to_be_unaffected(repo):
    test = "import pytest, lib\n@pytest.mark.skip\ndef test_it():\n    assert lib.one() == 1\n"
    repo.commit(suite({**FILES, "test_skipped.py": test}))
    recorded(repo)
    with edited(repo, {"lib.py": BREAK_ONE}):
        assert planned(repo).tests == [ONE, "test_skipped.py::test_it"]


def test_a_recording_during_which_the_source_changed_is_discarded(repo):
    repo.commit(suite({**FILES, "test_edit.py": "def test_it():\n    open('lib.py', 'a').write('X = 1')\n"}))
    end = recorded(repo)[1]
    assert (end.status, end.problems[0].paths, maps(repo)) == ("stale", ["lib.py"], {})


def test_a_broken_import_or_an_interruption_leaves_the_old_map(repo):
    repo.commit(suite(FILES))
    recorded(repo)
    before = maps(repo)
    with edited(repo, {"lib.py": ("def one", "import absent\ndef one")}):
        assert recorded(repo)[1].status == "failed"
    ran(repo)
    repo.write({"lib.py": LIBRARY.replace("return 1", "import time; time.sleep(60)")})
    with subprocess.Popen(["ak-record"], cwd=repo.root, stdout=subprocess.DEVNULL) as process:
        while not (repo.root / "ran.log").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, maps(repo)) == (128 + signal.SIGTERM, before)


def test_no_map_a_damaged_map_or_another_command_runs_the_whole_group(repo):
    def why():
        with edited(repo, {"lib.py": BREAK_ONE}):
            entry = planned(repo)
        assert entry.tests is None
        return entry.reasons[-1].message

    repo.commit(suite(FILES))
    assert why() == "not narrowed: no recording yet; run `ak test record`"
    recorded(repo)
    for other in ({"argv": [*PYTEST, "-O"]}, {"env": {"MODE": "1"}}):
        repo.commit(suite(FILES, **other))
        assert "argv, cwd or env changed" in why()
    repo.commit(suite(FILES))
    ((path, data),) = maps(repo).items()
    for damaged in (data[:-20], data[:200] + bytes([data[200] ^ 1]) + data[201:], b""):
        path.write_bytes(damaged)
        assert "damaged" in why()
    assert recorded(repo)[0].tests.run == 2


def test_an_ignored_module_is_compared_too(repo):
    repo.commit(suite({**FILES, ".gitignore": "*.log\n.pytest_cache\nlib.py\n", "test_other.py": ""}))
    recorded(repo)
    with edited(repo, {"lib.py": BREAK_ONE, "test_other.py": "\n"}):
        assert planned(repo).tests == [ONE]


@pytest.mark.parametrize(
    ("argv", "message"),
    [(["true"], "did not start pytest"), (["sh", "-c", f"{' '.join(PYTEST)}; {' '.join(PYTEST)}"], "more than once")],
)
def test_a_command_that_cannot_be_recorded_is_a_failure(repo, argv, message):
    repo.commit(suite(FILES, argv))
    end = recorded(repo)[1]
    assert (end.status, maps(repo)) == ("failed", {})
    assert message in end.problems[0].message


def test_a_manifest_that_does_not_narrow_is_told_how(repo):
    repo.commit({MANIFEST: manifest(group("a"))})
    result = repo.ak("test", "record")
    assert result.code == 1
    assert '"narrow": "pytest"' in result.err
    assert not os.path.exists(repo.root / ".agentkit/cache")
