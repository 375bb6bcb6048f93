"""What `ak config prefs` reports. Neither document ever holds a key or a preference's value from another tool."""

from typing import Literal

from ak_documents.base import Document, Problem

Consumer = Literal["test-impact", "e2e-classification"]
Provider = Literal["typesafe", "openrouter", "openai"]


class PreferenceEdit(Document, frozen=True, kw_only=True, tag="ak.preference-edit"):
    """The outcome of setting or removing one preference."""

    action: Literal["set", "unset"]
    key: str
    scope: Literal["user", "project"]
    file: str
    changed: bool


class Permission(Document, frozen=True, kw_only=True, tag="ak.permission"):
    """Whether a consumer may call a model, where the call would go, and what is `missing`.

    `ignored` lists the preferences that have no effect.
    """

    consumer: Consumer
    permitted: bool
    missing: list[Problem]
    provider: Provider
    model: str
    base_url: str
    api_key_env: str
    key_source: Literal["environment", "env-file"] | None
    timeout_seconds: float
    token_budget: int
    ignored: list[str] = []
