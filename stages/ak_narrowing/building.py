"""Builds a map from what the recorder saw, on top of the map that it was asked to bring up to date."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Raw, msgpack

from ak_narrowing.analysis import Analysis, Unreadable
from ak_narrowing.impact_map import (
    UNKNOWN_IMPORTER,
    ImpactMap,
    Module,
    Stored,
    Table,
    folders_of,
    index_word,
    pack,
    set_of,
)
from ak_narrowing.outline import Outline, top_name
from ak_narrowing.recording import Recording, TestSets
from ak_narrowing.snapshot import as_listed, extra_digests
from ak_narrowing.surroundings import reliances
from ak_pytest.notes import CALL, EXISTS, GLOBAL, LISTED, MODULE, OPAQUE, READ


class Builder:
    """With `earlier`, tests and modules that the recording left alone are taken from that map."""

    def __init__(self, root: Path, recording: Recording, source: dict[str, str], earlier: ImpactMap | None) -> None:
        self.root, self.recording, self.source, self.earlier = root, recording, source, earlier
        self.foreign = frozenset([*recording.foreign, *(earlier.stored.foreign if earlier else ())])
        self.refusal = ""
        self.modules: dict[str, Module] = {}
        self._analyses: dict[str, Analysis | None] = {}
        self._resolved: dict[str, list[str]] = {}
        self._read: set[str] = set()

    def build(self, command: str, environment: str, began: float) -> Stored:
        recording, earlier = self.recording, self.earlier
        self._carry_modules()
        collecting = self._collecting()
        for file, line, keys in recording.lines:
            self._line(as_listed(file), line, self._keys(keys), collecting)
        files = {**(earlier.stored.test_files if earlier else {}), **recording.files}
        files = {
            as_listed(file): outcome
            for file, outcome in files.items()
            if (self.root / recording.rootdir / file).exists()
        }
        if any("\ufffd" in file for file in files):
            self.refusal = "the name of a test file is not UTF-8"
        collecting = {file: keys for file, keys in collecting.items() if not file or file in files}
        tests = TestSets(earlier, recording, files, [self._keys([key]) for key in recording.keys])
        index: dict[str, list[int]] = {}
        for number, words in enumerate([*map(_words, self.modules.values()), *collecting.values()]):
            for word in words:
                index.setdefault(word, []).append(number)
        outside = (
            ({*self._read, *self.modules, *(earlier.stored.extras if earlier else ())})
            - self.source.keys()
            - folders_of(self.source)
        )
        inputs = [
            path
            for path in sorted(outside)
            if path in self.modules or not _is_output(self.root / path.rstrip("/"), began)
        ]
        stored = Stored(
            command=command,
            environment=environment,
            rootdir=recording.rootdir,
            patterns=recording.patterns,
            python=recording.python,
            foreign=sorted(self.foreign),
            refusal=self.refusal,
            source=self.source,
            extras=dict.fromkeys(inputs, "") | extra_digests(self.root, inputs),
            test_files=files,
            tests="\0".join(tests.ids),
            microseconds=tests.microseconds,
            failed=pack(tests.sets.pop("failed", 0)),
            skipped=pack(tests.sets.pop("skipped", 0)),
            follows=pack(tests.sets.pop("follows", 0)),
            by_file={file: pack(set_of(members)) for file, members in tests.by_file().items()},
            collecting={file: Raw(msgpack.encode(sorted(keys))) for file, keys in collecting.items()},
            modules={file: Raw(msgpack.encode(module)) for file, module in self.modules.items()},
            dependents=Table.buckets({key: pack(members) for key, members in tests.sets.items() if members}),
            index=Table.buckets(index),
        )
        if not self.refusal:
            stored.relied_on = reliances(self.root, ImpactMap(stored))
        return stored

    def _analysis(self, file: str) -> Analysis | None:
        """Also enters the file in `modules`. None for a file that a test made and removed, or that is not Python."""
        if file not in self._analyses:
            self._analyses[file] = None
            try:
                if file.endswith(".py"):
                    analysis = self._analyses[file] = Analysis(file, (self.root / file).read_bytes(), self.foreign)
                    self.modules.setdefault(file, Module(analysis.outline, None, {})).outline = analysis.outline
            except OSError:
                pass
            except Unreadable as error:
                self.refusal = (
                    f"ak cannot parse {file} ({error}); install ak with Python 3.{self.recording.python} or later"
                )
        return self._analyses[file]

    def _carry_modules(self) -> None:
        earlier = self.earlier
        for file in earlier.stored.modules if earlier else ():
            if earlier and (self.root / file).is_file():
                module = self.modules[file] = earlier.module(file)
                if module.importer in self.recording.files:
                    module.importer = UNKNOWN_IMPORTER  # Until this recording shows that it still is.
                if earlier.stored.source.get(file, "") != self.source.get(file):
                    self._analysis(file)
                    digests = {statement.digest for statement in module.outline.statements}
                    module.ran = {digest: keys for digest, keys in module.ran.items() if digest in digests}

    def _collecting(self) -> dict[str, set[str]]:
        earlier, recording = self.earlier, self.recording
        found = (
            {file: set(earlier.collecting(file)) for file in earlier.stored.collecting} if earlier else {"": set[str]()}
        )
        for owner, noted in recording.collecting.items():
            keys = set(self._keys(noted))
            for key in [key for key in keys if key.startswith(MODULE)]:
                keys.remove(key)
                self.modules[key[len(MODULE) :]].importer = as_listed(owner)
            if owner in recording.files:
                found[as_listed(owner)] = keys
            else:  # A folder, the session, or a file that was collected only for what it imports.
                found.setdefault("" if owner.endswith("/") else as_listed(owner), set()).update(keys)
        for file in recording.files:  # Not Python, a link, or too broken to run: followed as text.
            path = as_listed(os.path.normpath(f"{recording.rootdir}/{file}"))
            if path not in self.modules:
                real = as_listed(os.path.relpath(os.path.realpath(self.root / path), self.root))
                found.setdefault(as_listed(file), set()).update((READ + path, READ + real))
        return found

    def _line(self, file: str, line: int, keys: list[str], collecting: dict[str, set[str]]) -> None:
        analysis = self._analysis(file)
        if analysis is None:
            return
        # The last statement that spans the line is the innermost; several may share one line.
        spanning = [
            pair for pair in zip(analysis.outline.statements, analysis.statement_lines, strict=True) if line in pair[1]
        ]
        if not spanning:
            collecting[""].update(key for key in keys if key == OPAQUE or key.startswith((CALL, READ)))
        ran = self.modules[file].ran
        for statement, lines in spanning:
            if lines.start == spanning[-1][1].start or (lines.stop == line + 1 and len(lines) == 1):
                ran[statement.digest] = sorted({*ran.get(statement.digest, ()), *keys})

    def _keys(self, noted: Iterable[str]) -> list[str]:
        """Keys as the map holds them: with functions by name, not by line."""
        for key in noted:
            if key not in self._resolved:
                self._resolved[key] = self._resolve(as_listed(key))
        return [each for key in noted for each in self._resolved[key]]

    def _resolve(self, key: str) -> list[str]:
        if key.startswith((READ, EXISTS, LISTED)):
            self._read.add(key[len(READ) :] + "/" * key.startswith(LISTED))
        if not key.startswith((CALL, MODULE)):
            return [key]
        _, file, *place = key.split("\0")
        analysis = self._analysis(file)
        if analysis is None:
            return self._resolve(READ + file)
        if not place:
            return [key]
        line, name = int(place[0]), place[1]
        functions = analysis.function_lines
        named = [
            each
            for each, (first, _) in functions.items()
            if first == line and top_name(each.rpartition(".")[2]) == name
        ]
        # Otherwise a lambda, a comprehension or a local class: part of whatever holds it.
        found = named or [each for each, (_, body) in functions.items() if line in body]
        if found:
            return [f"{CALL}{file}\0{each}" for each in found]
        if name.isidentifier() and not any(name in each.binds for each in analysis.outline.statements):
            return self._resolve(READ + file)  # Compiled from other text under this file's name.
        pairs = zip(analysis.outline.statements, analysis.statement_lines, strict=True)
        return [
            f"{GLOBAL}{file}\0{bound}"
            for each, lines in pairs
            if line in lines and not each.scope
            for bound in each.binds
        ]


def _words(module: Module) -> set[str]:
    outline: Outline = module.outline
    mentions = {word for each in outline.functions.values() for word in each.mentions}
    mentions.update(word for each in outline.statements for word in each.mentions | each.weak)
    return set(filter(None, map(index_word, mentions))).union(*module.ran.values())


def _is_output(path: Path, began: float) -> bool:
    """Whether an ignored file is made by tests or by installing, and so differs between clones to no effect."""
    try:
        return path.name in ("PKG-INFO", "METADATA", "SOURCES.txt") or path.stat().st_mtime >= began
    except OSError:
        return False
