"""Trials: stored as they finish, so that a stopped run still reports, and summed into tables."""

from __future__ import annotations

import contextlib
import json
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from tools import TOOLS, Plan, Run


class Trial(TypedDict):
    """One change, run by each tool. `detail` is an edit's diff or a commit's subject."""

    project: str
    kind: str
    name: str
    detail: str
    runs: dict[str, Run]
    plan: Plan | None


def collect(trials: Iterable[Trial], work: Path, name: str, minutes: float | None) -> list[Trial]:
    """Store trials until they end, the time is up, or SIGINT or SIGTERM arrives."""
    path = work / "results" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.jsonl"
    path.parent.mkdir(exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    done, start = [], time.monotonic()
    with path.open("w") as file, contextlib.suppress(KeyboardInterrupt):
        for trial in trials:
            done.append(trial)
            print(json.dumps(trial), file=file, flush=True)
            runs = ", ".join(f"{tool} {run['outcome']} {run['seconds']:.2f}" for tool, run in in_order(trial["runs"]))
            print(f"{len(done):3} {trial['project']} {trial['name']}: {runs}", file=sys.stderr)
            if minutes and time.monotonic() - start > minutes * 60:
                break
    print(f"\n{len(done)} trials in {time.monotonic() - start:.0f} s, stored in {path}")
    return done


def load(paths: Iterable[Path]) -> list[Trial]:
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def in_order(runs: Mapping[str, Run]) -> list[tuple[str, Run]]:
    return [(tool, runs[tool]) for tool in TOOLS if tool in runs]


def outcome(trial: Trial, tool: str) -> str | None:
    return trial["runs"][tool]["outcome"] if tool in trial["runs"] else None


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")


def ratio(trials: Sequence[Trial], tool: str, other: str) -> str:
    """Of total times, over the trials that both ran."""
    both = [trial["runs"] for trial in trials if {tool, other} <= trial["runs"].keys()]
    return f"{sum(r[tool]['seconds'] for r in both) / sum(r[other]['seconds'] for r in both):.2f}" if both else "-"


def print_times(trials: Sequence[Trial], expected: str) -> None:
    """Each tool's time, overall, by project and by kind; then every outcome other than the `expected` one."""
    tools = [tool for tool in TOOLS if any(tool in trial["runs"] for trial in trials)]
    pairs = [(tool, "full") for tool in tools if tool != "full" and "full" in tools]
    pairs += [("ak", tool) for tool in tools if tool not in ("ak", "full") and "ak" in tools]
    parts = {"all": trials}
    for key in ("project", "kind"):
        if len(values := dict.fromkeys(trial[key] for trial in trials)) > 1:
            parts |= {value: [trial for trial in trials if trial[key] == value] for value in values}
    rows = [["time", "n", "full s", *map("/".join, pairs)]]
    for label, part in parts.items():
        full = sum(trial["runs"]["full"]["seconds"] for trial in part if "full" in trial["runs"])
        rows.append([label, str(len(part)), f"{full:.0f}", *(ratio(part, *pair) for pair in pairs)])
    print_table(rows)

    wrong, title = ("passed", "missed") if expected == "failed" else ("failed", "false failures")
    selective = [tool for tool in tools if not tool.startswith("full")]
    rows = [[title, *selective]]
    for label, part in parts.items():
        outcomes = [[outcome(trial, tool) for trial in part if tool in trial["runs"]] for tool in selective]
        rows.append([label, *(f"{found.count(wrong)} of {len(found)}" for found in outcomes)])
    print_table(rows)
    for tool in tools:
        for other, times in Counter(outcome(trial, tool) for trial in trials).items():
            if other not in ("passed", "failed", None):
                print(f"{tool} neither passed nor failed: {other} ({times})")
    if scopes := Counter(trial["plan"]["scope"] for trial in trials if trial["plan"]):
        print("\nak's plans:", ", ".join(f"{times} {scope}" for scope, times in scopes.most_common()))


def print_trials(title: str, trials: Sequence[Trial], reasons: int = 6) -> None:
    if trials:
        print(f"\n{title} ({len(trials)})")
    for trial in trials:
        runs = ", ".join(f"{tool} {run['outcome']} {run['seconds']:.2f} s" for tool, run in in_order(trial["runs"]))
        lines = trial["detail"].splitlines()[:30]
        if plan := trial["plan"]:
            scope = plan["scope"] if plan["tests"] is None else f"{plan['tests']} tests"
            lines += [f"plan: {scope}", *(f"  {reason}" for reason in plan["reasons"][:reasons])]
        print(f"  {trial['project']} {trial['name']}: {runs}", *(line[:200] for line in lines), sep="\n      ")


def print_slowest(trials: Sequence[Trial], count: int) -> None:
    ran = [trial for trial in trials if "ak" in trial["runs"]]
    print_trials("Slowest for ak", sorted(ran, key=lambda trial: -trial["runs"]["ak"]["seconds"])[:count])
