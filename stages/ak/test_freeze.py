"""Ask a model about each case of a corpus, and save its advice for `ak test benchmark --semantic-replay`.

Runs none of the corpus's commands. Needs the consent of --semantic, and with --classify that of classify-e2e too.
Sends what those would send, never the expected failures; each case is a call that may be charged for.

Examples:
  ak test freeze corpus.json --output replay.json
  ak test freeze corpus.json --classify --output replay.json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak.output import add_output_flags, check_outputs, deliver
from ak_bench.corpus.cli import add_manifest_flag, parsed, with_manifest
from ak_documents.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a JSON file, or - for standard input")
    parser.add_argument("--classify", action="store_true", help="also freeze advice on execution classes")
    add_manifest_flag(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    if not args.output and not args.json:
        raise UsageError("the advice would not be saved", "Add --output FILE, or --json.")
    check_outputs(args)
    from ak_bench.corpus.freeze import freeze
    from ak_core.streams import source_name
    from ak_documents.codec import convert
    from ak_documents.corpus import Corpus

    corpus = with_manifest(convert(parsed(args.corpus), Corpus, source_name(args.corpus)), args.manifest)
    return deliver(freeze(corpus, args.corpus, args.classify, args.quiet), args)
