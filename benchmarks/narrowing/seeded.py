"""Misses and time on the seeded edits that find_edits.py stored, and the cost of recording.

Step `record`: each tool records each unedited project from nothing, and the plain suite is timed.
Step `time`: projects take turns. Each edit is applied and compiled; then each tool runs, one whole process at a
time and in rotating order, from its recording, and stops at the first failure. `full` is the time of the unedited
suite, from `record`; `full-x` runs the edited suite with -x. A tool that misses is charged only the time it took.
When ak does not catch an edit, the full suite runs again, and if that now passes the edit is set apart as flaky.

`--tools ak` checks safety alone, and needs no quiet machine. Exit 1 unless ak caught every edit.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from edits import load_edits
from flags import benchmark_parser
from projects import PROJECTS, open_project
from results import Trial, collect, load, outcome, print_slowest, print_table, print_times, print_trials
from tools import STATE, Contest, rotated

RELEASE = "release"


def record(contests: Mapping[str, Contest], tools: Sequence[str]) -> None:
    for name, contest in contests.items():
        wanted = tools if contest.saved("full", RELEASE).exists() else ["full", *tools]
        for tool in ("full", *STATE):
            if tool in wanted and contest.record(tool, RELEASE)["outcome"] != "passed":
                raise SystemExit(f"{tool} failed on unedited {name}: see {contest.saved(tool, RELEASE)}.log")


def print_recording_cost(contests: Mapping[str, Contest], tools: Sequence[str]) -> None:
    columns = ["full", *(tool for tool in STATE if tool in tools)]
    seconds = {name: [c.recording(tool, RELEASE)["seconds"] for tool in columns] for name, c in contests.items()}
    seconds = {"all": list(map(sum, zip(*seconds.values(), strict=True))), **seconds}
    rows = [[name, f"{full:.2f}", *(f"{s / full:.1f}" for s in rest)] for name, (full, *rest) in seconds.items()]
    print_table([["recording, in plain runs", "plain s", *columns[1:]], *rows])


def trials(contests: Mapping[str, Contest], options: argparse.Namespace) -> Iterator[Trial]:
    queues = []
    for name, contest in contests.items():
        if not (edits := load_edits(contest.checkout, options.seed)):
            raise SystemExit(f"{name} has no edits from seed {options.seed}. Run find_edits.py --seed {options.seed}.")
        queues.append([(name, index, edit) for index, edit in enumerate(edits) if edit.kind in options.kinds])
    turns = [turn for each in zip_longest(*queues) for turn in each if turn]
    tools = [tool for tool in options.tools if tool != "full"]
    for name, index, edit in turns[options.skip :][: options.limit]:
        contest, checkout = contests[name], contests[name].checkout
        diff, runs, plan = edit.diff(checkout), {"full": contest.recording("full", RELEASE)}, None
        try:
            edit.apply(checkout)
            for tool in rotated(tools, index + list(contests).index(name)):
                runs[tool] = contest.run(tool, RELEASE)
            if "ak" in tools:
                plan = contest.plan(RELEASE)
                if runs["ak"]["outcome"] != "failed":
                    runs["full-x"] = contest.run("full-x", RELEASE)
        finally:
            checkout.reset()
        yield Trial(project=name, kind=edit.kind, name=f"#{index} {edit.operator}", detail=diff, runs=runs, plan=plan)


def report(done: Sequence[Trial], slowest: int) -> bool:
    flaky = [trial for trial in done if outcome(trial, "full-x") == "passed"]
    sound = [trial for trial in done if trial not in flaky]
    uncaught = [trial for trial in sound if outcome(trial, "ak") not in ("failed", None)]
    print_slowest(sound, slowest)
    print_trials("Set apart: the full suite passed this time", flaky)
    print_trials("Not caught by ak", uncaught)
    print_times(sound, expected="failed")
    return bool(sound) and not uncaught


def main() -> int:
    parser = benchmark_parser(__doc__, ("record", "time"), ("ak", "testmon", "difftest", "full-x", "full"))
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--kinds", nargs="+", choices=(kinds := ("body", "module", "data")), default=kinds)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N edits")
    parser.add_argument("--limit", type=int, metavar="N", help="run at most N edits")
    options = parser.parse_args()
    if options.report:
        return not report(load(options.report), options.slowest)
    contests = {name: Contest(open_project(name, options.work), options.ak) for name in options.projects}
    if "record" in options.steps:
        record(contests, options.tools)
    print_recording_cost(contests, options.tools)
    if "time" not in options.steps:
        return 0
    done = collect(trials(contests, options), options.work, f"seeded-{options.seed}", options.minutes)
    return not report(done, options.slowest)


if __name__ == "__main__":
    raise SystemExit(main())
