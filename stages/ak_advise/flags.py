"""The semantic flags. Every plan imports this module, so it imports nothing slow."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.changes import Changes
    from ak_manifest.project import Project


def add_semantic_flags(parser: ArgumentParser, default: str = "off") -> None:
    parser.add_argument(
        "--semantic",
        choices=("off", "shadow", "advisory"),
        default=default,
        help=f"ask a model which groups to add (shadow only records them); needs your consent (default: {default})",
    )
    parser.add_argument("--semantic-context", type=Path, metavar="FILE", help="the reviewed facts to send, as JSON")
    parser.add_argument("--print-context", action="store_true", help="print what a model would be sent, and exit")


def with_advice(
    project: Project, changes: Changes, args: Namespace, named_files: list[Path | None], piped: bool = False
) -> Changes:
    """The changes, with the advice that the flags ask for. `named_files` are the command's other artifacts.

    --print-context ends the command here, as --help would.
    """
    if args.print_context:
        _print_context(project, changes, args, named_files)
        raise SystemExit(0)
    if args.semantic == "off":
        return changes
    from msgspec.structs import replace

    from ak_advise.advise import advise
    from ak_core.terminal import say

    advice = advise(project, changes, args.semantic, args.semantic_context, named_files)
    if advice.detail and (piped or args.json) and not args.quiet:  # A plan in text says it by itself.
        say(f"Semantic advice is {advice.status}: {advice.detail}")
    return replace(changes, semantic=advice)


def _print_context(project: Project, changes: Changes, args: Namespace, named_files: list[Path | None]) -> None:
    import msgspec

    from ak_advise.context import context_of, reviewed
    from ak_core.files import write_new
    from ak_core.terminal import write_stdout
    from ak_documents.codec import encode, shown
    from ak_documents.errors import AkError

    file = args.semantic_context
    context = context_of(project, changes, [file, *named_files])
    try:
        context = reviewed(file, context) if file else context
    except AkError as error:
        raise AkError(f"{shown(file)}: {error.message}", error.hint) from error
    indented = msgspec.json.format(encode(context)) + b"\n"
    if args.output:
        write_new(args.output, indented)
    write_stdout(encode(context) if args.json else indented)
