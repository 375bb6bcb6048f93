"""A manifest's faults: those that it shows by itself, and those that the repository's metadata reveals."""

from collections.abc import Iterator

from ak_discover.gaps import Gaps
from ak_discover.inert import TEST_FILES, may_run_tests, workflows
from ak_discover.survey import Survey
from ak_discover.tree import Tree
from ak_documents.audit import Audit, Finding, History
from ak_documents.changes import Change
from ak_documents.errors import AkError
from ak_documents.manifest import Group
from ak_manifest.project import Project


def audit(project: Project, script: str | None = None, history: History | None = None) -> Audit:
    tree = Tree(project.root)
    findings = [*_unmapped_checks(project), *_outside_full_suite(project), *_against_metadata(project, script)]
    findings += [*_dead_globs(project, tree), *_unowned(project, tree), *_allowlisted_workflows(project, tree)]
    if not project.manifest.coverage_complete:
        hint = 'Once its paths and edges cover every way a change can break a test, set "coverage_complete": true.'
        findings.append(Finding("coverage-incomplete", "warning", "every change runs the full suite", hint))
    findings.sort(key=lambda finding: finding.severity)
    failed = any(finding.severity == "error" for finding in findings)
    return Audit(
        status="failed" if failed else "passed", groups=len(project.groups), findings=findings, history=history
    )


def _unmapped_checks(project: Project) -> Iterator[Finding]:
    for check in project.policy.checks:
        if not project.manifest.required_checks.get(check.id):
            hint = f'Map it in the manifest: "required_checks": {{"{check.id}": ["GROUP"]}}'
            yield Finding("unmapped-check", "error", f"no group satisfies the required check {check.id}", hint)


def _outside_full_suite(project: Project) -> Iterator[Finding]:
    for name, group in project.groups.items():
        if name in project.full_suite or name in project.bystanders:
            continue
        wider = next((each for each in project.full_suite if _runs_more(project.groups[each], group)), None)
        if wider:
            message, hint = f"{name} is outside full_suite", f"That is safe as long as {wider} runs its tests too."
            yield Finding("outside-full-suite", "warning", message, hint, name)
        else:
            message = f"{name} is outside full_suite, so an unknown path does not run it"
            yield Finding("outside-full-suite", "error", message, f'Add "{name}" to "full_suite".', name)


def _runs_more(wide: Group, narrow: Group) -> bool:
    """Whether one command is the other with fewer filters or wider paths, as `pytest` is to `pytest tests/core`."""
    if wide.argv == narrow.argv or (wide.cwd, wide.env, wide.argv[0]) != (narrow.cwd, narrow.env, narrow.argv[0]):
        return False
    folders = {word: word.removesuffix("...").rstrip("/") + "/" for word in wide.argv}
    return all(word in narrow.argv or any(each.startswith(folders[word]) for each in narrow.argv) for word in wide.argv)


def _against_metadata(project: Project, script: str | None) -> list[Finding]:
    try:
        survey = Survey(Tree(project.root, untracked=True), script)
    except AkError as error:
        return [Finding("metadata-unreadable", "error", f"could not check the edges: {error.message}", error.hint)]
    return list(Gaps(project, survey).findings())


def _dead_globs(project: Project, tree: Tree) -> Iterator[Finding]:
    lists: dict[tuple[str, str | None], list[str]] = {("allowlist", None): project.manifest.allowlist}
    for name, group in project.groups.items():
        lists[f"owned_paths of {name}", name] = group.owned_paths
        lists[f"test_paths of {name}", name] = group.test_paths
    lists |= {(f"paths of the check {check.id}", None): check.paths for check in project.policy.checks}
    alive = tree.matched(glob.removeprefix("!") for globs in lists.values() for glob in globs)
    alive[TEST_FILES] = []  # `init` subtracts it from the allowlist for files yet to come.
    for (place, owner), globs in lists.items():
        if dead := [glob for glob in globs if glob.removeprefix("!") not in alive]:
            hint = "Correct or remove:"
            yield Finding("dead-glob", "warning", f"globs in {place} match no tracked file", hint, owner, dead)


def _unowned(project: Project, tree: Tree) -> Iterator[Finding]:
    paths = [
        path for path in tree.files if path not in project.config_paths and not project.claims(tree.change(path))[2]
    ]
    if paths:
        hint = 'A change to one runs the full suite. To save that, add it to "owned_paths" or "allowlist":'
        yield Finding("unowned-files", "warning", f"tracked files that nobody owns: {len(paths):,}", hint, None, paths)


def _allowlisted_workflows(project: Project, tree: Tree) -> Iterator[Finding]:
    skipped = [path for path in workflows(tree) if project.claims(Change(path)) == (set(), set(), True)]
    if paths := [path for path in skipped if may_run_tests(tree, path)]:
        message = "workflows that may run tests are allowlisted"
        yield Finding("allowlisted-workflow", "warning", message, "A change to one is never tested:", None, paths)
