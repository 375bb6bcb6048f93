"""Where a run's samples come from."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from ak_core import __version__
from ak_core.git import start_resolving
from ak_documents.baseline import Provenance


def this_run(root: Path) -> Provenance:
    in_git = any((folder / ".git").exists() for folder in [root, *root.parents])
    machine = describe_machine(platform.system(), platform.machine(), _processor(), os.cpu_count())
    return Provenance(f"ak {__version__}", machine, start_resolving(root, "HEAD").answer() if in_git else None)


def describe_machine(system: str, architecture: str, processor: str, cores: int | None) -> str:
    """No host name: baselines are committed, and like CI runners must count as one machine."""
    return ", ".join(filter(None, [f"{system} {architecture}", " ".join(processor.split()), f"{cores} cores"]))


def _processor() -> str:
    if sys.platform == "darwin":
        command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout
    facts = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*:(.*)", facts.read_text(errors="replace"), re.M) if facts.exists() else None
    return found[1] if found else ""
