"""Run the groups that declare "narrow": "pytest", and store what each test depends on in .agentkit/cache/.

Plans then select single tests inside those groups. This is a real test run, with a receipt. Recording again runs
only the tests that changes have invalidated, last failures first. It executes the manifest's commands, which you
must trust: it is not a sandbox.

Exit status: 0 if the tests passed and were recorded; 1 for bad input, or a failed or stale run; 2 for bad arguments.

Examples:
  ak test record
  ak test record --all --output receipt.json
"""

from argparse import ArgumentParser, Namespace

import ak_record.cli
from ak.output import add_output_flags, check_outputs, deliver
from ak_documents.events import Event


def add_arguments(parser: ArgumentParser) -> None:
    ak_record.cli.add_arguments(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    from ak_receipt.fold import fold

    check_outputs(args)
    events: list[Event] = []
    end = ak_record.cli.record_as_asked(args, events.append)
    status = deliver(fold([events]), args)
    return end.exit_status or status
