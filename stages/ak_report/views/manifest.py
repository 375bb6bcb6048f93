"""A manifest's groups and commands."""

import shlex

from ak_core.terminal import plural, some
from ak_documents.manifest import Manifest
from ak_report.view import Note, Row, Table, View, abridged


def view(manifest: Manifest, verbose: bool) -> View:
    rows = [
        Row(
            [
                group.id,
                shlex.join(group.argv),
                "" if group.cwd == "." else group.cwd,
                some(group.depends_on, 1000 if verbose else 1),
            ]
        )
        for group in manifest.groups
    ]
    blocks = abridged(Table(["Group", "Command", "In", "Depends on"], rows, headed=True), verbose)
    if allowed := [glob for glob in manifest.allowlist if not glob.startswith("!")]:
        blocks.append(Note(f"Allowlisted, so they run nothing: {some(allowed, 1000 if verbose else 5)}"))
    if not manifest.coverage_complete:
        details = ['Once its paths and edges cover every way a change can break a test, set "coverage_complete": true.']
        blocks.append(Note("coverage_complete is false, so every change runs the full suite", details, "doubt"))
    return View(f"Manifest of {plural(len(manifest.groups), 'group')}", "plain", blocks)
