"""The plugin of a narrowed run: it selects and counts, and traces nothing. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import gc

import pytest

from . import tracebacks
from .selection import Selection, UnaffectedFunctions, waive_coverage_floor
from .startup import job
from .waves import Waves

job.restore_plugins()


class Tally:
    """Counts the tests that ran and answers ak. Under xdist, only the controller does."""

    def __init__(self) -> None:
        self.ran: set[str] = set()
        self.failed: dict[str, None] = {}
        self.failures = 0
        self.details: dict[str, object] = {}
        self.selection: Selection | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        job.hide()  # not earlier: xdist's workers need it

    def pytest_collectstart(self) -> None:
        """pytest and the first conftest.py are loaded."""
        if job.paused_gc:
            job.paused_gc = False
            gc.freeze()
            gc.enable()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.ran.add(report.nodeid)
        if report.failed:
            self.failures += 1
            self.failed[report.nodeid] = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failed[report.nodeid] = None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # A collection error, or a plugin's own verdict, such as a coverage floor.
        self.details["failed_otherwise"] = session.testsfailed > self.failures
        if self.selection is None or session.exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            return
        # xdist's controller collects nothing, so it goes by the tests that its workers ran.
        distributed = session.config.pluginmanager.hasplugin("dsession")
        if self.selection.unseen and not (distributed and self.ran) and not hasattr(session.config, "workerinput"):
            self.failed.update(self.selection.unseen)
            self.details["failed_otherwise"] = True
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            files = ", ".join(self.selection.unseen)
            print(f"\nak: pytest did not collect {files}, as it did when recorded. Run `ak test record --all`.")
        else:  # Files that might have held new tests may hold none.
            session.exitstatus = pytest.ExitCode.OK

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if not hasattr(config, "workerinput"):
            job.answer(ran=len(self.ran), failed=list(self.failed), **self.details)


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    configure(config, Tally())


def configure(config: pytest.Config, tally: Tally) -> None:
    config.pluginmanager.register(tally)
    if job.fail_fast:
        config.option.maxfail = 1
    if job.hurried:
        tracebacks.hasten()
    if job.selection is None:
        return
    waive_coverage_floor(config)
    selection = tally.selection = Selection(config, job.selection, reorder=job.fail_fast)
    config.pluginmanager.register(selection)
    if not job.record and not selection.names_tests:
        config.pluginmanager.register(UnaffectedFunctions(selection))
    distributed = hasattr(config, "workerinput") or config.getoption("dist", "no") != "no"
    unusual = selection.names_tests or config.option.collectonly or pytest.version_tuple < (8,)
    if job.fail_fast and not (job.record or distributed or unusual):
        config.pluginmanager.register(Waves(selection))
