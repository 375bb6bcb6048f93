"""A model's advice on which groups can run side by side."""

from typing import Literal

from ak_documents.advice import Consultation
from ak_documents.base import Document, Name, Part, Probability

ExecutionClass = Literal["exclusive-process", "parallel-hermetic"]


class ClassAdvice(Part, frozen=True, kw_only=True):
    """The class advised for a group. An abstention advises `exclusive-process`, which is always safe."""

    id: Name
    execution_class: ExecutionClass
    abstained: bool = False
    confidence: Probability | None = None
    reason: str = ""
    declared: ExecutionClass = "exclusive-process"


class Classification(Document, frozen=True, kw_only=True, tag="ak.e2e-classification"):
    """An execution class for each group, beside the one that the manifest declares."""

    manifest_fingerprint: str
    groups: list[ClassAdvice]
    semantic: Consultation

    @property
    def exit_status(self) -> int:
        return int(self.semantic.status != "observed")
