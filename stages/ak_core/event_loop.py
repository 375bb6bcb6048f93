"""The event loop that commands run under, and its handling of signals."""

import signal
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeVar

import anyio

from ak_core.process_tree import ProcessTree
from ak_core.signals import Interrupted, ignore_signals, stopping_signals

T = TypeVar("T")
_ahead_of_loop = False


def supervise(
    work: Callable[[], Coroutine[Any, Any, T]],
    beside: Callable[[], Coroutine[Any, Any, None]] | None = None,
    head_start: bool = False,
) -> T:
    """Run `work`, and `beside` until then. A signal cancels both, and raises Interrupted once every process has ended.

    Loading the loop takes a tenth of a short test run. With `head_start`, `work` runs without it up to its first
    `await loop_ready()`, so that the loop loads while the first command starts up.
    """
    global _ahead_of_loop
    received: list[int] = []
    results: list[T] = []
    handlers = {number: signal.signal(number, lambda each, _: received.append(each)) for number in stopping_signals()}

    async def main() -> None:
        working = anyio.CancelScope()

        async def listen() -> None:
            async for number in arrivals:
                ProcessTree.hurry = bool(received)
                received.append(number)
                working.cancel()

        with anyio.open_signal_receiver(*handlers) as arrivals:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(listen)
                tasks.start_soon(ProcessTree.reap_adopted)
                if beside:
                    tasks.start_soon(beside)
                if received:
                    working.cancel()
                with working:
                    results.append(await _resume(coroutine))
                tasks.cancel_scope.cancel()

    coroutine = work()
    try:
        if head_start:
            _ahead_of_loop = True
            coroutine.send(None)
            _ahead_of_loop = False
        anyio.run(main)
    except StopIteration as done:  # It never needed the loop.
        results.append(done.value)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None
    finally:
        _ahead_of_loop = False
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        ignore_signals()
        raise Interrupted(received[0])
    return results[0]


@types.coroutine
def loop_ready() -> Generator[None, None, None]:
    """Await this before the first use of anyio."""
    if _ahead_of_loop:
        yield


async def stop_if_cancelled() -> None:
    if not _ahead_of_loop:
        await anyio.lowlevel.checkpoint_if_cancelled()


@types.coroutine
def _resume(coroutine: Any) -> Generator[Any, Any, Any]:
    """`await` refuses a coroutine that has begun; `yield from` does not."""
    return (yield from coroutine)
