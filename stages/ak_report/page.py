"""The HTML format: one file that runs no script and loads nothing."""

from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from ak_core.terminal import plural
from ak_documents.base import Document
from ak_documents.plan import Plan
from ak_documents.receipt import Receipt
from ak_documents.timing import TimingComparison, TimingSummary
from ak_report.distributions import draw_distributions
from ak_report.markup import add, add_lines
from ak_report.reach import draw_reach
from ak_report.view import Note, Table, View

_MOST_UNFOLDED = 12


def render_page(document: Document, view: View) -> str:
    page = Element("html", lang="en")
    head = add(page, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'")
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    add(head, "title", view.headline)
    add(head, "style").text = files("ak_report").joinpath("page.css").read_text("utf-8")
    main = add(add(page, "body"), "main")
    add(main, "h1", view.headline, class_=view.tone)
    for block in view.blocks:
        if isinstance(block, Table):
            _table(main, block)
        else:
            _note(main, block)
    if isinstance(document, Plan | Receipt):
        draw_reach(main, document)
    elif isinstance(document, TimingComparison | TimingSummary):
        draw_distributions(main, document)
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n"


def _note(main: Element, note: Note) -> None:
    folded = len(note.details) > _MOST_UNFOLDED
    box = add(main, "details" if folded else "div", class_=f"note {note.tone}")
    add(box, "summary" if folded else "p", note.text)
    if note.details:
        add_lines(box, "pre", note.details, class_="code" if note.code else "prose")


def _table(main: Element, table: Table) -> None:
    if not (used := table.used_columns()):
        return
    if len(table.rows) > _MOST_UNFOLDED and all(row.tone == "faint" for row in table.rows):
        main = add(main, "details")
        add(main, "summary", plural(len(table.rows), "row"))
    grid = add(add(main, "div", class_="wide"), "table")
    headings = add(add(grid, "thead"), "tr")
    for number in used:
        add(headings, "th", table.headings[number], scope="col")
    body = add(grid, "tbody")
    for row in table.rows:
        line = add(body, "tr", class_=row.tone)
        for number in used:
            add(line, "td", row.cells[number])
