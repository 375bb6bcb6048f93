"""The class advised for each group, beside the one that it has."""

from ak_core.terminal import plural
from ak_documents.classification import ClassAdvice, Classification
from ak_report.view import Note, Row, Table, View, abridged


def view(found: Classification, verbose: bool) -> View:
    outcome = found.semantic
    if outcome.status == "unavailable":
        return View("No group was classified", "bad", [Note(outcome.detail)])
    rows = [_row(group) for group in found.groups]
    blocks = abridged(Table(["Group", "Advised", "Declared", "Note"], rows, headed=True), verbose)
    if outcome.detail:
        blocks.append(Note(f"Incomplete: {outcome.detail}", tone="bad"))
    blocks.append(Note("Nothing was edited. Check a group before you change its execution_class.", tone="faint"))
    hermetic = sum(group.execution_class == "parallel-hermetic" for group in found.groups)
    headline = f"{outcome.provider} ({outcome.model}) advises parallel-hermetic for {hermetic:,}"
    return View(f"{headline} of {plural(len(rows), 'group')}", "bad" if found.exit_status else "plain", blocks)


def _row(group: ClassAdvice) -> Row:
    cells = [group.id, group.execution_class, group.declared, f"abstained: {group.reason}" * group.abstained]
    return Row(cells, "faint" if group.abstained else "plain" if group.execution_class == group.declared else "doubt")
