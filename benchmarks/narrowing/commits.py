"""Time and safety on the last consecutive first-parent commits of a clone that change Python.

    commits.py --clone PATH --python VENV/bin/python --pythonpath src -- PYTEST_ARGUMENTS...

That Python needs the project's test dependencies, pytest, and the plugins of the peers that are to run.

Step `record`: each tool records every commit and parent in order, each time starting from its previous recording.
Step `time`: at each commit, with bytecode compiled, each tool runs from its recording of the parent, one whole process
at a time and in rotating order. Commits where the full suite fails are set apart. testmon updates its database
within that run and ak does not, so read the times beside the cost of recording.
Step `safety`: with ak's recording of the commit itself, its changes to Python files other than tests are undone, and
ak's verdict is compared with the full suite's. This needs no quiet machine.

Exit 1 if ak's verdict ever differs from the full suite's.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from flags import benchmark_parser, program
from history import Commit, copy_history
from results import Trial, collect, load, outcome, print_slowest, print_table, print_times, print_trials
from scratch import PROSE, Checkout
from tools import STATE, Contest, rotated


def revisions(commits: Sequence[Commit]) -> dict[str, str]:
    return {id_: copy for c in commits for id_, copy in ((c.parent, c.parent_copy), (c.id, c.copy))}


def visit(checkout: Checkout, copy: str) -> None:
    checkout.reset(copy)
    # Only pytest can compile test modules, since it rewrites their assertions.
    checkout.run(checkout.pytest("--collect-only", "-q"))


def record(contest: Contest, commits: Sequence[Commit], tools: Sequence[str]) -> None:
    copies = revisions(commits)
    visit(contest.checkout, commits[0].parent_copy)
    for turn, (previous, revision) in enumerate(pairwise([None, *copies])):
        contest.checkout.reset(copies[revision])
        for tool in rotated(tools, turn):
            run = contest.record(tool, revision, after=previous)
            print(f"record {revision[:8]}: {tool} {run['outcome']} {run['seconds']:.2f}", file=sys.stderr)


def timed_trials(contest: Contest, commits: Sequence[Commit], tools: Sequence[str]) -> Iterator[Trial]:
    for turn, commit in enumerate(commits):
        visit(contest.checkout, commit.copy)
        runs = {tool: contest.run(tool, commit.parent, commit.parent_copy) for tool in rotated(tools, turn)}
        plan = contest.plan(commit.parent, commit.parent_copy) if "ak" in tools else None
        project = contest.checkout.folder.name
        yield Trial(project=project, kind="commit", name=commit.id[:8], detail=commit.subject, runs=runs, plan=plan)


def undone_trials(contest: Contest, commits: Sequence[Commit]) -> Iterator[Trial]:
    checkout = contest.checkout
    for commit in (commit for commit in commits if commit.sources):
        checkout.reset(commit.copy)
        # Staged, so that a restored file survives the cleaning between runs.
        checkout.git("restore", "--staged", "--worktree", f"--source={commit.parent_copy}", "--", *commit.sources)
        checkout.recompile(commit.sources)
        runs = {tool: contest.run(tool, commit.id) for tool in ("ak", "full-x")}
        kind = "undone" if contest.recording("ak", commit.id)["outcome"] == "passed" else "undone-red"
        name, plan = commit.id[:8], contest.plan(commit.id)
        yield Trial(project=checkout.folder.name, kind=kind, name=name, detail=commit.subject, runs=runs, plan=plan)


def print_recording_cost(contest: Contest, commits: Sequence[Commit], tools: Sequence[str], done: list[Trial]) -> None:
    plain = [trial["runs"]["full"]["seconds"] for trial in done if outcome(trial, "full") == "passed"]
    rows = [["recording", "first s", "in plain runs", "then, s a commit", "in plain runs", "not green"]]
    for tool in tools:
        runs = [contest.recording(tool, revision) for revision in revisions(commits)]
        first, later = runs[0]["seconds"], sum(run["seconds"] for run in runs[1:]) / len(commits)
        costs = (f"{first / plain[0]:.1f}", f"{later * len(plain) / sum(plain):.2f}") if plain else ("-", "-")
        red = sum(run["outcome"] != "passed" for run in runs)
        rows.append([tool, f"{first:.1f}", costs[0], f"{later:.2f}", costs[1], f"{red} of {len(runs)}"])
    print_table(rows)


def report_times(done: Sequence[Trial], slowest: int) -> bool:
    red = [trial for trial in done if outcome(trial, "full") not in ("passed", None)]
    green = [trial for trial in done if trial not in red]
    wrong = [trial for trial in green if outcome(trial, "ak") not in ("passed", None)]
    wrong += [trial for trial in red if outcome(trial, "ak") == "passed"]
    print_slowest(green, slowest)
    print_trials("Set apart: the full suite is not green", red, reasons=0)
    for scope, title in (("broadened", "Broadened"), ("whole", "Ran the whole group")):
        print_trials(title, [trial for trial in green if trial["plan"] and trial["plan"]["scope"] == scope], reasons=3)
    print_trials("ak disagrees with the full suite", wrong)
    print_times(green, expected="passed")
    return not wrong


def report_safety(done: Sequence[Trial]) -> bool:
    wrong = [trial for trial in done if outcome(trial, "ak") != outcome(trial, "full-x")]
    green = [trial for trial in done if trial["kind"] == "undone"]
    broken = [trial for trial in green if outcome(trial, "full-x") == "failed"]
    caught = sum(outcome(trial, "ak") == "failed" for trial in broken)
    print_trials("ak disagrees with the full suite, with the source change undone", wrong)
    print(f"\nSafety: {len(broken)} of {len(green)} undone commits fail the full suite; ak caught {caught}.")
    print(f"{len(done) - len(green)} more had failed when recorded. ak's verdict differs on {len(wrong)} in all.")
    return not wrong


def report(done: Sequence[Trial], slowest: int) -> bool:
    timed, undone = [t for t in done if t["kind"] == "commit"], [t for t in done if t["kind"] != "commit"]
    return all([not timed or report_times(timed, slowest), not undone or report_safety(undone)])


def main() -> int:
    parser = benchmark_parser(__doc__, ("record", "time", "safety"), ("ak", "testmon", "full"))
    add = parser.add_argument
    add("--clone", type=Path, help="any Git clone, bare or not; it is only read")
    add("--name", help="of the project and its work folder (default: the clone's folder)")
    add("--python", type=program, default=sys.executable, help="runs the project's tests")
    add("--pythonpath", default=".", help="the folder of the checkout that holds the package")
    add("--end", default="HEAD", help="the last commit")
    add("--count", type=int, default=50, help="how many commits (default: %(default)s)")
    add("--allow", nargs="+", default=PROSE, metavar="GLOB", help="the manifest's allowlist (default: %(default)s)")
    add("--timeout", type=float, default=300, help="seconds for one run (default: %(default)s)")
    add("arguments", nargs="*", help="for pytest, after --")
    options = parser.parse_args()
    if options.report:
        return not report(load(options.report), options.slowest)
    if not options.clone:
        parser.error("give --clone, or --report")
    name = options.name or options.clone.resolve().name
    folder = options.work.absolute() / "commits" / name
    checkout = Checkout(folder, Path(options.python), options.arguments, options.pythonpath, options.timeout)
    checkout.claim()
    commits = copy_history(options.clone, checkout, options.end, options.count, options.allow)
    contest, recorders = Contest(checkout, options.ak), [tool for tool in STATE if tool in options.tools]
    done = []
    if "record" in options.steps and recorders:
        record(contest, commits, recorders)
    if "time" in options.steps:
        done += collect(timed_trials(contest, commits, options.tools), options.work, f"commits-{name}", options.minutes)
    if "safety" in options.steps:
        done += collect(undone_trials(contest, commits), options.work, f"undone-{name}", None)
    agreed = report(done, options.slowest)
    print_recording_cost(contest, commits, recorders, done)
    return not agreed


if __name__ == "__main__":
    raise SystemExit(main())
