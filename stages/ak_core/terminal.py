"""Text for people."""

import os
from collections.abc import Sequence
from contextlib import suppress


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and a count of the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60)} s"


def write_all(descriptor: int, data: bytes) -> None:
    """Write without a buffer, so that nothing is left to fail at exit."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # Node and some CI runners hand over non-blocking pipes.
            import select

            select.select([], [descriptor], [])


def write_stdout(data: bytes) -> None:
    write_all(1, data)


def write_stderr(data: bytes) -> None:
    """Losing the reader of our diagnostics must not lose the verdict."""
    with suppress(OSError):
        write_all(2, data)


def say(line: str) -> None:
    """One line for people, on standard error."""
    write_stderr(printable(line).encode() + b"\n")


def is_live() -> bool:
    """Whether a person watches standard error, so that it may be redrawn."""
    return os.isatty(2) and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")


def wants_colour() -> bool:
    return os.isatty(1) and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")
