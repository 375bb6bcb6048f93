"""The flags of a timing comparison, and ak-compare's work on samples and baselines."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ak_documents.bench_config import Thresholds
    from ak_documents.timing import Samples, TimingComparison, TimingSummary


def add_arguments(parser: ArgumentParser) -> None:
    flags = parser.add_argument_group("judging timings (X is a fraction, such as 0.05, or a percentage)")
    flags.add_argument("--significance", type=_level, metavar="X", help="a change needs p under this; default: 0.05")
    flags.add_argument(
        "--noise", type=_fraction, metavar="X", help="an interval wholly inside ±X is no change; default: 0.01"
    )
    flags.add_argument("--fail-above", type=_fraction, metavar="X", help="a smaller slowdown is shown, and passes")


def with_flags(thresholds: Thresholds, args: Namespace) -> Thresholds:
    from msgspec.structs import replace

    given = {"significance_level": args.significance, "noise_threshold": args.noise, "fail_above": args.fail_above}
    return replace(thresholds, **{name: value for name, value in given.items() if value is not None})


def compare(samples: Samples, args: Namespace) -> TimingComparison | TimingSummary:
    from ak_compare.timing.judge import judge

    return judge(samples, with_flags(samples.thresholds, args))


def compare_files(a: Path, b: Path, args: Namespace) -> TimingComparison | TimingSummary:
    """Two baselines, by path."""
    from ak_documents.baseline import MOST_BYTES, Baseline
    from ak_documents.codec import read, shown
    from ak_documents.timing import Samples, Side

    first, second = (
        Side(shown(path).encode(errors="replace").decode(), read(path, Baseline, MOST_BYTES)) for path in (a, b)
    )
    return compare(Samples(a=first, b=second), args)


def _fraction(text: str) -> float:
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise ArgumentTypeError(f'"{text}" is not a fraction of 0 or more, such as 0.05 or 5%')
    return number


def _level(text: str) -> float:
    if not 0 < (number := _fraction(text)) < 1:
        raise ArgumentTypeError(f'"{text}" is not between 0 and 1')
    return number
