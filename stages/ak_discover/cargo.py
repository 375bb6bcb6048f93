"""Cargo workspaces and crates, as `cargo metadata` describes them."""

import posixpath
from typing import Any

from ak_discover.package import RUST, Package, ask_tool
from ak_discover.paths import is_sample, join, parent
from ak_discover.tree import Tree

_SHARED = ["Cargo.{toml,lock}", "rust-toolchain{,.toml}", ".cargo"]
_METADATA = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1"]


def find_packages(tree: Tree) -> list[Package]:
    found: dict[str, Package] = {}
    for file in tree.named("Cargo.toml"):
        if file in found or is_sample(parent(file)) or not tree.text(file):
            continue
        [workspace] = ask_tool(_METADATA, tree.root / parent(file), file, {"RUSTUP_AUTO_INSTALL": "0"})
        for crate in workspace["packages"]:
            if (manifest := tree.relative(crate["manifest_path"])) and tree.is_file(manifest):
                found[manifest] = _package(tree, manifest, crate, workspace)
    return list(found.values())


def _package(tree: Tree, manifest: str, crate: dict[str, Any], workspace: dict[str, Any]) -> Package:
    """Every crate is a group: `cargo test` compiles it and runs its doctests."""
    folder, top = parent(manifest), tree.relative(workspace["workspace_root"]) or ""
    sources = [(target["kind"], tree.relative(target["src_path"])) for target in crate["targets"]]
    paths = [tree.relative(dependency["path"]) for dependency in crate["dependencies"] if dependency.get("path")]
    tests = tuple(join(folder, name) + "/" for name in RUST.test_folders)
    paths += [source for _, source in sources if source and not source.startswith(tests)]
    target = tree.relative(workspace["target_directory"])
    lock = join(top, "Cargo.lock")
    return Package(
        crate["name"],
        folder,
        RUST,
        manifest,
        # At the top of a workspace, a bare `cargo test` may mean other members.
        argv=["cargo", "test", *(["-p", crate["name"]] if folder == top else [])],
        cwd=folder,
        # By name, since [patch] can turn any dependency into a member.
        requires={dependency["name"] for dependency in crate["dependencies"]},
        shared=tree.above(top, _SHARED),
        inputs=["./" + posixpath.relpath(path, folder or ".") for path in paths if path]
        + _patches(tree, top, crate, folder),
        exports=[source for kind, source in sources if source and not {"test", "bench", "example"} & set(kind)],
        leftovers=([f"/{target}/"] if target else []) + ([] if tree.is_file(lock) else [f"/{lock}"]),
    )


def _patches(tree: Tree, top: str, crate: dict[str, Any], folder: str) -> list[str]:
    """A patched crate may be reached through any outside dependency."""
    if all(dependency.get("path") for dependency in crate["dependencies"]):
        return []
    tables = tree.table(join(top, "Cargo.toml")).get("patch", {}).values()
    paths = [
        entry["path"] for table in tables for entry in table.values() if isinstance(entry, dict) and "path" in entry
    ]
    return ["./" + posixpath.relpath(join(top, path) or ".", folder or ".") for path in paths]
