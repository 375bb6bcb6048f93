"""Write a corpus of small faults in this repository's head commit. Each is tried in a copy by running every group,
which tells what it breaks. The checkout is only read. The manifest's commands run on faulty code: this is not a
sandbox.

Examples:
  ak-mutate --cases 20 --seed 1 > corpus.json
  ak-mutate --cases 20 | ak-bench | ak-compare | ak-report
"""

from __future__ import annotations

import re
import shlex
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

from ak_bench.corpus.cli import add_environment_flag
from ak_core.command import run_command
from ak_core.git import find_root
from ak_core.terminal import say, some
from ak_manifest.flags import add_project_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.corpus import Corpus
    from ak_manifest.project import Project

MOST_CASES = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cases", type=_count, default=20, metavar="N", help="faults that fail a group (default: 20)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="chooses the faults (default: 0)")
    parser.add_argument(
        "--setup",
        type=_words,
        action="append",
        default=[],
        metavar="COMMAND",
        help="run first in each copy; repeatable",
    )
    parser.add_argument(
        "--borrow",
        action=BooleanOptionalAction,
        help="lend copies your ignored dependencies and built files (default: unless there is a --setup)",
    )
    add_environment_flag(parser)
    add_project_flags(parser)


def corpus_from(args: Namespace, folder: Path | None) -> Corpus:
    """`folder` is where the corpus will be saved, if that is known."""
    from ak_manifest.project import load_project
    from ak_mutate.generate import Request, generate

    project = load_project(find_root(), args.manifest, args.policy)
    if not args.quiet and (local := _uncommitted(project)):
        say(f"Copies hold the head commit, without the changes to {some(local)}.")
    options = {name: getattr(args, name) for name in Request.__struct_fields__ if name != "folder"}
    corpus = generate(project, Request(folder=folder, **options))
    if not args.quiet and len(corpus.cases) < args.cases:
        say(f"Found only {len(corpus.cases):,} of the {args.cases:,} cases that were asked for.")
    return corpus


def execute(args: Namespace) -> int:
    from ak_core.streams import send

    return send(corpus_from(args, None))


def main() -> int:
    return run_command("ak-mutate", __name__)


def _uncommitted(project: Project) -> list[str]:
    from ak_core.source import local_changes
    from ak_core.worktree import WorktreeQuery

    changes = local_changes(WorktreeQuery(project.root).result()).values()
    return sorted({change.path for change in changes if change.is_source} - project.config_paths)


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or not 1 <= int(text) <= MOST_CASES:
        raise ArgumentTypeError(f'"{text}" is not a number from 1 to {MOST_CASES}')
    return int(text)


def _words(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise ArgumentTypeError(f'"{text}" is not a command: {error}') from error
    if not words or {"&&", "||", "|", ";", ">"} & set(words):
        raise ArgumentTypeError(f'"{text}" is not one command: it runs without a shell, so repeat --setup for each')
    return words
