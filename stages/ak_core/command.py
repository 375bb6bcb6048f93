"""The frame of every executable: shared flags, and the one place where an error becomes a message and an exit code.

A command is a module. Its docstring is its help, with examples after a line `Examples:`; `add_arguments(parser)`
declares its flags, and `execute(args)` returns its exit code. It imports what `execute` needs inside that function.
"""

import argparse
import gc
import signal
import sys
from collections.abc import Callable
from importlib import import_module

from ak_core import __version__
from ak_core.signals import Interrupted, raise_on_signals
from ak_core.terminal import say, write_stderr
from ak_documents.errors import AkError, UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str = "", **_: object) -> None:
        summary, heading, examples = description.partition("Examples:")
        super().__init__(
            prog,
            description=summary,
            epilog=heading.lower() + examples,
            allow_abbrev=False,
            # Measuring the terminal would import shutil before Git starts.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=118),
        )

    def error(self, message: str):  # type: ignore[no-untyped-def]  # NoReturn would import typing before Git starts.
        raise UsageError(message, f"See `{self.prog} --help`.")


def declare(parser: argparse.ArgumentParser, module_name: str) -> None:
    """Give a parser the flags of one command, and those that every command takes."""
    module = import_module(module_name)
    module.add_arguments(parser)
    parser.set_defaults(execute=module.execute)
    shared = parser.add_argument_group("options of every command")
    shared.add_argument("--json", action="store_true", help="print one JSON document; implies --no-interactive")
    shared.add_argument("--no-interactive", action="store_true", help="never prompt")
    shared.add_argument("-q", "--quiet", action="store_true", help="write only errors to standard error")
    shared.add_argument("-V", "--verbose", action="store_true", help="show more detail; loses to --quiet")
    shared.add_argument("-y", "--yes", action="store_true", help="answer yes to every prompt")
    shared.add_argument("--version", action="version", version=f"ak {__version__}")


def run_command(prog: str, module_name: str, argv: list[str] | None = None) -> int:
    """Parse the arguments of the command in `module_name`, and execute it."""
    words = sys.argv[1:] if argv is None else argv

    def work() -> int:
        parser = Parser(prog, import_module(module_name).__doc__ or "")
        declare(parser, module_name)
        args = parser.parse_args(words)
        args.verbose = args.verbose and not args.quiet
        args.no_interactive = args.no_interactive or args.json
        return int(args.execute(args))

    return guarded(prog.split()[0], words, work)


def guarded(prog: str, words: list[str], work: Callable[[], int]) -> int:
    """Do the work of a process, turning whatever a user can cause into a message and an exit code."""
    gc.set_threshold(100_000)  # Collections during imports, and at exit, cost a tenth of a plan.
    try:
        raise_on_signals()
        return work()
    except AkError as error:
        return _complain(prog, error, "--json" in words)
    except Interrupted as stop:
        return 128 + stop.number
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        failure = AkError(
            f"{place}{error.strerror or error}", "Check the path, permissions and free space.", "io-error"
        )
        return _complain(prog, failure, "--json" in words)
    except MemoryError:
        return _complain(prog, AkError("out of memory", "Use a smaller input.", "too-large"), "--json" in words)
    finally:
        gc.freeze()


def _complain(prog: str, error: AkError, as_json: bool) -> int:
    if as_json:
        from ak_documents.base import Error
        from ak_documents.codec import encode

        message, hint = (text.encode(errors="backslashreplace").decode() for text in (error.message, error.hint))
        write_stderr(encode(Error(error=message, error_code=error.code, exit_code=error.exit_code, hint=hint)))
    else:
        first, *rest = error.message.split("\n")
        say(f"{prog}: {first}")
        for line in filter(None, [*rest, *error.hint.split("\n")]):
            say(f"    {line}")
    return error.exit_code
