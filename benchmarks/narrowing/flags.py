"""The flags that both timed benchmarks take."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from scratch import DEFAULT_WORK
from tools import TOOLS


def program(name: str) -> str:
    """Absolute, because commands run in the checkout; not resolved, because a virtual environment is a symlink."""
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return str(Path(found).absolute())


def benchmark_parser(description: str | None, steps: Sequence[str], tools: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--work", type=Path, default=DEFAULT_WORK, help="scratch folder (default: $AK_BENCH_WORK, or %(default)s)")
    add("--ak", type=program, default=str(Path(sys.executable).with_name("ak")), help="default: %(default)s")
    add("--steps", nargs="+", choices=steps, default=steps, help="default: all")
    add("--tools", nargs="+", choices=TOOLS, default=tools, help="default: %(default)s; full-x is the suite with -x")
    add("--minutes", type=float, help="stop the step `time` after this long, and report")
    add("--slowest", type=int, default=0, metavar="N", help="list ak's N slowest trials, with its reasons")
    add("--report", nargs="+", type=Path, metavar="FILE", help="run nothing: report on stored results")
    return parser
