"""Runs tests in forks of the collected session, so that each pays for its own caches and fixtures.

When forks cost more than the tests in them, one fork runs several tests in a row. Each of those
then inherits the dependencies of the ones before it, which is less precise and just as safe.
"""

from __future__ import annotations

import atexit
import gc
import linecache
import os
import pickle
import random
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Generator
from resource import RUSAGE_SELF, getrusage
from time import perf_counter
from typing import Any

import pytest

from . import warmth
from .relay import Relay
from .selection import file_of
from .tracer import Tracer, exit_now, merge
from .waves import stop_if_asked

# Seconds that a recording may spend on forks and on repeated fixtures.
_ALLOWANCE = 0.5
# And this share of the tests' time.
_SHARE = 0.6
# A fork costs the system call, about twice that to exit, and this much for each page that it touches.
_PAGE_SECONDS = 5e-6
# Files are kept apart until the recording is this many seconds over its allowance.
_OVERDRAFT = 1.0
# Up to this many tests, forks are cheap enough not to be counted.
_SMALL_SUITE = 250


class Forks:
    def __init__(
        self, tracer: Tracer, done: Callable[[pytest.Item, set[str], bool], None], ordered: list[str] | None
    ) -> None:
        """`done` gets each test, its new keys, and whether it followed another in its process."""
        self.tracer, self.done, self.ordered = tracer, done, ordered
        self.credit = _ALLOWANCE
        self._quickest_fork = 1.0
        self._in_fork = self._last = self._forks_count = False
        self._started = self._fork_cost = self._shared_cost = 0.0

    def run(self, session: pytest.Session) -> None:
        items = session.items
        for name in [name for name in linecache.cache if os.path.exists(name)]:
            del linecache.cache[name]  # a test that reads source must be seen to open it
        if hasattr(session.config, "_tmp_path_factory"):
            session.config._tmp_path_factory.getbasetemp()
        self.tracer.take()
        if self.ordered is None or self._threads_matter():
            self._run_tests(items, 0, lambda i, keys: self.done(items[i], keys, i > 0))
            stop_if_asked(session)
            return
        gc.collect()
        gc.freeze()
        relay, position = Relay(session.config), 0
        while position < len(items):
            position = self._fork(items, position, relay)
            stop_if_asked(session)

    def _threads_matter(self) -> bool:
        """A fork has no threads. Libraries restart their own; the project's would be lost."""
        for thread, top in sys._current_frames().items():
            if thread != threading.get_ident():
                files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(top)]
                if any(map(self.tracer.notes.source, files)) or "-packages" not in "".join(files):
                    return True
        return False

    def _fork(self, items: list[pytest.Item], first: int, relay: Relay) -> int:
        reader, writer = os.pipe()
        sys.stdout.flush()
        sys.stderr.flush()
        state = random.getstate()
        self.tracer.own_fork, self._started = True, perf_counter()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the libraries' threads
            pid = os.fork()
        if pid == 0:
            status = 1
            try:
                os.close(reader)
                random.setstate(state)
                self._child(items, first, relay, writer)
                status = 0
            except KeyboardInterrupt:
                pass
            except BaseException:
                traceback.print_exc()
            finally:
                exit_now(status)
        self.tracer.own_fork = False
        self._quickest_fork = min(self._quickest_fork, perf_counter() - self._started)
        os.close(writer)
        position, last = first, False
        with open(reader, "rb") as pipe:
            while not last and pipe.peek(1):
                events, keys, lines, last, self.credit, warm = pickle.load(pipe)
                relay.replay(items[position], events)
                merge(self.tracer.notes.by_line, lines)
                self.done(items[position], keys, position > first)
                warmth.adopt(warm)
                position += 1
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if not last:
            relay.crash(items[position], f"the test's process ended with status {status}")
            self.done(items[position], set(), False)
            position += 1
        return position

    def _child(self, items: list[pytest.Item], first: int, relay: Relay, writer: int) -> None:
        self._in_fork = True
        self._fork_cost = min(self._quickest_fork, perf_counter() - self._started) * 3
        self._forks_count = len(items) > _SMALL_SUITE
        atexit._clear()
        self.tracer.take()
        notes, before = self.tracer.notes, warmth.mark()
        notes.by_line = {}
        relay.intercept()
        with open(writer, "wb") as pipe:

            def send(position: int, keys: set[str]) -> None:
                if self._last:
                    atexit._run_exitfuncs()
                    sys.stdout.flush()
                    sys.stderr.flush()
                warm = warmth.since(before) if self._last else ([], [])
                lines, notes.by_line = notes.by_line, {}
                events = relay.take(self._last)
                pickle.dump((events, keys, lines, self._last, self._balance(), warm), pipe)
                pipe.flush()

            self._run_tests(items, first, send)

    def _run_tests(self, items: list[pytest.Item], first: int, finish: Callable[[int, set[str]], None]) -> None:
        self.tracer.notes.in_test = True
        for position in range(first, len(items)):
            item = items[position]
            following = items[position + 1] if position + 1 < len(items) else None
            self.tracer.calls.proceed()
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._last = self._last or following is None
            finish(position, self.tracer.take())
            if self._last or item.session.shouldfail or item.session.shouldstop:
                break

    def _balance(self) -> float:
        """The credit that would be left if this fork ended now."""
        fork_cost = self._fork_cost + getrusage(RUSAGE_SELF).ru_minflt * _PAGE_SECONDS
        cost = self._shared_cost + fork_cost * self._forks_count
        return self.credit + max(perf_counter() - self._started - cost, 0) * _SHARE - cost

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        started = perf_counter()
        yield
        if fixturedef.scope != "function":
            self._shared_cost += perf_counter() - started

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, Any, None]:
        outcome = yield
        if not self._in_fork:
            return
        new_file = nextitem is None or nextitem.path != item.path
        if not new_file and file_of(item) in (self.ordered or ()):
            return
        self._last = self._balance() >= (-_OVERDRAFT if new_file else 0)
        if self._last:
            try:
                item.session._setupstate.teardown_exact(None)
            except BaseException as error:
                outcome.force_exception(error)
