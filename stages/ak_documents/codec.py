"""Documents to and from bytes."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from ak_documents.base import Document
from ak_documents.errors import AkError

D = TypeVar("D", bound=Document)

MIB = 1 << 20
FILE_LIMIT = 32 * MIB
STREAM_LIMIT = 512 * MIB
_ENCODER = msgspec.json.Encoder()


def encode(document: Document) -> bytes:
    """One line of JSON."""
    line = _ENCODER.encode_lines([document])
    if _auditing():
        _audit(json.loads(line), type(document), "output")
    return line


def read(path: Path, shape: type[D], limit: int = FILE_LIMIT) -> D:
    """A file that people may have edited."""
    return convert(parse(read_bytes(path, limit), shown(path)), shape, shown(path))


def decode(raw: bytes, shape: Any, source: str) -> Any:
    """A stage's output, as `shape`: a document type or a union of them."""
    try:
        document = msgspec.json.decode(raw, type=shape)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return convert(parse(raw, source), shape, source)
    if _auditing():
        _audit(json.loads(raw), type(document), source)
    return document


def split_documents(raw: bytes, source: str) -> list[tuple[str, bytes]]:
    """Each document of a stream, with its place. They may be pretty-printed: only the outermost brace is unindented."""
    found: list[tuple[str, bytes]] = []
    line = 1
    for text in re.split(rb"(?<=[}\r\n])\n(?=\{)", raw):
        found.append((f"{source} (from line {line})" if found else source, text))
        line += text.count(b"\n") + 1
    return [(place, text) for place, text in found if text.strip()] or [(source, b"")]


def read_bytes(path: Path, limit: int = FILE_LIMIT) -> bytes:
    raw = bytearray()
    try:
        with path.open("rb") as file:
            # In pieces, since one read would set aside the whole limit. A pipe or a device has no size to ask for.
            while os.fstat(file.fileno()).st_size <= limit >= len(raw):
                if not (chunk := file.read(MIB)):
                    return bytes(raw)
                raw += chunk
    except OSError as error:
        raise AkError(f"{shown(path)}: {error.strerror}", "Check the path.", "unreadable-file") from error
    raise AkError(f"{shown(path)}: larger than the limit of {limit // MIB} MiB", "Use a smaller file.", "too-large")


def shown(path: Path) -> str:
    """A path as the user would type it here."""
    return os.path.relpath(path) if path.is_absolute() and path.is_relative_to(Path.cwd()) else str(path)


def parse(raw: bytes, source: str) -> Any:
    """Plain JSON values, from any encoding that JSON allows."""
    if not raw.strip():
        raise AkError(f"{source} is empty", "It must hold a JSON document. In a pipeline, see the stage before.")
    try:
        value = json.loads(raw, object_pairs_hook=_object, parse_float=_number, parse_constant=_refuse_number)
        msgspec.json.encode(value)  # Refuses half of a surrogate pair, which no later stage could write.
    except json.JSONDecodeError as error:
        where = f"{source}: line {error.lineno}, column {error.colno}"
        raise AkError(f"{where}: not valid JSON ({error.msg.removesuffix(' at')})", _syntax_hint(error)) from error
    except UnicodeError as error:
        raise AkError(f"{source}: not valid Unicode text ({error})", "Save the file as UTF-8.") from error
    except RecursionError as error:
        raise AkError(f"{source}: nested too deeply", "No document needs more than a few levels.") from error
    except ValueError as error:
        raise AkError(f"{source}: {error}", "Correct or remove it.") from error
    return value


def convert(value: Any, shape: type[D], source: str) -> D:
    """Plain JSON values as a document, or an error that lists every fault."""
    try:
        document = msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        # jsonschema would walk every entry of an overlong list before it said so.
        if crowded := re.fullmatch(r"Expected `(?:array|object)` of length <= (\d+) - at `\$\.?(.*)`", str(error)):
            message = f"{source}: {crowded[2]} is past the limit of {int(crowded[1]):,} entries"
            raise AkError(message, "Use fewer.", "too-large") from error
        from ak_documents.faults import rejection

        raise rejection(value, shape, source) or AkError(f"{source}: {error}") from error
    if _auditing():
        _audit(json.loads(msgspec.json.encode(value)), type(document), source)
    return document


def _auditing() -> bool:
    return os.environ.get("AK_VALIDATE") == "1"


def _audit(value: Any, shape: type[Document], source: str) -> None:
    """Check against the published schema what msgspec has accepted."""
    from ak_documents.faults import rejection

    if error := rejection(value, shape, source):
        raise error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        place = f' in the entry "{found["id"]}"' if "id" in found else ""
        raise ValueError(f'duplicate key "{key}"{place}')
    return found


def _number(text: str) -> float:
    """JSON Schema counts 1.0 as an integer, so msgspec must see it as one."""
    number = float(text)
    if abs(number) == float("inf"):
        _refuse_number(text[:30])
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def _refuse_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a finite number")


def _syntax_hint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not after or error.msg.startswith("Unterminated"):
        return "The document is cut off, or a closing quote or bracket is missing."
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments: remove it."
    if "trailing comma" in error.msg or (before.endswith(",") and after[0] in "]}"):
        return "Remove the trailing comma before the closing bracket."
    if after[0] in "'\u2018\u2019\u201c\u201d":
        return 'Use straight double quotes (").'
    if "escape" in error.msg:
        return "Write paths with forward slashes, and any other backslash twice."
    return f"Correct the text at {after[:20]!r}."
