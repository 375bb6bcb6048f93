"""Run the groups that declare "narrow", store what each test depends on, and write one event to a line.

Recording again runs only the tests that changes have invalidated, last failures first. Commands come from the
manifest; they are repository code that you trust, and this is not a sandbox.

Examples:
  ak-record | ak-receipt
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from ak_core.command import run_command
from ak_core.git import find_root
from ak_documents.events import Event, RunEnd
from ak_manifest.flags import add_project_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="default: every group that declares narrow")
    parser.add_argument("--all", action="store_true", help="run every test, whatever earlier recordings say")
    add_project_flags(parser)


def record_as_asked(args: Namespace, emit: Callable[[Event], object]) -> RunEnd:
    from ak_manifest.project import load_project
    from ak_record.record import record

    project = load_project(find_root(), args.manifest, args.policy)
    show = "failures" if args.quiet else "commands" if args.verbose else "output"
    return record(project, emit, names=args.groups, afresh=args.all, show=show)  # type: ignore[arg-type]


def execute(args: Namespace) -> int:
    from ak_core.streams import send
    from ak_core.terminal import say

    end = record_as_asked(args, send)
    for problem in end.problems:
        say(f"ak-record: {problem.message}")
        say(f"    {problem.hint}")
    return end.exit_status


def main() -> int:
    return run_command("ak-record", __name__)
