"""The flags that locate the manifest and the policy."""

from argparse import ArgumentParser
from pathlib import Path


def add_project_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--manifest", type=Path, metavar="FILE", help="the group manifest (default: .agentkit/test-impact.json)"
    )
    parser.add_argument(
        "--policy", type=Path, metavar="FILE", help="required checks (default: .agentkit/policy.json, if it exists)"
    )
