"""Configs, baselines and other tools' results. The files in results/ were written by the real tools."""

import json
import statistics
from pathlib import Path

import pytest

from ak_bench.timing import baselines
from ak_bench.timing.config import Config, passes, resolve
from ak_bench.timing.importers import import_results
from ak_documents.baseline import Provenance, Series
from ak_documents.errors import AkError, UsageError
from checkout import Checkout

RESULTS = Path(__file__).with_name("results")
TRUE = {"name": "x", "argv": ["true"]}


def as_bench_baseline(factor=1, count=10):
    iters = [100 * (number + 1) for number in range(count)]
    times = [factor * each * (0.01 + number % 3 / 10_000) for number, each in enumerate(iters)]
    series = {"sampleSize": count, "iters": iters, "times": times}
    return {"createdAt": "2026-01-01T00:00:00.000Z", "benches": {"a.ts::sort/small": series}}


@pytest.fixture
def config(tmp_path):
    return Config(tmp_path, None, None, resolve({}, None, "config"))


def test_a_mode_merges_deeply_and_replaces_lists():
    value = {
        "settings": {"warmupTime": 1, "measurementTime": 2},
        "benches": [TRUE],
        "modes": {"quick": {"settings": {"measurementTime": 3}, "benches": [TRUE | {"name": "y"}]}},
    }
    config = resolve(value, "quick", "config")
    assert (config.settings.warmup_time, config.settings.measurement_time) == (1, 3)
    assert [bench.name for bench in config.benches] == ["y"]


@pytest.mark.parametrize(
    ("value", "mode", "said"),
    [
        ({"modes": {"quick": {}}}, "quik", 'Did you mean "quick"'),
        ({"settings": {"warmup": 1}}, None, 'Did you mean "warmupTime"'),
        ({"modes": {"unused": {"setings": {}}}}, None, 'Did you mean "settings"'),
        ({"benches": [TRUE, TRUE]}, None, "same name"),
        ({"benches": [{"name": "x"}]}, None, "exactly one"),
        ({"benches": [TRUE | {"python": "a:b"}]}, None, "exactly one"),
        ({"benches": [{"name": "x", "python": "benches/a.py:b"}]}, None, "module:function"),
        ({"benches": [{"name": "x", "argv": ["a\0"]}]}, None, "NUL"),
    ],
)
def test_a_bad_config_is_explained(value, mode, said):
    with pytest.raises(AkError) as raised:
        resolve(value, mode, "config")
    assert said in raised.value.message + raised.value.hint


@pytest.mark.parametrize(
    ("text", "fits"), [("PARS", True), ("json/*", True), ("par*", True), ("arse*", False), ("json.parse", False)]
)
def test_filters(text, fits):
    assert passes([text], "json/parse") == fits


@pytest.mark.parametrize("name", ["", "..", "../x", "a/../../x", "/tmp/x", "..\\x", "a\n", "é", "main.json"])
def test_a_name_cannot_leave_the_folder(config, name):
    with pytest.raises(UsageError):
        baselines.path_of(config, name)


def test_a_branch_name_becomes_the_file_that_as_bench_reads(config):
    assert baselines.path_of(config, "feature/v1.2") == config.root / ".as-bench/baselines/feature_v1.2.json"


def test_a_save_keeps_other_benches_with_their_own_machine(config):
    path = baselines.path_of(config, "main")
    one, two = Series(1, [1], [1.0]), Series(1, [2], [5.0])
    baselines.save(path, baselines.new_baseline({"a": one, "b": one}, Provenance(machine="old")), True)
    baselines.save(path, baselines.new_baseline({"b": two}, Provenance(machine="new")), True)
    saved = baselines.load_named(config, "main").run
    assert [saved.machine_of(name) for name in "ab"] == ["old", "new"]
    assert json.loads(path.read_text())["benches"]["b"] == {"sampleSize": 1, "iters": [2], "times": [5.0]}
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("series", "said"),
    [
        ({"sampleSize": 2, "iters": [1], "times": [1, 2]}, "1 iters and 2 times"),
        ({"sampleSize": 1, "iters": [0], "times": [1]}, r"iters\[0\] must be at least 1"),
        ({"sampleSize": 1, "iters": [1], "times": [-1]}, r"times\[0\] must be at least 0"),
        ({"sampleSize": 0, "iters": [], "times": []}, "at least 1 item"),
    ],
)
def test_a_damaged_baseline_is_neither_read_nor_replaced(config, series, said):
    Checkout(config.root).write({".as-bench/baselines/main.json": {"benches": {"x": series}}})
    with pytest.raises(AkError, match=said):
        baselines.load_named(config, "main")
    with pytest.raises(AkError, match=said):
        baselines.check_saving(baselines.path_of(config, "main"))


def test_compare_reads_as_benchs_files_outside_a_repository(tmp_path):
    folder = Checkout(tmp_path)
    config = {
        "$schema": "./as-bench.config.schema.json",
        "input": ["assembly/**/*.ts"],
        "buildOptions": {"args": []},
        "baselineDir": "saved",
        "settings": {"numResamples": 500, "samplingMode": "linear"},
        "modes": {"loose": {"runtime": "wasmtime", "render": {"noiseThreshold": 0.9}}},
    }
    slow = as_bench_baseline(1.5, 12)
    folder.write({"as-bench.config.json": config, "saved/main.json": as_bench_baseline(), "pr.json": slow})
    command = ["bench", "compare", "main", "pr.json", "--config", "as-bench.config.json", "--json"]
    result = folder.ak(*command)
    assert (result.code, result.json["benches"][0]["verdict"]) == (1, "slower")
    assert result.json["benches"][0]["delta"] == pytest.approx(0.5, abs=0.01)
    assert folder.run("ak-compare", "saved/main.json", "pr.json").json["benches"] == result.json["benches"]
    assert folder.ak(*command, "--mode", "loose").code == 0


@pytest.mark.parametrize("version", [1, 2])
def test_hyperfine_is_imported_in_milliseconds(version):
    path = RESULTS / f"hyperfine-{version}.json"
    benches = import_results("hyperfine", path).benches
    first = json.loads(path.read_text())["results"][0]
    seconds = first["mean"] if version == 1 else first["summary"]["time_wall_clock"]["mean"]
    assert list(benches) == ["nap", "true"]
    assert statistics.mean(benches["nap"].per_iteration()) == pytest.approx(seconds * 1000)


def test_hyperfines_parameters_tell_like_commands_apart():
    benches = import_results("hyperfine", RESULTS / "hyperfine-2-parameters.json").benches
    assert list(benches) == ["true (size = 1)", "true (size = 2)"]


def test_pytest_benchmark_is_imported_by_the_command(tmp_path):
    path = RESULTS / "pytest-benchmark.json"
    result = Checkout(tmp_path).ak("bench", "import", "pytest-benchmark", path, "--save-baseline", "main", "--json")
    means = {each["fullname"]: each["stats"]["mean"] * 1000 for each in json.loads(path.read_text())["benchmarks"]}
    assert {each["name"]: each["mean"] for each in result.json["benches"]} == pytest.approx(means)
    saved = json.loads((tmp_path / ".as-bench/baselines/main.json").read_text())
    assert saved["benches"]["test_sum.py::test_sum[10]"]["iters"] == [20] * 5


@pytest.mark.parametrize(
    ("tool", "name", "said"),
    [
        ("hyperfine", "hyperfine-1-failed", "failed in some of its runs"),
        ("hyperfine", "hyperfine-2-failed", "failed in some of its runs"),
        ("hyperfine", "pytest-benchmark", "not the results of hyperfine"),
        ("pytest-benchmark", "pytest-benchmark-plain", "no raw samples"),
    ],
)
def test_results_that_are_not_samples_are_refused(tool, name, said):
    with pytest.raises(AkError, match=said):
        import_results(tool, RESULTS / f"{name}.json")


def test_a_save_that_could_not_be_read_again_is_refused(config):
    path, one = baselines.path_of(config, "main"), Series(1, [1], [1.0])
    baselines.save(path, baselines.new_baseline({str(number): one for number in range(10_000)}, Provenance()), True)
    before = path.read_bytes()
    with pytest.raises(AkError, match="would pass the limit"):
        baselines.save(path, baselines.new_baseline({"more": one}, Provenance()), True)
    assert path.read_bytes() == before


def test_a_filter_has_no_other_wildcard_and_does_not_backtrack():
    assert passes(["sort[10]"], "sort[10]")
    assert not passes(["sort[10]", "sor?1"], "sort1")
    assert not passes(["*a" * 30 + "b"], "a" * 100)
