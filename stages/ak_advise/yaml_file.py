"""Reading a YAML file, and editing one entry of it so that every other byte stays."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, SequenceNode

from ak_documents.codec import MIB, read_bytes, shown
from ak_documents.errors import AkError

ABSENT: Any = object()


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> MappingNode:
        """PyYAML lets the last of two equal keys win, which could undo a `false`."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f'duplicate key "{key.value}"', problem_mark=key.start_mark)
                seen.add(key.value)
        return node


def read_text(path: Path) -> tuple[str, str]:
    """A file's text and encoding. An absent file is empty."""
    raw = read_bytes(path, MIB) if path.exists() else b""
    encoding = json.detect_encoding(raw)  # YAML and JSON allow the same encodings.
    try:
        return raw.decode(encoding), encoding
    except UnicodeError as error:
        raise AkError(f"{shown(path)}: not valid Unicode text", "Save the file as UTF-8.") from error


def load_value(text: str, source: str) -> Any:
    """Errors give the place and never quote the line, which may hold another tool's secret."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f": line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        hint = "Correct it there. Indent with spaces, and quote a value that holds punctuation."
        raise AkError(f"{source}{place}: not valid YAML ({error.problem})", hint) from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        hint = "Look for a control character, an impossible date, a wrong tag or very deep nesting."
        raise AkError(f"{source}: not valid YAML", hint) from error


def load_mapping(text: str, source: str) -> dict[Any, Any]:
    value = load_value(text, source)
    if value is not None and not isinstance(value, dict):
        raise AkError(f"{source}: not a YAML mapping", "Write lines of the form `key: value`, with the space.")
    return value or {}


def edited(text: str, keys: list[str], value: Any, source: str) -> str:
    """The text with the entry at `keys` set to `value`, or removed if that is ABSENT."""
    old = load_mapping(text, source)
    wanted = _changed(old, keys, value, source) or {}
    if repr(wanted) == repr(old):  # Unlike ==, this tells 1 from true.
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    result = _spliced(text.replace(newline, "\n"), keys, wanted).replace("\n", newline)
    try:
        if load_mapping(result, source) == wanted:
            return result
    except AkError:
        pass
    message = f"{source}: {'.'.join(keys)} cannot be changed without touching other keys"
    raise AkError(message, "It is probably part of a YAML anchor or alias. Edit the file by hand.")


def _changed(old: Any, keys: list[str], value: Any, source: str) -> Any:
    """A changed copy. A mapping that loses its last entry becomes null, as its text does."""
    key, *deeper = keys
    if value is ABSENT and not (isinstance(old, dict) and key in old):
        return old
    if old is not None and not isinstance(old, dict):
        raise AkError(f'{source}: "{key}" cannot be set, as its parent is not a mapping', "Unset the parent first.")
    new = dict(old or {})
    new[key] = _changed(new.get(key), deeper, value, source) if deeper else value
    return {name: entry for name, entry in new.items() if entry is not ABSENT} or None


def _spliced(text: str, keys: list[str], wanted: dict[Any, Any]) -> str:
    node = yaml.compose(text, _Loader)
    if node is None or _is_blank(node):
        return _inserted(text, len(text.rstrip("\n")), 0, wanted)
    if not _is_block(node):
        return text[: node.start_mark.index] + _inline(wanted) + text[_end(node) :]
    for depth, key in enumerate(keys, 1):
        entry = next(((name, child) for name, child in node.value if name.value == key), None)
        if entry is None:
            return _inserted(text, _end(node, text), node.value[0][0].start_mark.column, {key: wanted.get(key)})
        name, node = entry
        if key not in (wanted or {}):
            return _removed(text, name.start_mark.index, _end(node, text))
        wanted = wanted[key]
        if _is_blank(node) and isinstance(wanted, dict) and wanted:
            return _inserted(text, _end(node), name.start_mark.column + 2, wanted)
        if depth == len(keys) or not _is_block(node):
            break
    return f"{text[: _end(name)]}: {_inline(wanted)}{text[_end(node, text) :]}"


def _inserted(text: str, after: int, indent: int, entries: dict[Any, Any]) -> str:
    """Adds entries beneath the line that holds the index `after`."""
    line, _, rest = text[after:].partition("\n")
    head = text[:after] + line
    lines = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=MIB).splitlines(keepends=True)
    return head + "\n" * bool(head) + "".join(" " * indent + each for each in lines) + rest


def _removed(text: str, start: int, end: int) -> str:
    """Comments beside and inside the entry stay."""
    comments = "".join(re.findall(r"(?m)^ *#.*\n", text[start:end]))
    line, newline, rest = text[end:].partition("\n")
    head = text[:start].rstrip(" ")
    beside = text[len(head) : start] + line.lstrip() + newline if line.strip() else ""
    return head + comments + beside + rest


def _inline(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=MIB)[1:-2]


def _is_blank(node: Node) -> bool:
    return bool(node.start_mark.index == node.end_mark.index)


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode) and not node.flow_style


def _end(node: Node, text: str = "") -> int:
    """Where a node's own text ends. A block's mark lies beyond the comments and blank lines that follow it."""
    last_key = 0  # An alias has the marks of its anchor, which come earlier.
    while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        if isinstance(node, MappingNode):
            last_key = max(last_key, node.value[-1][0].end_mark.index)
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    end = max(last_key, int(node.end_mark.index))
    return len(text[:end].rstrip()) if text else end
