"""Temporary folders that are removed whatever happens."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="" if parent else "ak-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        try:
            shutil.rmtree(folder, ignore_errors=True)
        finally:  # A signal cut that short, or a command left read-only folders, as Go's module cache is.
            if folder.exists():
                _unlock(str(folder))
                shutil.rmtree(folder, ignore_errors=True)


def _unlock(folder: str) -> None:
    with suppress(OSError):
        os.chmod(folder, 0o700)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                _unlock(entry.path)
