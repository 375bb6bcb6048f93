"""The workflows' shell steps run for real, each job in a clone of its own. The runner around them is a model."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml

from checkout import MANIFEST, POLICY, PROJECT, manifest, statuses

RECIPE = PROJECT / "examples/ci/github"
IN_CI = os.environ.get("CI") == "true"


class Workflow:
    def __init__(self, name, origin, base, folder):
        self.jobs = yaml.safe_load((RECIPE / "workflows" / name).read_text())["jobs"]
        self.origin, self.base, self.folder = origin, base, folder
        self.context, self.artifacts, self.summaries = {}, {}, {}

    def run(self, lost=None):
        """Returns each job's result. The shard `lost` never starts, and GitHub may still call its job a success."""
        results = {}
        for name, job in self.jobs.items():
            needed = job.get("needs", [])
            ready = all(results[each] == "success" for each in ([needed] if isinstance(needed, str) else needed))
            if job.get("if") != "always()" and not (ready and self.value(job.get("if", True))):
                results[name] = "skipped"
            else:
                legs = self.value(job["strategy"]["matrix"])["include"] if "strategy" in job else [{"index": 0}]
                passes = [self.run_job(name, leg) for leg in legs if leg["index"] != lost]
                results[name] = "success" if all(passes) else "failure"
            self.context[f"needs.{name}.result"] = results[name]
        return results

    def value(self, text):
        if match := re.fullmatch(r"\$\{\{ (!?)fromJSON\((.*)\)\.(\w+) }}", str(text)):
            found = json.loads(self.context[match[2]])[match[3]]
            return not found if match[1] else found
        return re.sub(r"\$\{\{ (.*?) }}", lambda match: str(self.context[match[1]]), str(text))

    def run_job(self, name, leg):
        temp = self.folder / f"{name}-{leg['index']}"
        temp.mkdir()
        summary, output = temp / "summary", temp / "output"
        summary.touch()
        self.context |= {"runner.temp": temp} | {f"matrix.{key}": value for key, value in leg.items()}
        env = {"BASE": self.base, "RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": output}
        passing = True
        for step in self.jobs[name]["steps"]:
            action, inputs = step.get("uses", ""), step.get("with", {})
            if not passing and step.get("if") != "always()":
                continue
            if "checkout" in action:
                clone = self.origin.clone(temp / "clone", *["--depth=1"] * (inputs.get("fetch-depth") != 0))
            elif "cache/save" in action and name == "everything":
                shutil.copytree(clone.root / inputs["path"], self.folder / "main-cache")
            elif "cache/restore" in action and (self.folder / "main-cache").exists():
                shutil.copytree(self.folder / "main-cache", clone.root / inputs["path"])
            elif "-artifact" in action:
                self.move_artifacts(action, {key: self.value(each) for key, each in inputs.items()})
            elif "run" in step:
                own = {key: self.value(each) for key, each in step.get("env", {}).items()}
                passing &= clone.run("bash", "-eo", "pipefail", "-c", step["run"], env=env | own).code == 0
        for line in output.read_text().splitlines() if output.exists() else []:
            key, _, text = line.partition("=")
            assert self.jobs[name]["outputs"][key] == f"${{{{ steps.{name}.outputs.{key} }}}}"
            self.context[f"needs.{name}.outputs.{key}"] = text
        self.summaries[name] = summary.read_text()
        return passing

    def move_artifacts(self, action, inputs):
        path = Path(inputs["path"])
        if "upload" in action:
            self.artifacts[inputs["name"]] = {file.name: file.read_bytes() for file in path.parent.glob(path.name)}
            return
        for name, files in self.artifacts.items():
            if Path(name).match(inputs.get("name") or inputs["pattern"]):
                for file, data in files.items():
                    (path / file).write_bytes(data)

    @property
    def receipt(self):
        return json.loads(self.artifacts["ak-receipt"]["receipt.json"])


@pytest.fixture
def workflow(repo, base, tmp_path):
    return Workflow("pull-request.yml", repo, base, tmp_path)


def test_actionlint_accepts_the_workflows(repo):
    if not IN_CI and not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    shutil.copytree(RECIPE, repo.root / ".github")
    linted = repo.run("actionlint", "-verbose")
    assert (linted.code, linted.out) == (0, "")
    assert "0 errors in 2 files" in linted.err


def test_shards_in_shallow_clones_join_into_a_pass(repo, workflow):
    repo.commit({"core/a": ""})
    assert set(workflow.run().values()) == {"success"}
    assert statuses(workflow.receipt) == {"core": "passed", "api": "passed"}
    assert {"ak-run-events-1", "ak-run-events-2"} < set(workflow.artifacts)
    assert "depends on core" in workflow.summaries["plan"]
    assert "PASSED" in workflow.summaries["receipt"]


def test_a_failure_fails_the_required_job_and_is_reported(repo, workflow):
    repo.commit({"api/broken": ""})
    assert workflow.run()["receipt"] == "failure"
    assert "Rerun api" in workflow.summaries["receipt"]
    assert b"FAILED" in workflow.artifacts["ak-receipt"]["receipt.html"]


def test_an_empty_plan_starts_no_shard_and_passes(repo, workflow):
    repo.commit({"notes.md": ""})
    results = workflow.run()
    assert (results["test"], results["receipt"], workflow.receipt["groups"]) == ("skipped", "success", [])


def test_a_blocked_plan_fails_the_required_job(repo, workflow):
    repo.commit({POLICY: {"schema_version": 1, "checks": [{"id": "scan"}]}})
    results = workflow.run()
    assert (results["test"], results["receipt"]) == ("skipped", "failure")
    assert "Blocked" in workflow.summaries["plan"]


@pytest.mark.parametrize("path", ["core/a", "far/a"], ids=["one of two", "the only one"])
def test_a_lost_shard_fails_the_required_job(repo, workflow, path):
    repo.commit({path: ""})
    assert workflow.run(lost=1)["receipt"] == "failure"


def test_a_broken_timing_job_fails_the_required_job(repo, workflow):
    workflow.base = repo.commit({".agentkit/bench.json": "not JSON"})
    results = workflow.run()
    assert (results["plan"], results["timing"], results["receipt"]) == ("success", "failure", "failure")


def test_a_docs_commit_does_not_turn_a_broken_main_green(repo, base, tmp_path):
    repo.commit({"far/broken": ""})
    repo.commit({"notes.md": ""})
    assert Workflow("main.yml", repo, base, tmp_path).run() == {"everything": "failure"}


def test_the_durations_from_main_keep_quick_groups_on_one_shard(repo, base, workflow, tmp_path):
    assert Workflow("main.yml", repo, base, tmp_path).run() == {"everything": "success"}
    repo.commit({"core/a": ""})
    assert workflow.run()["receipt"] == "success"
    assert [name for name in workflow.artifacts if "events" in name] == ["ak-run-events-1"]


def test_the_recording_from_main_narrows_a_pull_request(repo, tmp_path):
    unit = {"id": "unit", "argv": ["python", "-m", "pytest"], "owned_paths": ["*.py"], "narrow": "pytest"}
    tests = "def test_one():\n    assert 1\n\n\ndef test_two():\n    assert 2\n"
    base = repo.commit({MANIFEST: manifest(unit), "test_a.py": tests})
    assert Workflow("main.yml", repo, base, tmp_path).run() == {"everything": "success"}
    repo.commit({"test_a.py": tests.replace("2", "0")})
    workflow = Workflow("pull-request.yml", repo, base, tmp_path)
    assert workflow.run()["receipt"] == "failure"
    assert json.loads(workflow.artifacts["ak-run-plan"]["plan.json"])["selected"][0]["tests"] == ["test_a.py::test_two"]
    assert "test_a.py::test_two" in workflow.summaries["receipt"]
