"""The matrix format: how many shards a plan is worth."""

from math import ceil

from ak_documents.matrix import Jobs, Matrix, MatrixJob
from ak_documents.plan import Plan

# A shard with less work than this spends longer on starting its machine than on its tests.
_LEAST_SECONDS = 60.0


def matrix_of(plan: Plan, most: int) -> Matrix:
    count = _shard_count(plan, most)
    jobs = [MatrixJob(index, f"{index}/{count}") for index in range(1, count + 1)]
    empty = plan.status == "executable" and not plan.selected
    return Matrix(status=plan.status, empty=empty, count=count, matrix=Jobs(jobs))


def _shard_count(plan: Plan, most: int) -> int:
    """No run ends before its longest group, so no share need be shorter. An untimed group may be long."""
    if plan.status == "blocked":
        return 1
    timed = [entry.estimated_seconds for entry in plan.selected if entry.estimated_seconds is not None]
    share = max([_LEAST_SECONDS, *timed])
    wanted = ceil(round(sum(seconds / share for seconds in timed), 6)) + len(plan.selected) - len(timed)
    return max(1, min(wanted, most))
