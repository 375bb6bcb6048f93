"""Where a command's document goes: standard output, a new file, and reports."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak_core.files import check_new, write_new
from ak_core.terminal import wants_colour, write_stdout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.base import Document


def add_output_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="save the JSON document in a new file; never replaces"
    )


def check_outputs(args: Namespace) -> None:
    """Call before any work starts."""
    if args.output:
        check_new(args.output)


def report_files(args: Namespace) -> list[Path]:
    """The files that will be written and that carry no `kind`."""
    return []


def deliver(document: Document, args: Namespace) -> int:
    """Print the document and write the files that the flags ask for. Returns the exit code."""
    from ak_documents.codec import encode

    try:
        if getattr(args, "output", None):
            write_new(args.output, encode(document))
    finally:  # A result that cannot be saved is still shown.
        if args.json:
            write_stdout(encode(document))
        else:
            from ak_report.formats import render

            write_stdout(render(document, "text", args.verbose, wants_colour()))
    return document.exit_status
