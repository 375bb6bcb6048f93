"""Go modules: a group for each package that `go list` finds. Imports are read from the files, whatever their tags."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from ak_discover.package import GO, Package, ask_tool
from ak_discover.paths import inside, is_sample, join, lineage, parent, within
from ak_discover.tree import Tree

_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOWORK": "off", "GOFLAGS": "-mod=readonly -buildvcs=false"}


def find_packages(tree: Tree) -> list[Package]:
    found = []
    for file in tree.named("go.mod"):
        work = next((path for each in lineage(parent(file)) if tree.is_file(path := join(each, "go.work"))), None)
        used = work is not None and parent(file) in _used(tree, work)
        if tree.text(file) and (used or not is_sample(parent(file))):
            found += _module(tree, file, {"GOWORK": "off"} if work and not used else {})
    return found


def _used(tree: Tree, work: str) -> set[str]:
    return {join(parent(work), path) for path in re.findall(r'(?m)^\s*(?:use\s+)?"?([\w./-]+)', tree.text(work))}


def _module(tree: Tree, file: str, env: dict[str, str]) -> list[Package]:
    """A package without tests is a group too: `go test` compiles and vets it."""
    top = parent(file)
    names = _import_paths(tree, file)
    parents = {each for folder in names if folder for each in lineage(parent(folder))}
    replaced = [join(top, path) for path in re.findall(r"=>\s*(\.[\w./-]*)", tree.text(file))]
    shared = [path for name in ("go.mod", "go.sum", "vendor") if tree.has(path := join(top, name))]
    shared += tree.above(top, ["go.work{,.sum}", ".go-version"])
    # Another module's packages are reached by imports. One that is not tested here is an input, like vendor/.
    shared += [path for path in replaced if path and tree.has(path) and is_sample(path) and not inside(top, path)]
    return [
        Package(
            name,
            folder,
            GO,
            file,
            # A package at the end of a branch also runs those that are added beneath it.
            argv=["go", "test", f"./{within(folder, top)}".rstrip("/") + ("" if folder in parents else "/...")],
            cwd=top,
            env=env,
            shared=shared,
            import_names=[name],
        )
        for folder, name in names.items()
    ]


def _import_paths(tree: Tree, file: str) -> dict[str, str]:
    """By folder. Go is shown a go.mod without requirements, or it would download them just to list the packages."""
    with TemporaryDirectory() as scratch:
        bare = Path(scratch, "go.mod")
        bare.write_text("\n".join([*re.findall(r"(?m)^\s*module\s*(?:\([^)]*\)|.*)", tree.text(file)), "go 1.18\n"]))
        argv = ["go", "list", f"-modfile={bare}", "-e", "-find", "-json", "./..."]
        listed = ask_tool(argv, tree.root / parent(file), file, _OFFLINE)
    folders = {tree.relative(each["Dir"]): each["ImportPath"] for each in listed if "Dir" in each}
    return {folder: name for folder, name in folders.items() if folder is not None and tree.has(folder)}
