"""Show a plan, a receipt or a comparison. Exits 1 if the document holds a failed verdict.

Examples:
  ak-diff --base origin/main | ak-plan | ak-report
  ak-report receipt.json --format markdown >> "$GITHUB_STEP_SUMMARY"
  ak-report comparison.json --format html > /tmp/comparison.html
  ak-report plan.json --format matrix --max-shards 4
"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from ak_core.command import run_command
from ak_core.signals import patience
from ak_core.terminal import wants_colour, write_stdout
from ak_report.formats import FORMATS, MOST_SHARDS, render


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("document", nargs="?", type=Path, default=Path("-"), help="default: standard input")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    limit = f"the most shards that a matrix may have (default: {MOST_SHARDS})"
    parser.add_argument("--max-shards", type=_shard_limit, default=MOST_SHARDS, metavar="N", help=limit)


def execute(args: Namespace) -> int:
    from ak_core.streams import read_input, source_name
    from ak_documents.schemas import decode_any

    raw = b""
    with patience() as signals:
        raw = read_input(args.document)
    if signals and not raw:
        return 128 + signals[0]
    document = decode_any(raw, source_name(args.document))
    write_stdout(render(document, args.format, args.verbose, wants_colour(), args.max_shards))
    return 128 + signals[0] if signals else document.exit_status


def main() -> int:
    return run_command("ak-report", __name__)


def _shard_limit(text: str) -> int:
    """GitHub Actions refuses a matrix of more than 256 jobs."""
    if not re.fullmatch(r"[0-9]{1,3}", text) or not 1 <= int(text) <= 256:
        raise ArgumentTypeError(f'"{text}" is not a number from 1 to 256')
    return int(text)
