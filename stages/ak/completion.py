"""Print a script that completes the commands and flags of ak.

Examples:
  ak completion bash > ~/.local/share/bash-completion/completions/ak
  ak completion zsh > ~/.zfunc/_ak
  ak completion fish > ~/.config/fish/completions/ak.fish
"""

import json
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

import shtab

from ak.cli import full_parser
from ak_core.terminal import write_stdout


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write a script for")


def execute(args: Namespace) -> int:
    parser = full_parser()
    _complete_files(parser)
    script = shtab.complete(parser, args.shell)
    text = json.dumps({"shell": args.shell, "script": script}) if args.json else script
    write_stdout(text.encode() + b"\n")
    return 0


def _complete_files(parser: ArgumentParser) -> None:
    """shtab offers file names only for the arguments that are marked."""
    for action in parser._actions:
        if action.type is Path:
            vars(action)["complete"] = shtab.FILE
        elif isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                _complete_files(command)
