"""Planning time beside Turborepo and Nx, on generated monorepos.

Every tool is warmed once, then the tools take turns. Times are medians of whole processes. Turborepo is started
as users start it, through its npm launcher, and also as the bare binary. The selections must agree.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from monorepo import ENVIRONMENT, generate, timed

SIZES = [(1_000, 20), (50_000, 500)]


def tools(modules):
    """Each tool's command, and how to read its selection."""

    def ours(output):
        return {entry["id"] for entry in json.loads(output)["selected"]}

    def turbos(output):
        return set(json.loads(output)["packages"]) - {"//"}

    turbo = ["run", "test", "--affected", "--dry=json"]
    (binary,) = modules.glob("@turbo/*/bin/turbo")
    return {
        "ak": (["ak", "test", "optimize", "--base", "main", "--json"], ours),
        "ak-diff | ak-plan": ("ak-diff --base main | ak-plan", ours),
        "turbo": ([modules / ".bin/turbo", *turbo], turbos),
        "turbo binary": ([binary, *turbo, "--skip-infer"], turbos),
        "nx": ([modules / ".bin/nx", "show", "projects", "--affected", "--base=main", "--json"], json.loads),
    }


def measure(root, modules, rounds):
    (root / "node_modules").symlink_to(modules)
    commands = tools(modules)
    selections = {name: set(read(timed(command, root)[2])) for name, (command, read) in commands.items()}
    if any(selection != selections["ak"] for selection in selections.values()) or not selections["ak"]:
        raise SystemExit(f"the selections differ: {selections}")
    samples = {name: [] for name in commands}
    for _ in range(rounds):
        for name, (command, _) in commands.items():
            samples[name].append(timed(command, root)[:2])
    medians = {name: statistics.median(seconds for seconds, _ in each) for name, each in samples.items()}
    print(f"  all select the same {len(selections['ak'])} groups")
    for name, median in medians.items():
        memory = max(megabytes for _, megabytes in samples[name])
        print(f"  {name:18} {median * 1000:7.0f} ms {memory:6.0f} MB   ak takes {medians['ak'] / median:.2f} of this")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modules", type=Path, help="a node_modules that holds turbo and nx (default: install them)")
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not args.modules:
            install = ["npm", "install", "--silent", "--no-audit", "--prefix", scratch, "turbo", "nx"]
            subprocess.run(install, env=ENVIRONMENT, check=True)
        for files, packages in SIZES:
            print(f"{files:,} files in {packages} groups")
            generate(root := Path(scratch, f"sizes/{files}"), files, packages)
            measure(root, (args.modules or Path(scratch, "node_modules")).resolve(), args.rounds)


if __name__ == "__main__":
    main()
