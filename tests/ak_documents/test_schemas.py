import json
import random
from copy import deepcopy

import msgspec
import pytest
from jsonschema import Draft202012Validator

from ak_documents.codec import parse
from ak_documents.schemas import kinds, schema, schema_files
from checkout import PROJECT

STRANGERS = [None, True, 0, -1, 1, 1.0, 0.5, 1e9, "", "x", "x" * 5000, [], [""], [1], {}, {"x": 1}]


def test_the_committed_schemas_have_no_drift():
    committed = {path.name: path.read_text() for path in (PROJECT / "schemas").iterdir()}
    assert committed == schema_files(), "run `make schemas`"


def example(node, definitions, dice):
    """A value that the schema probably accepts."""
    if "$ref" in node:
        return example(definitions[node["$ref"].rpartition("/")[2]], definitions, dice)
    if "anyOf" in node:
        return example(dice.choice(node["anyOf"]), definitions, dice)
    if "enum" in node:
        return dice.choice(node["enum"])
    if "properties" in node:
        keys = [key for key in node["properties"] if key in node.get("required", []) or dice.random() < 0.4]
        return {key: example(node["properties"][key], definitions, dice) for key in keys}
    if node.get("type") == "array":
        items = node.get("prefixItems") or [node.get("items", {})] * max(node.get("minItems", 0), 1)
        return [example(item, definitions, dice) for item in items]
    if node.get("type") == "object":
        return {"key": example(node.get("additionalProperties", {}), definitions, dice)}
    low = node.get("minimum", 1) or 1
    return {"string": "text", "boolean": True, "integer": low, "number": 0.5 if low == 1 else low}.get(node.get("type"))


def mutate(value, dice):
    if not isinstance(value, dict | list) or not value:
        return deepcopy(dice.choice(STRANGERS))
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    roll = dice.random()
    if roll < 0.15:
        del value[key]
    elif roll < 0.25 and isinstance(value, dict):
        value["stranger"] = 1
    else:
        value[key] = mutate(value[key] if roll < 0.8 else None, dice)
    return value


@pytest.mark.parametrize("kind", kinds())
def test_msgspec_and_jsonschema_accept_the_same_documents(kind):
    shape, dice = kinds()[kind], random.Random(kind)
    Draft202012Validator.check_schema(schema(shape))
    validator = Draft202012Validator(schema(shape))
    verdicts = set()
    for _ in range(120):
        value = example(schema(shape), schema(shape).get("$defs"), dice)
        text = json.dumps(mutate(value, dice) if dice.random() < 0.8 else value)
        try:
            accepted = bool(msgspec.convert(parse(text.encode(), kind), shape))
        except msgspec.ValidationError:
            accepted = False
        assert validator.is_valid(json.loads(text)) == accepted, text
        verdicts.add(accepted)
    assert verdicts == {True, False}
