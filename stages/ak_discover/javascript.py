"""npm, pnpm, Yarn and Bun workspaces, and packages that stand alone. Their scripts are read, never run."""

import re
from fnmatch import fnmatchcase
from typing import Any

from ak_discover.package import JAVASCRIPT, Package
from ak_discover.paths import base_name, inside, is_sample, join, lineage, parent
from ak_discover.tables import dig, strings
from ak_discover.task_runners import apply_task_runner
from ak_discover.tree import Tree, matcher
from ak_documents.errors import AkError

SCRIPTS = ("test", "test:unit", "test:lib")
_LOCKFILES = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_LOCKFILES |= {"bun.lockb": "bun", "package-lock.json": "npm", "npm-shrinkwrap.json": "npm"}
_SHARED = [
    *_LOCKFILES,
    "{package.json,turbo.json,turbo.jsonc,nx.json,lerna.json,bunfig.toml,patches,.yarn,__mocks__}",
    ".{npmrc,nvmrc,node-version,yarnrc,yarnrc.yml,pnpmfile.cjs,swcrc,browserslistrc}",
    ".{babelrc,mocharc,nycrc,c8rc,taprc,pnp}*",
    "{ts,js}config*.json",
    "{vite,vitest,jest,babel,ava,playwright,karma}.*",
]
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_DELEGATES = re.compile(
    r"\b(turbo|nx|lerna|wsrun|moon|rush|lage)\b|\byarn\s+workspaces?\b"
    r"|\b(p?npm|bun)\b.*\s(-r|-F|-ws?|--recursive|--filter|--workspaces?)\b"
)
_COMMANDS = re.compile(r"&&|\|\||[;\n]")
_RUNNERS = re.compile(r"\b(vitest|jest|mocha|ava|tap|uvu|jasmine|playwright|node|tsx|bun test|pytest|sh|bash)\s")
_BROWSER_TESTS = re.compile(r"\b(playwright|cypress|wdio)\b")
_SERVES = {"start", "dev", "serve", "preview"}
_BUILDS = re.compile(r"(pre|post)?(build|compile|install|generate|codegen)(:.*)?|prepare")


def find_packages(tree: Tree, script: str | None) -> list[Package]:
    files = tree.named("package.json")
    tops = {*map(parent, files), *map(parent, tree.named("pnpm-workspace.yaml"))}
    found: dict[str, Package] = {}
    for top in sorted(tops):
        if top not in found and not is_sample(top):
            found |= {package.folder: package for package in _workspace(tree, top, files, script)}
    if script and not any(package.argv for package in found.values()):
        names = {name for package in found.values() for name in _scripts(tree.table(package.declared_in))}
        likely = ", ".join(sorted(name for name in names if "test" in name)) or "none"
        raise AkError(f'no package.json has the script "{script}"', f"The scripts named like tests: {likely}.")
    # A package.json that only installs tools, or sets the module type of a folder, is no package.
    return [
        package
        for package in found.values()
        if package.argv or (not package.is_hub and tree.table(package.declared_in).get("name"))
    ]


def _workspace(tree: Tree, top: str, files: list[str], script: str | None) -> list[Package]:
    table = tree.table(join(top, "package.json"))
    source = join(top, "pnpm-workspace.yaml")
    globs = strings(tree.table(source).get("packages"))
    if not globs:
        source, listed = join(top, "package.json"), table.get("workspaces")
        globs = strings(listed.get("packages") if isinstance(listed, dict) else listed)
    is_member = matcher(_member_globs(top, globs), source)
    folders = [
        parent(file) for file in files if parent(file) != top and is_member(file) and "node_modules/" not in file
    ]
    manager = _manager(tree, top, table)
    members = [_package(tree, folder, manager, script) for folder in folders]
    hub = _package(tree, top, manager, script)
    hub.is_hub = bool(members) and not any(hub.name in member.requires for member in members)
    if any(member.argv for member in members) and _only_delegates(hub.test_setup):
        hub.argv = None
    servers = {each.name for each in members if _SERVES & _scripts(tree.table(each.declared_in)).keys()}
    for member in members:
        if member.name not in servers and _BROWSER_TESTS.search(member.test_setup):
            # It has nothing of its own to point a browser at.
            member.requires |= servers
        # What the top depends on is in reach of every member.
        member.requires |= hub.requires
        apply_task_runner(tree, top, member, manager)
    return [hub, *members]


def _member_globs(top: str, globs: list[str]) -> list[str]:
    """As patterns of package.json files. These tools read `**` inside a segment as `*`."""
    if all(glob.startswith("!") for glob in globs):
        return []
    plain = [re.sub(r"(?<=[^/!])\*\*|\*\*(?=[^/])", "*", glob) for glob in globs]
    return ["!" * glob.startswith("!") + join(top, glob.removeprefix("!"), "package.json") for glob in plain]


def _manager(tree: Tree, top: str, table: dict[str, Any]) -> str:
    declared = str(table.get("packageManager")).partition("@")[0]
    locked = (tool for each in lineage(top) for name, tool in _LOCKFILES.items() if tree.is_file(join(each, name)))
    return declared if declared in _LOCKFILES.values() else next(locked, "npm")


def _package(tree: Tree, folder: str, manager: str, script: str | None) -> Package:
    file = join(folder, "package.json")
    table = tree.table(file)
    scripts = _scripts(table)
    names = strings(table.get("name"))
    task = next((name for name in ([script] if script else SCRIPTS) if _runs_something(scripts.get(name, ""))), None)
    testing = _called(scripts, [task] if task else [])
    building = _called(scripts, [name for name in scripts if _BUILDS.fullmatch(name)])
    versions = {name: str(version) for key in _DEPENDENCIES for name, version in dig(table, key).items()}
    links = [
        found[1] for text in versions.values() if (found := re.match(r"(?:file|link|portal|workspace):(\..*)", text))
    ]
    aliased = {found[1] for text in versions.values() if (found := re.match(r"(?:workspace|npm):(@?[^@]+)@", text))}
    settings = strings([table.get(tool) for tool in ("jest", "ava", "mocha", "tap", "babel")])
    entries = strings([table.get(key) for key in ("main", "module", "exports", "bin", "types")])
    return Package(
        names[0] if names else base_name(folder) or "js",
        folder,
        JAVASCRIPT,
        file,
        argv=[manager, "run", task] if task else None,
        cwd=folder,
        env={"CI": "true"} if "react-scripts" in testing else {},  # It would watch for ever.
        requires=set(versions) | aliased,
        shared=[path for path in tree.above(folder, _SHARED) if not folder or not inside(path, folder)],
        inputs=[*links, *strings(table.get("imports")), *(word for word in building.split() if "/" in word)],
        exports=[join(folder, entry.partition("*")[0]) for entry in entries],
        test_setup="\n".join([testing, *settings]),
        import_names=names,
        programs=list(dig(table, "bin")) or [base_name(name) for name in names if "bin" in table],
        builds_rust=bool(re.search(r"\b(napi|neon|wasm-pack|cargo)\b", testing + building)),
        leftovers=["node_modules/"] * any(versions) + ["coverage/"] * bool(re.search(r"--coverage|\bc8\b", testing)),
    )


def _scripts(table: dict[str, Any]) -> dict[str, str]:
    return {name: text for name, text in dig(table, "scripts").items() if isinstance(text, str)}


def _runs_something(text: str) -> bool:
    """Not the placeholder of `npm init`, nor one like it."""
    return not re.fullmatch(r"\s*(echo [^&|;]*)?(&&|;)?\s*(exit \d|true)?\s*", text)


def _called(scripts: dict[str, str], names: list[str]) -> str:
    """The text of scripts, and of those that they name."""
    found = list(names)
    for name in found:
        # A command that delegates names its members' scripts.
        own = " ".join(command for command in _COMMANDS.split(scripts[name]) if not _DELEGATES.search(command))
        words = re.findall(r"[\w:*.-]+", re.sub(r"/\^([\w:.-]+)/", r"\1*", own))
        patterns = [f"pre{name}", f"post{name}", *(word for word in words if word.strip("*."))]
        found += [other for other in scripts if other not in found and any(fnmatchcase(other, p) for p in patterns)]
    return "\n".join(scripts[name] for name in found)


def _only_delegates(text: str) -> bool:
    """Whether a script at the top of a workspace runs no tests but its members'."""
    commands = _COMMANDS.split(text)
    own = [command for command in commands if not _DELEGATES.search(command)]
    return len(own) < len(commands) and not any(_RUNNERS.search(command + " ") for command in own)
