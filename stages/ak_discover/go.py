"""Go modules: a group for each package that `go list` finds. Imports are read from the files, whatever their tags."""

import re

from ak_discover.package import GO, Package, ask_tool
from ak_discover.tree import Tree, inside, is_sample, join, lineage, parent, within

_LIST = ["go", "list", "-e", "-find", "-json", "./..."]
_OFFLINE = {"GOPROXY": "off", "GOWORK": "off", "GOFLAGS": "-mod=readonly -buildvcs=false"}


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
    listed = {
        tree.relative(each["Dir"]): each for each in ask_tool(_LIST, tree.root / top, file, _OFFLINE) if "Dir" in each
    }
    names = {folder: each["ImportPath"] for folder, each in listed.items() if folder is not None and tree.has(folder)}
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
