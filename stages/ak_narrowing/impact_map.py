"""The impact map as stored: msgpack, decoded piece by piece as planning needs it.

A set of tests is an integer, with a bit for each position in `tests`.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, count
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Raw, Struct, msgpack

from ak_core.files import CACHE, cache_folder, write_replacing
from ak_core.source import sha256
from ak_documents.manifest import Group
from ak_narrowing.outline import Outline

V = TypeVar("V")
Packed = tuple[int, bytes]
# The last byte changes whenever the layout or the meaning of an outline does. Other maps are recorded afresh.
_MAGIC = b"ak.map\x00\x05"
_ENVIRONMENTS_KEPT = 4
UNKNOWN_IMPORTER = "?"


class NoMap(Exception):
    """Why a group has no map that can be used."""


class Module(Struct, array_like=True, gc=False):
    """A Python file that was executed or collected.

    `importer` is what first imported it while pytest collected: a test file, a folder ending in `/`, "" for the
    session, or None if only tests import it. `ran` holds, by digest, the keys that each statement depended on.
    """

    outline: Outline
    importer: str | None
    ran: dict[int, list[str]]


class Stored(Struct, kw_only=True):
    command: str
    environment: str
    rootdir: str  # pytest's, from the repository root. Test ids start there.
    patterns: list[str]
    python: int
    foreign: list[str]
    refusal: str = ""  # Why this group cannot be narrowed although it was recorded.
    ordered: list[str] = []  # Test files whose tests pass only when they run in order, in one process.
    relied_on: dict[str, Packed] = {}  # Test files, and the tests of others that need them collected.
    source: dict[str, str]  # The digest of every file in the repository.
    extras: dict[str, str]  # The same for files that tests read and Git does not list.
    test_files: dict[str, str]  # How collecting each one ended: passed, skipped, failed or pending.
    tests: str  # Ids, joined by NUL.
    microseconds: list[int]
    failed: Packed  # Also those that have not run yet.
    skipped: Packed
    follows: Packed  # Ran in one process with the test before it.
    by_file: dict[str, Packed]
    collecting: dict[str, Raw]  # The keys noted while each test file was collected; "" for the session.
    modules: dict[str, Raw]
    dependents: list[Raw]  # Key to tests.
    index: list[Raw]  # Mention or key to the modules (by position) and collected files that have it.


def pack(tests: int) -> Packed:
    shift = (tests & -tests).bit_length() - 1 if tests else 0
    data = (tests >> shift).to_bytes((tests.bit_length() - shift + 7) // 8, "little")
    return (shift, data) if len(data) < 64 else (~shift, zlib.compress(data, 1))


def unpack(packed: Packed) -> int:
    shift, data = packed
    if shift < 0:
        shift, data = ~shift, zlib.decompress(data)
    return int.from_bytes(data, "little") << shift


def positions(tests: int) -> list[int]:
    shift = max((tests & -tests).bit_length() - 1, 0)
    return list(compress(count(shift), bin(tests >> shift)[:1:-1].encode().replace(b"0", b"\0")))


def set_of(members: list[int]) -> int:
    if not members:
        return 0
    low = min(members)
    data = bytearray((max(members) - low) // 8 + 1)
    for member in members:
        data[(member - low) >> 3] |= 1 << ((member - low) & 7)
    return int.from_bytes(data, "little") << low


class Table(Generic[V]):
    """A dictionary in hashed buckets, so that a look-up decodes only one of them."""

    def __init__(self, buckets: list[Raw], decoder: msgpack.Decoder[dict[str, V]]) -> None:
        self._buckets, self._decoder = buckets, decoder
        self._decoded: dict[int, dict[str, V]] = {}

    def get(self, key: str) -> V | None:
        number = zlib.crc32(key.encode()) % len(self._buckets)
        if number not in self._decoded:
            self._decoded[number] = self._decoder.decode(self._buckets[number])
        return self._decoded[number].get(key)

    def items(self) -> Iterator[tuple[str, V]]:
        for bucket in self._buckets:
            yield from self._decoder.decode(bucket).items()

    @staticmethod
    def buckets(entries: dict[str, V]) -> list[Raw]:
        buckets: list[dict[str, V]] = [{} for _ in range(len(entries) // 32 + 1)]
        for key, value in entries.items():
            buckets[zlib.crc32(key.encode()) % len(buckets)][key] = value
        return [Raw(msgpack.encode(bucket)) for bucket in buckets]


class ImpactMap:
    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.dependents = Table(stored.dependents, msgpack.Decoder(dict[str, Packed]))
        self._index = Table(stored.index, msgpack.Decoder(dict[str, list[int]]))
        self._names = [*stored.modules, *stored.collecting]
        self._modules: dict[str, Module] = {}
        self._by_file: dict[str, int] = {}

    @cached_property
    def tests(self) -> list[str]:
        return self.stored.tests.split("\0") if self.stored.microseconds else []

    @cached_property
    def test_paths(self) -> dict[str, str]:
        """Each test file as ids spell it, by its path in the repository."""
        return {self.path_of(file): file for file in self.stored.test_files}

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.stored.source)

    def path_of(self, test_file: str) -> str:
        rootdir = self.stored.rootdir
        return test_file if rootdir == "." else os.path.normpath(f"{rootdir}/{test_file}")

    def tests_with(self, key: str) -> int:
        packed = self.dependents.get(key)
        return unpack(packed) if packed else 0

    def tests_in(self, test_file: str) -> int:
        if test_file not in self._by_file:
            self._by_file[test_file] = unpack(self.stored.by_file.get(test_file, (0, b"")))
        return self._by_file[test_file]

    def module(self, file: str) -> Module:
        if file not in self._modules:
            self._modules[file] = msgpack.decode(self.stored.modules[file], type=Module)
        return self._modules[file]

    def collecting(self, test_file: str) -> list[str]:
        return msgpack.decode(self.stored.collecting[test_file], type=list[str])

    def modules_with(self, word: str) -> list[str]:
        return [self._names[at] for at in self._index.get(word) or () if at < len(self.stored.modules)]

    def collected_with(self, key: str) -> list[str]:
        return [self._names[at] for at in self._index.get(key) or () if at >= len(self.stored.modules)]

    def knows(self, key: str) -> bool:
        return bool(self.dependents.get(key) or self._index.get(key))


def folders_of(paths: Iterable[str]) -> set[str]:
    found = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in found:
            found.add(path)
    return found


def index_word(mention: str) -> str | None:
    """The word under which the index lists a mention. A file's own globals need none."""
    if mention[0] in "=^/" or mention.endswith((":*", ":__dict__")):
        return mention
    if mention[0] in ".@":
        return mention
    return f":{mention.partition(':')[2]}" if ":" in mention else None


def command_digest(group: Group) -> str:
    return sha256(msgspec.json.encode([group.argv, os.path.normpath(group.cwd), sorted(group.env.items())]))


def _folder(group: Group) -> str:
    return f"maps/{sha256(group.id.encode())[:16]}"


def environments(root: Path, group: Group) -> list[str]:
    """The environments in which a group was recorded, the latest first."""
    try:
        return (root / CACHE / _folder(group) / "environments").read_text(errors="replace").split()
    except OSError:
        return []


def load_map(root: Path, group: Group, environment: str | None = None) -> ImpactMap:
    """The map for an environment, or the latest."""
    known = [environment] if environment else environments(root, group)
    if not known:
        raise NoMap("no recording yet")
    try:
        data = memoryview((root / CACHE / _folder(group) / f"{known[0]}.map").read_bytes())
        if data[:7] == _MAGIC[:7] and data[:8] != _MAGIC:
            raise NoMap("another version of ak made the recording")
        if data[:12] != _MAGIC + zlib.crc32(data[12:]).to_bytes(4):
            raise ValueError
        stored = msgpack.decode(data[12:], type=Stored)
    except (OSError, ValueError) as error:
        raise NoMap("the recording is damaged") from error
    if stored.command != command_digest(group):
        raise NoMap("the group's argv, cwd or env changed since the recording")
    return ImpactMap(stored)


def save_map(root: Path, group: Group, stored: Stored) -> None:
    folder, data = cache_folder(root, _folder(group)), msgpack.encode(stored)
    write_replacing(folder / f"{stored.environment}.map", _MAGIC + zlib.crc32(data).to_bytes(4) + data)
    kept = list(dict.fromkeys([stored.environment, *environments(root, group)]))[:_ENVIRONMENTS_KEPT]
    write_replacing(folder / "environments", "\n".join(kept).encode())
    for path in folder.glob("*.map"):
        if path.stem not in kept:
            path.unlink(missing_ok=True)
