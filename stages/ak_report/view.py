"""What a report says, apart from how a format draws it. Every string in a view is plain text, to be escaped."""

from importlib import import_module
from typing import Literal

import msgspec

from ak_documents.base import Document, kind_of
from ak_documents.errors import AkError

Tone = Literal["plain", "good", "bad", "doubt", "faint"]
MOST_ROWS = 40


class Row(msgspec.Struct, frozen=True):
    cells: list[str]
    tone: Tone = "plain"


class Table(msgspec.Struct, frozen=True):
    """Text leaves out the headings unless `headed`, and every format leaves out a column that is empty."""

    headings: list[str]
    rows: list[Row]
    headed: bool = False

    def used_columns(self) -> list[int]:
        return [number for number in range(len(self.headings)) if any(row.cells[number] for row in self.rows)]


class Note(msgspec.Struct, frozen=True):
    """A sentence, with indented details. With `code`, those are commands or lines to copy."""

    text: str
    details: list[str] = []
    tone: Tone = "plain"
    code: bool = False


Block = Table | Note


class View(msgspec.Struct, frozen=True):
    headline: str
    tone: Tone
    blocks: list[Block]


def view_of(document: Document, verbose: bool) -> View:
    """The view of `ak.some-kind` is `view(document, verbose)` in the module `ak_report.views.some_kind`."""
    kind = kind_of(type(document))
    name = "ak_report.views." + kind.removeprefix("ak.").replace("-", "_")
    try:
        module = import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        hint = "Pipe it through the next stage first. Plans, receipts and comparisons can be shown."
        raise AkError(f"there is no report for {kind}", hint) from error
    view: View = module.view(document, verbose)
    return view


def abridged(table: Table, verbose: bool) -> list[Block]:
    """A table that fits on a screen, unless `verbose`. Rows that show trouble are always kept."""
    if verbose or len(table.rows) <= MOST_ROWS:
        return [table]
    kept = [row for number, row in enumerate(table.rows) if number < MOST_ROWS // 2 or row.tone in ("bad", "doubt")]
    rest = len(table.rows) - len(kept)
    return [Table(table.headings, kept, table.headed)] + [Note(f"and {rest:,} more (-V lists them)", tone="faint")] * (
        rest > 0
    )
