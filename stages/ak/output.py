"""Where a command's document goes: standard output, a new file, and reports."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack
from pathlib import Path

from ak_core.files import check_new, write_new, write_replacing
from ak_core.git import Git
from ak_core.terminal import wants_colour, write_stdout
from ak_documents.errors import AkError, UsageError
from ak_report.formats import FORMATS, check_format, render

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.base import Document


def add_output_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="save the JSON document in a new file; never replaces"
    )
    parser.add_argument(
        "--report",
        type=_report,
        action="append",
        metavar="FORMAT=FILE",
        help=f"also write a report, replacing an untracked FILE; repeatable ({', '.join(FORMATS)})",
    )


def check_outputs(args: Namespace) -> None:
    """Call before any work starts."""
    if args.output:
        check_new(args.output)
    taken = [each for value in vars(args).values() for each in (value if isinstance(value, list) else [value])]
    for form, path in _reports(args):
        check_format(form, _coming_kind(args))
        if any(isinstance(each, Path) and os.path.realpath(each) == os.path.realpath(path) for each in taken):
            raise UsageError(
                f"--report {form}={path}: another argument names that file", "Give each a file of its own."
            )
        _check_replaceable(path)
        taken.append(path)


def report_files(args: Namespace) -> list[Path]:
    """The files that will be written and that carry no `kind`."""
    return [path for _, path in _reports(args)]


def deliver(document: Document, args: Namespace) -> int:
    """Write the files that the flags ask for, then print the document. Returns the exit code."""
    from ak_documents.codec import encode

    with ExitStack() as steps:  # Last added, first done. A step that fails does not stop the rest.
        shown = encode(document) if args.json else render(document, "text", args.verbose, wants_colour())
        steps.callback(write_stdout, shown)
        for form, path in _reports(args):
            steps.callback(_write_report, document, form, path, args.verbose)
        if getattr(args, "output", None):
            write_new(args.output, encode(document))
    return document.exit_status


def _report(text: str) -> tuple[str, Path]:
    form, _, name = text.partition("=")
    if form not in FORMATS or name in ("", "-"):
        raise ArgumentTypeError(f'"{text}" is not FORMAT=FILE, with a file name and one of {", ".join(FORMATS)}')
    return form, Path(os.path.expanduser(name))  # No shell expands the tilde in --report=html=~/a.html.


def _reports(args: Namespace) -> list[tuple[str, Path]]:
    return getattr(args, "report", None) or []


def _write_report(document: Document, form: str, path: Path, verbose: bool) -> None:
    write_replacing(path, render(document, form, verbose))


def _coming_kind(args: Namespace) -> str | None:
    """The kind of the command's document, if it is one that has formats of its own."""
    match args.execute.__module__:
        case "ak.test_optimize":
            return "ak.receipt" if args.run else "ak.plan"
        case "ak.test_record":
            return "ak.receipt"
        case "ak.test_benchmark":
            return "ak.corpus-comparison"
        case "ak.bench_compare":
            return "ak.timing-comparison"
        case "ak.bench_run" if args.against or args.baseline:
            return "ak.timing-comparison"
    return None


def _check_replaceable(path: Path) -> None:
    folder = Path(os.path.realpath(path.parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        message = f"{path}: {path.parent} is not a folder that can be written to"
        raise AkError(message, "Create the folder, or choose another path.", "io-error")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        fault = "is not a regular file"
    elif ".git" in (*folder.parts, path.name):
        fault = "is among Git's own files"
    elif folder.name == ".agentkit" and path.suffix in (".json", ".yaml"):
        fault = "is among the configuration of ak"
    # Any letter case, since on macOS readme.md is README.md.
    elif Git(folder, "ls-files", "--", f":(literal,icase){path.name}").answer():
        fault = "is tracked by Git"
    else:
        return
    raise AkError(f"{path} {fault}", "A report may not replace it: choose another path.", "output-exists")
