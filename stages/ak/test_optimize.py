"""Plan the checks that a change can affect, and say why. With --run, execute them and give a receipt.

Planning reads Git, the manifest and the policy, and writes nothing. Any doubt broadens the plan to the full suite;
a required check without a group blocks it. --run executes the manifest's commands, which you must trust: it is not
a sandbox. No model is called unless --semantic is on and you have given consent; a call sends compact facts and
may be charged for.

Exit status: 0 for an executable plan or a pass; 1 for bad input, or a blocked, failed or stale result; 2 for bad
arguments.

Examples:
  ak test optimize --base origin/main
  ak test optimize --base origin/main --run --output receipt.json
  ak test optimize --base HEAD --run --fail-fast
  ak test optimize --all --run --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from pathlib import Path

import ak_advise.flags
import ak_diff.cli
import ak_plan.cli
import ak_run.cli
from ak.output import add_output_flags, check_outputs, deliver, report_files
from ak_core.terminal import say, write_stderr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.events import Event
    from ak_documents.plan import Plan
    from ak_run.head_start import HeadStart


def add_arguments(parser: ArgumentParser) -> None:
    ak_diff.cli.add_arguments(parser)
    ak_plan.cli.add_planning_flags(parser)
    ak_advise.flags.add_semantic_flags(parser)
    parser.add_argument("--run", action="store_true", help="execute the plan; this is not a sandbox")
    ak_run.cli.add_running_flags(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    check_outputs(args)
    query = ak_diff.cli.start(args)
    from ak_manifest.project import load_project
    from ak_plan.planner import plan

    project = load_project(query.root, args.manifest, args.policy)
    named = [*report_files(args), *filter(None, [args.semantic_context])]
    changes = ak_advise.flags.with_advice(project, query.result(), args, [args.evidence, *named])
    with ExitStack() as cleanup:
        head_start = None
        if args.run and (args.jobs, args.shard) == (1, (1, 1)) and any(each.narrow for each in project.groups.values()):
            from ak_run.head_start import HeadStart

            head_start = cleanup.enter_context(closing(HeadStart(project)))
        planned = plan(project, changes, args.evidence, args.all, named, head_start.begin if head_start else None)
        if args.verbose:
            say(f"manifest {planned.manifest}, policy {planned.policy}, source {planned.source_fingerprint}")
        return _run(query.root, planned, args, head_start) if args.run else deliver(planned, args)


def _run(root: Path, plan: Plan, args: Namespace, head_start: HeadStart | None) -> int:
    from ak_receipt.fold import fold
    from ak_run.run import run

    if not args.quiet and not args.json:
        from ak_report.formats import render

        write_stderr(render(plan, "text", args.verbose))
    events: list[Event] = []
    end = run(root, plan, ak_run.cli.options_from(args, head_start), events.append)
    status = deliver(fold([events]), args)
    return end.exit_status or status
