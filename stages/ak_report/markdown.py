"""The Markdown format, for a job summary or a pull request."""

import re
from collections.abc import Iterator

from ak_core.terminal import printable
from ak_report.view import Note, Table, Tone, View

_MARKS: dict[Tone, str] = {"good": "✅", "bad": "❌", "doubt": "⚠️"}
# GitHub refuses a comment of over 65,536 characters, and drops a job summary of over 1 MiB.
_COMMENT_BYTES, _SUMMARY_BYTES = 60_000, 1_000_000
# Forges find mentions, links and emoji even in escaped text, but never in code. So all but plain words are code.
_PLAIN_WORD = re.compile(r"""[("]?(?!.*www\.)[-+−±]{0,2}[^\W_]+(?:[-–.,'][^\W_]+)*[%×]?[)"]?[,.;:]?""", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^([0-9]+)([.)])(?= |$)")


def render_markdown(view: View, verbose: bool = False) -> str:
    room = _SUMMARY_BYTES if verbose else _COMMENT_BYTES
    kept = []
    for piece in _pieces(view):
        room -= len(piece.encode()) + 1
        if room < 0:
            kept.append("\n⚠️ This report is cut short to fit. The HTML report holds all of it.")
            break
        kept.append(piece)
    return "\n".join(kept) + "\n\n"


def _pieces(view: View) -> Iterator[str]:
    """The report may end after any of these."""
    yield f"### {_marked(view.headline, view.tone)}"
    for block in view.blocks:
        yield from _table(block) if isinstance(block, Table) else _note(block)


def _note(note: Note) -> Iterator[str]:
    yield f"\n{_marked(note.text, note.tone)}"
    if note.details and note.code:
        lines = "\n".join(map(printable, note.details))
        fence = _longer_backticks(lines).ljust(3, "`")
        yield f"\n{fence}text\n{lines}\n{fence}"
    elif note.details:
        yield ""
        yield from (f"- {_inline(detail)}" for detail in note.details)


def _table(table: Table) -> Iterator[str]:
    if not (used := table.used_columns()):
        return
    marks = any(row.tone in _MARKS for row in table.rows)
    yield "\n" + _line([""] * marks + [_inline(table.headings[number]) for number in used])
    yield _line(["---"] * (marks + len(used)))
    for row in table.rows:
        yield _line([_MARKS.get(row.tone, "")] * marks + [_inline(row.cells[number]) for number in used])


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _marked(text: str, tone: Tone) -> str:
    return f"{_MARKS.get(tone, '')} {_inline(text)}".lstrip()


def _inline(text: str) -> str:
    words = (word if _PLAIN_WORD.fullmatch(word) else _code(word) for word in printable(text).split())
    return _LIST_NUMBER.sub(r"\1\\\2", " ".join(words))


def _code(word: str) -> str:
    core = word.rstrip(",;") or word
    fence = _longer_backticks(core)
    space = " " * ("`" in core)
    return f"{fence}{space}{core}{space}{fence}{word[len(core) :]}"


def _longer_backticks(text: str) -> str:
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
