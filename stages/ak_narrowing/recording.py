"""What the recorder saw, and the sets of tests that follow from it."""

from msgspec import Struct

from ak_narrowing.impact_map import ImpactMap, set_of, unpack
from ak_narrowing.snapshot import as_listed


class SeenTest(Struct, array_like=True):
    """`numbered` ids hold a position that may mean another value next time. `keys` index `Recording.keys`."""

    id: str
    outcome: str
    seconds: float
    follows: bool
    numbered: bool
    keys: list[int]


class Recording(Struct):
    """What ak_pytest's recorder reports."""

    keys: list[str]
    tests: list[SeenTest]
    collected: list[str]
    spared: list[str]
    files: dict[str, str]
    collecting: dict[str, list[str]]
    lines: list[tuple[str, int, list[str]]]
    rootdir: str
    patterns: list[str]
    foreign: list[str]
    python: int


class TestSets:
    """The tests of the new map, and for each key or state the set of those that have it."""

    def __init__(
        self, earlier: ImpactMap | None, recording: Recording, files: dict[str, str], keys: list[list[str]]
    ) -> None:
        self.ids: list[str] = []
        self.microseconds: list[int] = []
        self.sets: dict[str, int] = {}
        if earlier:
            self._carry(earlier, recording, files)
        members: dict[int | str, list[int]] = {}
        families: dict[str, list[int]] = {}
        inherited: set[int] = set()
        for test in recording.tests:
            inherited = {*inherited, *test.keys} if test.follows else set(test.keys)
            number = len(self.ids)
            for key in (*inherited, test.outcome, "follows" if test.follows else ""):
                members.setdefault(key, []).append(number)
            if test.numbered:
                families.setdefault(test.id.partition("[")[0], []).append(number)
            self.ids.append(as_listed(test.id))
            self.microseconds.append(int(test.seconds * 1e6))
        for unfinished in recording.collected[len(recording.tests) :]:
            members.setdefault("failed", []).append(len(self.ids))
            self.ids.append(as_listed(unfinished))
            self.microseconds.append(0)
        family_of = {number: family for family in families.values() for number in family}
        for noted, numbers in members.items():
            if noted not in ("follows", "passed", "") and not family_of.keys().isdisjoint(numbers):
                related = {family_of[number][0]: family_of[number] for number in numbers if number in family_of}
                numbers = [*numbers, *(number for family in related.values() for number in family)]
            for key in keys[noted] if isinstance(noted, int) else [noted] if noted not in ("passed", "") else []:
                self.sets[key] = self.sets.get(key, 0) | set_of(numbers)

    def _carry(self, earlier: ImpactMap, recording: Recording, files: dict[str, str]) -> None:
        """Keep the tests that were spared, or whose files were not collected, and close the gaps between them."""
        spared, runs = set(map(as_listed, recording.spared)), list[list[int]]()
        for number, test in enumerate(earlier.tests):
            file = test.partition("::")[0]
            if file in files and (file not in recording.files or test in spared):
                if not runs or runs[-1][1] != number:
                    runs.append([number, number, len(self.ids)])
                runs[-1][1] += 1
                self.ids.append(test)
                self.microseconds.append(earlier.stored.microseconds[number])
        stored = earlier.stored
        states = [("failed", stored.failed), ("skipped", stored.skipped), ("follows", stored.follows)]
        for key, packed in [*earlier.dependents.items(), *states]:
            tests, kept = unpack(packed), 0
            low, high = (tests & -tests).bit_length(), tests.bit_length()
            for start, end, place in runs:
                if start < high and end >= low:
                    kept |= (tests >> start & (1 << end - start) - 1) << place
            self.sets[key] = kept
        self.sets["follows"] &= ~set_of([place for _, _, place in runs])

    def by_file(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, test in enumerate(self.ids):
            found.setdefault(test.partition("::")[0], []).append(number)
        return found
