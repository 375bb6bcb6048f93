"""The flags of a corpus run, which `ak-bench` and `ak test benchmark` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ak_documents.corpus import Corpus
    from ak_documents.trials import Trials


def add_environment_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pass-env", action="append", default=[], metavar="NAME", help="give commands this variable; may be repeated"
    )


def add_corpus_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--manifest", type=Path, metavar="FILE", help="try this manifest in place of each case's own")
    add_environment_flag(parser)


def parsed(file: Path) -> Any:
    """The JSON of a file that people may have edited, or of standard input."""
    from ak_core.streams import STDIN, read_input, source_name
    from ak_documents.codec import parse, read_bytes

    return parse(read_input(file) if file == STDIN else read_bytes(file), source_name(file))


def trials_of(corpus: Corpus, file: Path, args: Namespace) -> Trials:
    from msgspec.structs import replace

    from ak_bench.corpus.measure import Settings, measure
    from ak_documents.codec import read
    from ak_documents.manifest import Manifest
    from ak_manifest.project import Project

    if args.manifest:
        manifest = Project(Path(), read(args.manifest, Manifest), manifest_file=args.manifest).manifest
        corpus = replace(corpus, cases=[replace(case, manifest=manifest) for case in corpus.cases])
    return measure(corpus, file, Settings(pass_env=args.pass_env, quiet=args.quiet, verbose=args.verbose))
