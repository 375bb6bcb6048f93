"""Puts the selected tests in order, likeliest failures first, and gives each its nearest reason."""

import os

from ak_documents.narrowing import Narrowing
from ak_narrowing.impact_map import ImpactMap, positions, set_of, unpack
from ak_narrowing.outline import module_name

FIRST = -1
Hit = tuple[int, str, int]  # Steps from the change, a reason, and tests.
_MOST_NAMESAKES = 3
_COLLECTION_MICROSECONDS = 30_000


def arrange(
    recorded: ImpactMap, hits: list[Hit], unrecorded: dict[str, tuple[int, str]], live: int, paths: list[str]
) -> tuple[list[str], Narrowing]:
    """`unrecorded` are new tests and files. Tests outside `live` are gone."""
    ids, micros = recorded.tests, recorded.stored.microseconds
    reasons: dict[str, int] = {}
    # By file, runs of tests with one reason: steps, the reason's number, and positions.
    runs: dict[str, list[tuple[int, int, list[int]]]] = {}
    taken = 0
    for steps, reason, tests in _nearest(recorded, hits + _namesakes(recorded, hits, paths), live):
        number = reasons.setdefault(reason, len(reasons))
        taken |= tests
        while tests:
            file = ids[tests.bit_length() - 1].partition("::")[0]
            here = tests & recorded.tests_in(file)
            runs.setdefault(file, []).append((steps, number, positions(here)))
            tests ^= here
    new: dict[str, list[tuple[int, int, str]]] = {}
    for test, (steps, reason) in unrecorded.items():
        new.setdefault(test.partition("::")[0], []).append((steps, reasons.setdefault(reason, len(reasons)), test))
    edited = {recorded.test_paths.get(path) for path in paths}
    stems = {module_name(path).strip("_") for path in paths}

    def promise(file: str) -> tuple[int, bool, float, str]:
        steps = min(each[0] for each in [*runs.get(file, ()), *new.get(file, ())])
        nearest = [at for run in runs.get(file, ()) if run[0] == steps for at in run[2]]
        share = len(nearest) / (recorded.tests_in(file).bit_count() or 1)
        named = file in edited or module_name(file).removeprefix("test_").removesuffix("_test").strip("_") in stems
        cost = sum(map(micros.__getitem__, nearest)) + _COLLECTION_MICROSECONDS
        return steps, not named, cost / len(nearest) / share if nearest else 0, file

    selected: list[str] = []
    reason_of: list[int] = []
    seconds, unaffected = {}, {}
    spared = ((1 << len(ids)) - 1) & live & ~taken
    for file in sorted(runs.keys() | new.keys(), key=promise):
        selected += [test for _, _, test in new.get(file, ())]
        reason_of += [number for _, number, _ in new.get(file, ())]
        places = [at for _, _, run in runs.get(file, ()) for at in run]
        numbers = [number for _, number, run in runs.get(file, ()) for _ in run]
        if len(runs.get(file, ())) > 1:  # At equal steps the recorded order holds, for tests that rely on it.
            tiers = [steps for steps, _, run in runs[file] for _ in run]
            _, places, numbers = map(list, zip(*sorted(zip(tiers, places, numbers, strict=True)), strict=True))
        selected += map(ids.__getitem__, places)
        reason_of += numbers
        seconds[file] = sum(map(micros.__getitem__, places)) / 1e6
        unaffected[file] = (
            [ids[at][len(file) + 2 :] for at in positions(recorded.tests_in(file) & spared)] if spared else []
        )
    environment = recorded.stored.environment
    return selected, Narrowing(len(ids), spared.bit_count(), environment, list(reasons), reason_of, seconds, unaffected)


def _nearest(recorded: ImpactMap, hits: list[Hit], live: int) -> list[Hit]:
    """The hits, with each test left only in the first. Among equals, a cause shared by few tests says the most."""
    follows, found = unpack(recorded.stored.follows), []
    for steps, reason, tests in sorted(hits, key=lambda hit: (hit[0], hit[2].bit_count(), hit[1])):
        if fresh := tests & live:
            # A test that was recorded after others in one process is only known to pass after them.
            before = fresh
            while (wider := before | (before & follows) >> 1) != before:
                before = wider
            found.append((steps, reason, fresh))
            if earlier := before & live & ~fresh:
                found.append((steps, "ran before a selected test when recorded", earlier))
            live &= ~before
    return found


def _namesakes(recorded: ImpactMap, hits: list[Hit], paths: list[str]) -> list[Hit]:
    """A test whose id names a changed data file is likely to be about that file."""
    found = []
    for path in [path for path in paths if not path.endswith(".py")][:_MOST_NAMESAKES]:
        stem = os.path.basename(path).partition(".")[0]
        if len(stem) > 2 and stem in recorded.stored.tests:
            named = set_of([at for at, test in enumerate(recorded.tests) if stem in test.partition("[")[2]])
            found += [(FIRST, why, tests & named) for steps, why, tests in hits if steps == 0 and tests & named]
    return found
