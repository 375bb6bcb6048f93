"""Advice frozen for a corpus, the labels that score it, and what a replay shows."""

from typing import Annotated, Literal

from msgspec import Meta

from ak_documents.advice import Consultation
from ak_documents.base import Count, Document, Name, Part
from ak_documents.classification import ClassAdvice, ExecutionClass
from ak_documents.manifest import Suspect


class FrozenImpact(Consultation, frozen=True, kw_only=True):
    """The groups that a model expected a case to break."""

    groups: list[Suspect] = []


class FrozenClasses(Consultation, frozen=True, kw_only=True):
    """The classes that a model advised. Of cases that share a manifest, only the first has the tokens and cost."""

    groups: list[ClassAdvice] = []


class FrozenCase(Part, frozen=True, kw_only=True):
    """Advice on one case, bound to the fingerprints that the planner computes for it."""

    id: Name
    source_fingerprint: str
    manifest_fingerprint: str
    policy_fingerprint: str
    impact: FrozenImpact
    classes: FrozenClasses | None = None


class Replay(Document, frozen=True, kw_only=True, tag="ak.semantic-replay"):
    """What `ak test freeze` writes and --semantic-replay reads. It holds no oracle and no label."""

    cases: Annotated[list[FrozenCase], Meta(min_length=1)]


class Label(Part, frozen=True):
    """The true class of a group: in one `case`, or else in every case that has no label of its own."""

    group: Name
    execution_class: ExecutionClass
    case: Name | None = None


class Labels(Document, frozen=True, kw_only=True, tag="ak.e2e-labels"):
    """The truth that classifier advice is scored against. `provenance` says who or what made the labels."""

    schema_version: Literal[1]
    provenance: str = ""
    labels: Annotated[list[Label], Meta(min_length=1)]


class Pair(Part, frozen=True):
    """A group in a case."""

    case: Name
    group: Name


class Abstention(Part, frozen=True):
    """A case on which the advice was missing, or unsure and so broadened the plan."""

    case: Name
    broadened: bool
    detail: str


class ClassScore(Part, frozen=True, kw_only=True):
    """Counts of case and group pairs. Each advised pair is agreed, abstained, overcautious, unsafe or unscored.

    `agreement` is the agreed share of the pairs that have both an answer and a label.
    """

    status: Literal["scored", "unscored"]
    provenance: str = ""
    advised: Count
    agreed: Count
    agreement: float | None
    abstentions: Count
    overcautious: list[Pair]
    unsafe_hermetic: list[Pair]
    unscored: Count
    unused_labels: list[Label] = []


class ReplayOutcome(Part, frozen=True, kw_only=True):
    """What advice did in the cases that have a valid trial.

    `added` is all that the plan would otherwise have skipped. Of those, the regressions are in `caught` if the model
    named them, and in `caught_by_abstaining` if its doubt brought them in.
    """

    added: list[Pair]
    caught: list[Pair]
    caught_by_abstaining: list[Pair]
    abstained: list[Abstention]
    classification: ClassScore | None = None
