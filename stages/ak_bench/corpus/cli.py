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


def add_manifest_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--manifest", type=Path, metavar="FILE", help="try this manifest in place of each case's own")


def add_corpus_flags(parser: ArgumentParser) -> None:
    add_manifest_flag(parser)
    add_environment_flag(parser)
    parser.add_argument(
        "--semantic-replay", type=Path, metavar="FILE", help="apply advice from `ak test freeze`; calls no provider"
    )


def parsed(file: Path) -> Any:
    """The JSON of a file that people may have edited, or of standard input."""
    from ak_core.streams import STDIN, read_input, source_name
    from ak_documents.codec import parse, read_bytes

    return parse(read_input(file) if file == STDIN else read_bytes(file), source_name(file))


def with_manifest(corpus: Corpus, file: Path | None) -> Corpus:
    """The corpus with the manifest of --manifest in every case."""
    from msgspec.structs import replace

    from ak_documents.codec import read
    from ak_documents.manifest import Manifest
    from ak_manifest.project import Project

    if not file:
        return corpus
    manifest = Project(Path(), read(file, Manifest), manifest_file=file).manifest
    return replace(corpus, cases=[replace(case, manifest=manifest) for case in corpus.cases])


def trials_of(corpus: Corpus, file: Path, args: Namespace, labelled: bool = False) -> Trials:
    """`labelled` says that labels will be scored, so that a replay without classes is refused before anything runs."""
    from msgspec.structs import replace

    from ak_bench.corpus.measure import Settings, measure
    from ak_bench.corpus.replay import Replayer

    replayer = Replayer(args.semantic_replay, corpus, labelled) if args.semantic_replay else None
    settings = Settings(pass_env=args.pass_env, quiet=args.quiet, verbose=args.verbose, advise=replayer)
    trials = measure(with_manifest(corpus, args.manifest), file, settings)
    classes = replayer.classes if replayer else {}
    return replace(trials, cases=[replace(case, classes=classes.get(case.id, [])) for case in trials.cases])
