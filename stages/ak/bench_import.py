"""Save the raw samples of another tool as a baseline, and summarise them. Benches already in it are kept.

Examples:
  hyperfine --export-json times.json './app --version'
  ak bench import hyperfine times.json --save-baseline main
  pytest --benchmark-json times.json
  ak bench import pytest-benchmark times.json --save-baseline main
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ak_bench.timing.cli
from ak.output import deliver


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("format", choices=["hyperfine", "pytest-benchmark"], help="the tool that wrote the file")
    parser.add_argument("file", type=Path, metavar="FILE", help="its JSON results; - is standard input")
    parser.add_argument("--save-baseline", required=True, metavar="NAME", help="the baseline to save them in")
    ak_bench.timing.cli.add_config_flags(parser)


def execute(args: Namespace) -> int:
    from ak_bench.timing.baselines import path_of, save
    from ak_bench.timing.config import load_config
    from ak_bench.timing.importers import import_results
    from ak_documents.timing import Samples, Side

    config = load_config(args.config, args.mode)
    target = path_of(config, args.save_baseline)
    imported = import_results(args.format, args.file)
    save(target, imported, args.quiet)
    from ak_compare.timing.judge import judge

    return deliver(judge(Samples(b=Side(args.save_baseline, imported)), config.values.render), args)
