"""What a model is told, and its advice, as it travels from ak-advise through the plan to the receipt."""

from typing import Annotated, Literal

from msgspec import Meta

from ak_documents.base import Count, Document, Name, Part
from ak_documents.manifest import Suspect

# A probability of breaking up to the first is a no, and from the second a yes.
NO, YES = 0.3, 0.7


class GroupFacts(Part, frozen=True, omit_defaults=True):
    """All that a model may learn of a group."""

    id: Name
    description: str | None = None
    owned_paths: list[str] = []
    test_paths: list[str] = []
    depends_on: list[str] = []


class Context(Document, frozen=True, kw_only=True, tag="ak.semantic-context"):
    """What would be sent to a model, for a person to review. The fingerprints bind it to one request, and stay here.

    `changes_fingerprint` covers the list of changed paths, which the base decides as well as the source.
    """

    source_fingerprint: str
    manifest_fingerprint: str
    policy_fingerprint: str
    changes_fingerprint: str
    summary: Annotated[str, Meta(max_length=4000)] = ""
    changed_paths: list[str]
    groups: Annotated[list[GroupFacts], Meta(min_length=1)]


class Consultation(Part, frozen=True, kw_only=True):
    """How asking a model went. Tokens and cost are null unless the provider reported them.

    `unavailable` means that no call was permitted or needed; `uncertain`, that an answer is missing or unsure.
    `answered` counts the groups that got an answer.
    """

    status: Literal["observed", "uncertain", "unavailable"]
    detail: str = ""
    provider: str | None = None
    model: str | None = None
    answered: Count = 0
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: float | None = None


class Advice(Consultation, frozen=True, kw_only=True):
    """The groups that a model expects the change to break. `uncertain` broadens in advisory mode.

    `context` is the repository path of the reviewed context, which is an artifact for the stages that follow.
    """

    mode: Literal["shadow", "advisory"]
    groups: list[Suspect] = []
    would_add: list[str] = []
    context: str | None = None
