"""Real runs. No test depends on the clock: a function's cost is what it adds to a fake one."""

import json
import os
import random
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import psutil
import pytest

from ak_bench.timing.config import load_config
from ak_bench.timing.run import run
from ak_bench.timing.sampling import fitting_count, interleave
from ak_compare.timing.judge import judge
from ak_documents.errors import AkError, UsageError

CONFIG = ".agentkit/bench.json"
SAVED = ".as-bench/baselines/main.json"
FAKE_CLOCK = """
import sys, cost
now = 0.0
sys.modules["__main__"].perf_counter = lambda: now
def work():
    global now
    now += cost.SECONDS
async def awaited():
    work()
"""
WORK = {"name": "work", "python": "fake:work"}


def config(*benches, samples=2, **fields):
    settings = {"warmupTime": 0, "measurementTime": 10, "sampleSize": samples}
    return {"settings": settings, "interpreter": [sys.executable, "-S"], "benches": list(benches), **fields}


def script(text, name="x", **fields):
    return {"name": name, "argv": ["sh", "-c", text], **fields}


def fake(seconds):
    return {"fake.py": FAKE_CLOCK, "cost.py": f"SECONDS = {seconds}\n"}


@pytest.fixture
def measure(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    return lambda *filters, **options: run(load_config(None, None), list(filters), **options)


def test_the_sample_count_fits_the_measurement_time():
    assert [fitting_count(3, cost, 300) for cost in (0.0001, 0.05, 60)] == [300, 60, 10]


def test_pairs_are_neighbours_in_a_balanced_random_order():
    order = interleave([(30, [0, 1]), (10, [2, 3])], random.Random(0))
    pairs = list(zip(order[::2], order[1::2], strict=True))
    assert [pairs.count(pair) for pair in [(0, 1), (1, 0), (2, 3), (3, 2)]] == [15, 15, 5, 5]
    assert sum(first > 1 for first, _ in pairs[:20]) == 5
    assert order != interleave([(30, [0, 1]), (10, [2, 3])], random.Random(1))


@pytest.mark.parametrize("function", ["work", "awaited"])
def test_a_fast_function_is_batched(repo, measure, function):
    repo.write({CONFIG: config({"name": "work", "python": f"fake:{function}"}), **fake(1e-5)})
    series = measure().b.run.benches["work"]
    assert series.iters == [pytest.approx(500, abs=2)] * 2
    assert series.per_iteration() == pytest.approx([0.01] * 2)


def test_each_sample_of_a_function_has_a_fresh_process(repo, measure):
    module = "import os\nprint(os.getpid(), file=open('pids', 'a'))\ndef work(): print('noise')\n"
    repo.write({CONFIG: config({"name": "x", "python": "benches.json:work"}, samples=3), "benches/json.py": module})
    measure()
    assert len(set((repo.root / "pids").read_text().split())) == 1 + 3


def test_commands_run_at_the_root_after_setup_and_warm_up(repo):
    bench = script('test -z "$GIT_DIR$(cat)" && echo $WORD >> log && echo noise', env={"WORD": "run"})
    repo.write({CONFIG: config(bench, setup=[["sh", "-c", "echo setup > log"]]), "sub/file": ""})
    result = repo.ak("bench", "run", "--json", "--samples", "4", cwd="sub", stdin="typed", env={"GIT_DIR": "x"})
    assert (result.code, len(result.json["benches"][0]["times"])) == (0, 4)
    assert (repo.root / "log").read_text().split() == ["setup"] + ["run"] * 5


@pytest.mark.parametrize(
    ("bench", "said"),
    [
        (script("echo broken >&2; exit 3"), "exit 3\nbroken"),
        (script("echo >> log; test $(wc -l < log) != 3"), "exit 1"),
        (script("kill -9 $$"), "killed by signal 9"),
        (script("sleep 60", timeout_seconds=0.01), "timed out"),
        ({"name": "x", "argv": ["no-such-program --flag"]}, "command not found.*without a shell"),
        ({"name": "x", "argv": ["./bad.py"]}, "Permission denied"),
        ({"name": "x", "python": "bad:raises"}, "ZeroDivisionError"),
        ({"name": "x", "python": "bad:exits"}, "ended before"),
        ({"name": "x", "python": "bad:lazy"}, "generator"),
        ({"name": "x", "python": "bad:absent"}, "bad has no absent"),
    ],
)
def test_a_failure_is_never_a_sample(repo, measure, bench, said):
    module = "def raises(): 1 / 0\ndef exits(): raise SystemExit\ndef lazy(): yield\n"
    repo.write({CONFIG: config(bench), "bad.py": module})
    with pytest.raises(AkError, match=said):
        measure(save_as="main")
    assert not (repo.root / SAVED).exists()


def test_a_slow_commit_fails_every_time_and_the_baseline_stays(repo, measure):
    repo.write({CONFIG: config(WORK, samples=4), **fake(0.001)})
    measure(save_as="main")
    saved = (repo.root / SAVED).read_bytes()
    repo.write({CONFIG: config(WORK, samples=0), **fake(0.0015)})
    direct = repo.ak("bench", "run", "--baseline", "main", "--json")
    piped = repo.shell("ak-bench --baseline main | ak-compare")
    assert (direct.code, piped.code) == (1, 1)
    assert direct.json == piped.json
    (bench,) = direct.json["benches"]
    assert (bench["verdict"], bench["delta"], len(bench["b"]["times"])) == ("slower", pytest.approx(0.5), 4)
    assert (repo.root / SAVED).read_bytes() == saved


def test_another_sample_count_skips_the_bench(repo, measure):
    repo.write({CONFIG: config(script("true"), script("true", "filtered-out"), samples=4)})
    measure(save_as="main")
    repo.write({CONFIG: config(script("true"), script("false", "filtered-out"), samples=5)})
    samples = measure("x", baseline="main")
    comparison = judge(samples, samples.thresholds)
    assert (comparison.benches[0].verdict, comparison.missing, comparison.exit_status) == ("skipped", [], 1)
    assert "Use --samples 4" in comparison.warnings[0]


@pytest.mark.parametrize(
    ("options", "kind", "said"),
    [
        ({"baseline": "a/b", "save_as": "a_b"}, UsageError, "both name"),
        ({"baseline": "main"}, AkError, 'no baseline "main"'),
        ({"against": "nowhere"}, AkError, "does not name a commit"),
    ],
)
def test_a_hopeless_run_starts_nothing(repo, measure, options, kind, said):
    repo.commit({CONFIG: config(script("true"), setup=[["touch", "ran"]])})
    with pytest.raises(kind, match=said):
        measure(**options)
    assert not (repo.root / "ran").exists()


def test_against_sets_up_and_interleaves_both_sides_without_touching_the_checkout(repo, measure, tmp_path):
    log = tmp_path / "log"
    benches = [script(f"cat built {repo.root}/side >> {log}")]
    files = {CONFIG: config(*benches, samples=6, setup=[["cp", "side", "built"]]), ".gitignore": "built\n"}
    repo.commit(files | {"side": "a"})
    repo.write({"side": "b"})
    before = repo.git("status", "--short"), (repo.root / ".git/index").read_bytes()
    samples = measure(against="HEAD")
    assert (repo.git("status", "--short"), (repo.root / ".git/index").read_bytes()) == before
    text = log.read_text()[8:]  # After a probe and a warm-up.
    assert sorted(text[start : start + 4] for start in range(0, len(text), 4)) == ["aabb"] * 6 + ["bbaa"] * 6
    assert samples.paired


def test_each_side_times_its_own_code_despite_an_editable_install(repo, measure):
    venv.create(repo.root / ".venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(repo.root / ".venv")}))
    (packages / "project.pth").write_text(f"{repo.root}/lib\n")
    command = {"name": "command", "argv": [".venv/bin/python", "-c", "import cost; assert cost.HERE"]}
    here = "import os\nHERE = __file__.startswith(os.getcwd())\n"
    files = {CONFIG: config(WORK, command, samples=1, interpreter=None), "fake.py": FAKE_CLOCK, ".gitignore": ".venv\n"}
    repo.commit(files | {"lib/cost.py": f"SECONDS = 0.001\n{here}"})
    repo.write({"lib/cost.py": f"SECONDS = 0.002\n{here}"})
    samples = measure(against="main")
    times = [side.run.benches["work"].per_iteration() for side in (samples.a, samples.b)]
    assert times == [pytest.approx([1, 1]), pytest.approx([2, 2])]
    assert not list(repo.root.glob("**/__pycache__"))


def test_against_finds_a_planted_slowdown(repo):
    repo.commit({CONFIG: config(WORK, samples=6), **fake(0.001)})
    repo.commit(fake(0.0011))
    result = repo.ak("bench", "run", "--against", "HEAD~", "--fail-above", "20%")
    assert result.code == 0
    assert all(text in result.out for text in ("PASSED: 1 slower", "+10.0%", "under 20.0% passes"))


@pytest.mark.parametrize("config_is_committed", [True, False])
def test_a_bench_that_the_revision_lacks_is_new(repo, measure, config_is_committed):
    old = script("true", "old")
    repo.commit({CONFIG: config(old)} if config_is_committed else {})
    repo.write({CONFIG: config(old, WORK, {"name": "file", "argv": ["sh", "new.sh"]}), "new.sh": "", **fake(0.001)})
    samples = measure(against="HEAD")
    assert (list(samples.a.run.benches), list(samples.b.run.benches)) == (["old"], ["old", "work", "file"])


@pytest.mark.parametrize(("files", "said"), [({"app": "exit 1"}, "not a sample"), ({".gitignore": "app"}, "setup")])
def test_a_bench_that_fails_in_the_revision_is_an_error(repo, measure, files, said):
    repo.commit({CONFIG: config({"name": "x", "argv": ["sh", "app"]}), **files})
    repo.write({"app": "true"})
    with pytest.raises(AkError, match="failed in HEAD") as raised:
        measure(against="HEAD")
    assert said in raised.value.hint


def test_each_side_runs_its_own_definition(repo, measure):
    repo.commit({CONFIG: config(script("test -f before"), script("true", "gone")), "before": ""})
    repo.write({CONFIG: config(script("test -f after")), "before": None, "after": ""})
    samples = measure(against="HEAD")
    assert '"x" is defined differently' in samples.warnings[0]
    assert judge(samples, samples.thresholds).missing == ["gone"]


def test_a_signal_ends_the_command_and_removes_the_export(repo, tmp_path):
    pid, scratch = tmp_path / "pid", tmp_path / "scratch"
    scratch.mkdir()
    repo.commit({CONFIG: config(script(f"echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 600"))})
    argv = ["ak", "bench", "run", "--against", "HEAD", "--save-baseline", "main"]
    with subprocess.Popen(argv, cwd=repo.root, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not pid.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    assert not psutil.pid_exists(json.loads(pid.read_text()))
    assert not list(scratch.iterdir())
    assert not (repo.root / SAVED).exists()


@pytest.mark.parametrize(("module", "is_refused"), [("project", True), ("library", False)])
def test_an_installed_copy_of_the_project_is_not_timed_twice(repo, measure, module, is_refused):
    venv.create(repo.root / ".venv", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(repo.root / ".venv")})).relative_to(repo.root)
    for name, source in [("project", repo.root), ("library", repo.root / "library.whl")]:
        info = f"{site}/{name}-1.dist-info"
        repo.write({f"{site}/{name}.py": "", f"{info}/METADATA": f"Name: {name}\n", f"{info}/RECORD": f"{name}.py,,\n"})
        repo.write({f"{info}/direct_url.json": {"url": source.as_uri()}})
    bench = script(f"{repo.root}/.venv/bin/python -c 'import {module}'")
    setup = [[".venv/bin/python", "-c", "import project"]]
    repo.commit({CONFIG: config(bench, samples=1, setup=setup), "library.whl": "", ".gitignore": ".venv\n"})
    if is_refused:
        with pytest.raises(AkError, match=r"same code: HEAD .* loads the project that is installed"):
            measure(against="HEAD")
    else:
        assert list(measure(against="HEAD").a.run.benches) == ["x"]


def test_the_revision_borrows_a_generated_version_file(repo, measure):
    files = {"lib/__init__.py": "from ._version import work", "lib/_version.py": "def work(): pass"}
    repo.commit({CONFIG: config({"name": "x", "python": "lib:work"}, samples=1), ".gitignore": "_version.py", **files})
    assert list(measure(against="HEAD").a.run.benches) == ["x"]


def test_a_failure_in_the_revision_is_not_put_down_to_its_borrowed_interpreter(repo, measure):
    repo.commit({CONFIG: config({"name": "x", "argv": [".venv/bin/python", "app.py"]}), "app.py": "1 / 0"})
    venv.create(repo.root / ".venv", symlinks=True)
    repo.write({"app.py": ""})
    with pytest.raises(AkError, match="failed in HEAD") as raised:
        measure(against="HEAD")
    assert "not a sample" in raised.value.hint
