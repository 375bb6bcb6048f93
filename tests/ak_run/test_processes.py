"""No command outlives its run, however the run ends."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

from checkout import MANIFEST, group, manifest, statuses

# Each child is hard to end in its own way, and writes its id to `pids` once it is.
STUBBORN = """
import os, signal, sys, time
def linger(path):
    with open(path, "a") as file:
        print(os.getpid(), file=file)
    time.sleep(100)
    os._exit(0)
if sys.argv[1] == "deaf":
    signal.signal(signal.SIGTERM, lambda *_: open("asked.log", "w").close())
if not os.fork():
    linger("pids.log")
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
    linger("pids.log")
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
    os.execve("/bin/sh", ["sh", "-c", "echo $$ >> pids.log; exec sleep 100"], {"PATH": os.environ["PATH"]})
while not os.path.exists("pids.log") or len(open("pids.log").readlines()) < 3:
    time.sleep(0.01)
if sys.argv[2] == "stay":
    linger("pids.log")
"""


def prepare(repo, *words, **fields):
    stubborn = group("a", argv=[sys.executable, "-c", STUBBORN, *words], **fields)
    repo.commit({MANIFEST: manifest(stubborn, group("b")), ".gitignore": "*.log\n"})


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def pids(repo):
    file = repo.root / "pids.log"
    return [int(line) for line in file.read_text().split()] if file.exists() else []


def survivors(repo):
    assert len(pids(repo)) >= 3
    return [pid for pid in pids(repo) if psutil.pid_exists(pid)]


def start(repo, script):
    process = subprocess.Popen(["bash", "-c", script], cwd=repo.root, stdout=subprocess.PIPE, start_new_session=True)
    wait_for(lambda: len(pids(repo)) == 4)
    return process


def test_a_timeout_ends_the_whole_tree(repo):
    prepare(repo, "mild", "stay", timeout_seconds=3)
    assert statuses(repo.optimize("--all", "--run").json) == {"a": "timed-out", "b": "passed"}
    assert survivors(repo) == []


def test_leftovers_that_hold_the_pipe_are_ended_and_reported(repo):
    prepare(repo, "mild", "leave")
    result = repo.optimize("--all", "--run").json["groups"][0]
    assert (result["status"], result["detail"]) == ("passed", "ended 3 leftover background commands")
    assert survivors(repo) == []


@pytest.mark.parametrize(
    ("number", "manner"), [(signal.SIGINT, "mild"), (signal.SIGTERM, "deaf"), (signal.SIGHUP, "mild")]
)
def test_a_signal_ends_the_whole_tree_and_the_receipt_is_still_written(repo, number, manner):
    prepare(repo, manner, "stay")
    process = start(repo, "exec ak test optimize --all --run --output receipt.json")
    process.send_signal(number)
    process.communicate()
    assert process.returncode == 128 + number
    assert json.loads((repo.root / "receipt.json").read_text())["status"] == "interrupted"
    assert survivors(repo) == []


def test_a_second_signal_kills_without_waiting(repo):
    prepare(repo, "deaf", "stay")
    patient = "import ak.cli, ak_core.process_tree as tree; tree.GRACE_SECONDS = 1000; exit(ak.cli.main())"
    process = start(repo, f"exec {sys.executable} -c '{patient}' test optimize --all --run --json")
    process.send_signal(signal.SIGINT)
    wait_for((repo.root / "asked.log").exists)
    process.send_signal(signal.SIGINT)
    assert json.loads(process.communicate(timeout=60)[0])["status"] == "interrupted"
    assert survivors(repo) == []


def test_ctrl_c_reaches_every_stage_of_a_pipeline_and_the_receipt_survives(repo):
    prepare(repo, "mild", "stay")
    process = start(repo, "ak-diff --all | ak-plan | ak-run | ak-receipt --output receipt.json | ak-report")
    # A stage handles signals once it has started up; Python itself never handles TERM.
    stages = [child for child in psutil.Process(process.pid).children() if child.status() != psutil.STATUS_ZOMBIE]
    wait_for(lambda: all(stage.status() == psutil.STATUS_SLEEPING for stage in stages))
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[0].startswith(b"INTERRUPTED")
    assert json.loads((repo.root / "receipt.json").read_text())["status"] == "interrupted"
    assert survivors(repo) == []


def test_when_the_reader_goes_away_nothing_is_left_running(repo):
    hermetic = {"execution_class": "parallel-hermetic"}
    stubborn = group("a", argv=[sys.executable, "-c", STUBBORN, "mild", "stay"], **hermetic)
    waiter = group("b", "until test -f go.log; do sleep 0.02; done", **hermetic)
    repo.commit({MANIFEST: manifest(stubborn, waiter), ".gitignore": "*.log\n"})
    process = start(repo, "ak-diff --all | ak-plan | ak-run --jobs 2 2> errors.log")
    process.stdout.close()
    repo.write({"go.log": ""})
    assert process.wait(60) == 128 + signal.SIGPIPE
    assert "Traceback" not in (repo.root / "errors.log").read_text()
    assert survivors(repo) == []


def test_a_command_cannot_read_our_standard_input(repo):
    repo.commit({MANIFEST: manifest(group("a", "! read answer"))})
    assert repo.optimize("--all", "--run", stdin="yes\n").code == 0


def test_an_orphan_that_dies_is_gone_at_once_as_it_would_be_without_ak(repo):
    script = "pid=$(sleep 0.1 > /dev/null & echo $!); while kill -0 $pid 2> /dev/null; do sleep 0.02; done"
    repo.commit({MANIFEST: manifest(group("a", script, timeout_seconds=30))})
    assert repo.optimize("--all", "--run").code == 0


@pytest.mark.parametrize("flags", ["", "--jobs 2"])
def test_a_flood_of_output_passes_through_in_flat_memory(repo, flags):
    repo.commit({MANIFEST: manifest(group("a", "head -c 300000000 /dev/zero; ps -o rss= -p $PPID"))})
    shown = repo.shell(f"ak test optimize --all --run {flags} 2>&1 > /dev/null | tail -c 100").out
    assert int(shown.replace("\0", " ").split()[0]) < 100_000


def test_a_terminal_gets_a_status_line_and_a_log_gets_none(repo):
    repo.commit({MANIFEST: manifest(group("slow\x1b[31m", "echo working"))})
    ours, theirs = pty.openpty()
    argv = ["ak", "test", "optimize", "--all", "--run"]
    subprocess.run(argv, cwd=repo.root, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    drawn = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert b"[0/1]" in drawn
    assert b"slow\x1b[31m" not in drawn
    assert "\x1b" not in repo.run(*argv).err
