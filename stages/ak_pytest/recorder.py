"""The plugin of a recording: it runs the tests and reports what each depends on. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Generator
from typing import Any

import pytest

from . import selector
from .forks import Forks
from .notes import FIXTURE, GLOBAL, MEMBER, READ
from .selection import file_of, is_file, name_of
from .startup import job
from .tracer import active as tracer

job.hide()
tracer.lead(job.folders)


class Recorder(selector.Tally):
    def __init__(self) -> None:
        super().__init__()
        self.forks = Forks(tracer, self._done, job.ordered)
        self.keys: dict[str, int] = {}  # each key is sent once, and named by its number
        self.tests: list[tuple[str, str, float, bool, bool, list[int]]] = []
        # Keys noted outside any test, by the file being collected; "" is the session itself.
        self.collecting: dict[str, set[str]] = {"": set()}
        self.files: dict[str, str] = {}  # the worst outcome of collecting each file
        self.seconds: dict[str, float] = {}
        self.skipped: set[str] = set()
        self.collected: list[str] = []

    def _flush(self, file: str) -> None:
        self.collecting.setdefault(file, set()).update(tracer.take())
        tracer.calls.proceed()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        in_file = any(map(is_file, collector.listchain()))  # type: ignore[arg-type]
        file = file_of(collector)
        self._flush("")
        outcome = yield
        # A folder's collection imports its conftest.py.
        self._flush(file if in_file else "" if file.startswith(".") else f"{file}/")
        wanted = self.selection is None or file in self.selection.wanted
        if in_file and wanted and self.files.get(file, "passed") == "passed":
            self.files[file] = "failed" if outcome.excinfo else outcome.get_result().outcome

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        self._flush("")
        self.collected = [_id(item) for item in session.items]
        option = session.config.option
        if option.collectonly or (session.testsfailed and not option.continue_on_collection_errors):
            return None
        try:
            self.forks.run(session)
        finally:
            tracer.take()
            tracer.notes.in_test, tracer.notes.finished = False, True
            tracer.calls.forked()
            tracer.calls.proceed()
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        super().pytest_runtest_logreport(report)
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + report.duration
        unfinished = report.skipped and not (hasattr(report, "wasxfail") and report.when == "call")
        if unfinished and not hasattr(report, "context"):  # a skipped subtest does not stop its test
            self.skipped.add(report.nodeid)

    def _done(self, item: pytest.Item, keys: set[str], follows: bool) -> None:
        file = tracer.notes.source(str(item.path))
        parts = name_of(item.nodeid).partition("[")[0].split("::")
        if isinstance(item, pytest.Function):
            keys |= {f"{GLOBAL}{file}\0{parts[0]}", MEMBER + parts[-1]}
        elif file:
            keys.add(READ + file)
        keys.update(FIXTURE + name for name in getattr(item, "fixturenames", ()))
        outcome = "skipped" if item.nodeid in self.skipped else "passed"
        self.tests.append(
            (
                _id(item),
                "failed" if item.nodeid in self.failed else outcome,
                self.seconds.get(item.nodeid, 0.0),
                follows,
                _numbered(item),
                [self.keys.setdefault(key, len(self.keys)) for key in keys],
            )
        )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> Generator[None, None, None]:
        tracer.notes.current.add(FIXTURE + fixturedef.argname)  # also those requested by name
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.collecting[""] |= tracer.take() | tracer.unattributed
        own, foreign = set[str](), set[str]()
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str):
                (own if tracer.notes.source(file) else foreign).add(name.partition(".")[0])
        foreign |= sys.stdlib_module_names
        self.details["recording"] = {
            "keys": list(self.keys),
            "tests": self.tests,
            "collected": self.collected,
            "spared": [_id(item) for item in self.selection.dropped] if self.selection else [],
            "files": self.files,
            "collecting": {file: list(keys) for file, keys in self.collecting.items()},
            "lines": [(*line, list(keys)) for line, keys in tracer.notes.by_line.items()],
            "rootdir": os.path.relpath(os.path.realpath(config.rootpath), job.root),
            "patterns": ["*.py"] if config.getoption("doctestmodules", False) else list(config.getini("python_files")),
            "foreign": sorted(foreign - own),
            "python": sys.version_info[1],
        }
        super().pytest_unconfigure(config)


def _id(item: pytest.Item) -> str:
    name = name_of(item.nodeid)
    return f"{file_of(item)}::{name}" if name else file_of(item)


def _numbered(item: pytest.Item) -> bool:
    """True if the id holds a parameter's position, which may mean another value next time."""
    spec = getattr(item, "callspec", None)
    return spec is not None and any(re.search(rf"(^|-){re.escape(name)}\d+($|-)", spec.id) for name in spec.params)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    """Tests are recorded one at a time, so xdist starts no workers."""
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    yield


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    recorder = Recorder()
    selector.configure(config, recorder)
    config.pluginmanager.register(recorder.forks)
