"""Run only the tests that a change can affect, say why, and measure whether skipping was safe.

Examples:
  ak test init                                  write a manifest for this repository
  ak test optimize --base origin/main           show what would run, and why
  ak test optimize --base origin/main --run     run it
  ak bench run --against origin/main            look for slowdowns
"""

import sys
from argparse import ArgumentParser
from importlib import import_module

from ak_core import __version__
from ak_core.command import Parser, declare, guarded, run_command
from ak_documents.errors import UsageError, nearest

# The command `ak test optimize` is the module `ak.test_optimize`.
COMMANDS = {
    "test optimize": "plan the checks that a change can affect, and run them",
    "test record": "run the tests and learn what each depends on, for narrowing",
    "test init": "write a manifest from the repository's own metadata",
    "test check": "audit the manifest",
    "test corpus": "build a corpus of faults from this repository",
    "test benchmark": "measure on a corpus whether skipping is safe",
    "test classify-e2e": "ask a model which groups can run side by side",
    "test freeze": "save a model's advice on a corpus, for offline replay",
    "bench run": "time the benches, against a revision or a baseline",
    "bench compare": "compare two saved baselines",
    "bench import": "save another tool's results as a baseline",
    "config prefs set": "set a preference",
    "config prefs unset": "remove a preference",
    "config prefs resolve": "say whether a model may be called, and what is missing",
    "validate": "check documents against their schemas",
    "schema": "print the JSON Schema of a kind of document",
    "completion": "print a shell completion script",
}


def main() -> int:
    """Imports only the command that was named, since start-up is most of what a plan costs."""
    argv = sys.argv[1:]
    words = [word for word in argv if not word.startswith("-")]
    for name in COMMANDS:
        if words[: len(name.split())] == name.split():
            for word in name.split():
                argv.remove(word)
            return run_command(f"ak {name}", _module(name), argv)
    return guarded("ak", argv, lambda: _no_command(argv, " ".join(words[:3])))


def full_parser() -> ArgumentParser:
    """Every command and flag in one tree, for shell completion."""
    top = Parser("ak")
    top.add_argument("--version", action="version", version=__version__)
    branches = {"": top.add_subparsers()}
    for name, summary in COMMANDS.items():
        path = ""
        *families, last = name.split()
        for family in families:
            parent, path = path, f"{path} {family}"
            if path not in branches:
                branches[path] = branches[parent].add_parser(family, help=f"{family} commands").add_subparsers()
        description = import_module(_module(name)).__doc__
        declare(branches[path].add_parser(last, help=summary, description=description), _module(name))
    return top


def _module(name: str) -> str:
    return "ak." + name.replace(" ", "_").replace("-", "_")


def _no_command(argv: list[str], typed: str) -> int:
    family = {name: summary for name, summary in COMMANDS.items() if f"{name} ".startswith(f"{typed} ".lstrip())}
    if not family:
        raise UsageError(f'unknown command "ak {typed}"', nearest(typed, list(COMMANDS), "See `ak --help`."))
    if "--version" in argv:
        print(f"ak {__version__}")
        return 0
    if not {"-h", "--help"} & set(argv):
        raise UsageError("a command is needed", f"One of: {', '.join(family)}. See `ak --help`.")
    summary, _, examples = (__doc__ or "").partition("Examples:")
    listing = "".join(f"  {name:22}{text}\n" for name, text in family.items())
    print(f"usage: ak COMMAND [flags]\n\n{summary}commands:\n{listing}\nexamples:{examples}")
    print("`ak COMMAND --help` gives a command's flags, and `ak --version` the version.")
    return 0
