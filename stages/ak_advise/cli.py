"""Read changes, ask a model which groups they could break, and write them again with its advice for ak-plan, which
can only add groups. Sends the changed paths and each group's id, description, globs and dependencies; never file
contents, commands or the environment. A call may be charged for.

Without your consent and a key (see `ak config prefs resolve`) no socket is opened and the plan stays as it is.
--yes is never consent.

Examples:
  ak-diff --base origin/main | ak-advise --semantic shadow | ak-plan | ak-report
  ak-diff --base origin/main | ak-advise --print-context > context.json
  ak-diff --base origin/main | ak-advise --semantic-context context.json | ak-plan | ak-run | ak-receipt
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak_advise.flags import add_semantic_flags, with_advice
from ak_core.command import run_command
from ak_core.git import find_root
from ak_manifest.flags import add_project_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("changes", nargs="?", type=Path, default=Path("-"), help="default: standard input")
    add_semantic_flags(parser, "advisory")
    add_project_flags(parser)
    parser.add_argument("--evidence", type=Path, metavar="FILE", help="ak-plan's evidence, to leave out of the source")
    parser.set_defaults(output=None)


def execute(args: Namespace) -> int:
    from ak_core.streams import receive, send
    from ak_documents.changes import Changes
    from ak_manifest.project import load_project

    project = load_project(find_root(), args.manifest, args.policy)
    return send(with_advice(project, receive(args.changes, Changes), args, [args.evidence], piped=True))


def main() -> int:
    return run_command("ak-advise", __name__)
