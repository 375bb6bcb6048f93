"""The contestants: how each records and runs, and how its exit is read.

Before every run, all tools' state is removed from the checkout and that tool's recording is put back.
"""

from __future__ import annotations

import json
import shutil
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from scratch import Checkout, Process

TOOLS = ("ak", "testmon", "difftest", "full-x", "full")
STATE = {"ak": ".agentkit/cache", "testmon": ".testmondata*", "difftest": ".pytest_cache"}
# Without forceselect, testmon runs everything in a project whose options hold -m or -k.
TESTMON = ("--testmon", "--testmon-forceselect")
RUN_FLAGS = {"testmon": (*TESTMON, "-x"), "difftest": ("--diff", "-x"), "full-x": ("-x",), "full": ()}
RECORD_FLAGS = {"testmon": TESTMON, "difftest": ("--diff-baseline",)}
# 2 and 4 are errors in collection and in conftest.py; 5 is "nothing selected".
PYTEST_OUTCOMES = {0: "passed", 5: "passed", 1: "failed", 2: "failed", 4: "failed", None: "hung"}
RECORD_TIMEOUT = 900


class Run(TypedDict):
    """`outcome` is `passed`, `failed`, or the name of whatever else happened."""

    outcome: str
    seconds: float


class Plan(TypedDict):
    """`scope` is `narrowed`, `whole` (the group), `broadened` or `error`."""

    scope: str
    tests: int | None
    reasons: list[str]


@dataclass(frozen=True)
class Contest:
    checkout: Checkout
    ak: str

    def saved(self, tool: str, revision: str) -> Path:
        return self.checkout.folder / "recordings" / tool / revision

    def recording(self, tool: str, revision: str) -> Run:
        path = self.saved(tool, revision).with_suffix(".json")
        if not path.exists():
            raise SystemExit(f"{self.checkout.folder}: {tool} has no recording of {revision}. Run the step `record`.")
        return json.loads(path.read_text())

    def record(self, tool: str, revision: str, after: str | None = None) -> Run:
        """Record the checkout as `revision`, starting from nothing or from the recording `after`.

        The recording of `full` is only its time: the median of three plain runs.
        """
        checkout, saved = self.checkout, self.saved(tool, revision)
        self.restore(tool, after)
        if tool == "ak":
            runs = [checkout.run([self.ak, "test", "record"], RECORD_TIMEOUT)]
        elif tool == "full":
            runs = [checkout.run(checkout.pytest(), RECORD_TIMEOUT) for _ in range(3)]
        else:
            runs = [checkout.run(checkout.pytest(*RECORD_FLAGS[tool], plugin=tool), RECORD_TIMEOUT)]
        shutil.rmtree(saved, ignore_errors=True)
        saved.mkdir(parents=True)
        if tool in STATE:
            copy_state(tool, checkout.root, saved)
        worst = max(runs, key=lambda run: run.code != 0)
        result = Run(outcome=pytest_outcome(worst), seconds=statistics.median(run.seconds for run in runs))
        saved.with_suffix(".log").write_text(worst.stdout + worst.stderr)
        saved.with_suffix(".json").write_text(json.dumps(result))
        return result

    def restore(self, tool: str, revision: str | None) -> None:
        # One tool's failed tests may leave files that the next would take for changes.
        self.checkout.git("clean", "-fdq")
        for pattern in STATE.values():
            for path in self.checkout.root.glob(pattern):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        if revision and tool in STATE:
            self.recording(tool, revision)
            copy_state(tool, self.saved(tool, revision), self.checkout.root)

    def run(self, tool: str, revision: str, base: str = "HEAD") -> Run:
        """One timed run of the checkout as it stands, with the recording of `revision`."""
        self.restore(tool, revision)
        if tool == "ak":
            process = self.checkout.run([self.ak, "test", "optimize", "--base", base, "--run", "--fail-fast", "--json"])
            return Run(outcome=ak_outcome(process), seconds=process.seconds)
        process = self.checkout.run(self.checkout.pytest(*RUN_FLAGS[tool], plugin=tool))
        return Run(outcome=pytest_outcome(process), seconds=process.seconds)

    def plan(self, revision: str, base: str = "HEAD") -> Plan:
        """What ak selects and why, from a process of its own that is not timed."""
        self.restore("ak", revision)
        process = self.checkout.run([self.ak, "test", "optimize", "--base", base, "--json"])
        if process.code != 0:
            return Plan(scope="error", tests=None, reasons=[process.stderr[-500:]])
        plan = json.loads(process.stdout)
        reasons = [*plan["fallback_reasons"], *(reason for group in plan["selected"] for reason in group["reasons"])]
        reasons = [": ".join(map(str, reason.values())) for reason in reasons]
        selections = [group.get("tests") for group in plan["selected"]]
        if None in selections:
            return Plan(scope="broadened" if plan["fallback_reasons"] else "whole", tests=None, reasons=reasons)
        return Plan(scope="narrowed", tests=sum(map(len, selections)), reasons=reasons)


def copy_state(tool: str, source: Path, target: Path) -> None:
    for path in source.glob(STATE[tool]):
        (shutil.copytree if path.is_dir() else shutil.copy2)(path, target / path.relative_to(source))


def pytest_outcome(process: Process) -> str:
    return PYTEST_OUTCOMES.get(process.code, f"exit {process.code}")


def ak_outcome(process: Process) -> str:
    """`failed` only if the exit status, the receipt and the group agree that tests ran and failed."""
    if process.code is None:
        return "hung"
    try:
        receipt = json.loads(process.stdout)
    except ValueError:
        return f"no receipt, exit {process.code}"
    if (process.code, receipt["status"]) == (1, "failed"):
        return "+".join(group["status"] for group in receipt["groups"]) or "no group"
    if (process.code, receipt["status"]) == (0, "passed"):
        return "passed"
    return f"{receipt['status']}, exit {process.code}"


def rotated(tools: Sequence[str], turn: int) -> list[str]:
    start = turn % len(tools)
    return [*tools[start:], *tools[:start]]
