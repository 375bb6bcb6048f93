"""A repository's manifest and policy, checked and indexed."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from ak_core.source import repository_path, sha256
from ak_documents.changes import Change
from ak_documents.codec import read, shown
from ak_documents.errors import AkError, nearest
from ak_documents.manifest import Group, Manifest, Policy
from ak_manifest.globs import GlobError, GlobIndex

MANIFEST = ".agentkit/test-impact.json"
POLICY = ".agentkit/policy.json"


def load_project(root: Path, manifest: Path | None = None, policy: Path | None = None) -> "Project":
    """Read the two files. Only the default policy may be absent."""
    manifest_file, policy_file = manifest or root / MANIFEST, policy or root / POLICY
    if not os.path.lexists(manifest_file):
        hint = "Configure trusted groups and full_suite there; `ak test init` writes a first manifest."
        raise AkError(f"no manifest at {shown(manifest_file)}", hint, "manifest-missing")
    rules = read(policy_file, Policy) if policy or os.path.lexists(policy_file) else None
    return Project(root, read(manifest_file, Manifest), rules, manifest_file, policy_file)


def touched(index: GlobIndex[str], change: Change) -> set[str]:
    """The keys whose globs a change may touch. Whatever lies beneath a submodule or a link may have changed."""
    keys = index.matching(change.path)
    return keys if change.type == "file" else keys | index.reaching(change.path)


class Project:
    """Refuses a manifest or policy that the schema allows and that makes no sense."""

    def __init__(
        self,
        root: Path,
        manifest: Manifest,
        policy: Policy | None = None,
        manifest_file: Path | None = None,
        policy_file: Path | None = None,
    ) -> None:
        self.root = root
        self.manifest = manifest
        self.policy = policy or Policy(schema_version=1)
        self.manifest_file = manifest_file or root / MANIFEST
        self.policy_file = policy_file or root / POLICY
        self.groups = {group.id: group for group in manifest.groups}
        self.full_suite = dict.fromkeys(manifest.full_suite)
        self.owned: GlobIndex[str] = GlobIndex()
        self.tested: GlobIndex[str] = GlobIndex()
        self.allowlist: GlobIndex[bool] = GlobIndex()
        self._index_manifest()
        self.checks = index_checks(self.policy, self.policy_file)

    @cached_property
    def manifest_fingerprint(self) -> str:
        """Of the meaning, so that line endings and layout do not matter."""
        return sha256(msgspec.json.encode(self.manifest))

    @cached_property
    def policy_fingerprint(self) -> str:
        return sha256(msgspec.json.encode(self.policy))

    @cached_property
    def config_paths(self) -> set[str]:
        """The repository paths of the manifest and the policy, and of what they link to."""
        files = [self.manifest_file, self.policy_file]
        located = [os.path.abspath(file) for file in files]
        direct = {os.path.relpath(path, self.root) for path in located if Path(path).is_relative_to(self.root)}
        linked = (repository_path(self.root, each) for file in files for each in (file, Path(os.path.realpath(file))))
        return direct | set(filter(None, linked))

    @cached_property
    def dependents(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {name: [] for name in self.groups}
        for group in self.groups.values():
            for dependency in group.depends_on:
                found[dependency].append(group.id)
        return found

    @cached_property
    def bystanders(self) -> set[str]:
        """Safety groups outside `full_suite`. A linter that owns everything says nothing about which tests to run."""
        required = {name for names in self.manifest.required_checks.values() for name in names}
        safety = {name for name, group in self.groups.items() if group.mandatory or group.critical} | required
        return safety - self.full_suite.keys()

    def claims(self, file: Change) -> tuple[set[str], set[str], bool]:
        """The groups that own a file, those that it tests, and whether the manifest accounts for it at all."""
        owners, testers = touched(self.owned, file), touched(self.tested, file)
        if file.type == "file":
            return owners, testers, bool((owners | testers) - self.bystanders or self.allowlist.matching(file.path))
        query = GlobIndex.covering if file.type == "submodule" else GlobIndex.matching
        certain = query(self.owned, file.path) | query(self.tested, file.path)
        return owners, testers, bool(certain - self.bystanders or query(self.allowlist, file.path))

    def with_dependencies(self, name: str) -> set[str]:
        """A group and all that it depends on, transitively."""
        found, pending = {name}, [name]
        while pending:
            fresh = set(self.groups[pending.pop()].depends_on) - found
            found |= fresh
            pending += fresh
        return found

    def folder_of(self, group: Group) -> Path:
        """Where a group's command runs, once symlinks are resolved."""
        folder = Path(os.path.realpath(self.root / group.cwd))
        if not folder.is_relative_to(self.root):
            message = f'{shown(self.manifest_file)}: the cwd "{group.cwd}" of "{group.id}" leads out of the repository'
            raise AkError(message, "Use a folder inside the repository; symlinks are followed.")
        return folder

    def _index_manifest(self) -> None:
        file = self.manifest_file
        _require_unique(file, "groups", [group.id for group in self.manifest.groups])
        for number, group in enumerate(self.manifest.groups):
            place = f"groups[{number}]"
            _index(self.owned, group.id, group.owned_paths, file, f"{place}.owned_paths")
            _index(self.tested, group.id, group.test_paths, file, f"{place}.test_paths")
            self._require_groups(f"{place}.depends_on", group.depends_on)
            if problem := _command_problem(group):
                raise AkError(f"{shown(file)}: {place}.{problem[0]}", problem[1])
        _index(self.allowlist, True, self.manifest.allowlist, file, "allowlist")
        self._require_groups("full_suite", self.manifest.full_suite)
        for check, names in self.manifest.required_checks.items():
            self._require_groups(f"required_checks.{check}", names)

    def _require_groups(self, place: str, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.groups:
                hint = nearest(name, list(self.groups), "Add that group, or remove its name.")
                raise AkError(f'{shown(self.manifest_file)}: {place} names the unknown group "{name}"', hint)


def index_checks(policy: Policy, file: Path) -> GlobIndex[str]:
    _require_unique(file, "checks", [check.id for check in policy.checks])
    index: GlobIndex[str] = GlobIndex()
    for number, check in enumerate(policy.checks):
        _index(index, check.id, check.paths, file, f"checks[{number}].paths")
    return index


def _command_problem(group: Group) -> tuple[str, str] | None:
    if not group.argv[0] or "\0" in "".join(group.argv):
        return "argv has no program, or holds a NUL character", 'Give a command such as ["pytest", "-q"].'
    if any(not name or "=" in name or "\0" in name + value for name, value in group.env.items()):
        return "env has a name that is empty or holds =, or a NUL character", 'Write it as {"NAME": "value"}.'
    outside = os.path.normpath(group.cwd).split("/")[0] in ("", "..")
    if outside or "\0" in group.cwd or "\\" in group.cwd:
        return f'cwd "{group.cwd}" is not a folder inside the repository', "Write it relative to the root, with /."
    return None


def _require_unique(file: Path, place: str, names: list[str]) -> None:
    first: dict[str, int] = {}
    for number, name in enumerate(names):
        if first.setdefault(name, number) != number:
            message = f'{shown(file)}: {place}[{number}] has the duplicate id "{name}", as {place}[{first[name]}] does'
            raise AkError(message, "Give each its own id.")


def _index(index: GlobIndex[Any], key: object, patterns: list[str], file: Path, place: str) -> None:
    try:
        index.add(key, patterns)
    except GlobError as error:
        pattern = patterns[error.position][:100]
        raise AkError(f'{shown(file)}: {place}[{error.position}] "{pattern}" {error}', error.hint) from error
