"""What the running code depends on, noted as keys.

A key is a letter and its arguments, separated by NUL. Paths are relative to the repository.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

CALL = "c\0"  # file, first line, name: a function was entered
MODULE = "m\0"  # file: a module was executed
READ = "r\0"  # file
OPENED = "v\0"  # file: opened by native code, a child or, since that cannot be told, a stranger
LISTED = "l\0"  # folder
EXISTS = "s\0"  # path: asked for by stat, whether or not it was there
GLOBAL = "g\0"  # file, name: looked up on a module by a computed name; "*" for all names
MEMBER = "a\0"  # name: looked up on another object by a computed name
MEMBERS = "e\0"  # class name: its members were listed
NAME = "n\0"  # name: mentioned by code that has no file (eval, doctests, `python -c`, pickles)
MISSING = "i\0"  # module name: an import found nothing
FIXTURE = "f\0"  # name
READS_DOCS = "d"
READS_ANNOTATIONS = "t"
OPAQUE = "o"  # did something that cannot be followed

# A search for packages reads this invented file in each folder. It holds the names there that end so.
PACKAGES = "*-info"
# These only copy a docstring to a wrapper, where whoever reads it will be seen.
COPIERS = ("/contextlib.py", "/functools.py")
_NOT_SOURCE = {"site-packages", "dist-packages", "__pycache__", ".pytest_cache", ".git"}


class Notes:
    def __init__(self, root: str) -> None:
        self.root = root
        self.current: set[str] = set()
        # Keys by the module-level or class-level line that was executing: (file, line).
        self.by_line: dict[tuple[str, int], set[str]] = {}
        # The frames of the project's modules and class bodies that are executing, with their files.
        self.importing: list[tuple[FrameType, str]] = []
        # Before the tests, an import belongs to its line alone; in a test, to the test as well.
        self.in_test = True
        self.finished = False  # The tests are over.
        self.files: dict[str, str | None] = {}
        self._folders: dict[str, str | None] = {}
        self.busy = False
        self.opened: set[str] = set()  # By Python, since the last test.
        inner = (os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix))
        self._outside = tuple(
            path + os.sep
            for path in (*inner, os.path.join(root, ".agentkit", "cache"))
            if path.startswith(root + os.sep)
        )

    def add(self, key: str) -> None:
        if self.importing:
            frame, file = self.importing[-1]
            self.by_line.setdefault((file, frame.f_lineno or 0), set()).add(key)
            if not self.in_test:
                return
        self.current.add(key)

    def source(self, filename: str) -> str | None:
        """The repository's name for the file of a code object or module, if it is the project's."""
        try:
            return self.files[filename]
        except KeyError:
            paths = [] if filename.startswith("<") or not filename else self.paths(filename)
            found = self.files[filename] = paths[-1] if paths else None
            return found

    def paths(self, path: str) -> list[str]:
        """The repository's names for a path: as written and, if it differs, as links resolve it."""
        was_busy, self.busy = self.busy, True
        try:
            written = os.path.abspath(path)
            folder, name = os.path.split(written)
            if folder not in self._folders:
                self._folders[folder] = os.path.realpath(folder)
            real = os.path.join(self._folders[folder] or "", name)
            if os.path.islink(real) or ".." in path:
                real = os.path.realpath(path)
        except (OSError, ValueError):
            return []
        finally:
            self.busy = was_busy
        found = []
        for each in dict.fromkeys((written, real)):
            folder = each + os.sep
            if folder.startswith(self.root + os.sep) and not folder.startswith(self._outside):
                relative = each[len(self.root) + 1 :]
                if _NOT_SOURCE.isdisjoint(relative.split(os.sep)):
                    found.append(relative)
        return found
