"""What is asked of a model, in requests that fit its token budget."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ak_documents.advice import GroupFacts

T = TypeVar("T")

MOST_QUESTIONS = 100
MOST_REQUESTS = 200
# Prose takes about four bytes a token, and paths full of hashes about two.
_BYTES_PER_TOKEN = 2
_FRAMING_BYTES = 600
_BYTES_PER_QUESTION = 150


class CallError(Exception):
    """Why there is no answer, in our own words: a provider's may quote the key."""


class Topic(Struct, frozen=True):
    """A question with a place for a group's id, and the meaning of each answer."""

    question: str
    answers: dict[str, str]
    yes_or_no: bool = False


class Request(Struct, frozen=True):
    """One call: a question on each of `groups`, given some facts about the change."""

    topic: Topic
    groups: list[GroupFacts]
    paths: list[str] = []
    summary: str = ""

    def state(self) -> dict[str, Any]:
        facts = {"summary": self.summary, "changed_paths": self.paths, "groups": msgspec.to_builtins(self.groups)}
        return {name: value for name, value in facts.items() if value}

    def keys(self) -> dict[str, str]:
        """Group ids by the key of their question, which is the id itself if any server would accept that."""
        ids = (group.id for group in self.groups)
        return {
            name if re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.A) else f"_{n}": name for n, name in enumerate(ids)
        }

    def questions(self) -> dict[str, str]:
        quoted = ((key, json.dumps(name, ensure_ascii=False)) for key, name in self.keys().items())
        return {key: self.topic.question.format(name) for key, name in quoted}


class Answer(Struct, frozen=True):
    """One of the topic's answers, and the probability that the model gives it. A chat model gives none."""

    choice: str
    confidence: float | None = None


class Reply(Struct, frozen=True):
    """`answers` is by question key, and leaves out whatever was refused or unusable."""

    answers: dict[str, Answer]
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


def batches(whole: Request, token_budget: int) -> list[Request]:
    """Requests that ask about every group and every path. Nothing is cut short to fit."""
    room = token_budget * _BYTES_PER_TOKEN - _FRAMING_BYTES - _size(whole.summary)
    question = _BYTES_PER_QUESTION + _size(whole.topic)
    sizes = [_size(group) + 3 * _size(group.id) + question for group in whole.groups]
    path_room = min(room - max(sizes), room * 2 // 3)
    requests = []
    for paths in _packed(whole.paths, [_size(path) + 1 for path in whole.paths], path_room, len(whole.paths)):
        for groups in _packed(whole.groups, sizes, room - _size(paths), MOST_QUESTIONS):
            requests.append(Request(whole.topic, groups, paths, whole.summary))
        if len(requests) > MOST_REQUESTS:
            raise CallError(f"the facts need more than {MOST_REQUESTS} requests, so none was sent")
    return requests


def _packed(items: list[T], sizes: list[int], room: int, most: int) -> Iterator[list[T]]:
    batch: list[T] = []
    used = 0
    for item, size in zip(items, sizes, strict=True):
        if size > room:
            raise CallError("a group, a path or the summary is too large for token_budget, so nothing was sent")
        if used + size > room or len(batch) == most:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
    yield batch


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
