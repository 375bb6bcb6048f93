"""The kinds of document, and the JSON Schema of each, derived from the structs."""

import json
import pkgutil
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

import ak_documents
from ak_documents.base import Document, kind_of
from ak_documents.codec import convert, parse, split_documents
from ak_documents.errors import AkError, nearest
from ak_documents.events import Event

_WRITTEN_BY_PEOPLE = ("manifest", "policy", "evidence", "corpus", "bench-config", "baseline", "e2e-labels")


@cache
def kinds() -> dict[str, Any]:
    """Every document type by its kind. `ak.events` stands for any one line of ak-run's output."""
    found: dict[str, Any] = {"ak.events": Event}
    for module in pkgutil.iter_modules(ak_documents.__path__):
        if module.name != "faults" and not module.ispkg:
            for value in vars(import_module(f"ak_documents.{module.name}")).values():
                if isinstance(value, type(Document)) and issubclass(value, Document) and value is not Document:
                    found[kind_of(value)] = value
    return dict(sorted(found.items()))


def shape_of(kind: str) -> Any:
    """The type of a kind, whose `ak.` prefix may be left out."""
    name = "ak." + kind.removeprefix("ak.")
    if name not in kinds():
        raise AkError(f'unknown kind "{kind}"', nearest(name, list(kinds()), f"The kinds: {', '.join(kinds())}."))
    return kinds()[name]


def recognise(value: Any, source: str) -> Any:
    """The type that a parsed document says it is or, without a `kind`, the one that its keys fit best."""
    if not isinstance(value, dict):
        raise AkError(f"{source}: not a JSON object", "Every document is an object, in braces.")
    if "kind" in value:
        try:
            return shape_of(str(value["kind"]))
        except AkError as error:
            raise AkError(f"{source}: {error.message}", error.hint) from error
    written = [shape for kind, shape in kinds().items() if kind.removeprefix("ak.") in _WRITTEN_BY_PEOPLE]
    scores = {shape: _fit(value, shape) for shape in written}
    if not max(scores.values())[0]:
        raise AkError(f"{source}: cannot tell what kind of document this is", 'Add its "kind"; `ak schema` lists them.')
    return max(written, key=scores.__getitem__)


def decode_any(raw: bytes, source: str) -> Document:
    """One document of whatever kind it is."""
    if len(split_documents(raw, source)) > 1:
        raise AkError(f"{source}: holds more than one document", "Events go through ak-receipt first.")
    value = parse(raw, source)
    document: Document = convert(value, recognise(value, source), source)
    return document


def _fit(value: dict[str, Any], shape: Any) -> tuple[int, bool, int]:
    """Higher is better: the keys in common, whether the type accepts the value, and whether it is the manifest."""
    keys = set(shape.__struct_encode_fields__) - {"schema_version", "$schema"}
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError:
        return len(keys & value.keys()), False, "full_suite" in keys
    return len(keys & value.keys()), True, 0


@cache
def schema(shape: Any) -> dict[str, Any]:
    generated = msgspec.json.schema(shape)
    if "$ref" in generated:
        # Outside a union msgspec lets the tag be left out, as files that people write do.
        for definition in generated["$defs"].values():
            if len(definition.get("properties", {}).get("kind", {}).get("enum", [])) == 1:
                definition["required"] = [key for key in definition["required"] if key != "kind"]
        generated = generated["$defs"].pop(generated.pop("$ref").rpartition("/")[2]) | generated
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **generated}


def schema_text(shape: Any) -> str:
    return json.dumps(schema(shape), indent=2) + "\n"


def schema_files() -> dict[str, str]:
    """The contents of schemas/, by file name."""
    return {f"{kind.removeprefix('ak.')}.schema.json": schema_text(shape) for kind, shape in kinds().items()}


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(sys.argv[1], file_name).write_text(text)
