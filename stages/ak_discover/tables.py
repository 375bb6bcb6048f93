"""Other tools' metadata, which may have any shape."""

import json
import re
import tomllib
from typing import Any

_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


def parse(path: str, text: str) -> Any:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    if path.endswith(".yaml"):
        import yaml

        try:
            return yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from error
    bare = _JSON_EXTRAS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(_TRAILING_COMMA.sub(r"\1", bare))


def dig(value: Any, *keys: str) -> dict[str, Any]:
    """A table inside others' metadata, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """Every string in a value of others' metadata, however it is nested."""
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in strings(each)]
    return [value] if isinstance(value, str) else []
