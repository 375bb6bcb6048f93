"""Time the commands and Python functions of the bench config, which you must trust: this is not a sandbox.

--against times a revision too, interleaved with the working tree, so that a drifting machine raises no false alarm.
--baseline compares with samples that were saved earlier.

Exit status: 0 if nothing is slower; 1 if a bench is slower, fails, or none could be compared; 2 for bad arguments.

Examples:
  ak bench run --against origin/main --fail-above 5%
  ak bench run --save-baseline main
  ak bench run --baseline main --filter 'json/*'
"""

from argparse import ArgumentParser, Namespace

import ak_bench.timing.cli
import ak_compare.timing.cli
from ak.output import add_output_flags, check_outputs, deliver


def add_arguments(parser: ArgumentParser) -> None:
    ak_bench.timing.cli.add_arguments(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    check_outputs(args)
    return deliver(ak_compare.timing.cli.compare(ak_bench.timing.cli.measure(args), args), args)
