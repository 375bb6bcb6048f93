import json
import os
import pty
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from checkout import PROJECT, Checkout, group, manifest
from corpora import CORE_IS_GOOD, case, corpus, without_times

MISS = case(group("core"), group("api", CORE_IS_GOOD), id="hidden", expected_failures=["api"])


@pytest.fixture
def folder(tmp_path):
    """No repository is needed."""
    return Checkout(tmp_path)


def test_the_command_equals_the_pipeline(folder):
    folder.write({"corpus.json": corpus(case(), MISS)})
    command = folder.ak("test", "benchmark", "corpus.json", "--json", "--output", "saved.json")
    pipeline = folder.shell("ak-bench < corpus.json | ak-compare")
    assert (command.code, pipeline.code, command.err, pipeline.err) == (1, 1, "", "")
    assert without_times(command.json) == without_times(pipeline.json)
    assert list(command.json)[:2] == ["kind", "schema_version"]
    assert json.loads((folder.root / "saved.json").read_text()) == command.json


def test_the_report_names_the_miss_and_its_scope_and_a_mended_manifest_passes(folder):
    mended = manifest(group("core"), group("api", CORE_IS_GOOD, depends_on=["core"]))
    folder.write({"corpus.json": corpus(MISS, case(id="odd\x1b[2J", setup=[["false"]])), "mended.json": mended})
    result = folder.ak("test", "benchmark", "corpus.json")
    assert result.code == 1
    assert result.out.startswith("INVALID: 1 invalid trial; 1 of 1 known regression missed")
    assert result.out.splitlines()[2].split()[:6] == ["hidden", "missed", "api", "1", "of", "2"]
    for words in ("no change reaches", 'Add "core" to the "depends_on" of "api"', "setup-error", "this corpus only"):
        assert words in result.out
    assert "\x1b" not in result.out
    folder.write({"corpus.json": corpus(MISS)})
    assert folder.ak("test", "benchmark", "corpus.json", "--manifest", "mended.json").code == 0


def test_output_is_refused_before_anything_runs(folder):
    folder.write({"corpus.json": corpus(case(setup=[["touch", str(folder.root / "ran")]]))})
    (folder.root / "link").symlink_to("nowhere")
    result = folder.ak("test", "benchmark", "corpus.json", "--output", "link", "--json")
    assert (result.code, json.loads(result.err)["error_code"]) == (1, "output-exists")
    assert sorted(os.listdir(folder.root)) == ["corpus.json", "link"]


@pytest.mark.parametrize(
    ("script", "code", "words"),
    [
        ("ak test benchmark", 2, "CORPUS"),
        ("ak test benchmark absent.json", 1, "No such file"),
        ("""echo '{"schema_version": 1, "cases": []}' | ak-bench""", 1, "cases needs at least 1"),
        ("""echo '{"cases": []}' | ak-bench --samples 5""", 2, "--samples is for a bench config"),
        (": | ak-bench | ak-compare", 1, "standard input is empty"),
        ("""echo '{"kind": "ak.trials", "cases": [{' | ak-compare""", 1, "cut off"),
    ],
)
def test_bad_input_never_passes(folder, script, code, words):
    result = folder.shell(script)
    assert (result.code, result.out) == (code, "")
    assert words in result.err


def test_only_verbose_shows_what_commands_print(folder):
    folder.write({"corpus.json": corpus(case(group("core", "echo from-test; false"), setup=[["echo", "from-setup"]]))})
    loud = folder.ak("test", "benchmark", "corpus.json", "--json", "-V")
    assert "\nfrom-test" in loud.err and "\nfrom-setup" in loud.err
    assert loud.json["status"] == "passed"
    assert folder.ak("test", "benchmark", "corpus.json", "-V", "-q").err == ""


def test_a_corpus_never_imports_scipy(folder):
    folder.write({"corpus.json": corpus(case())})
    result = folder.shell("ak-bench corpus.json | ak-compare", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.code == 0
    assert "ak_compare.corpus" in result.err and "ak_bench.corpus" in result.err
    assert "scipy" not in result.err and "numpy" not in result.err


@pytest.mark.parametrize("during", ["setup", "test"])
def test_ctrl_c_removes_the_workspaces(folder, during):
    wait = f"touch {folder.root}/waiting; sleep 30"
    slow = case(setup=[["sh", "-c", wait]]) if during == "setup" else case(group("core", wait))
    folder.write({"corpus.json": corpus(slow)})
    (scratch := folder.root / "tmp").mkdir()
    argv = ["ak", "test", "benchmark", "corpus.json", "--output", "saved.json"]
    with subprocess.Popen(argv, cwd=folder.root, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not (folder.root / "waiting").exists():
            time.sleep(0.01)
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGINT)
    assert (process.returncode, list(scratch.iterdir())) == (130, [])
    assert not (folder.root / "saved.json").exists()


@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_shows_progress(folder, quiet):
    folder.write({"corpus.json": corpus(case(id="[red]bug"))})
    ours, theirs = pty.openpty()
    argv = ["ak", "test", "benchmark", "corpus.json", *["-q"] * quiet]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    shown = b""
    with subprocess.Popen(argv, cwd=folder.root, env=environment, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert process.returncode == 0
    assert shown == b"" if quiet else b" 50%" in shown and b"[red]bug" in shown


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("name", "status", "missed"), [("shop", "passed", 0), ("missing-edge", "failed", 1)])
def test_the_example_corpora(folder, name, status, missed):
    example = json.loads((PROJECT / f"examples/corpus/{name}.json").read_text())
    folder.write({"once.json": {**example, "repetitions": 1}})
    (folder.root / "shop").symlink_to(PROJECT / "examples/corpus/shop")
    comparison = folder.ak("test", "benchmark", "once.json", "--json").json
    assert (comparison["status"], comparison["missed_regressions"]) == (status, missed)
