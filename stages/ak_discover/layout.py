"""A manifest as text, without what is left at its default."""

import json
from typing import Any

import msgspec

from ak_documents.manifest import Group, Manifest

_WIDTH = 120


def for_programs(manifest: Manifest) -> bytes:
    return msgspec.json.encode(_plain(manifest)) + b"\n"


def _plain(manifest: Manifest) -> dict[str, Any]:
    default = msgspec.to_builtins(Group("", []))
    groups = [
        {key: value for key, value in msgspec.to_builtins(group).items() if value != default[key]}
        for group in manifest.groups
    ]
    whole = msgspec.to_builtins(manifest) | {"groups": groups}
    return {key: value for key, value in whole.items() if value not in ([], {})}


def for_people(manifest: Manifest) -> bytes:
    """A list stays on one line where it fits."""
    return (_lay_out(_plain(manifest), "", 0) + "\n").encode()


def _lay_out(value: Any, indent: str, taken: int) -> str:
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if isinstance(value, dict):
        items = [f"{json.dumps(key)}: {_lay_out(each, inner, len(key) + 5)}" for key, each in value.items()]
    elif isinstance(value, list) and (isinstance(value[0], dict) or len(indent + line) + taken > _WIDTH):
        items = []
        for each in (_lay_out(each, inner, 0) for each in value):
            if items and "\n" not in each and len(inner + items[-1] + each) + 3 <= _WIDTH:
                items[-1] += f", {each}"
            else:
                items.append(each)
    else:
        return line
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{line[-1]}"
