"""Carries a fork's reports to pytest's own process, where its reporters and plugins expect them."""

from __future__ import annotations

import sys
import warnings
from typing import Any

import pytest

Event = tuple[str, Any]


class Relay:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.events: list[Event] = []

    def intercept(self) -> None:
        manager: Any = self.config.pluginmanager
        real = manager._inner_hookexec

        def call(name: str, methods: Any, arguments: Any, first_only: bool) -> Any:
            __tracebackhide__ = True
            if name == "pytest_runtest_logreport":
                self.events.append(("report", arguments["report"]))
            elif name == "pytest_warning_recorded":
                seen = arguments["warning_message"]
                kind = (seen.category.__module__, seen.category.__name__)
                self.events.append(("warning", (str(seen.message), kind, seen.filename, seen.lineno)))
            elif name not in ("pytest_runtest_logstart", "pytest_runtest_logfinish"):
                return real(name, methods, arguments, first_only)
            return []

        manager._inner_hookexec = call

    def take(self, last: bool) -> list[Event]:
        events, self.events = self.events, []
        serialize = self.config.hook.pytest_report_to_serializable
        sent = [
            (kind, _plain(serialize(config=self.config, report=value)) if kind == "report" else value)
            for kind, value in events
        ]
        if last and (measured := _coverage()) is not None:
            sent.append(("coverage", {file: set(lines) for file, lines in measured.items()}))
        return sent

    def replay(self, item: pytest.Item, events: list[Event]) -> None:
        hook = item.ihook
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for kind, value in events:
            if kind == "report":
                if isinstance(value, dict):
                    value = hook.pytest_report_from_serializable(config=self.config, data=value)
                hook.pytest_runtest_logreport(report=value)
            elif kind == "warning":
                text, (module, name), filename, line = value
                category = getattr(sys.modules.get(module), name, Warning)
                message = warnings.WarningMessage(text, category, filename, line)
                arguments = {"when": "runtest", "nodeid": item.nodeid, "location": None}
                hook.pytest_warning_recorded.call_historic(kwargs={"warning_message": message, **arguments})
            elif (measured := _coverage()) is not None:
                for file, lines in value.items():
                    measured.setdefault(file, set()).update(lines)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    def crash(self, item: pytest.Item, message: str) -> None:
        report = pytest.TestReport(item.nodeid, item.location, {}, "failed", message, "call")
        self.replay(item, [("report", report)])


def _plain(value: Any) -> Any:
    """Tests attach objects of their own to reports; those travel as text."""
    kind = type(value)
    if kind is dict:
        return {_plain(key): _plain(each) for key, each in value.items()}
    if kind in (list, tuple):
        return kind(map(_plain, value))
    return value if value is None or kind in (str, int, float, bool, bytes) else str(value)


def _coverage() -> Any:
    """The lines that coverage.py holds in memory, if it is measuring."""
    current = getattr(getattr(sys.modules.get("coverage"), "Coverage", None), "current", None)
    return getattr(getattr(current and current(), "_collector", None), "data", None)
