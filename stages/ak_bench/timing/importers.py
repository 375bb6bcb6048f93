"""Other tools' results as baselines. The structs name only the fields that we need; all times are in seconds."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from ak_bench.timing.baselines import new_baseline
from ak_bench.timing.provenance import describe_machine
from ak_core.streams import read_input, source_name
from ak_documents.baseline import Baseline, Provenance, Series
from ak_documents.bench_config import MOST_SAMPLES
from ak_documents.codec import parse
from ak_documents.errors import AkError

Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class _Quantity(msgspec.Struct):
    value: Seconds
    unit: Literal["second"] = "second"


class _Measurement(msgspec.Struct):
    time_wall_clock: _Quantity
    exit_code: int | None = 0


class _Result(msgspec.Struct):
    """Version 1 has `times` and `exit_codes`, and puts a name in `command`. Version 2 has the rest."""

    command: str
    name: str | None = None
    parameters: dict[str, Any] = {}
    times: list[Seconds] = []
    exit_codes: list[int | None] = []
    measurements: list[_Measurement] = []


class _Hyperfine(msgspec.Struct):
    results: list[_Result]
    schema_version: Literal[1, 2] = 1


class _Stats(msgspec.Struct):
    data: list[Seconds] = []
    iterations: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1


class _Benchmark(msgspec.Struct):
    fullname: str
    stats: _Stats


class _Processor(msgspec.Struct):
    brand_raw: str = ""
    count: int | None = None


class _Machine(msgspec.Struct):
    system: str = ""
    machine: str = ""
    cpu: _Processor | None = None


class _PytestBenchmark(msgspec.Struct):
    benchmarks: list[_Benchmark]
    machine_info: _Machine | None = None


def import_results(tool: str, path: Path) -> Baseline:
    source = source_name(path)
    reader, flag = _READERS[tool]
    try:
        named, machine = reader(parse(read_input(path), source), source)
    except msgspec.ValidationError as error:
        hint = f"Give the file that `{flag} FILE` wrote."
        raise AkError(f"{source}: not the results of {tool}: {error}", hint) from error
    benches: dict[str, Series] = {}
    for name, series in named:
        if name in benches:
            raise AkError(f'{source}: two results are named "{name}"', "Give each its own name, and run them again.")
        if not series.times:
            raise AkError(f'{source}: "{name}" has no raw samples', f"Run it again with `{flag} FILE`.")
        benches[name] = series
    if not benches:
        raise AkError(f"{source} holds no results", f"Give the file that `{flag} FILE` wrote.")
    return new_baseline(benches, Provenance(tool, machine))


Results = tuple[Iterable[tuple[str, Series]], str | None]


def _hyperfine(value: Any, source: str) -> Results:
    results = msgspec.convert(value, _Hyperfine).results
    names = [result.name or result.command for result in results]
    counts = Counter(names)
    named = []
    for name, result in zip(names, results, strict=True):
        if any(code != 0 for code in result.exit_codes + [each.exit_code for each in result.measurements]):
            hint = "A failure is not a sample. Fix the command, and run hyperfine without --ignore-failure."
            raise AkError(f'{source}: "{name}" failed in some of its runs (its exit codes are not all 0)', hint)
        if counts[name] > 1 and result.parameters:  # A parameter that the command does not mention.
            values = {key: each["value"] if isinstance(each, dict) else each for key, each in result.parameters.items()}
            name += f" ({', '.join(f'{key} = {each}' for key, each in values.items())})"
        named.append((name, _series(result.times or [each.time_wall_clock.value for each in result.measurements], 1)))
    return named, None


def _pytest_benchmark(value: Any, source: str) -> Results:
    report = msgspec.convert(value, _PytestBenchmark)
    named = [(each.fullname, _series(each.stats.data, each.stats.iterations)) for each in report.benchmarks]
    if (info := report.machine_info) and info.cpu:
        return named, describe_machine(info.system, info.machine, info.cpu.brand_raw, info.cpu.count)
    return named, None


def _series(seconds: list[float], iterations: int) -> Series:
    """From seconds per iteration. Past the limit on samples, neighbours are added up, which keeps the mean."""
    step = -(-len(seconds) // MOST_SAMPLES) or 1
    batches = [seconds[start : start + step] for start in range(0, len(seconds), step)]
    iters = [len(batch) * iterations for batch in batches]
    return Series(len(batches), iters, [sum(batch) * iterations * 1000 for batch in batches])


_READERS: dict[str, tuple[Callable[[Any, str], Results], str]] = {
    "hyperfine": (_hyperfine, "hyperfine --export-json"),
    "pytest-benchmark": (_pytest_benchmark, "pytest --benchmark-json"),
}
