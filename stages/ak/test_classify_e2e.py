"""Ask a model which groups could be `parallel-hermetic`, and which need `exclusive-process`. Edits and runs nothing.

Sends each group's id, description, globs and dependencies, and may be charged for. Needs its own consent:
semantic_decision.consumers.e2e-classification. A group whose effects are unknown is never advised to run in parallel.

Exit status: 0 if the model answered for every group; 1 if no call was permitted or an answer is missing.

Examples:
  ak test classify-e2e
  ak test classify-e2e --json --output classes.json
"""

from argparse import ArgumentParser, Namespace

from ak.output import add_output_flags, check_outputs, deliver
from ak_core.git import find_root
from ak_manifest.flags import add_project_flags


def add_arguments(parser: ArgumentParser) -> None:
    add_project_flags(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    from ak_advise.classify import classify
    from ak_advise.consent import granted
    from ak_manifest.project import load_project

    check_outputs(args)
    project = load_project(find_root(), args.manifest, args.policy)
    return deliver(classify(project, granted("e2e-classification", project.root)), args)
