"""Signals, full disks, damaged state and company: never a false pass, half a file or a survivor."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from checkout import MANIFEST, Checkout, group, ids, manifest, statuses

RUN = ["ak", "test", "optimize", "--base", "HEAD", "--run", "--json"]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start(repo, argv):
    return subprocess.Popen(argv, cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)


@pytest.fixture
def with_submodule(repo, tmp_path):
    inner = Checkout.create(tmp_path / "inner")
    inner.commit({"x": "good"})
    repo.git("submodule", "add", "-q", inner.root, "a/sub")
    repo.commit({MANIFEST: manifest(group("a", "! grep bad a/sub/x", reuse={}), group("b"))})
    (repo.root / "a/sub/.git").unlink()
    return repo


def test_a_signal_at_any_moment_leaves_no_pass_and_no_half_file(repo, tmp_path):
    repo.commit({MANIFEST: manifest(group("a", "sleep 0.05; false"))})
    repo.write({"a/x": ""})
    began = time.monotonic()
    assert repo.run(*RUN).code == 1
    whole, chance = time.monotonic() - began, random.Random(1)
    for trial in range(10):
        receipt = tmp_path / f"{trial}.json"
        number = chance.choice([signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
        process = start(repo, [*RUN, "--output", receipt])
        time.sleep(chance.random() * whole)
        process.send_signal(number)
        _, said = process.communicate(timeout=60)
        assert process.returncode in (1, -number, 128 + number)
        assert b"Traceback" not in said
        assert not receipt.exists() or json.loads(receipt.read_text())["status"] in ("failed", "interrupted")


def test_a_signal_waits_for_the_end_of_an_import(repo):
    repo.write({"slow.py": "import os, time\nos.kill(os.getpid(), 15)\ntime.sleep(0.05)\nprint('whole')"})
    work = "lambda: (__import__('slow'), __import__('time').sleep(60))"
    result = repo.run(sys.executable, "-c", f"from ak_core.command import guarded\nexit(guarded('ak', [], {work}))")
    assert (result.code, result.out) == (143, "whole\n")


def test_commands_end_even_if_ak_and_its_process_group_are_killed_outright(repo, tmp_path):
    file = tmp_path / "pids"
    script = f"trap '' TERM; sleep 100 & sleep 0.2; echo $$ $! > {file}; wait"
    repo.commit({MANIFEST: manifest(group("a", script, mandatory=True))})
    process = start(repo, RUN)
    wait_for(lambda: file.exists() and file.read_text())
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    wait_for(lambda: all(is_gone(int(pid)) for pid in file.read_text().split()))


def test_ak_inside_a_group_leaves_nothing_behind(repo, tmp_path):
    inner = Checkout.create(tmp_path / "inner")
    inner.commit({MANIFEST: manifest(group("a", mandatory=True))})
    repo.commit({MANIFEST: manifest(group("a", f"cd {inner.root} && exec {' '.join(RUN)}", mandatory=True))})
    (result,) = repo.run(*RUN).json["groups"]
    assert (result["status"], result["detail"]) == ("passed", "")


def test_two_runs_at_once_agree_and_one_alone_gets_the_output_file(repo):
    meet = "touch $PPID.log; until [ $(ls *.log | wc -l) = 2 ]; do sleep 0.02; done"
    repo.commit({MANIFEST: manifest(group("a", meet, mandatory=True, timeout_seconds=60)), ".gitignore": "*.log"})
    runs = [start(repo, [*RUN, "--output", "receipt.json"]) for _ in range(2)]
    assert [json.loads(run.communicate()[0])["status"] for run in runs] == ["passed", "passed"]
    assert sorted(run.returncode for run in runs) == [0, 1]
    assert json.loads((repo.root / "receipt.json").read_text())["status"] == "passed"


def test_a_disk_that_fills_with_held_output_does_not_cost_the_verdict(repo):
    repo.commit({MANIFEST: manifest(group("a", "yes | head -n 100000; false", mandatory=True))})
    result = repo.shell(f"ulimit -f 8; {' '.join(RUN)} -q")
    assert statuses(result.json) == {"a": "failed"}
    assert "could not be held on disk" in result.err


def test_a_cache_with_absurd_contents_changes_no_verdict(repo):
    repo.commit({MANIFEST: manifest(group("a", reuse={}), group("b"))})
    repo.write({"a/x": "", "b/x": ""})
    repo.run(*RUN)
    (stored,) = (repo.root / ".agentkit/cache/passes").iterdir()
    stored.unlink()
    stored.mkdir()
    repo.write({".agentkit/cache/durations.json": {"a": 1.7e308, "b": 1.7e308}})
    assert statuses(repo.run(*RUN).json) == {"a": "passed", "b": "passed"}


def test_a_pass_in_a_sparse_checkout_does_not_speak_for_the_files_that_it_lacked(repo):
    repo.commit({MANIFEST: manifest(group("a", "test ! -e a/more/broken", reuse={})), "a/more/broken": ""})
    repo.git("sparse-checkout", "set", ".agentkit", "a/few")
    repo.write({"a/few/x": ""})
    assert statuses(repo.run(*RUN).json) == {"a": "passed"}
    repo.git("sparse-checkout", "disable")
    assert statuses(repo.run(*RUN).json) == {"a": "failed"}


def test_a_submodule_that_git_cannot_see_into_is_a_change_and_is_never_reused(with_submodule):
    repo = with_submodule
    assert statuses(repo.run(*RUN).json) == {"a": "passed"}
    repo.write({"a/sub/x": "bad"})
    assert statuses(repo.run(*RUN).json)["a"] == "failed"
    shutil.rmtree(repo.root / "a/sub")
    (repo.root / "a/sub").mkdir()
    assert ids(repo.optimize().json["selected"]) == []


def test_a_submodule_with_a_damaged_git_folder_is_named(with_submodule):
    (with_submodule.root / "a/sub/.git").mkdir()
    result = with_submodule.optimize()
    assert result.code == 1
    assert "a/sub has a damaged .git" in result.err


def test_a_base_whose_name_is_not_utf_8_is_shown_escaped(repo):
    head = repo.commit({MANIFEST: manifest(group("a"))})
    repo.write({".git/packed-refs": head.encode() + b" refs/heads/x\xff\n"})
    assert repo.optimize("--base", os.fsdecode(b"x\xff")).json["base"] == "x\\udcff"


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no cap on memory")
def test_under_a_cap_on_memory_a_small_file_is_read_and_a_huge_one_is_refused(repo, tmp_path):
    repo.commit({MANIFEST: manifest(group("a"))})
    repo.optimize("--output", tmp_path / "plan.json")
    assert repo.shell("ulimit -v 300000; ak-report ../plan.json").code == 0
    os.truncate(tmp_path / "plan.json", 1 << 30)
    assert "larger than the limit of 512 MiB" in repo.shell("ulimit -v 300000; ak-report ../plan.json").err


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"kind": "ak.baseline", "benches": {"a": {"sampleSize": 2, "iters": [1, 1], "times": [1]}}}, "1 times"),
        ({"kind": "ak.bench-config", "benches": [{"name": "a"}]}, "argv"),
    ],
)
def test_validate_refuses_what_the_timing_commands_would(repo, document, cause):
    result = repo.ak("validate", "-", stdin=json.dumps(document))
    assert result.code == 1
    assert cause in result.err
