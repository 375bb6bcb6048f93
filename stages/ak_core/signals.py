"""Ctrl-C, TERM and HUP, outside the time that commands run (see `processes.supervise`)."""

import _thread
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

PATIENCE_SECONDS = 5


class Interrupted(BaseException):
    """Raised by a signal, so that `finally` blocks clean up. The command exits 128 + `number`."""

    def __init__(self, number: int) -> None:
        self.number = number


def stopping_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM] + ([] if under_nohup else [signal.SIGHUP])


def raise_on_signals() -> None:
    def stop(number: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
            frame = frame.f_back
        if frame:  # An exception in the middle of an import may be swallowed, or crash a native module.
            _thread.start_new_thread(_signal_again, (number,))
            return
        ignore_signals()
        raise Interrupted(number)

    for number in stopping_signals():
        signal.signal(number, stop)


def _signal_again(number: int) -> None:
    time.sleep(0.005)
    os.kill(os.getpid(), number)


def ignore_signals() -> None:
    """For the moments between a signal and the exit, in which a receipt is written and folders are removed."""
    for number in stopping_signals():
        signal.signal(number, lambda *_: None)


@contextmanager
def patience() -> Iterator[list[int]]:
    """Let a stage that reads a pipe outlive a signal for a moment, since Ctrl-C reaches the stage before it too.

    Yields the signals received. If the block has not ended a few seconds after the first, it is abandoned.
    """
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if not received:
            signal.alarm(PATIENCE_SECONDS)
        received.append(number)

    def give_up(*_: object) -> None:
        raise Interrupted(received[0])

    signal.signal(signal.SIGALRM, give_up)
    for number in stopping_signals():
        signal.signal(number, note)
    try:
        yield received
    except Interrupted:
        pass
    finally:
        signal.alarm(0)
