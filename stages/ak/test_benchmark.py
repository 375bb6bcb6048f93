"""Measure whether skipping is safe: try each case of a corpus with every group and with only the selected ones, and
compare both with the failures that the corpus expects.

Use only a corpus that you trust: its commands run on this machine, in temporary workspaces with their own tool homes,
and that is not a sandbox. The workspaces are removed afterwards. The figures describe the corpus only, not savings
in production.

Exit status: 0 if every trial is valid and no regression is missed; 1 for an invalid or failed comparison, or bad
input or output; 2 for bad arguments.

Examples:
  ak test benchmark corpus.json --json
  ak test benchmark corpus.json --output comparison.json
  ak test benchmark corpus.json --manifest .agentkit/test-impact.json
  ak test benchmark corpus.json --semantic-replay replay.json --e2e-labels labels.json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ak.output import add_output_flags, check_outputs, deliver
from ak_bench.corpus.cli import add_corpus_flags, parsed, trials_of
from ak_compare.corpus.flags import add_labels_flag
from ak_documents.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a JSON file, or - for standard input")
    add_corpus_flags(parser)
    add_labels_flag(parser)
    add_output_flags(parser)


def execute(args: Namespace) -> int:
    if args.e2e_labels and not args.semantic_replay:
        raise UsageError("--e2e-labels scores a replay's classifier advice", "Add --semantic-replay FILE.")
    check_outputs(args)
    from ak_compare.corpus.judge import judge
    from ak_compare.corpus.replay import read_labels
    from ak_core.streams import source_name
    from ak_documents.codec import convert
    from ak_documents.corpus import Corpus

    corpus = convert(parsed(args.corpus), Corpus, source_name(args.corpus))
    labels = read_labels(args.e2e_labels) if args.e2e_labels else None
    return deliver(judge(trials_of(corpus, args.corpus, args, bool(labels)), labels), args)
