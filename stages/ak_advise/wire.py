"""Reading a provider's JSON, in which any field may be absent or of the wrong type."""

from typing import Any

from ak_advise.questions import Answer, CallError, Reply
from ak_documents.codec import parse
from ak_documents.errors import AkError

MALFORMED = "the reply is malformed"
UNREACHABLE = "the server could not be reached, or broke off"


def json_object(raw: bytes) -> dict[str, Any]:
    try:
        value = parse(raw, "the reply")
    except AkError:
        value = None
    if not isinstance(value, dict):
        raise CallError(MALFORMED)
    return value


def field(value: Any, *keys: Any) -> Any:
    """What lies at a path of keys and indexes, or None."""
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def number(value: Any, most: float) -> Any:
    """The value if it is a number from 0 to `most`, else None."""
    return value if type(value) in (int, float) and 0 <= value <= most else None


def reply(body: dict[str, Any], answers: dict[str, Answer], input_name: str, output_name: str) -> Reply:
    """The two names are those of the token counts in `usage`."""
    model = body.get("model")
    counts = (number(field(body, "usage", name), 1e12) for name in (input_name, output_name))
    taken, given = (count if isinstance(count, int) else None for count in counts)
    cost = number(field(body, "usage", "cost"), 1e12)
    return Reply(answers, model if isinstance(model, str) else None, taken, given, cost)
