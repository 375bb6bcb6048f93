"""What today's manifest would have selected for past commits."""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import fmean

from dulwich.object_store import DiskObjectStore
from msgspec.structs import replace

from ak_core.git import Git, start_resolving
from ak_core.objects import changed_paths, open_objects
from ak_core.source import change_at, fingerprint
from ak_documents.audit import BroadeningPath, History, PastCommit
from ak_documents.changes import Changes
from ak_documents.plan import Plan
from ak_manifest.project import Project

Planner = Callable[[Project, Changes], Plan]


def replay(project: Project, count: int, plan: Planner) -> History:
    """Each commit against its first parent, so that a merge stands for its whole branch."""
    # A recording describes today's source, so it cannot narrow a past commit.
    whole = replace(project.manifest, groups=[replace(group, narrow=None) for group in project.manifest.groups])
    given = Project(project.root, whole, project.policy, project.manifest_file, project.policy_file)
    commits: list[PastCommit] = []
    unknown: Counter[str] = Counter()
    with open_objects(project.root) as store:
        for commit, before, subject in _log(project, count):
            planned = plan(given, _changes(given, store, before, commit))
            selected = [entry.id for entry in planned.selected]
            codes = [problem.code for problem in planned.fallback_reasons]
            commits.append(PastCommit(commit, subject, selected, len(selected) / len(given.groups), codes))
            unknown.update(path for problem in planned.fallback_reasons for path in problem.paths)
    paths = sorted(unknown, key=lambda path: (-unknown[path], path))
    mean = fmean(commit.share for commit in commits) if commits else None
    return History(count, commits, mean, [BroadeningPath(path, unknown[path]) for path in paths])


def _log(project: Project, count: int) -> Iterator[tuple[str, str, str]]:
    """The first commit, and the oldest of a shallow clone, have nothing to be compared with."""
    if head := start_resolving(project.root, "HEAD").answer():
        listing = Git(
            project.root, "rev-list", "--first-parent", f"--max-count={count}", "--format=%P%x00%s", head, "--"
        )
        lines = listing.output().decode(errors="replace").split("\n")
        for heading, facts in zip(lines[:-1:2], lines[1::2], strict=True):
            parents, _, subject = facts.partition("\0")
            if parents:
                yield heading.removeprefix("commit "), parents.split()[0], subject


def _changes(project: Project, store: DiskObjectStore, before: str, commit: str) -> Changes:
    changes = [change_at(path, modes) for path, modes in sorted(changed_paths(store, before, commit))]
    return Changes(
        source_fingerprint=fingerprint(commit, []),
        head_commit=commit,
        base=before,
        base_commit=before,
        changes=[change for change in changes if change.path not in project.config_paths],
    )
