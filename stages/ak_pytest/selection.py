"""Applies a plan's selection: collects only its files, and drops only tests known to be unaffected."""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest


def file_of(node: pytest.Item | pytest.Collector) -> str:
    """A node's file, as node ids spell it."""
    path, root = str(node.path), f"{node.config.rootpath}{os.sep}"
    return path[len(root) :] if path.startswith(root) else os.path.relpath(path, root)


def name_of(nodeid: str) -> str:
    return nodeid.partition("::")[2]


class Selection:
    def __init__(self, config: pytest.Config, selection: dict[str, Any], reorder: bool) -> None:
        self.reorder = reorder
        self.unaffected: dict[str, list[str]] = selection["unaffected"]
        # Each file's selected tests, with their places in the plan.
        self.wanted: dict[str, dict[str, int]] = {}
        for rank, test in enumerate(selection["tests"]):
            file, _, name = test.partition("::")
            self.wanted.setdefault(file, {})[name] = rank
        self.rank = {file: rank for rank, file in enumerate(self.wanted)}
        self.names_tests = any("::" in argument for argument in config.args)
        self.paths: set[str] = set()
        self.preload = set(selection["preload"])
        for file in [*self.wanted, *self.preload]:
            path = os.path.normpath(config.rootpath / file)
            while path not in self.paths:
                self.paths.add(path)
                path = os.path.dirname(path)
        # Files whose recorded tests are selected, until pytest comes to them.
        self.unseen = dict.fromkeys(file for file, names in self.wanted.items() if any(names))
        self.dropped: list[pytest.Item] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # pytest 7 needs a package's __init__.py to find the files beside it.
        wanted = str(collection_path) in self.paths or collection_path.name == "__init__.py"
        return None if wanted or self.names_tests else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> object:
        """Files that the command line names bypass the hook above."""
        file = file_of(collector)
        if is_file(collector) and not self.names_tests and file not in self.wanted and file not in self.preload:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        # Plugins rename items and the project's options drop some, so look on both sides of them.
        found = {item: (file_of(item), {name_of(item.nodeid)}) for item in items}
        yield
        by_file: dict[str, set[str]] = {}
        for item in items:
            found.setdefault(item, (file_of(item), set()))[1].add(name_of(item.nodeid))
        for file, names in found.values():
            by_file.setdefault(file, set()).update(names)
        spared = {file: self._spared(file, names) for file, names in by_file.items()}
        kept: list[pytest.Item] = []
        dropped: list[pytest.Item] = []
        for item in items:
            unaffected = name_of(item.nodeid) in spared[found[item][0]]
            (dropped if unaffected else kept).append(item)

        def place(item: pytest.Item) -> tuple[int, int]:
            file = found[item][0]
            rank = self.wanted[file].get(name_of(item.nodeid), -1) if self.reorder else 0
            return self.rank[file], rank

        items[:] = sorted(kept, key=place)
        self.dropped += dropped
        if dropped:
            config.hook.pytest_deselected(items=dropped)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self.unseen.pop(file_of(collector), None)

    def _spared(self, file: str, names: set[str]) -> set[str]:
        """The tests of a file that need not run."""
        if file not in self.wanted:
            return names
        spared = set(self.unaffected.get(file, ()))
        for missing in self.wanted[file].keys() - names - {""}:
            # Its id may have passed to a sibling; with no sibling left, run all that was found in the file.
            base = missing.partition("[")[0]
            siblings = {n for n in names if n == base or n.startswith((f"{base}[", f"{base}::"))}
            spared = spared - siblings if siblings else set()
        return spared


class UnaffectedFunctions:
    """Skips parametrizing functions that have no selected test. Whatever gives one a new test also selects it."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.idle: dict[str, set[str]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[pytest.Item] | None:
        file = file_of(collector)
        if file not in self.selection.wanted:
            return []
        if file not in self.idle:
            unaffected, wanted = self.selection.unaffected.get(file, ()), self.selection.wanted.get(file, ())
            spared, selected = ({test.partition("[")[0] for test in tests} for tests in (unaffected, wanted))
            self.idle[file] = spared - selected
        outer = name_of(collector.nodeid)
        return [] if (f"{outer}::{name}" if outer else name) in self.idle[file] else None


def is_file(collector: pytest.Collector) -> bool:
    return isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)


def waive_coverage_floor(config: pytest.Config) -> None:
    """A part of the suite cannot meet a floor that was set for the whole."""
    plugin = config.pluginmanager.get_plugin("_cov")
    if plugin is not None:
        plugin.options.cov_fail_under = config.option.cov_fail_under = 0
