"""The flags of judging a corpus, which `ak-compare` and `ak test benchmark` share."""

from argparse import ArgumentParser
from pathlib import Path


def add_labels_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--e2e-labels", type=Path, metavar="FILE", help="score the replay's classifier advice against these labels"
    )
