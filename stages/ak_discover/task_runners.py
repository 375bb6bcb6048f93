"""What Turborepo and Nx add to a workspace: inputs, edges, and prerequisites that they must build.

Their caches are turned off in the commands: they would replay a pass after a change to an input that they were not
told of, which is just when ak has a reason to run the tests.
"""

import re
from typing import Any

from ak_discover.package import Package
from ak_discover.paths import join
from ak_discover.tables import dig, strings
from ak_discover.tree import Tree

_LAUNCHERS = {"npm": ["npx", "--no-install"], "pnpm": ["pnpm", "exec"], "yarn": ["yarn", "run"], "bun": ["bun", "run"]}


def apply_task_runner(tree: Tree, top: str, package: Package, manager: str) -> None:
    task = package.argv[-1] if package.argv else "build"
    for read in (_turborepo, _nx):
        if (command := read(tree, top, package, task)) and package.argv:
            package.argv, package.cwd = [*_LAUNCHERS[manager], *command], top
            package.leftovers.append(f".{command[0]}/")
            return


def _turborepo(tree: Tree, top: str, package: Package, task: str) -> list[str] | None:
    """The command, if the task has prerequisites."""
    shared, own = (
        tree.table(join(folder, "turbo.json")) or tree.table(join(folder, "turbo.jsonc"))
        for folder in (top, package.folder)
    )
    tables = [dig(config, key) for config in (shared, own) for key in ("tasks", "pipeline")]
    settings = _settings(tables, task, f"{package.name}#")
    _add_inputs(package, top, strings(shared.get("globalDependencies")))
    rooted = [text for text in strings([each.get("inputs") for each in settings]) if text.startswith("$TURBO_ROOT$/")]
    _add_inputs(package, top, [text.partition("/")[2] for text in rooted])
    package.inputs += [text for text in strings([each.get("inputs") for each in settings]) if text.startswith("../")]
    before = [name for name in strings([each.get("dependsOn") for each in settings]) if name != f"^{task}"]
    package.requires |= {name.partition("#")[0] for name in before if "#" in name}
    return ["turbo", "run", task, f"--filter={package.name}", "--force"] if before else None


def _nx(tree: Tree, top: str, package: Package, task: str) -> list[str] | None:
    if not tree.is_file(join(top, "nx.json")):
        return None
    shared = tree.table(join(top, "nx.json"))
    own = dig(tree.table(package.declared_in), "nx") | tree.table(join(package.folder, "project.json"))
    settings = _settings([dig(shared, "targetDefaults"), dig(own, "targets")], task)
    named = dig(shared, "namedInputs") | dig(own, "namedInputs")
    inputs = strings([each.get("inputs") for each in settings]) or ["default"]
    for text in inputs:
        inputs += [each for each in strings(named.get(text.lstrip("^"))) if each not in inputs]
    _add_inputs(package, top, [text.partition("/")[2] for text in inputs if text.startswith("{workspaceRoot}/")])
    before = [name for name in strings([each.get("dependsOn") for each in settings]) if name != f"^{task}"]
    package.requires |= {*strings(own.get("implicitDependencies")), *(name.partition(":")[0] for name in before)}
    name = str(own.get("name", package.name))
    package.import_names.append(name)
    return ["nx", "run", f"{name}:{task}", "--skip-nx-cache"] if before else None


def _settings(tables: list[dict[str, Any]], task: str, prefix: str = "") -> list[dict[str, Any]]:
    """Those of a task and of its prerequisites."""
    names, found = [task], []
    for name in names:
        entries = [dig(table, key) for table in tables for key in dict.fromkeys([name, prefix + name])]
        found += entries
        earlier = (re.sub(r"^\^|.*#", "", text) for text in strings([each.get("dependsOn") for each in entries]))
        names += [each for each in dict.fromkeys(earlier) if each not in names]
    return found


def _add_inputs(package: Package, top: str, globs: list[str]) -> None:
    package.input_globs += [join(top, glob) for glob in globs if not glob.startswith(("!", "$"))]
