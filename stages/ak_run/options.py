"""How to run a plan."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ak_core.console import Show
from ak_documents.events import Shard

if TYPE_CHECKING:
    from ak_run.head_start import HeadStart


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """`manifest` and `policy` default to the plan's, and `environment` to ours."""

    manifest: Path | None = None
    policy: Path | None = None
    fail_fast: bool = False
    jobs: int = 1
    shard: Shard = Shard()
    reuse: bool = True
    show: Show = "output"
    environment: dict[str, str] | None = None
    head_start: "HeadStart | None" = None
