"""Print a manifest derived from the repository's own metadata: Python projects, JavaScript workspaces, Cargo
workspaces and Go modules. Runs none of their scripts, uses no network and writes nothing. `ak test init` saves the
same manifest. --yes declares its coverage complete.

Examples:
  ak-discover | ak-report
  ak-discover --script test:unit --yes > manifest.json
"""

from argparse import ArgumentParser, Namespace

from ak_core.command import run_command
from ak_core.git import find_root
from ak_core.terminal import write_stdout


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--script",
        metavar="NAME",
        help="the package.json script that runs tests (default: the first of test, test:unit, test:lib)",
    )


def script_flag(args: Namespace) -> list[str]:
    return [f"--script={args.script}"] if args.script else []


def execute(args: Namespace) -> int:
    from ak_discover.draft import draft
    from ak_discover.layout import for_programs
    from ak_discover.survey import Survey
    from ak_discover.tree import Tree

    manifest = draft(Survey(Tree(find_root()), args.script), args.yes, script_flag(args))
    write_stdout(for_programs(manifest))
    return 0


def main() -> int:
    return run_command("ak-discover", __name__)
