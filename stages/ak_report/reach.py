"""The picture of how a change reaches each group: causes on the left, then owners, then their dependents."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import msgspec

from ak_core.terminal import plural, printable
from ak_documents.base import Reason
from ak_documents.plan import Plan
from ak_documents.receipt import Receipt
from ak_report.markup import add
from ak_report.view import Tone
from ak_report.views.receipt import tone_of

_MOST_BOXES, _LONGEST_LABEL = 400, 44
_LETTER, _PADDING, _GAP, _ROW, _BOX = 7.3, 10, 36, 34, 26
_CHANGED = ("owns", "test-path", "recorded")


class Node(msgspec.Struct):
    label: str
    tone: Tone
    remark: str = ""
    children: list["Node"] = []

    @property
    def caption(self) -> str:
        label = printable(self.label)
        half = _LONGEST_LABEL // 2
        short = label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]} … {label[2 - half :]}"
        return f"{short} · {self.remark}" if self.remark else short


class Place(msgspec.Struct):
    node: Node
    column: int
    row: int
    parent: "Place | None"


def draw_reach(main: Element, document: Plan | Receipt) -> None:
    groups = list(_groups(document))
    if not (places := _lay_out(_causes(groups))):
        return
    widths = [0.0] * (max(place.column for place in places) + 1)
    for place in places:
        if place.node.children:  # Nothing is drawn to the right of the others.
            widths[place.column] = max(widths[place.column], _width(place.node))
    lefts = [1 + sum(widths[:column]) + column * _GAP for column in range(len(widths))]
    right = max(lefts[place.column] + _width(place.node) for place in places) + 1
    title = "How the change reaches each group"
    add(main, "h2", title)
    add(main, "p", "A dashed box is a cause. An arrow between groups leads to one that depends on the other.")
    frame = add(main, "div", class_="wide")
    picture = add(frame, "svg", width=right, height=(places[-1].row + 1) * _ROW, role="img", aria_label=title)
    for place in places:
        left, middle = lefts[place.column], (place.row + 0.5) * _ROW
        if parent := place.parent:
            start = f"M{lefts[parent.column] + _width(parent.node):g} {(parent.row + 0.5) * _ROW:g}"
            add(picture, "path", d=f"{start}H{left - _GAP / 2:g}V{middle:g}H{left:g}m-6 -4l6 4l-6 4", class_="edge")
        box = add(picture, "g", class_=f"{'group' if parent else 'cause'} {place.node.tone}")
        add(box, "title", place.node.label)
        add(box, "rect", x=left, y=middle - _BOX / 2, width=_width(place.node), height=_BOX, rx=5, class_="box")
        add(box, "text", place.node.caption, x=left + _PADDING, y=middle + 4)
    if rest := len(groups) - sum(place.column > 0 for place in places):
        add(main, "p", f"Not drawn: {plural(rest, 'more group')}, listed above.", class_="faint")


def _groups(document: Plan | Receipt) -> Iterator[tuple[Node, str | None, list[Reason]]]:
    """Each group, the dependency that carried the change to it, and its reasons."""
    if isinstance(document, Plan):
        for entry in document.selected:
            remark = "" if entry.tests is None else plural(len(entry.tests), "test")
            yield Node(entry.id, "plain", remark), entry.via, entry.reasons
    else:
        for group in document.groups:
            routes = (each.message.removeprefix("depends on ") for each in group.reasons if each.code == "depends-on")
            yield Node(group.id, tone_of(group), group.status), next(routes, None), group.reasons


def _causes(groups: list[tuple[Node, str | None, list[Reason]]]) -> list[Node]:
    """A tree for each cause, changed files first. A group with several reasons hangs from its most direct one."""
    nodes = {node.label: node for node, _, _ in groups}
    causes: dict[Reason, Node] = {}
    for node, via, reasons in groups:
        if via in nodes:
            nodes[via].children.append(node)
            continue
        reason = min(reasons, key=_directness, default=Reason("selected", "selected"))
        label = reason.message.removeprefix("owns ")
        tone: Tone = "plain" if reason.code in _CHANGED else "doubt" if reason.code == "broadened" else "faint"
        causes.setdefault(reason, Node(label, tone)).children.append(node)
    return [causes[reason] for reason in sorted(causes, key=_directness)]


def _directness(reason: Reason) -> tuple[bool, bool]:
    return reason.code not in _CHANGED, reason.code == "broadened"


def _lay_out(causes: list[Node]) -> list[Place]:
    """Depth first. A first child shares its parent's row."""
    places: list[Place] = []
    pending: list[tuple[Node, Place | None]] = [(cause, None) for cause in reversed(causes)]
    while pending and len(places) < _MOST_BOXES:
        node, parent = pending.pop()
        row = places[-1].row + (parent is not places[-1]) if places else 0
        places.append(place := Place(node, parent.column + 1 if parent else 0, row, parent))
        pending += [(child, place) for child in reversed(node.children)]
    return places


def _width(node: Node) -> float:
    """From U+2E80 on, most letters take two cells."""
    return sum(1 + (letter >= "\u2e80") for letter in node.caption) * _LETTER + 2 * _PADDING
