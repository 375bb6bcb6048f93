"""HTML, SVG and XML are built as trees, so that users' text can only ever be text."""

from xml.etree.ElementTree import Element, SubElement

from ak_core.terminal import printable


def add(parent: Element, tag: str, text: str = "", /, **attributes: str | float) -> Element:
    """A new last child. The attribute `class_` is written as `class`, and `text_anchor` as `text-anchor`."""
    child = SubElement(parent, tag)
    for name, value in attributes.items():
        child.set(name.rstrip("_").replace("_", "-"), printable(value) if isinstance(value, str) else f"{value:g}")
    child.text = printable(text)
    return child


def add_lines(parent: Element, tag: str, lines: list[str], /, **attributes: str) -> None:
    add(parent, tag, **attributes).text = "\n".join(map(printable, lines))
