"""Sorting events into runs, and checking that the runs add up to one whole plan."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from ak_core.terminal import some
from ak_documents.base import Problem
from ak_documents.codec import decode, split_documents
from ak_documents.errors import AkError
from ak_documents.events import Attempt, Event, RunEnd, RunStart

Stream = Sequence[Event | AkError]
_JOIN = "Give ak-receipt the events of every shard of one plan, once each."


class Run(msgspec.Struct):
    start: RunStart
    attempts: list[Attempt] = []
    end: RunEnd | None = None


def read_events(raw: bytes, source: str) -> Stream:
    """The events in order, ending with an error if one cannot be read."""
    events: list[Event | AkError] = []
    for place, text in split_documents(raw, source):
        try:
            events.append(decode(text, Event, place))
        except AkError as error:
            return [*events, error]
    return events


def sort_into_runs(streams: Sequence[Stream]) -> tuple[list[Run], list[Problem]]:
    """The runs in shard order, and why they are incomplete, if they are. With no run at all, raises."""
    runs: list[Run] = []
    faults: list[AkError] = []
    for stream in streams:
        current = None
        for event in stream:
            if isinstance(event, AkError):
                faults.append(event)
            elif isinstance(event, RunStart):
                runs.append(current := Run(event))
            elif current is None or current.end:
                faults.append(AkError("an event comes outside any run", "Pass on all of ak-run's output, unchanged."))
            elif isinstance(event, Attempt):
                current.attempts.append(event)
            else:
                current.end = event
    if not runs:
        raise faults[0]
    runs.sort(key=lambda run: run.start.shard.index)
    problems = [Problem("events-damaged", fault.message, fault.hint) for fault in faults[:10]]
    return runs, problems + list(_gaps(runs))


def _gaps(runs: list[Run]) -> Iterator[Problem]:
    plan, count = runs[0].start.plan, runs[0].start.shard.count
    if any(run.start.plan != plan or run.start.shard.count != count for run in runs):
        yield Problem("shard-foreign", "the runs are of different plans, or of different numbers of shards", _JOIN)
        return
    seen = Counter(run.start.shard.index for run in runs)
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        yield Problem("shard-missing", f"missing shard: {some(missing, 10)}", _JOIN)
    if doubled := [f"{index}/{count}" for index, times in seen.items() if times > 1 or index > count]:
        yield Problem("shard-duplicated", f"duplicated shard: {some(doubled, 10)}", _JOIN)
    if cut := [f"{run.start.shard.index}/{count}" for run in runs if not run.end]:
        where = f" in shard {some(cut, 10)}" if count > 1 else ""
        yield Problem("events-cut-off", f"the events are cut off{where}", "ak-run did not finish: run it again.")
    if not (missing or doubled or cut) and all(run.end and run.end.status == "passed" for run in runs):
        ran = Counter(name for run in runs for name in {attempt.group for attempt in run.attempts})
        if wrong := [entry.id for entry in plan.selected if ran[entry.id] != 1]:
            yield Problem("group-missing", f"selected, and not run exactly once: {some(wrong, 10)}", _JOIN)
