"""Noticing that a revision's bench ran an installed copy of the project, which the working tree's bench runs too."""

import json
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ak_bench.timing.tree import Tree
from ak_documents.errors import AkError


def refuse_installed_copies(base: Tree, bytecode: Path) -> None:
    """Python mirrors in `bytecode` the path of each module that it loads, whichever process of a bench loads it."""
    for mirror in bytecode.glob("**/*-packages"):
        site = "/" / mirror.relative_to(bytecode)
        if not site.is_relative_to(base.folder) and (name := next(_loaded_copies(base, site, mirror), None)):
            message = f"both sides would time the same code: {base.label} loads the {name} that is installed in {site}"
            hint = 'Install it as editable (pip install -e .), or have "setup" make a virtual environment in the tree.'
            raise AkError(message, hint, "installed-copy")


def _loaded_copies(base: Tree, site: Path, mirror: Path) -> Iterator[str]:
    for package in distributions(path=[str(site)]):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        source = Path(unquote(urlsplit(origin.get("url", "")).path))
        if origin.get("dir_info", {}).get("editable") or not _is_the_projects(base, source):
            continue
        modules = (file for file in package.files or [] if file.suffix == ".py")
        if any(any((mirror / file.parent).glob(f"{file.stem}.*.pyc")) for file in modules):
            yield package.name


def _is_the_projects(base: Tree, source: Path) -> bool:
    """A folder of either tree, or a wheel built in one. A wheel that is committed is a dependency."""
    if source.is_relative_to(base.checkout):
        return not (base.folder / source.relative_to(base.checkout)).is_file()
    return source.is_relative_to(base.folder)
