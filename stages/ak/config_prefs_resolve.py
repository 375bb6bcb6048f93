"""Say whether a model may be called from here, where the call would go, and what is missing. Opens no socket, and
never prints a key. Exits 0 whatever the answer, and 1 if the preferences cannot be read.

Examples:
  ak config prefs resolve
  ak config prefs resolve --consumer e2e-classification --json
"""

from argparse import ArgumentParser, Namespace

from ak.output import deliver


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--consumer",
        choices=("test-impact", "e2e-classification"),
        default="test-impact",
        help="whose grant to check: that of --semantic (the default) or of `ak test classify-e2e`",
    )


def execute(args: Namespace) -> int:
    from ak_advise.consent import checkout_around, resolve

    return deliver(resolve(args.consumer, checkout_around()).permission, args)
