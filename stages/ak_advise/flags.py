"""The semantic flags. Every plan imports this module, so it imports nothing slow."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.changes import Changes
    from ak_manifest.project import Project


def add_semantic_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--semantic",
        choices=("off", "shadow", "advisory"),
        default="off",
        help="ask a model which groups to add; needs your consent (default: off)",
    )
    parser.add_argument("--semantic-context", type=Path, metavar="FILE", help="the reviewed facts to send, as JSON")


def with_advice(project: Project, changes: Changes, args: Namespace, named_files: list[Path | None]) -> Changes:
    """The changes, with the advice that the flags ask for. `named_files` are the command's other artifacts."""
    if args.semantic == "off":
        return changes
    from msgspec.structs import replace

    from ak_documents.advice import Advice

    return replace(changes, semantic=Advice(mode=args.semantic, status="unavailable", detail="no consent was given"))
