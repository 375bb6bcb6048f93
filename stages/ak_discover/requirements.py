"""What a Python project declares that it needs, by name or by path."""

import re
from typing import Any

from ak_discover.paths import base_name, join, within
from ak_discover.tables import dig, strings
from ak_discover.tree import Tree

_LOCAL_REQUIREMENT = re.compile(r"\s*(?:(?:-e|--editable|-r|--requirement)[ =]*(?:file:)?|file:|(?=\.))([\w./-]+)")


def listed_requirements(tree: Tree, folder: str) -> list[str]:
    """The lines of a project's requirements files."""
    files = [*tree.children[folder], *tree.beneath(join(folder, "requirements"))]
    listings = [path for path in files if re.search(r"requirements.*\.(txt|in)$", within(path, folder))]
    return [line for path in listings for line in tree.text(path).splitlines()]


def required_names(table: dict[str, Any], legacy: str, listed: list[str]) -> set[str]:
    project, poetry = dig(table, "project"), dig(table, "tool", "poetry")
    lists = [project.get("dependencies"), project.get("optional-dependencies"), table.get("dependency-groups")]
    lists += [dig(table, "tool", tool).get("dev-dependencies") for tool in ("uv", "pdm")]
    lists += [dig(table, "tool", "hatch", "metadata"), dig(table, "build-system").get("requires")]
    groups = [poetry, *dig(poetry, "group").values()]
    keys = [name for group in groups for key in ("dependencies", "dev-dependencies") for name in dig(group, key)]
    lines = re.split(r"""[\n"']""", legacy) + listed
    return names_in([*strings(lists), *keys, *(base_name(line) for line in lines)])


def local_paths(table: dict[str, Any], listed: list[str]) -> list[str]:
    sources = [*dig(table, "tool", "uv", "sources").values(), *dig(table, "tool", "poetry", "dependencies").values()]
    paths = strings([dig(source).get("path") for source in sources if not dig(source).get("workspace")])
    return paths + [found[1] for line in listed if (found := _LOCAL_REQUIREMENT.match(line))]


def names_in(requirements: list[str]) -> set[str]:
    return {canonical(found[1]) for text in requirements if (found := re.match(r"\s*([\w.-]+)", text))}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
