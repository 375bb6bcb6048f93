"""Build a corpus from this repository, for `ak test benchmark` to answer: would ak miss a bug here?

Small seeded faults are spread over the groups and the allowlist. Each is tried in a copy of the head commit by running
every group, which tells what it breaks; one that is harmless, hangs or is flaky is dropped and counted. A case costs
two runs of every group. The checkout is only read. The manifest's commands run on faulty code: this is not a sandbox.

The corpus is saved as --output, by default corpus.json. With --json alone it is only printed.

Exit status: 0 if a corpus was made; 1 if a group fails without a fault, no fault made a case, or for bad input; 2 for
bad arguments.

Examples:
  ak test corpus --cases 20 --seed 1 --output corpus.json
  ak test corpus --setup "npm run build" --borrow
"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ak_mutate.cli
from ak.output import add_output_flags, check_outputs, deliver
from ak_core.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    ak_mutate.cli.add_arguments(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    if not args.output and not args.json:
        args.output = Path("corpus.json")
    check_outputs(args)
    status = deliver(ak_mutate.cli.corpus_from(args, args.output and args.output.parent), args)
    if not args.quiet and not args.json:
        passed = [word for name in args.pass_env for word in ("--pass-env", name)]
        say(f"Next: {shlex.join(['ak', 'test', 'benchmark', str(args.output), *passed])}")
    return status
