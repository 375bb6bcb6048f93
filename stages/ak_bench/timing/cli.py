"""The flags of a timing run, and ak-bench's work on a bench config."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

import ak_compare.timing.cli

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.timing import Samples


def add_config_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="default: .agentkit/bench.json")
    parser.add_argument("--mode", metavar="NAME", help="lay this one of the config's modes over it")


def add_arguments(parser: ArgumentParser) -> None:
    from ak_documents.bench_config import LONGEST_MILLISECONDS, MOST_SAMPLES

    add_config_flags(parser)
    flags = parser.add_argument_group("timing")
    other = flags.add_mutually_exclusive_group()
    other.add_argument("--against", metavar="REF", help="time this revision too, interleaved with the working tree")
    other.add_argument("--baseline", metavar="NAME", help="compare with a saved baseline")
    flags.add_argument("--save-baseline", metavar="NAME", help="save the samples; keeps benches not measured")
    flags.add_argument(
        "--filter", action="append", metavar="TEXT", help="only benches whose name has TEXT, or fits it if it has a *"
    )
    flags.add_argument(
        "--samples", type=_within(int, 0, MOST_SAMPLES), metavar="N", help="per side and round; default: 0, automatic"
    )
    flags.add_argument("--warmup", type=_within(float, 0, LONGEST_MILLISECONDS), metavar="MS", help="default: 500")
    flags.add_argument("--measure", type=_within(float, 1, LONGEST_MILLISECONDS), metavar="MS", help="default: 3000")
    ak_compare.timing.cli.add_arguments(parser)


def measure(args: Namespace, piped: object = None) -> Samples:
    """Run the benches of `args.config` or, if given, of `piped`: a config that the caller has parsed as JSON."""
    from msgspec.structs import replace

    from ak_bench.timing.config import load_config
    from ak_bench.timing.run import run

    config = load_config(args.config, args.mode, piped)
    given = {"sample_size": args.samples, "warmup_time": args.warmup, "measurement_time": args.measure}
    settings = replace(config.values.settings, **{name: value for name, value in given.items() if value is not None})
    thresholds = ak_compare.timing.cli.with_flags(config.values.render, args)
    config = replace(config, values=replace(config.values, settings=settings, render=thresholds))
    return run(config, args.filter or [], args.against, args.baseline, args.save_baseline, args.quiet)


def _within(kind: Callable[[str], float], least: int, most: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most:,}, not {text}")
        return value

    return number
