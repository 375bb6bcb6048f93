"""Edits as they are stored in the work folder."""

from __future__ import annotations

import difflib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from scratch import Checkout


@dataclass(frozen=True)
class Edit:
    """`path` gets `text`, or is deleted if that is None. `draw` counts the candidates of its kind before it."""

    kind: str
    operator: str
    draw: int
    path: str
    text: str | None

    def apply(self, checkout: Checkout) -> None:
        if self.text is None:
            (checkout.root / self.path).unlink()
        else:
            (checkout.root / self.path).write_bytes(self.text.encode())
        checkout.recompile([self.path])

    def diff(self, checkout: Checkout) -> str:
        """Against the checkout, which must be unedited."""
        before = (checkout.root / self.path).read_bytes().decode().splitlines()
        return "\n".join(
            difflib.unified_diff(before, (self.text or "").splitlines(), self.path, self.path, lineterm="")
        )


def store(checkout: Checkout, seed: int) -> Path:
    return checkout.folder / f"edits-{seed}.jsonl"


def load_edits(checkout: Checkout, seed: int) -> list[Edit]:
    path = store(checkout, seed)
    return [Edit(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []


def save_edit(checkout: Checkout, seed: int, edit: Edit) -> None:
    with store(checkout, seed).open("a") as file:
        print(json.dumps(asdict(edit)), file=file)
