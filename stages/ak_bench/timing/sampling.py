"""Taking samples: how many, in what order, and through the stopwatch."""

import json
import math
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from ak_bench.timing import stopwatch
from ak_bench.timing.tree import Command, Tree
from ak_core.event_loop import supervise
from ak_core.processes import run_process
from ak_core.progress import Step
from ak_documents.baseline import Series
from ak_documents.bench_config import Settings
from ak_documents.errors import AkError

FEWEST_SAMPLES = 10
MOST_AUTOMATIC = 300
# Each of a function's samples costs a process, so it takes fewer, longer ones.
MOST_AUTOMATIC_PROCESSES = 30
_LAST_WORDS = 2000


class BenchFailed(AkError):
    def __init__(self, command: Command, cause: str, code: int | None, said: str) -> None:
        hint = f"A failure is not a sample, so nothing was compared or saved. It ran: {command.typed}"
        super().__init__(f"{command.title}: {cause}\n{said}".rstrip(), hint, "bench-failed")
        self.command = command
        self.child_code = code


class Sampler:
    """Times benches in one tree, or in two with their samples paired."""

    def __init__(self, trees: list[Tree], settings: Settings, rounds: int, scratch: Path) -> None:
        self._trees = trees
        self._settings = settings
        self._rounds = rounds
        self._scratch = scratch
        self._counts: dict[str, int] = {}
        self._taken: dict[tuple[int, str], list[tuple[int, float]]] = {}
        self.leftovers = 0

    def probe(self, key: str) -> None:
        """Run a bench once in each tree, the last first."""
        commands = [tree.command(key, self._scratch) for tree in reversed(self._trees)]
        self._run(commands, list(range(len(commands))), 0, lambda _: None)

    def take_round(self, keys: list[str], wanted: dict[str, int], step: Step) -> None:
        """Benches that are timed together are interleaved, so that drift reaches all alike. 0 wanted is automatic."""
        commands: list[Command] = []
        places, numbers = [], []
        for key in keys:
            sides = [side for side, tree in enumerate(self._trees) if key in tree.benches]
            if key not in self._counts:
                step(f"{key}: warming up", 0)
                fitting = self._warm_up(key, [self._trees[side] for side in sides])
                self._counts[key] = wanted[key] or fitting
            shares = 1000 * self._counts[key] * self._rounds
            warm, measure = self._settings.warmup_time / shares, self._settings.measurement_time / shares
            numbers.append((self._counts[key], list(range(len(commands), len(commands) + len(sides)))))
            commands += [self._trees[side].command(key, self._scratch, warm, measure) for side in sides]
            places += [(side, key) for side in sides]
        order = interleave(numbers, random.Random())
        runs = self._run(commands, order, 0, lambda done: step(", ".join(keys), done * len(keys) / len(order)))
        for number, iterations, seconds in runs:
            self._taken.setdefault(places[number], []).append((iterations, seconds))

    def series(self, side: int) -> dict[str, Series]:
        taken = {key: self._taken[side, key] for key in self._trees[side].benches if (side, key) in self._taken}
        return {
            key: Series(len(runs), [count for count, _ in runs], [round(seconds * 1000, 6) for _, seconds in runs])
            for key, runs in taken.items()
        }

    def _warm_up(self, key: str, trees: list[Tree]) -> int:
        """Returns the samples per round that fit the measurement time."""
        commands = [tree.command(key, self._scratch) for tree in trees]
        is_function = any(command.times_itself for command in commands)
        began = time.monotonic()
        # A function warms up in each of its processes instead.
        at_least = 0 if is_function else self._settings.warmup_time * len(trees) / 1000
        runs = self._run(commands, list(range(len(trees))), at_least, lambda _: None)
        cost = (time.monotonic() - began) / len(runs) if is_function else statistics.median(run[2] for run in runs)
        budget = self._settings.measurement_time / 1000 / self._rounds
        return fitting_count(budget, cost, MOST_AUTOMATIC_PROCESSES if is_function else MOST_AUTOMATIC)

    def _run(
        self, commands: list[Command], order: list[int], at_least: float, advance: Callable[[int], None]
    ) -> list[tuple[int, int, float]]:
        if lost := next((command for command in commands if not command.program), None):
            advice = " (argv runs without a shell: give each word as its own item)" * (" " in lost.argv[0])
            raise BenchFailed(lost, f"command not found: {lost.argv[0]}{advice}", None, "")
        job = {"commands": list(map(msgspec.structs.asdict, commands)), "order": order, "at_least": at_least}
        (self._scratch / "job.json").write_text(json.dumps(job))  # Unlike msgspec, json carries any bytes.
        printed = bytearray()

        def receive(chunk: bytes) -> None:
            printed.extend(chunk)
            advance(chunk.count(b"\n"))

        argv = [sys.executable, "-I", "-S", stopwatch.__file__, str(self._scratch)]
        outcome = supervise(lambda: run_process(argv, self._scratch, os.environ, math.inf, receive))
        if outcome.exit_code != 0:
            said = printed[-_LAST_WORDS:].decode(errors="replace").rpartition("]\n")[2]
            raise AkError(f"the process that times the benches stopped: {outcome.cause}\n{said}", code="bench-failed")
        runs = [json.loads(line) for line in printed.splitlines()]
        if isinstance(failure := runs[-1], dict):
            raise BenchFailed(commands[failure["command"]], failure["cause"], failure["exit_code"], self._last_words())
        self.leftovers += outcome.leftovers
        return runs

    def _last_words(self) -> str:
        with (self._scratch / "stderr").open("rb") as file:
            file.seek(max(0, file.seek(0, 2) - _LAST_WORDS))
            return file.read(_LAST_WORDS).decode(errors="replace")


def fitting_count(budget: float, cost: float, most: int) -> int:
    return max(FEWEST_SAMPLES, min(most, int(budget / cost)))


def interleave(benches: list[tuple[int, list[int]]], chance: random.Random) -> list[int]:
    """An order for benches, each a count and the commands of its sides.

    The sides of a sample are neighbours, and each goes first in a random half of the samples. Each bench's samples
    are spread evenly over the whole.
    """
    slots = []
    for count, sides in benches:
        turns = ([sides, sides[::-1]] * count)[chance.randrange(2) :][:count]
        chance.shuffle(turns)
        slots += [((number + chance.random()) / count, turn) for number, turn in enumerate(turns)]
    return [command for _, turn in sorted(slots) for command in turn]
