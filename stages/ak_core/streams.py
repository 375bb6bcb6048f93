"""A stage's standard input and output."""

import os
from pathlib import Path
from typing import Any

from ak_core.terminal import write_stdout
from ak_documents.base import Document
from ak_documents.codec import MIB, STREAM_LIMIT, decode, encode, read_bytes, shown
from ak_documents.errors import AkError, UsageError

STDIN = Path("-")


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else shown(path)


def read_input(path: Path, into: bytearray | None = None) -> bytes:
    """All of a file, or of standard input for `-`. `into` keeps what arrived, should a signal end the wait."""
    if path != STDIN:
        return read_bytes(path, STREAM_LIMIT)
    if os.isatty(0):
        raise UsageError("no input: standard input is a terminal", "Pipe a document in, or name a file. See --help.")
    received = bytearray() if into is None else into
    while chunk := os.read(0, MIB):
        received += chunk
        if len(received) > STREAM_LIMIT:
            raise AkError(f"standard input: larger than the limit of {STREAM_LIMIT // MIB} MiB", code="too-large")
    return bytes(received)


def receive(path: Path, shape: Any) -> Any:
    """The document that the stage before wrote. `shape` is a document type or a union of them."""
    return decode(read_input(path), shape, source_name(path))


def send(document: Document) -> int:
    """Write a document for the next stage, and return the exit code that goes with it."""
    write_stdout(encode(document))
    return document.exit_status
