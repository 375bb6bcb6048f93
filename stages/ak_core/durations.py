"""How long each group last took to pass in whole. A guide to scheduling, so a damaged file counts as none."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ak_core.files import CACHE, cache_folder, write_replacing
from ak_documents.base import Seconds

_NAME = "durations.json"


def load_durations(root: Path) -> dict[str, float]:
    try:
        return msgspec.json.decode((root / CACHE / _NAME).read_bytes(), type=dict[str, Seconds])
    except (OSError, ValueError, msgspec.MsgspecError):
        return {}


def save_durations(root: Path, measured: dict[str, float]) -> None:
    if measured:
        with suppress(OSError):
            write_replacing(cache_folder(root) / _NAME, msgspec.json.encode(load_durations(root) | measured))
