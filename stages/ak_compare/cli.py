"""Judge what ak-bench measured: the trials of a corpus against its oracle, or timing samples against their baseline.
Runs nothing. Exits 1 for an invalid trial, a missed regression or a slowdown.

Examples:
  ak-bench corpus.json | ak-compare
  ak-bench --against origin/main | ak-compare --noise 2%
  ak-compare before.json after.json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ak_compare.timing.cli
from ak_compare.corpus.flags import add_labels_flag
from ak_compare.corpus.judge import judge
from ak_compare.corpus.replay import read_labels
from ak_core.command import run_command
from ak_core.streams import STDIN, receive, send
from ak_documents.errors import UsageError
from ak_documents.timing import Samples
from ak_documents.trials import Trials


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=STDIN, help="ak-bench's output (default: standard input)")
    parser.add_argument("second", nargs="?", type=Path, help="given two files, they are saved baselines: A, then B")
    add_labels_flag(parser)
    ak_compare.timing.cli.add_arguments(parser)


def execute(args: Namespace) -> int:
    labels = read_labels(args.e2e_labels) if args.e2e_labels else None
    measured = None if args.second else receive(args.file, Trials | Samples)
    if isinstance(measured, Trials):
        return send(judge(measured, labels))
    if labels:
        raise UsageError("--e2e-labels is for the trials of a corpus", "Leave it out for timings.")
    if measured:
        return send(ak_compare.timing.cli.compare(measured, args))
    return send(ak_compare.timing.cli.compare_files(args.file, args.second, args))


def main() -> int:
    return run_command("ak-compare", __name__)
