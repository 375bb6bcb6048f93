"""Repositories with a group that narrows, recorded and planned in this process."""

import sys
from contextlib import contextmanager

from ak_diff.query import ChangesQuery
from ak_manifest.project import load_project
from ak_plan.planner import plan
from ak_record.record import record
from checkout import MANIFEST, manifest

PYTEST = [sys.executable, "-m", "pytest", "-q"]
# The plugins that ak's own tests use would triple the time to start.
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def suite(files, argv=PYTEST, allowlist=(), **fields):
    """The files of a repository whose one group owns all that is not allowlisted."""
    owned = ["**", *(f"!{glob}" for glob in allowlist)]
    group = {"id": "unit", "argv": argv, "narrow": "pytest", "owned_paths": owned, "env": QUICK, **fields}
    ignored = "__pycache__/\n.pytest_cache/\n.coverage*\n*.log\n"
    return {MANIFEST: manifest(group, allowlist=list(allowlist)), ".gitignore": ignored, **files}


def recorded(repo, **options):
    """Record, and return the group's attempt and the last event."""
    events = []
    record(load_project(repo.root), events.append, **options)
    return events[1], events[-1]


def planned(repo):
    """The plan's entry for the group, or None if it is not selected."""
    changes = ChangesQuery(repo.root, "HEAD", "HEAD").result()
    return next(iter(plan(load_project(repo.root), changes).selected), None)


@contextmanager
def edited(repo, edits):
    """For a while: a file's new text, None to delete it, or a pair of old and new text to replace."""
    before = {name: (repo.root / name).read_bytes() if (repo.root / name).exists() else None for name in edits}
    for name, edit in edits.items():
        if isinstance(edit, tuple):
            assert edit[0] in before[name].decode()
            edit = before[name].decode().replace(*edit)
        repo.write({name: edit})
    try:
        yield
    finally:
        repo.write(before)
