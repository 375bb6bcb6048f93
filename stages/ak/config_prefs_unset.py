"""Remove a preference, and whatever lies beneath it. Other keys and comments are kept.

Examples:
  ak config prefs unset semantic_decision.consumers.test-impact
  ak config prefs unset semantic_decision.enabled --scope project
"""

from argparse import ArgumentParser, Namespace

from ak.output import deliver


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="names joined by dots, such as semantic_decision.enabled")
    parser.add_argument("--scope", choices=("user", "project"), default="user", help="whose file (default: user)")


def execute(args: Namespace) -> int:
    from ak_advise.preferences import change
    from ak_advise.yaml_file import ABSENT

    return deliver(change(args.key, ABSENT, args.scope), args)
