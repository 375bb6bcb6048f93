"""The changed paths."""

from ak_core.terminal import plural
from ak_documents.changes import Change, Changes
from ak_report.view import Row, Table, View, abridged
from ak_report.views.plan import fallback_notes


def view(found: Changes, verbose: bool) -> View:
    rows = [Row([_state(change), change.path]) for change in found.changes]
    blocks = abridged(Table(["State", "Path"], rows), verbose) + fallback_notes(found.doubts, verbose)
    headline = plural(len(rows), "changed file") + (" known, and perhaps more" if found.doubts else "")
    return View(headline, "doubt" if found.doubts else "plain", blocks)


def _state(change: Change) -> str:
    if change.untracked:
        return "artifact" if change.artifact else "untracked"
    return "local" if change.digest else "committed"
