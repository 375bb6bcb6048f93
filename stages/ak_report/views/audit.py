"""An audit of a manifest, and what it would have saved."""

from ak_core.terminal import plural
from ak_documents.audit import Audit, Finding, History
from ak_report.view import Block, Note, Row, Table, View, abridged

MOST_PATHS = 10


def view(audit: Audit, verbose: bool) -> View:
    errors = sum(finding.severity == "error" for finding in audit.findings)
    counts = f"{plural(errors, 'error')}, {plural(len(audit.findings) - errors, 'warning')}"
    blocks: list[Block] = [_note(finding, verbose) for finding in audit.findings]
    if audit.history:
        blocks += _history(audit.history, audit.groups, verbose)
    return View(f"Manifest of {plural(audit.groups, 'group')}: {counts}", "bad" if errors else "good", blocks)


def _note(finding: Finding, verbose: bool) -> Note:
    listed = finding.paths if verbose else finding.paths[:MOST_PATHS]
    details = [finding.hint, *(f"  {path}" for path in listed)]
    if rest := len(finding.paths) - len(listed):
        details.append(f"  and {rest:,} more (-V lists them)")
    text = f"{finding.severity.capitalize()} ({finding.code}): {finding.message}"
    return Note(text, details, "bad" if finding.severity == "error" else "doubt")


def _history(history: History, groups: int, verbose: bool) -> list[Block]:
    commits = history.commits
    if history.mean_share is None:
        return [Note("No commit with a parent to plan", ["In a shallow clone: git fetch --unshallow origin"], "doubt")]
    broadened = sum(bool(commit.fallback_reasons) for commit in commits)
    idle = sum(not commit.selected for commit in commits)
    summary = f"The last {plural(len(commits), 'commit')} would have run {history.mean_share:.0%} of the groups"
    short = [f"The history has no more of the {history.requested:,} asked for."] * (len(commits) < history.requested)
    blocks: list[Block] = [Note(f"{summary}: {idle:,} nothing, {broadened:,} broadened", short)]
    rows = [
        Row(
            [
                commit.commit[:7],
                f"{len(commit.selected):,} of {groups:,}",
                f"{commit.share:.0%}",
                ", ".join(commit.fallback_reasons),
                commit.subject[:60],
            ]
        )
        for commit in commits
    ]
    blocks += abridged(Table(["Commit", "Groups", "Share", "Broadened", "Subject"], rows, headed=True), verbose)
    if paths := history.broadening_paths[: None if verbose else MOST_PATHS]:
        blocks.append(Note("Paths that broadened most often"))
        blocks.append(Table(["Commits", "Path"], [Row([f"{each.commits:,}", each.path]) for each in paths], True))
    return blocks
