"""Read changes and write a plan: the groups to run, the groups to skip, and the reasons. Runs nothing and writes
nothing to the repository. Exits 1 if a required check has no group, which blocks the plan.

Examples:
  ak-diff --base origin/main | ak-plan > plan.json
  ak-plan changes.json --evidence evidence.json | ak-report
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak_core.command import run_command
from ak_core.git import find_root
from ak_manifest.flags import add_project_flags


def add_planning_flags(parser: ArgumentParser) -> None:
    add_project_flags(parser)
    parser.add_argument("--evidence", type=Path, metavar="FILE", help="groups to add and rank, as JSON (at most 1 MiB)")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("changes", nargs="?", type=Path, default=Path("-"), help="default: standard input")
    add_planning_flags(parser)
    parser.add_argument("--all", action="store_true", help="add the full suite, whatever changed")


def execute(args: Namespace) -> int:
    from ak_core.streams import receive, send
    from ak_documents.changes import Changes
    from ak_manifest.project import load_project
    from ak_plan.planner import plan

    # Loaded while the stage before is still at work.
    project = load_project(find_root(), args.manifest, args.policy)
    return send(plan(project, receive(args.changes, Changes), args.evidence, args.all))


def main() -> int:
    return run_command("ak-plan", __name__)
