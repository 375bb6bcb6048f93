"""A pass is reused only while all that it depended on is the same."""

import os
import subprocess

import pytest

import ak_run.reuse
from ak_diff.query import ChangesQuery
from ak_manifest.project import load_project
from ak_plan.planner import plan
from ak_receipt.fold import fold
from ak_run.options import Options
from ak_run.run import run
from checkout import MANIFEST, group, manifest, statuses

REUSE = {"env": ["MODE"], "probes": [["cat", "version.log"]]}


def described(**fields):
    api = group("api", "sh behaviour.log", depends_on=["core"], test_paths=["tests/api"], reuse=REUSE, **fields)
    return manifest(group("core", test_paths=["tests/core"]), api, group("other"), allowlist=["*.md"])


@pytest.fixture
def project(repo):
    repo.commit({MANIFEST: described(), ".gitignore": "*.log\n", "version.log": "1", "behaviour.log": "", "lock": "1"})
    repo.write({"api/x": "1"})
    return repo


def api(repo, environment=None, evidence=None, everything=False, **options):
    planned = plan(load_project(repo.root), ChangesQuery(repo.root, "HEAD").result(), evidence, everything)
    events = []
    run(
        repo.root,
        planned,
        Options(show="nothing", environment=os.environ | (environment or {}), **options),
        events.append,
    )
    return next(each.status for each in fold([events]).groups if each.id == "api")


def land(repo, files):
    """Commit beneath the local change, as a rebase would."""
    repo.write(files)
    repo.git("add", *files)
    repo.git("commit", "-qm", "upstream")


def test_the_receipt_says_reused_and_the_command_does_not_run(project):
    project.write({"behaviour.log": "echo ran >> runs.log"})
    assert statuses(project.optimize("--run").json) == {"api": "passed"}
    project.commit()
    result = project.optimize("--base", "HEAD~1", "--run")
    assert (result.code, statuses(result.json)) == (0, {"api": "reused"})
    assert statuses(project.optimize("--base", "HEAD~1", "--run", "--no-reuse").json) == {"api": "passed"}
    assert (project.root / "runs.log").read_text() == "ran\nran\n"


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"other/x": "", "README.md": "", "tests/core/x": ""}, "reused"),
        ({"core/x": ""}, "passed"),
        ({"tests/api/x": ""}, "passed"),
        ({"lock": "2"}, "passed"),
        ({"lock": None}, "passed"),
        ({MANIFEST: described(env={"A": "1"})}, "passed"),
    ],
)
def test_which_files_matter(project, files, status):
    api(project)
    land(project, files)
    assert api(project) == status


def test_variables_matter_unset_is_not_empty_and_values_are_not_stored(project):
    runs = [api(project), api(project, {"MODE": ""}), api(project, {"MODE": "hush"}), api(project, {"OTHER": "1"})]
    assert runs == ["passed", "passed", "passed", "reused"]
    stored = [path for path in (project.root / ".agentkit/cache").rglob("*") if path.is_file()]
    assert not any("hush" in path.name + path.read_text() for path in stored)


def test_a_probe_that_changes_or_fails_prevents_reuse(project):
    api(project)
    project.write({"version.log": "2"})
    assert api(project) == "passed"
    project.write({"version.log": None})
    assert [api(project), api(project)] == ["passed", "passed"]


@pytest.mark.parametrize("behaviour", ["exit 1", "touch litter", "test -f once.log || ! touch once.log"])
def test_a_failed_stale_or_flaky_run_cancels_an_earlier_pass(project, behaviour):
    land(project, {MANIFEST: described(retries=1)})
    api(project)
    project.write({"behaviour.log": behaviour})
    api(project, reuse=False)
    project.write({"behaviour.log": ""})
    (project.root / "litter").unlink(missing_ok=True)
    assert api(project) == "passed"


def test_broadened_plans_suspects_and_safety_groups_never_reuse(project, tmp_path):
    api(project)
    assert api(project, everything=True) == "passed"
    source = ChangesQuery(project.root, "HEAD").result().source_fingerprint
    project.write({"../evidence.json": {"schema_version": 1, "source_fingerprint": source, "groups": [{"id": "api"}]}})
    assert api(project, evidence=tmp_path / "evidence.json") == "passed"
    land(project, {MANIFEST: described(mandatory=True)})
    assert [api(project), api(project)] == ["passed", "passed"]


def test_the_store_is_bounded_and_keeps_the_newest(project, monkeypatch):
    monkeypatch.setattr(ak_run.reuse, "MOST_PASSES", 3)
    for mode in "12345":
        api(project, {"MODE": mode})
    assert len(list((project.root / ".agentkit/cache/passes").iterdir())) <= 3
    assert api(project, {"MODE": "5"}) == "reused"


def test_writers_at_once_lose_nothing(project):
    argv = ["ak", "test", "optimize", "--base", "HEAD", "--run", "-q"]
    writers = [subprocess.Popen(argv, cwd=project.root, env=os.environ | {"MODE": mode}) for mode in "123"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [api(project, {"MODE": mode}) for mode in "123"] == ["reused"] * 3


@pytest.mark.parametrize("damage", [{"durations.json": "{oops", "passes": "a file"}, {".": "a file"}])
def test_a_damaged_cache_only_costs_time(project, damage):
    project.write({os.path.normpath(f".agentkit/cache/{name}"): text for name, text in damage.items()})
    assert [api(project), api(project)] == ["passed", "passed"]
