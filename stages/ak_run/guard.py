"""The checks before and after a run, which tie its result to one state of the source."""

from ak_core.source import fingerprint, local_changes, with_artifacts
from ak_core.terminal import some
from ak_core.worktree import WorktreeQuery
from ak_documents.base import Problem
from ak_documents.errors import AkError
from ak_documents.plan import Plan
from ak_manifest.project import POLICY, Project, load_project
from ak_run.options import Options

_PLAN_AGAIN = "Plan again."


class State:
    """The checkout and its configuration, as they are now."""

    def __init__(self, query: WorktreeQuery, plan: Plan, options: Options) -> None:
        root = query.root
        manifest = options.manifest or (root / plan.manifest if plan.manifest else None)
        policy = options.policy or (root / plan.policy if plan.policy not in (None, POLICY) and plan.policy else None)
        try:
            self.project = load_project(root, manifest, policy)
        finally:
            self.tree = query.result()
        self.changes = with_artifacts(local_changes(self.tree).values(), plan.artifacts, self.project.config_paths)

    def differences(self, plan: Plan) -> list[Problem]:
        """How this state differs from the one that was planned."""
        if self.tree.head != plan.head_commit:
            message = (
                f"the plan is for the commit {plan.head_commit[:12]}, and HEAD is {(self.tree.head or 'unborn')[:12]}"
            )
            return [
                Problem("head-changed", message, "Only the current checkout can be run: check it out, or plan again.")
            ]
        if self.project.manifest_fingerprint != plan.manifest_fingerprint:
            hint = "Plan again, and give both stages the same --manifest."
            return [Problem("manifest-changed", "the manifest changed after planning", hint)]
        if self.project.policy_fingerprint != plan.policy_fingerprint:
            hint = "Plan again, and give both stages the same --policy."
            return [Problem("policy-changed", "the policy changed after planning", hint)]
        if fingerprint(plan.head_commit, self.changes) != plan.source_fingerprint:
            local = sorted(change.path for change in self.changes if not change.artifact)
            now = f"local changes now: {some(local, 10)}" if local else "there are no local changes now"
            return [Problem("source-changed", f"the source changed after planning ({now})", _PLAN_AGAIN)]
        return []


def changes_during_run(before: State, plan: Plan, options: Options) -> list[Problem]:
    try:
        after = State(WorktreeQuery(before.project.root), plan, options)
    except (AkError, OSError) as error:
        hint = "Tests must leave the repository and its configuration as they were."
        return [Problem("source-changed", f"the run left the checkout unreadable: {error}", hint)]
    old, new = (
        {(each.path, each.path_base64, each.digest) for each in state.changes if not each.artifact}
        for state in (before, after)
    )
    if paths := sorted({path for path, _, _ in old ^ new}):
        hint = "Tests must not edit tracked files. Add what they generate to .gitignore."
        return [Problem("source-changed", f"the source changed during the run: {some(paths, 10)}", hint, paths)]
    return after.differences(plan)


def obstacles(project: Project, plan: Plan) -> list[Problem]:
    """Why a plan may not run, though it describes this checkout. It may come from anywhere, so it is not believed."""
    claimed = {check.id for check in plan.required_checks}
    active = [check.id for check in project.policy.checks if not check.paths or check.id in claimed]
    mapping = project.manifest.required_checks
    if unresolved := plan.unresolved_checks or [check for check in active if not mapping.get(check)]:
        hint = 'Map each to its groups under "required_checks" in the manifest.'
        return [Problem("unresolved-checks", f"no group satisfies the required check {some(unresolved)}", hint)]
    if plan.status != "executable":
        return [Problem("plan-blocked", "the plan is blocked", _PLAN_AGAIN)]
    names = [entry.id for entry in plan.selected]
    if strangers := [name for name in names if name not in project.groups]:
        return [Problem("plan-invalid", f"the plan selects {some(strangers)}, which the manifest lacks", _PLAN_AGAIN)]
    if len(set(names)) < len(names):
        return [Problem("plan-invalid", "the plan selects a group twice", _PLAN_AGAIN)]
    needed = safety_groups(project, active) | (set(project.full_suite) if plan.fallback_reasons else set())
    if missing := sorted(needed - {entry.id for entry in plan.selected if entry.tests is None}):
        return [Problem("plan-invalid", f"the plan leaves out {some(missing)}, which must run in whole", _PLAN_AGAIN)]
    return []


def safety_groups(project: Project, checks: list[str]) -> set[str]:
    always = {name for name, group in project.groups.items() if group.mandatory or group.critical}
    return always.union(*(project.manifest.required_checks.get(check, []) for check in checks))
