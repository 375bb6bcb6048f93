"""A clone's recent history, copied into a scratch checkout with a manifest in every commit. The clone is only read."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scratch import Checkout

TEST_PATH = re.compile(r"(^|/)(tests?/|testing/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")


@dataclass(frozen=True)
class Commit:
    """`id` and `parent` are the clone's ids; `copy` and `parent_copy`, the checkout's."""

    id: str
    parent: str
    copy: str
    parent_copy: str
    subject: str
    sources: list[str]


def copy_history(clone: Path, checkout: Checkout, end: str, count: int, allowlist: Sequence[str]) -> list[Commit]:
    """The last `count` first-parent commits up to `end` that change Python, oldest first."""

    def ask(*arguments: str) -> list[str]:
        return subprocess.check_output(["git", "-C", clone, *arguments], text=True).splitlines()

    log = ask("log", "--first-parent", "--min-parents=1", f"-{count}", "--format=%H %P%x00%s", end, "--", ":/*.py")
    if len(log) < count:
        raise SystemExit(f"{clone} has only {len(log)} commits that change Python. Lower --count, or deepen the clone.")
    checkout.create()
    objects = ask("rev-parse", "--path-format=absolute", "--git-path", "objects")[0]
    (checkout.root / ".git/objects/info/alternates").write_text(f"{objects}\n")
    copies: dict[str, str] = {}
    commits = []
    for line in reversed(log):
        ids, subject = line.split("\0")
        commit, parent = ids.split()[:2]
        for revision in (parent, commit):
            if revision not in copies:
                checkout.git("read-tree", revision)
                checkout.stage_manifest(allowlist)
                parents = [f"-p{previous}" for previous in list(copies.values())[-1:]]
                copies[revision] = checkout.git("commit-tree", *parents, "-m", revision, checkout.git("write-tree"))
        changed = checkout.git("diff", "--name-only", "--no-renames", "-z", parent, commit).split("\0")
        sources = [path for path in changed if path.endswith(".py") and not TEST_PATH.search(path)]
        commits.append(Commit(commit, parent, copies[commit], copies[parent], subject, sources))
    checkout.git("reset", "-q", "--hard", commits[0].parent_copy)
    return commits
