"""Making the commands of a copy use the copy's code, though the original is what is installed."""

import os
from collections.abc import Mapping
from pathlib import Path

# Python imports the `sitecustomize` in this folder after it has read the .pth files of editable installs.
STARTUP = str(Path(__file__).with_name("startup"))


def redirected(environment: Mapping[str, str], original: Path, copy: Path) -> dict[str, str]:
    """`environment` for a command in `copy`. Apply it last, since it adds to PYTHONPATH.

    Python then loads from the copy whatever it would have loaded from the original, installed packages apart.
    An interpreter that ignores PYTHONPATH (`python -I`) is out of reach.
    """
    original, copy = original.resolve(), copy.resolve()
    variables = {**environment, "AK_ORIGINAL": str(original), "AK_COPY": str(copy)}
    if "PATH" in environment:
        variables["PATH"] = os.pathsep.join(
            _moved(entry, original, copy) for entry in environment["PATH"].split(os.pathsep)
        )
    return variables | {"PYTHONPATH": with_startup(environment.get("PYTHONPATH", ""))}


def with_startup(python_path: str) -> str:
    return os.pathsep.join(filter(None, [STARTUP, python_path]))


def _moved(entry: str, original: Path, copy: Path) -> str:
    """A virtual environment stays where it is, since its scripts name their interpreter by its absolute path."""
    folder = Path(entry)
    if not folder.is_relative_to(original) or (folder.parent / "pyvenv.cfg").exists():
        return entry
    counterpart = copy / folder.relative_to(original)
    return str(counterpart) if counterpart.is_dir() else entry
