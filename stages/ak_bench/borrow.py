"""Lending a copy what Git ignores in the original and its tests need: dependencies, and built files."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ak_core.git import Git

LARGEST_COPIED = 64 << 20
# Caches would answer for the original's code, and settings files hold credentials.
_NEVER = {".agentkit", ".cache", ".git", ".nox", ".nx", ".tox", ".turbo", "__pycache__", ".npmrc", ".netrc", ".pypirc"}
_NODE_CACHES = {".cache", ".tmp", ".vite", ".vite-temp", ".vitest"}


def is_dependencies(folder: Path) -> bool:
    return folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")


def ignored_paths(original: Path) -> list[str]:
    """What is worth lending, relative to the folder. A folder stands for all that is beneath it."""
    ignored = _untracked(original, "--ignored", "--exclude-standard")
    names = sorted(ignored | {name for name in _untracked(original) if is_dependencies(original / name)})
    return [name for name in names if not _NEVER & set(name.split("/")) and _is_lent(original / name)]


def borrow(original: Path, copy: Path, names: list[str] | None = None) -> dict[str, str]:
    """Fill in `names` (by default, `ignored_paths`) where the copy lacks them. Returns variables for its commands."""
    original, copy = original.resolve(), copy.resolve()
    variables = {}
    for name in ignored_paths(original) if names is None else names:
        lent, place = original / name, copy / name
        if os.path.lexists(place) or place.parent.resolve() != place.parent or not os.path.lexists(lent):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.path.exists(lent / "pyvenv.cfg"):
            place.symlink_to(lent)
            variables["UV_NO_SYNC"] = "1"  # `uv run` would install the copy into the original's environment.
        elif lent.name == "node_modules" and lent.is_dir():
            _mirror(lent, place, original, copy)
        else:
            _copy(lent, place, original, copy)
    return variables


def _untracked(folder: Path, *flags: str) -> set[str]:
    listing = Git(folder, "ls-files", "-z", "--others", "--directory", *flags).answer() or ""
    return {name.removesuffix("/") for name in listing.split("\0")} - {"", "."}


def _is_lent(path: Path) -> bool:
    if is_dependencies(path) or path.is_symlink():
        return True
    if path.name.startswith(".env") or os.path.exists(path / "CACHEDIR.TAG"):
        return False
    room = LARGEST_COPIED
    return all((room := room - size) >= 0 for size in _sizes(path))


def _sizes(path: Path) -> Iterator[int]:
    yield path.lstat().st_size
    for folder, _, files in os.walk(path):
        yield from (max(os.lstat(os.path.join(folder, name)).st_size, 4096) for name in files)


def _copy(lent: Path, place: Path, original: Path, copy: Path) -> None:
    if lent.is_symlink():
        place.symlink_to(_aim(lent, original, copy))
    elif not os.access(lent, os.R_OK):
        return
    elif lent.is_dir():
        place.mkdir()
        for entry in lent.iterdir():
            if entry.name not in _NEVER and not entry.name.startswith(".env"):
                _copy(entry, place / entry.name, original, copy)
    elif lent.is_file():
        shutil.copy2(lent, place)


def _mirror(lent: Path, place: Path, original: Path, copy: Path) -> None:
    """A folder of links: to the copy for the workspace's own packages, and to the original for the rest."""
    place.mkdir()
    for entry in lent.iterdir():
        if entry.name in _NODE_CACHES:
            continue
        if entry.is_dir() and (entry.name == ".bin" or entry.name.startswith("@")):
            _mirror(entry, place / entry.name, original, copy)
        elif entry.is_file() and not entry.is_symlink():  # pnpm's launchers find their package relative to themselves.
            shutil.copy2(entry, place / entry.name)
        else:
            (place / entry.name).symlink_to(_aim(entry, original, copy))


def _aim(entry: Path, original: Path, copy: Path) -> Path:
    real = Path(os.path.realpath(entry))
    if real.is_relative_to(original) and "node_modules" not in (inner := real.relative_to(original)).parts:
        return copy / inner
    return real
