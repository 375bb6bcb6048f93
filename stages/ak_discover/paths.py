"""Paths as strings, relative to the root, which is the folder ""."""

import posixpath
import re
from collections.abc import Iterator

# A project in such a folder is there to be read, not tested, unless a workspace lists it.
_SAMPLES = re.compile(
    r"(^|/)(_?examples?|samples?|demos?|docs?|_*fixtures?_*|test[-_]?data|_*tests?_*|templates?|vendor|third[-_]party"
    r"|node_modules|site-packages|fuzz|\.[^/]+|[^/]*\{\{[^/]*)(/|$)"
)


def escape(path: str) -> str:
    """Characters that a glob would read otherwise become `?`."""
    return re.sub(r"[*{}\\]|^[!\s]|\s$|(?<=^.):", "?", path)


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def lineage(folder: str) -> Iterator[str]:
    """A folder and those that hold it, nearest first."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def inside(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def within(path: str, folder: str) -> str:
    """A path as seen from a folder that holds it."""
    return path[len(folder) :].lstrip("/")


def is_sample(folder: str) -> bool:
    return bool(_SAMPLES.search(folder))
