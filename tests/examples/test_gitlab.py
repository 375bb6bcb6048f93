"""The pipeline's scripts run for real, each job in a clone of its own. The runner around them is a model."""

import json

import yaml
from junitparser import JUnitXml

from checkout import POLICY, PROJECT, statuses

PIPELINE = yaml.safe_load((PROJECT / "examples/ci/gitlab-ci.yml").read_text())


def run_jobs(repo, base, names=("plan", "test", "receipt"), lost=None):
    """Whether each job passed, and the artifacts. A job sees those of earlier stages. The shard `lost` never runs."""
    passed, artifacts = {}, {}
    for name in names:
        job, earlier = PIPELINE[name], dict(artifacts)
        if not all(passed.values()) and job.get("rules", [{}])[0].get("when") != "always":
            continue
        depth, count = (PIPELINE["variables"] | job.get("variables", {}))["GIT_DEPTH"], job.get("parallel", 1)
        for index in range(1, count + 1):
            if (name, index) == ("test", lost):
                continue
            clone = repo.clone(repo.root.parent / f"{name}-{index}", *[f"--depth={depth}"] * (depth != "0"))
            clone.write(earlier)
            env = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": str(count)}
            ok = clone.run("bash", "-eo", "pipefail", "-c", "\n".join(job["script"]), env=env).code == 0
            passed[name] = passed.get(name, True) and ok
            kept = job["artifacts"]
            if ok or kept.get("when") == "always":
                for glob in [*kept.get("paths", []), *kept.get("reports", {}).values()]:
                    artifacts |= {file.name: file.read_bytes() for file in clone.root.glob(glob)}
    return passed, artifacts


def test_more_shards_than_work_join_into_a_pass(repo, base):
    repo.commit({"core/a": ""})
    passed, artifacts = run_jobs(repo, base)
    assert passed == {"plan": True, "test": True, "receipt": True}
    assert statuses(json.loads(artifacts["ak-receipt.json"])) == {"core": "passed", "api": "passed"}


def test_an_empty_plan_passes(repo, base):
    repo.commit({"notes.md": ""})
    assert run_jobs(repo, base)[0] == {"plan": True, "test": True, "receipt": True}


def test_a_cancelled_shard_fails_the_receipt_and_its_junit(repo, base):
    repo.commit({"core/a": ""})
    passed, artifacts = run_jobs(repo, base, lost=2)
    assert not passed["receipt"]
    assert JUnitXml.fromstring(artifacts["ak-receipt.xml"]).errors == 1


def test_a_blocked_plan_fails_the_receipt(repo, base):
    repo.commit({POLICY: {"schema_version": 1, "checks": [{"id": "scan"}]}})
    assert run_jobs(repo, base)[0] == {"plan": False, "receipt": False}


def test_a_docs_commit_does_not_turn_a_broken_default_branch_green(repo, base):
    repo.commit({"far/broken": ""})
    repo.commit({"notes.md": ""})
    passed, artifacts = run_jobs(repo, base, ["everything"])
    assert passed == {"everything": False}
    assert JUnitXml.fromstring(artifacts["ak-receipt.xml"]).failures == 2
