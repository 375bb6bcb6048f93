"""Write what changed between a base and the checkout: commits since the merge base, then staged, unstaged and
untracked files. Reads Git and writes nothing to the repository.

Examples:
  ak-diff --base origin/main
  ak-diff --base origin/main | ak-plan | ak-run | ak-receipt | ak-report
"""

from argparse import ArgumentParser, Namespace

from ak_core.command import run_command
from ak_core.git import find_root
from ak_diff.query import ChangesQuery
from ak_documents.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REV", help="the branch, tag or commit to compare with (required)")
    parser.add_argument("--head", metavar="REV", default="HEAD", help="default: HEAD; local changes count too")
    parser.add_argument("--all", action="store_true", help="ask for the full suite; needs no --base")


def start(args: Namespace) -> ChangesQuery:
    if args.base is None and not args.all:
        raise UsageError("--base is required", "Name what to compare with, as in --base origin/main, or pass --all.")
    return ChangesQuery(find_root(), args.base, args.head, args.all)


def execute(args: Namespace) -> int:
    query = start(args)
    from ak_core.streams import send

    return send(query.result())


def main() -> int:
    return run_command("ak-diff", __name__)
