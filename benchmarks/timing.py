"""False alarms and finds of `ak bench run --against`, beside hyperfine, and the time that a large comparison takes.

The command is a loop in awk, sized to take 10 ms, or 10% longer. Each comparison has two rounds of 30 samples a side.
hyperfine's samples, which it takes one side after the other, are judged by the same function as ours.

    python benchmarks/timing.py [--unchanged 200] [--slowed 100] [--hyperfine PATH]
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import SimpleQueue
from pathlib import Path

from ak_bench.timing.config import Config, resolve
from ak_bench.timing.run import run
from ak_compare.timing.judge import judge
from ak_documents.baseline import Baseline, Series
from ak_documents.bench_config import Thresholds
from ak_documents.timing import ROUNDS, Difference, Samples, Side

SAMPLES = 30
WARM_UP_RUNS = 2
TARGET_MS = 10.0
ARGV = ["awk", "-f", "loop.awk"]
CONFIG = {
    "settings": {"sampleSize": SAMPLES, "warmupTime": 0},  # With no warm-up time, ak runs each side twice first.
    "benches": [{"name": "loop", "argv": ARGV}],
}


def write_loop(folder: Path, turns: int) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "loop.awk").write_text(f"BEGIN {{ for (i = 0; i < {turns}; i++) sum += i * i }}\n")


def make_repository(folder: Path, committed: int, working: int) -> None:
    write_loop(folder, committed)
    identity = ["-c", "user.name=ak", "-c", "user.email=ak@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Loop"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    write_loop(folder, working)


def calibrate(folder: Path) -> tuple[int, int]:
    """The turns of the loop that take 10 ms and 11 ms, start-up included."""
    folder.mkdir()
    benches = [{"name": name, "suite": "loop", "argv": ["awk", "-f", f"{name}/loop.awk"]} for name in ("empty", "full")]
    values = resolve({"settings": {"sampleSize": 100, "warmupTime": 0}, "benches": benches}, None, "config")
    turns = 100_000
    for _ in range(2):
        write_loop(folder / "empty", 0)
        write_loop(folder / "full", turns)
        taken = run(Config(folder, None, None, values), []).b.run.benches.values()
        start_up, whole = (statistics.median(series.times) for series in taken)
        turns = round(turns * (TARGET_MS - start_up) / (whole - start_up))
    return turns, round(turns * (1.1 * TARGET_MS - start_up) / (TARGET_MS - start_up))


def with_ak(folder: Path, cases: list[str]) -> dict[str, Difference]:
    found = {}
    for case in cases:
        os.chdir(folder / case)
        samples = run(Config(Path.cwd(), None, None, resolve(CONFIG, None, "config")), [], against="HEAD")
        found[case] = judge(samples, Thresholds()).benches[0]
    return found


def with_hyperfine(folder: Path, cases: list[str], program: str, ends: float) -> dict[str, Difference]:
    """To save time, two cases share the samples of the base, which are taken between theirs."""
    if time.monotonic() > ends:
        return {}
    names = [cases[0], "base", *cases[1:]]
    times: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(ROUNDS):
        with tempfile.NamedTemporaryFile() as results:
            flags = ["-N", f"--runs={SAMPLES}", f"--warmup={WARM_UP_RUNS // ROUNDS}", f"--export-json={results.name}"]
            commands = [f"awk -f {name}/loop.awk" for name in names]
            subprocess.run([program, "--style=none", *flags, *commands], cwd=folder, check=True, capture_output=True)
            for name, result in zip(names, json.loads(Path(results.name).read_text())["results"], strict=True):
                seconds = result.get("times") or [each["time_wall_clock"]["value"] for each in result["measurements"]]
                times[name] += [each * 1000 for each in seconds]
    sides = {name: Side(name, baseline({"loop": each})) for name, each in times.items()}
    return {
        case: judge(Samples(a=sides["base"], b=sides[case], paired=True), Thresholds()).benches[0] for case in cases
    }


def baseline(times: dict[str, list[float]]) -> Baseline:
    return Baseline(benches={name: Series(len(each), [1] * len(each), each) for name, each in times.items()})


def take_a_core(numbers: SimpleQueue) -> None:
    """Comparisons that run at once must not wait for each other's core."""
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[numbers.get() % len(cores)]])


def verdicts(folder: Path, args: argparse.Namespace, ends: float) -> None:
    numbers = SimpleQueue()
    for number in range(args.jobs):
        numbers.put(number)
    with ProcessPoolExecutor(args.jobs, initializer=take_a_core if args.jobs > 1 else None, initargs=[numbers]) as pool:
        # Under the load that the comparisons will run under.
        sizes = list(pool.map(calibrate, [folder / f"calibration-{number}" for number in range(args.jobs)]))
        usual, slow = (round(statistics.mean(each)) for each in zip(*sizes, strict=True))
        write_loop(folder / "base", usual)
        make_repository(folder / "unchanged", usual, usual)
        make_repository(folder / "slowed", usual, slow)
        counts = {"unchanged": args.unchanged, "slowed": args.slowed}
        cases = [[case for case, count in counts.items() if number < count] for number in range(max(counts.values()))]
        trials = {"ak": [pool.submit(with_ak, folder, each) for each in cases]}
        if args.hyperfine:
            trials["hyperfine"] = [pool.submit(with_hyperfine, folder, each, args.hyperfine, ends) for each in cases]
        print(f"{'tool':11}{'code':11}{'trials':>7}{'slower':>8}{'faster':>8}{'base ms':>9}{'median change':>15}")
        for tool, futures in trials.items():
            results = [future.result() for future in futures]
            for case in counts:
                if found := [each[case] for each in results if case in each]:
                    slower, faster = (sum(each.verdict == word for each in found) for word in ("slower", "faster"))
                    base = statistics.median(each.a.median for each in found)
                    change = statistics.median(each.paired_delta for each in found)
                    print(f"{tool:11}{case:11}{len(found):7}{slower:8}{faster:8}{base:9.2f}{change:+15.1%}", flush=True)
    print("Targets for ak: at most 1 of 200 unchanged reported, and at least 95 of 100 slowed found slower.")


def large_comparison(folder: Path) -> None:
    import msgspec

    chance = random.Random(0)
    for name in "ab":
        times = {f"bench-{number}": [chance.lognormvariate(2, 0.1) for _ in range(100)] for number in range(200)}
        (folder / f"{name}.json").write_bytes(msgspec.json.encode(baseline(times)))
    ak = str(Path(sys.executable).with_name("ak"))
    commands = [[ak, "bench", "compare", "a.json", "b.json", "--json"], [sys.executable, "-c", "import scipy.stats"]]
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    seconds: list[list[float]] = [[], []]
    for _ in range(4):  # The first compiles.
        for command, taken in zip(commands, seconds, strict=True):
            began = time.perf_counter()
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
            taken.append(time.perf_counter() - began)
            assert len(json.loads(done.stdout)["benches"]) == 200 if command[0] == ak else not done.returncode
    ours, scipy = (statistics.median(taken[1:]) for taken in seconds)
    print(
        f"200 benches of 100 samples: {ours:.2f} s; import scipy.stats: {scipy:.2f} s; {ours / scipy:.2f}× (target 3×)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--unchanged", type=int, default=200, help="comparisons of unchanged code")
    parser.add_argument("--slowed", type=int, default=100, help="comparisons with a slowdown of 10%%")
    parser.add_argument("--jobs", type=int, default=2, help="comparisons at a time; default: 2")
    parser.add_argument("--hyperfine", default=shutil.which("hyperfine"), help="its path; '' leaves it out")
    parser.add_argument("--seconds", type=float, default=400, help="start no more of hyperfine's trials after this")
    args = parser.parse_args()
    if args.hyperfine is None:
        parser.error("hyperfine is not on PATH: give --hyperfine PATH, or '' to leave it out")
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as name:
        large_comparison(Path(name))
        verdicts(Path(name).resolve(), args, began + args.seconds)
    print(f"{args.jobs} at a time on {os.cpu_count()} cores, in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
