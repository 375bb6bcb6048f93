"""For runs that stop at the first failure: import each test file only when its turn comes."""

from __future__ import annotations

import pytest

from .selection import Selection, file_of, is_file


class Waves:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.waiting: list[pytest.Collector] = []
        self.started = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> object:
        file = file_of(collector)
        if (
            self.started
            or not is_file(collector)
            or not self.selection.rank.get(file)
            or file in self.selection.preload
        ):
            return None
        self.waiting.append(collector)
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed or not self.waiting:
            return None
        self.started = True
        self.waiting.sort(key=lambda node: self.selection.rank[file_of(node)], reverse=True)
        hook, items = session.config.hook, list(session.items)
        while True:
            # After a file's last test, what the next file does not share is torn down.
            for item, following in zip(items, [*items[1:], *self.waiting[-1:], None], strict=False):
                hook.pytest_runtest_protocol(item=item, nextitem=following)
                stop_if_asked(session)
            if not self.waiting:
                return True
            collector = self.waiting.pop()
            getattr(session, "_collection_cache", {}).pop(collector, None)
            items = list(session.genitems(collector))
            stop_if_asked(session)
            hook.pytest_collection_modifyitems(session=session, config=session.config, items=items)
            session.items.extend(items)
            session.testscollected += len(items)
            if not items:
                session._setupstate.teardown_exact(self.waiting[-1] if self.waiting else None)  # type: ignore[arg-type]


def stop_if_asked(session: pytest.Session) -> None:
    if session.shouldfail:
        raise session.Failed(session.shouldfail)
    if session.shouldstop:
        raise session.Interrupted(session.shouldstop)
