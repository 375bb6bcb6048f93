"""Measure, for ak-compare to judge. Given a corpus, try each case with and without selection, and write the trials.
Given a bench config, time its benches, and write the samples. Either runs the file's commands, which you must trust:
this is not a sandbox.

Examples:
  ak-bench corpus.json | ak-compare | ak-report
  ak-mutate --cases 20 | ak-bench | ak-compare
  ak-bench --against origin/main | ak-compare
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ak_bench.timing.cli
from ak_bench.corpus.cli import add_corpus_flags, parsed, trials_of
from ak_core.command import Parser, run_command
from ak_core.streams import STDIN, send, source_name
from ak_documents.codec import convert
from ak_documents.corpus import Corpus
from ak_documents.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, help="a corpus or a bench config (default: a pipe, else .agentkit/bench.json)"
    )
    add_corpus_flags(parser)
    ak_bench.timing.cli.add_arguments(parser)


def execute(args: Namespace) -> int:
    if args.file and args.config:
        raise UsageError("both a file and --config are given", "Name one file.")
    timing = Parser("ak-bench")
    ak_bench.timing.cli.add_arguments(timing)
    timing_flags = [name for name, default in vars(timing.parse_args([])).items() if getattr(args, name) != default]
    names_a_run = {"config", "against", "baseline", "save_baseline"} & set(timing_flags)
    file = args.file or (None if names_a_run or os.isatty(0) else STDIN)
    value = file and parsed(file)
    if file and _is_corpus(value):
        if timing_flags:
            raise UsageError(
                f"--{timing_flags[0].replace('_', '-')} is for a bench config", "Leave it out for a corpus."
            )
        return send(trials_of(convert(value, Corpus, source_name(file)), file, args))
    if args.manifest or args.pass_env or args.semantic_replay:
        message = "--manifest, --pass-env and --semantic-replay are for a corpus"
        raise UsageError(message, "Leave them out for a bench config.")
    if file == STDIN:
        return send(ak_bench.timing.cli.measure(args, value))
    args.config = args.config or file
    return send(ak_bench.timing.cli.measure(args))


def main() -> int:
    return run_command("ak-bench", __name__)


def _is_corpus(value: object) -> bool:
    """What is no object at all is refused in a corpus's terms."""
    return (
        not isinstance(value, dict) or value.get("kind") == "ak.corpus" or bool({"cases", "repetitions"} & set(value))
    )
