"""Read the events of a run, or of all its shards, and write a receipt. Exits 0 only if every selected group ran
once, against the same source, and passed.

Examples:
  ak-diff --base origin/main | ak-plan | ak-run | ak-receipt --output receipt.json
  ak-receipt events-*.jsonl | ak-report
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak_core.command import run_command
from ak_core.files import check_new, write_new
from ak_core.signals import patience


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("events", nargs="*", type=Path, metavar="FILE", help="default: standard input")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also save the receipt in this new file")


def execute(args: Namespace) -> int:
    from ak_core.streams import STDIN, read_input, send, source_name
    from ak_documents.codec import encode
    from ak_receipt.fold import fold
    from ak_receipt.runs import read_events

    if args.output:
        check_new(args.output)
    streams = {}
    with patience() as signals:
        for number, path in enumerate(args.events or [STDIN]):
            streams[number, source_name(path)] = received = bytearray()
            received[:] = read_input(path, received)
    if signals and not any(streams.values()):
        return 128 + signals[0]
    receipt = fold([read_events(bytes(raw), name) for (_, name), raw in streams.items()])
    if args.output:
        write_new(args.output, encode(receipt))
    status = send(receipt)
    return 128 + signals[0] if signals else status


def main() -> int:
    return run_command("ak-receipt", __name__)
