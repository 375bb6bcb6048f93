"""Audit the manifest against the repository's files, policy and metadata. Runs no test and writes nothing.

Errors could skip a test that should run: an edge or an input that the manifest lacks, tests that no group runs, a
group outside full_suite, a policy check without a group. Warnings cost time: globs that match nothing, and files that
nobody owns. --history N also plans each of the last N commits with today's manifest.

Exit status: 0 without errors; 1 with errors, or for bad input; 2 for bad arguments.

Examples:
  ak test check
  ak test check --history 100
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import ak_discover.cli
from ak.output import add_output_flags, check_outputs, deliver
from ak_core.git import find_root
from ak_manifest.flags import add_project_flags

MOST_COMMITS = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    add_project_flags(parser)
    ak_discover.cli.add_arguments(parser)
    parser.add_argument(
        "--history", type=_commits, metavar="N", help="show the share of groups that the last N commits would have run"
    )
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    check_outputs(args)
    from ak_discover.audit import audit
    from ak_discover.history import replay
    from ak_manifest.project import load_project
    from ak_plan.planner import plan

    project = load_project(find_root(), args.manifest, args.policy)
    history = replay(project, args.history, plan) if args.history else None
    return deliver(audit(project, args.script, history), args)


def _commits(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text[:9]) <= MOST_COMMITS:
        raise ArgumentTypeError(f"must be a number of commits, from 1 to {MOST_COMMITS:,}")
    return int(text)
