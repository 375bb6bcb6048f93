"""Show a plan, a receipt or a comparison. Exits 1 if the document holds a failed verdict.

Examples:
  ak-diff --base origin/main | ak-plan | ak-report
  ak-report receipt.json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak_core.command import run_command
from ak_core.signals import patience
from ak_core.streams import read_input, source_name
from ak_core.terminal import wants_colour, write_stdout
from ak_documents.schemas import decode_any
from ak_report.formats import FORMATS, render


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("document", nargs="?", type=Path, default=Path("-"), help="default: standard input")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")


def execute(args: Namespace) -> int:
    raw = b""
    with patience() as signals:
        raw = read_input(args.document)
    if signals and not raw:
        return 128 + signals[0]
    document = decode_any(raw, source_name(args.document))
    write_stdout(render(document, args.format, args.verbose, wants_colour()))
    return 128 + signals[0] if signals else document.exit_status


def main() -> int:
    return run_command("ak-report", __name__)
