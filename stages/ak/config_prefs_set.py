"""Set a preference in $AGENTKIT_HOME/config.yaml (by default ~/.agentkit), or in the project's .agentkit/config.yaml,
which can only turn advice off. The file is replaced in one step and made private; other keys and comments are kept.

Examples:
  ak config prefs set semantic_decision.enabled true
  ak config prefs set semantic_decision.consumers.test-impact true
  ak config prefs set semantic_decision.base_url http://127.0.0.1:11434/v1
  ak config prefs set semantic_decision.enabled false --scope project
"""

from argparse import ArgumentParser, Namespace

import ak.config_prefs_unset
from ak.output import deliver


def add_arguments(parser: ArgumentParser) -> None:
    ak.config_prefs_unset.add_arguments(parser)
    parser.add_argument("value", metavar="VALUE", help="in YAML, such as true, 30 or openai")


def execute(args: Namespace) -> int:
    from ak_advise.preferences import change
    from ak_advise.yaml_file import load_value
    from ak_documents.errors import UsageError

    if (value := load_value(args.value, "VALUE")) is None:
        raise UsageError("VALUE is empty", "Is a variable unset? To remove a preference, use `ak config prefs unset`.")
    return deliver(change(args.key, value, args.scope), args)
