"""Time and peak memory of each command and stage as the repository grows tenfold, twice.

A fifth of the files are changed: half of those in a commit, half in the working tree. Each figure is one warm run.
"""

import argparse
import tempfile
from pathlib import Path

from monorepo import commit, generate, timed

SIZES = [(5_000, 50), (50_000, 500), (500_000, 5_000)]
COMMANDS = {
    "ak-diff": "ak-diff --base main > ../changes.json",
    "ak-plan": "ak-plan ../changes.json > ../plan.json",
    "ak-run": "ak-run -q ../plan.json > ../events.jsonl",
    "ak-receipt": "ak-receipt ../events.jsonl > ../receipt.json",
    "ak-report": "ak-report ../receipt.json",
    "ak-report --format html": "ak-report --format html ../plan.json",
    "ak-diff | ak-plan": "ak-diff --base main | ak-plan",
    "ak test optimize": "ak test optimize --base main",
    "ak test optimize --run": "ak test optimize --base main --run -q",
    "ak validate": "ak validate .agentkit/test-impact.json",
    "ak-discover": "ak-discover -q",
    "ak test check": "ak test check -q",
}


def change(root, count):
    files = sorted(root.glob("packages/*/src/*/*.js"))
    chosen = files[:: len(files) // count][:count]
    for number, file in enumerate(chosen[::2] + chosen[1::2]):
        if number == count // 2:
            commit(root)
        file.write_text(f"// {number}\n")


def measure(folder, sizes):
    rows = dict.fromkeys(["files, groups, changed", *COMMANDS], "")
    for files, groups in sizes:
        if not (root := folder / f"{files}/repo").exists():
            generate(root, files, groups, seed=3)
            change(root, files // 5)
        rows["files, groups, changed"] += f"{f'{files}, {groups}, {files // 5}':>24}"
        timed(COMMANDS["ak test optimize"], root)
        for name, command in COMMANDS.items():
            seconds, megabytes, _ = timed(command, root)
            rows[name] += f"{seconds:13.2f} s {megabytes:5.0f} MB"
    for name, cells in rows.items():
        print(f"{name:26}{cells}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, default=len(SIZES), help="how many of the sizes to measure")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the repositories, which take minutes to make")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.keep or Path(scratch), SIZES[: args.sizes])


if __name__ == "__main__":
    main()
