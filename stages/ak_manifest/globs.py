"""Many lists of globs, matched at once.

The patterns form a tree of path segments, which a path walks once. So the time depends on the path, not on the
number of patterns, and no pattern can make matching backtrack.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from fnmatch import translate
from functools import cache
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

MOST_ALTERNATIVES = 1000
MOST_SEGMENTS = 100
MOST_BRACES = 50
MOST_SEGMENTS_IN_ALL = 1_000_000
_FEW_WILDCARDS = 8


class GlobError(ValueError):
    """A pattern that cannot mean what its author meant. `position` is its place in its list."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(problem)
        self.hint = hint
        self.position = 0


class _Node:
    __slots__ = ("deep", "ends", "literal", "loops", "wild")

    def __init__(self, loops: bool = False) -> None:
        self.literal: dict[str, _Node] = {}
        self.wild: dict[str, _Node] = {}
        self.deep: _Node | None = None  # Where a `**` leads.
        self.loops = loops
        self.ends: list[tuple[Hashable, bool]] = []  # (key, subtracts) of each pattern that ends here.

    def child(self, segment: str) -> "_Node":
        if segment == "**":
            self.deep = self.deep or _Node(loops=True)
            return self.deep
        children = self.wild if _is_wild(segment) else self.literal
        return children.get(segment) or children.setdefault(segment, _Node())


class GlobIndex(Generic[K]):
    """Which keys' glob lists match a repository-relative path."""

    def __init__(self) -> None:
        self._root = _Node()
        self._keys: dict[Hashable, K] = {}
        self._folders: dict[str, set[_Node]] = {}
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._by_ends: dict[_Node, dict[tuple[int, int], dict[str, list[str]]]] = {}
        self._size = 0

    def add(self, key: K, patterns: list[str]) -> None:
        self._keys[key] = key
        self._folders.clear()
        self._by_ends.clear()
        if patterns and all(pattern.startswith("!") for pattern in patterns):
            raise GlobError("only subtracts, as does the rest of its list", 'Add what to subtract from, such as "**".')
        for position, pattern in enumerate(patterns):
            try:
                for segments in _alternatives(pattern.removeprefix("!")):
                    # Owning what is beneath a name takes two more, and 100 characters weigh as much as one.
                    self._size += len(segments) + 2 + sum(map(len, segments)) // 100
                    if self._size > MOST_SEGMENTS_IN_ALL:
                        limit = f"takes the patterns past the limit of {MOST_SEGMENTS_IN_ALL:,} segments in all"
                        raise GlobError(limit, "Name folders, or use *, in place of long lists and braces.")
                    node = self._root
                    for segment in segments:
                        node = node.child(segment)
                    end = (key, pattern.startswith("!"))
                    if not segments or segments[-1] != "**":
                        node.ends.append(end)
                    if not segments or not _is_wild(segments[-1]) or segments[-1] == "**":
                        (node if node.loops else node.child("**")).child("*").ends.append(end)
            except GlobError as error:
                error.position = position
                raise

    def matching(self, path: str) -> set[K]:
        folder, slash, name = _normal(path).rpartition("/")
        if (nodes := self._folders.get(folder + slash)) is None:
            nodes = self._folders[folder + slash] = self._walk(folder)
        ends = [end for node in self._step(nodes, name) for end in node.ends]
        return self._having(ends, subtracts=False) - self._having(ends, subtracts=True)

    def reaching(self, folder: str) -> set[K]:
        """The keys that may match something beneath a folder whose contents are not known."""
        nodes = self._walk(_normal(folder))
        return self._having(_ends_beneath(nodes), subtracts=False) - self._having(_total(nodes), subtracts=True)

    def covering(self, folder: str) -> set[K]:
        """The keys that match everything beneath a folder."""
        nodes = self._walk(_normal(folder))
        return self._having(_total(nodes), subtracts=False) - self._having(_ends_beneath(nodes), subtracts=True)

    def _having(self, ends: Iterable[tuple[Hashable, bool]], subtracts: bool) -> set[K]:
        return {self._keys[key] for key, negated in ends if negated == subtracts}

    def _walk(self, folder: str) -> set[_Node]:
        nodes = _with_deep([self._root])
        for segment in folder.split("/") if folder else []:
            nodes = _with_deep(self._step(nodes, segment))
        return nodes

    def _step(self, nodes: set[_Node], segment: str) -> list[_Node]:
        reached = []
        for node in nodes:
            if node.loops:
                reached.append(node)
            if child := node.literal.get(segment):
                reached.append(child)
            for pattern in node.wild if len(node.wild) <= _FEW_WILDCARDS else self._likely(node, segment):
                if pattern == "*" or self._regex(pattern).match(segment):
                    reached.append(node.wild[pattern])
        return reached

    def _likely(self, node: _Node, segment: str) -> Iterator[str]:
        """A node's wildcards whose literal start and end fit, as when each group owns its own `tests/NAME_*.py`."""
        if node not in self._by_ends:
            table = self._by_ends[node] = {}
            for pattern in node.wild:
                start, *_, end = pattern.replace("?", "*").split("*")
                table.setdefault((len(start), len(end)), {}).setdefault(start + end, []).append(pattern)
        for (before, after), patterns in self._by_ends[node].items():
            yield from patterns.get(segment[:before] + segment[len(segment) - after :], ())

    def _regex(self, pattern: str) -> re.Pattern[str]:
        if pattern not in self._compiled:
            self._compiled[pattern] = re.compile(translate(pattern.replace("[", "[[]")))
        return self._compiled[pattern]


def _with_deep(nodes: list[_Node]) -> set[_Node]:
    return {*nodes, *(node.deep for node in nodes if node.deep)}


def _total(nodes: set[_Node]) -> list[tuple[Hashable, bool]]:
    """The patterns that end in `**` from here."""
    return [end for node in nodes if node.loops and "*" in node.wild for end in node.wild["*"].ends]


def _ends_beneath(nodes: Iterable[_Node]) -> Iterator[tuple[Hashable, bool]]:
    for node in nodes:
        children = [*node.literal.values(), *node.wild.values(), *([node.deep] if node.deep else [])]
        yield from (end for child in children for end in child.ends)
        yield from _ends_beneath(children)


def _is_wild(segment: str) -> bool:
    return "*" in segment or "?" in segment


def _normal(text: str) -> str:
    """An accent matches whether it is one character or two: macOS and editors disagree."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def _alternatives(pattern: str) -> Iterator[list[str]]:
    """The segments of each brace alternative."""
    if "\\" in pattern:
        raise GlobError("has a backslash", "Separate folders with /. To match an awkward character, use ?.")
    if not pattern or pattern != pattern.strip():
        raise GlobError("is blank, or begins or ends with a space", "Remove the space, or match it with ?.")
    for text in _expand_braces(_normal(pattern)) if "{" in pattern else [pattern]:
        if text.startswith("/") or text[1:3] == ":/":
            raise GlobError("is an absolute path", "Write it relative to the repository root.")
        segments: list[str] = []
        for segment in text.split("/"):
            if segment == "..":
                raise GlobError('climbs with ".."', "Write it relative to the repository root.")
            if "**" in segment and segment != "**":
                raise GlobError("has ** inside a segment", 'Give ** a segment of its own, as in "src/**/*.py".')
            if segment not in ("", ".") and not (segment == "**" and segments[-1:] == ["**"]):
                segments.append(segment)
        if len(segments) > MOST_SEGMENTS:
            raise GlobError(f"is past the limit of {MOST_SEGMENTS} segments", "Use ** for the middle of the path.")
        yield [*segments, "**"] if text.endswith("/") and segments and segments[-1] != "**" else segments


@cache
def _expand_braces(pattern: str) -> list[str]:
    import bracex

    if pattern.count("{") > MOST_BRACES:
        raise GlobError(f"is past the limit of {MOST_BRACES} braces", "Split it into several patterns.")
    # Either slip would match nothing, and so silently turn off an owner or a check.
    if re.search(r"\{[^{},]*,[^}]*$", pattern):
        raise GlobError("opens a brace that it never closes", "Add the }, or match a literal brace with ?.")
    if any("," in inner and re.search(r"(^|,)\s|\s(,|$)", inner) for inner in re.findall(r"\{([^{}]*)", pattern)):
        raise GlobError("has a space around an alternative", "Write {a,b} without spaces, or match one with ?.")
    try:
        return [text for text in bracex.expand(pattern, limit=MOST_ALTERNATIVES) if text]
    except bracex.ExpansionLimitException as error:
        raise GlobError(f"is past the limit of {MOST_ALTERNATIVES} alternatives", "Use * in their place.") from error
