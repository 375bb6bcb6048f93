"""Faults to try, taken in turn from each group's files and from the allowlist's."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from random import Random
from typing import NamedTuple

from ak_documents.changes import Change
from ak_manifest.project import Project
from ak_mutate.python_faults import python_faults

LARGEST_PARSED = 256 << 10  # A case holds its whole faulty file.
# No language or data format accepts this.
_BROKEN = ')]} "broken on purpose\n'
_TEST = re.compile(r"(^|[/_.-])(tests?|specs?|conftest)([/_.-]|$)")
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|c|cc|cpp|h|java|kt|rb|sh)$")
_CODE_WEIGHT = 8

Reader = Callable[[str], bytes]


class Fault(NamedTuple):
    path: str
    description: str
    text: str


def faults(project: Project, paths: Iterable[str], read: Reader, seed: int) -> Iterator[Fault]:
    """Every fault once, in an order that depends only on the files, the manifest and the seed."""
    shares: dict[str, list[str]] = {name: [] for name in project.groups}
    allowlisted: list[str] = []
    for path in sorted(filter(_may_break, paths)):
        owners, testers, known = project.claims(Change(path))
        # A path that the manifest does not account for broadens every plan, so it has nothing to show.
        groups = (owners | testers) - project.bystanders
        for share in [shares[name] for name in groups] or [allowlisted] * known:
            share.append(path)
    random, everyone = Random(seed), [*shares.values(), allowlisted]
    remaining = {path: _faults_in(path, read, seed) for share in everyone for path in share}
    turns = deque(_draw(share, remaining, random) for share in random.sample(everyone, len(everyone)))
    while turns:
        turn = turns.popleft()
        if fault := next(turn, None):
            yield fault
            turns.append(turn)


def _may_break(path: str) -> bool:
    """Not ak's settings or Git's, nor a name that a corpus cannot hold."""
    settings = path.startswith(".agentkit/") or PurePosixPath(path).name.startswith(".git")
    return not settings and path.isprintable() and "\\" not in path


def _draw(paths: list[str], remaining: dict[str, Iterator[Fault]], random: Random) -> Iterator[Fault]:
    """Code comes up more often than tests and other files, since other groups depend on code."""
    weights = {path: _CODE_WEIGHT if _CODE.search(path) and not _TEST.search(path) else 1 for path in paths}
    while weights:
        [path] = random.choices(list(weights), list(weights.values()))
        if fault := next(remaining[path], None):
            yield fault
        else:
            del weights[path]


def _faults_in(path: str, read: Reader, seed: int) -> Iterator[Fault]:
    source, found = read(path), False
    if path.endswith(".py") and len(source) <= LARGEST_PARSED:
        for description, text in python_faults(source, Random(f"{seed} {path}")):
            found = True
            yield Fault(path, description, text)
    if not found:
        # A script keeps its first line, so that it starts and then fails.
        first = source.partition(b"\n")[0].decode(errors="replace") + "\n" if source.startswith(b"#!") else ""
        yield Fault(path, "its contents are replaced with nonsense", first + _BROKEN)
