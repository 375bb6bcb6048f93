"""A model's advice, as it travels from ak-advise through the plan to the receipt."""

from typing import Literal

from ak_documents.base import Count, Part
from ak_documents.manifest import Suspect


class Advice(Part, frozen=True, kw_only=True):
    """The groups that a model expects the change to break.

    `unavailable` means that no call was permitted, and leaves the plan alone; `uncertain` broadens in advisory mode.
    """

    mode: Literal["shadow", "advisory"]
    status: Literal["observed", "uncertain", "unavailable"]
    detail: str = ""
    groups: list[Suspect] = []
    provider: str | None = None
    model: str | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: float | None = None
    would_add: list[str] = []
