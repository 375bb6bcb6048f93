"""Execute a plan, and write one event to a line. Commands come from the manifest, never from the plan; they are
repository code that you trust, and this is not a sandbox. Nothing starts unless the head commit, the source, the
manifest and the policy are those that were planned.

Examples:
  ak-diff --base origin/main | ak-plan | ak-run | ak-receipt
  ak-run plan.json --shard 2/4 --jobs auto > events-2.jsonl
"""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from ak_core.command import run_command
from ak_core.git import find_root
from ak_core.terminal import say
from ak_manifest.flags import add_project_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_run.head_start import HeadStart
    from ak_run.options import Options


def add_running_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--fail-fast", action="store_true", help="stop at the first failure, and do not broaden")
    parser.add_argument(
        "--jobs", type=_jobs, default=1, metavar="N|auto", help="run parallel-hermetic groups side by side"
    )
    parser.add_argument("--shard", type=_shard, default=(1, 1), metavar="K/N", help="run share K of N of the plan")
    parser.add_argument("--no-reuse", action="store_true", help="run groups even if an earlier pass still holds")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("plan", nargs="?", type=Path, default=Path("-"), help="default: standard input")
    add_running_flags(parser)
    add_project_flags(parser)


def options_from(args: Namespace, head_start: HeadStart | None = None) -> Options:
    from ak_documents.events import Shard
    from ak_run.options import Options

    return Options(
        manifest=args.manifest,
        policy=args.policy,
        fail_fast=args.fail_fast,
        jobs=args.jobs,
        shard=Shard(*args.shard),
        reuse=not args.no_reuse,
        show="failures" if args.quiet else "commands" if args.verbose else "output",
        head_start=head_start,
    )


def execute(args: Namespace) -> int:
    from ak_core.streams import receive, send
    from ak_documents.plan import Plan
    from ak_run.run import run

    end = run(find_root(), receive(args.plan, Plan), options_from(args), send)
    for problem in end.problems:
        say(f"ak-run: {end.status}: {problem.message}")
        say(f"    {problem.hint}")
    return end.exit_status


def main() -> int:
    return run_command("ak-run", __name__)


def _jobs(text: str) -> int:
    if text == "auto":
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not re.fullmatch(r"[0-9]{1,3}", text) or not 1 <= int(text) <= 256:
        raise ArgumentTypeError(f'"{text}" is neither auto nor a number from 1 to 256')
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})/([0-9]{1,5})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= 10_000:
        raise ArgumentTypeError(f'"{text}" is not K/N with 1 <= K <= N <= 10000, such as 2/4')
    return int(match[1]), int(match[2])
