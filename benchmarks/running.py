"""The runner's overhead for each group, the gain from two jobs, and the balance of shards."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from monorepo import commit, git, timed, write_json, write_manifest

RUN = ["ak", "test", "optimize", "--all", "--run", "--json", "-q"]


def repository(root, commands):
    root.mkdir()
    git(root, "init", "-q")
    shape = {"execution_class": "parallel-hermetic"}
    write_manifest(root, [{"id": f"g{number}", "argv": argv, **shape} for number, argv in enumerate(commands)])
    commit(root)
    return root


def median(command, root, rounds=3):
    return statistics.median(timed(command, root)[0] for _ in range(rounds))


def overhead(root):
    repository(root, [["true"]] * 500)
    began = time.perf_counter()
    for _ in range(500):
        subprocess.run(["true"], check=True)
    bare = time.perf_counter() - began
    piped = "ak-diff --all | ak-plan | ak-run -q | ak-receipt"
    for name, command in {"ak": RUN, "piped stages": piped, "ak --jobs 2": [*RUN, "--jobs", "2"]}.items():
        print(f"500 trivial groups, {name}: {(median(command, root) - bare) * 2:.1f} ms of overhead each")


def speed_up(root):
    repository(root, [[sys.executable, "-c", "sum(range(40_000_000))"]] * 8)
    pairs = [(timed(RUN, root)[0], timed([*RUN, "--jobs", "2"], root)[0]) for _ in range(3)]
    one, two = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"8 CPU-bound groups: {one:.2f} s with one job, {two:.2f} s with two: {one / two:.2f} times as fast")


def balance(root):
    """Shares come from `ak-run --shard`; their lengths are the sums of the durations that the plan was given."""
    repository(root, [["true"]] * 200)
    dice = random.Random(0)
    seconds = {f"g{number}": round(dice.lognormvariate(2, 1.2), 3) for number in range(200)}
    write_json(root / ".agentkit/cache/durations.json", seconds)
    timed("ak-diff --all | ak-plan > plan.json", root)
    runs = [timed(["ak-run", "plan.json", "-q", "--shard", f"{index}/8"], root)[2] for index in range(1, 9)]
    longest = max(sum(seconds[name] for name in json.loads(run.splitlines()[0])["groups"]) for run in runs)
    print(
        f"200 uneven groups in 8 shares: the longest is {longest / (sum(seconds.values()) / 8) - 1:.2%} over the mean"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (overhead, speed_up, balance):
            measure(Path(scratch, measure.__name__))
