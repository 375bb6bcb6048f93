"""Every fault of a rejected document, by JSON path and in plain words. Importing jsonschema is slow: import late."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, get_args

from jsonschema import Draft202012Validator
from jsonschema.exceptions import ValidationError

from ak_documents.base import kind_of
from ak_documents.errors import AkError, nearest
from ak_documents.schemas import schema

MOST_FAULTS = 50
TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
BOUNDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minItems": "needs at least {} item(s)",
    "maxItems": "is past the limit of {:,} entries",
    "maxProperties": "is past the limit of {:,} entries",
    "minLength": "needs at least {} character(s)",
    "maxLength": "is past the limit of {} characters",
}


def rejection(value: Any, shape: Any, source: str) -> AkError | None:
    """Why `value` is not a `shape` (a document type or a union of them), or None if it is one."""
    choices = {kind_of(member): member for member in get_args(shape) or [shape]}
    fields = value if isinstance(value, dict) else {}
    kind = fields.get("kind", next(iter(choices)))
    if not isinstance(kind, str) or kind not in choices:
        message = f"{source}: its kind is {_brief(kind)}, where {' or '.join(choices)} is needed"
        return AkError(message, "Check the file, or the order of the stages in the pipeline.")
    version = fields.get("schema_version", 1)
    if version != 1 and type(version) is int:
        message = f"{source}: schema_version {version} is not supported"
        return AkError(message, "This release of ak reads version 1. A later version needs a later ak.")
    errors = _validator(choices[kind]).iter_errors(value)
    faults = dict(islice(_faults(errors), MOST_FAULTS))
    if not faults:
        return None
    hints = " ".join(dict.fromkeys(filter(None, faults.values())))
    text = next(iter(faults)) if len(faults) == 1 else f"{len(faults)} faults:\n" + "\n".join(faults)
    return AkError(f"{source}: {text}", hints or f"`ak schema {kind}` prints the format.")


@cache
def _validator(shape: Any) -> Draft202012Validator:
    return Draft202012Validator(schema(shape))


def _faults(errors: Iterable[ValidationError]) -> Iterator[tuple[str, str]]:
    """(message, hint) pairs."""
    for error in errors:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
        place = "".join(steps).removeprefix(".") or "the document"
        rule: Any = error.validator_value
        found: Any = error.instance
        if error.context:
            # Of a field's alternatives, explain those that have the value's type; failing that, the first.
            fitting = [each for each in error.context if each.validator != "type" or each.relative_path]
            yield from _faults(fitting or error.context[:1])
        elif error.validator == "additionalProperties":
            definition: Any = error.schema
            known = [key for key in definition["properties"] if key != "$schema"]
            for key in (key for key in found if key not in definition["properties"]):
                yield f'{place} has an unknown key "{key}"', nearest(key, known, f"Known keys: {', '.join(known)}.")
        elif error.validator == "required":
            yield from ((f'{place} lacks the key "{key}"', "") for key in rule if key not in found)
        elif error.validator == "type":
            hint = 'A command is a list of words, such as ["pytest", "-q"].' if place.endswith("argv") else ""
            yield f"{place} must be {TYPE_NAMES[rule]}, not {_brief(found)}", hint
        elif error.validator == "enum":
            yield f"{place} must be {' or '.join(map(_brief, rule))}, not {_brief(found)}", ""
        elif error.validator in BOUNDS:
            yield f"{place} {BOUNDS[str(error.validator)].format(rule)}", ""
        else:
            yield f"{place}: {error.message[:200]}", ""


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:57] + "..."
