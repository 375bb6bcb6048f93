"""Compare two saved baselines. Runs nothing, and needs neither a config nor a repository.

Exit status: 0 if nothing is slower; 1 if a bench is slower in B, or none could be compared; 2 for bad arguments.

Examples:
  ak bench compare main pr
  ak bench compare main downloads/pr.json --noise 2%
"""

from argparse import ArgumentParser, Namespace

import ak_bench.timing.cli
import ak_compare.timing.cli
from ak.output import add_output_flags, check_outputs, deliver


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the earlier baseline: a name, or the path of a file")
    parser.add_argument("b", metavar="B", help="the later one")
    ak_bench.timing.cli.add_config_flags(parser)
    ak_compare.timing.cli.add_arguments(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    from ak_bench.timing.baselines import load_named_or_file
    from ak_bench.timing.config import load_config
    from ak_documents.timing import Samples

    check_outputs(args)
    config = load_config(args.config, args.mode)
    a, b = (load_named_or_file(config, word) for word in (args.a, args.b))
    return deliver(ak_compare.timing.cli.compare(Samples(a=a, b=b, thresholds=config.values.render), args), args)
