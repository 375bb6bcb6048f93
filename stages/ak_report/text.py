"""The text format."""

from collections.abc import Iterator

from ak_core.terminal import printable
from ak_report.view import Note, Table, Tone, View

_COLOURS: dict[Tone, str] = {"good": "32", "bad": "31", "doubt": "33", "faint": "2"}
_WIDEST_COLUMN = 60


def render_text(view: View, colour: bool = False) -> str:
    lines: list[tuple[str, Tone]] = [(view.headline, view.tone)]
    for block in view.blocks:
        lines += _table(block) if isinstance(block, Table) else _note(block)
    painted = (
        f"\x1b[{_COLOURS[tone]}m{printable(line)}\x1b[0m" if colour and tone in _COLOURS else printable(line)
        for line, tone in lines
    )
    return "\n".join(painted) + "\n"


def _note(note: Note) -> Iterator[tuple[str, Tone]]:
    yield note.text, note.tone
    for detail in note.details:
        yield f"    {detail}", "plain"


def _table(table: Table) -> Iterator[tuple[str, Tone]]:
    rows = [([printable(cell) for cell in row.cells], row.tone) for row in table.rows]
    used = table.used_columns()
    if table.headed and rows:
        rows.insert(0, (table.headings, "faint"))
    widths = {number: min(max(len(cells[number]) for cells, _ in rows), _WIDEST_COLUMN) for number in used}
    for cells, tone in rows:
        yield ("  " + "  ".join(cells[number].ljust(widths[number]) for number in used)).rstrip(), tone
