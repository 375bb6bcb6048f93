"""Writing files whole or not at all."""

import os
from collections.abc import Callable
from pathlib import Path

from ak_documents.errors import AkError

CACHE = ".agentkit/cache"


def check_new(path: Path) -> None:
    """Refuse, before any work starts, a file that `write_new` could not create."""
    if os.path.lexists(path):
        raise _exists(path)
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        message = f"{path}: {path.parent} is not a folder that can be written to"
        raise AkError(message, "Create the folder, or choose another path.", "io-error")


def write_new(path: Path, data: bytes) -> None:
    """Create a file. Whatever has that name, a dangling symlink included, is left alone."""
    try:
        _publish(path, data, 0o666, os.link)
    except FileExistsError as error:
        raise _exists(path) from error


def write_replacing(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Create or replace a file, so that a reader sees the old contents or the new."""
    _publish(path, data, mode, os.replace)


def cache_folder(root: Path, name: str = "") -> Path:
    """A folder for local state, created on demand. Readers use `root / CACHE`, which creates nothing."""
    folder = root / CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    if not (ignore := root / CACHE / ".gitignore").exists():
        write_replacing(ignore, b"*\n")
    return folder


def _publish(path: Path, data: bytes, mode: int, place: Callable[[Path, Path], None]) -> None:
    draft = path.with_name(f".ak-{os.urandom(8).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        place(draft, path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _exists(path: Path) -> AkError:
    return AkError(f"{path} already exists", "It is never replaced: remove it, or choose a new name.", "output-exists")
