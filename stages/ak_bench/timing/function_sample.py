"""A script that takes one sample of a function: `python function_sample.py MODULE:FUNCTION WARM MEASURE FILE`.

It runs in the project's interpreter, which may be old and lack ak. It calls the function for WARM seconds, then
times it for MEASURE seconds, and writes the iterations and the seconds to FILE.
"""

from __future__ import annotations

import os
import sys
from itertools import repeat
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NO_SUCH_FUNCTION = 66


def find(target: str) -> Any:
    module, _, attributes = target.partition(":")
    try:
        __import__(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        give_up(f"{sys.executable} finds no module {module}", NO_SUCH_FUNCTION)
    found = sys.modules[module]
    for name in attributes.split("."):
        if not hasattr(found, name):
            give_up(f"{module} has no {attributes}", NO_SUCH_FUNCTION)
        found = getattr(found, name)
    return found


def give_up(message: str, code: int = 1) -> None:
    print(message, file=sys.stderr)
    sys.exit(code)


def batch_timer(function: Any) -> Callable[[int], float]:
    """Calls the function once, to see what kind it is: a coroutine or a generator that is only made does no work."""

    def plain(count: int) -> float:
        calls, call = repeat(None, count), function
        began = perf_counter()
        for _ in calls:
            call()
        return perf_counter() - began

    async def awaited(count: int) -> float:
        began = perf_counter()
        for _ in repeat(None, count):
            await function()
        return perf_counter() - began

    first = function()
    kind = type(first).__name__
    if kind in ("generator", "async_generator"):
        give_up("It gives a generator, which does no work until it is read. Time a function that reads it.")
    if kind != "coroutine":
        return plain
    import asyncio

    loop = asyncio.new_event_loop()
    loop.run_until_complete(first)
    return lambda count: loop.run_until_complete(awaited(count))


def spend(time_batch: Callable[[int], float], budget: float) -> tuple[int, float]:
    """Batches grow until the budget is spent, so that the clock is read only a few times."""
    iterations, seconds = 1, time_batch(1)
    while seconds < budget:
        count = int(iterations * min(8, (budget - seconds) / max(seconds, 1e-9))) + 1
        iterations, seconds = iterations + count, seconds + time_batch(count)
    return iterations, seconds


def main(target: str, warm: str, measure: str, result: str) -> None:
    # The checkout's code comes before any installed copy of it.
    roots = [folder for folder in (os.getcwd(), os.path.abspath("src")) if os.path.isdir(folder)]
    sys.path[:] = roots + [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    del sys.argv[1:]
    function = find(target)
    began = perf_counter()
    time_batch = batch_timer(function)
    if (rest := float(warm) - (perf_counter() - began)) > 0:
        spend(time_batch, rest)
    iterations, seconds = spend(time_batch, float(measure))
    with open(result, "w") as file:
        file.write(f"{iterations} {seconds!r}")


if __name__ == "__main__":
    main(*sys.argv[1:])
