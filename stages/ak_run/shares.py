"""Dividing work by its expected duration, the same way on every machine."""

import heapq
from collections.abc import Mapping
from math import fsum

from ak_documents.events import Shard
from ak_documents.plan import Plan


def divide(seconds: Mapping[str, float], count: int) -> list[list[str]]:
    """`count` disjoint shares: longest item first, each to the share that is shortest so far."""
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [(0.0, 0, number) for number in range(count)]
    for name in sorted(seconds, key=lambda name: (-seconds[name], name)):
        load, size, number = loads[0]
        shares[number].append(name)
        heapq.heapreplace(loads, (load + seconds[name], size + 1, number))
    return shares


def expected_seconds(plan: Plan) -> dict[str, float]:
    """Of each selected group. One that was never timed counts as an average one."""
    timed = [entry.estimated_seconds for entry in plan.selected if entry.estimated_seconds is not None]
    usual = fsum(each / len(timed) for each in timed) if timed else 1.0  # sum() differs between Python versions.
    return {entry.id: usual if entry.estimated_seconds is None else entry.estimated_seconds for entry in plan.selected}


def selected_share(plan: Plan, shard: Shard) -> list[str]:
    """The selected groups that a shard runs, in the plan's order."""
    share = set(divide(expected_seconds(plan), shard.count)[shard.index - 1])
    return [entry.id for entry in plan.selected if entry.id in share]


def reserve_share(plan: Plan, full_suite: list[str], shard: Shard) -> list[str]:
    """The skipped groups that a shard takes on if it has a failure."""
    selected = {entry.id for entry in plan.selected}
    return [name for name in full_suite if name not in selected][shard.index - 1 :: shard.count]
