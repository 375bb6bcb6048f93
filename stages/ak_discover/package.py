"""What each ecosystem's metadata says of a package, in one shape."""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ak_core.git import child_environment
from ak_discover.paths import inside, within
from ak_discover.tree import matcher
from ak_documents.errors import AkError


@dataclass(frozen=True)
class Language:
    """`test_folders` lie directly in a package; `test_files` are globs at any depth."""

    name: str
    suffixes: tuple[str, ...]
    test_folders: tuple[str, ...]
    test_files: tuple[str, ...]

    @cached_property
    def is_test_file(self) -> Callable[[str], bool]:
        return matcher(f"**/{glob}" for glob in self.test_files)


PYTHON = Language("python", (".py", ".pyi", ".pyx"), ("tests", "test"), ("tests/**", "test_*.py", "*_test.py"))
JAVASCRIPT = Language(
    "js",
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro"),
    ("tests", "test"),
    ("__tests__/**", "__snapshots__/**", "*.test.*", "*.spec.*", "*.test-d.*"),
)
RUST = Language("rust", (".rs",), ("tests", "benches", "examples"), ())
GO = Language("go", (".go",), ("testdata",), ("*_test.go",))
LANGUAGES = (PYTHON, JAVASCRIPT, RUST, GO)


@dataclass(eq=False)
class Package:
    """A package without `argv` has no tests."""

    name: str
    folder: str
    language: Language
    declared_in: str
    argv: list[str] | None = None
    cwd: str = ""
    env: dict[str, str] = field(default_factory=dict)
    requires: set[str] = field(default_factory=set)  # Names of packages, of this repository or not.
    shared: list[str] = field(default_factory=list)  # Lockfiles and configuration.
    inputs: list[str] = field(default_factory=list)  # What it is built from, as written, relative to its folder.
    input_globs: list[str] = field(default_factory=list)  # The same, as globs from the root.
    exports: list[str] = field(default_factory=list)  # Entry points, which are never tests.
    test_setup: str = ""  # The text of its test command and that command's settings.
    import_names: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    builds_rust: bool = False
    is_hub: bool = False  # The root of a workspace, which nothing imports.
    leftovers: list[str] = field(default_factory=list)  # The .gitignore lines that its tests need.

    def looks_like_test(self, path: str) -> bool:
        rest = within(path, self.folder) if inside(path, self.folder) else path
        return rest.partition("/")[0] in self.language.test_folders or self.language.is_test_file(rest)


def ask_tool(argv: list[str], folder: Path, file: str, offline: dict[str, str]) -> list[Any]:
    """The JSON values that an ecosystem's own tool prints about `file`."""
    try:
        process = subprocess.run(
            argv, cwd=folder, env=child_environment() | offline, stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError as error:
        if not folder.is_dir():
            raise
        hint = f"Install {argv[0]} and put it on PATH."
        raise AkError(f"{file} cannot be read without {argv[0]}", hint, "tool-missing") from error
    if process.returncode:
        said = process.stderr.decode(errors="replace").strip()[-2000:]
        hint = f"Make `{argv[0]} {argv[1]}` work there without a network, and try again."
        raise AkError(f"{file}: {argv[0]} {argv[1]} failed\n{said}", hint, "tool-failed")
    # Go prints one object after another.
    values: list[Any] = json.loads("[" + os.fsdecode(process.stdout).replace("}\n{", "},{") + "]")
    return values
