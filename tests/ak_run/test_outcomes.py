"""What runs, in what order, and what the receipt says of it."""

import json

import pytest

from checkout import MANIFEST, POLICY, codes, group, ids, manifest, statuses


def prepare(repo, *groups, changed=("a",), files=None, **fields):
    repo.commit({MANIFEST: manifest(*groups, **fields), ".gitignore": "*.log\n", "tracked": "", **(files or {})})
    repo.write({f"{name}/x": "changed" for name in changed})


def test_a_pass_shows_output_on_stderr_and_keeps_it_out_of_the_receipt(repo):
    prepare(repo, group("a", "echo SPOKEN $WORD; basename $PWD", env={"WORD": "twice"}, cwd="a"), group("b", "exit 1"))
    result = repo.optimize("--run")
    assert "SPOKEN twice\na\n" in result.err
    assert "SPOKEN" not in result.out
    receipt = result.json
    assert (result.code, receipt["status"], receipt["broadened"], receipt["cost"]) == (0, "passed", False, None)
    assert receipt["revision"] == repo.git("rev-parse", "HEAD")
    assert [(each["id"], each["exit_code"], each["attempts"]) for each in receipt["groups"]] == [("a", 0, 1)]


def test_a_failure_runs_the_rest_of_the_full_suite_and_stays_a_failure(repo):
    prepare(repo, group("a", "exit 3"), group("b"), group("extra"), full_suite=["a", "b"])
    result = repo.optimize("--run")
    assert (result.code, result.json["status"], result.json["broadened"]) == (1, "failed", True)
    assert statuses(result.json) == {"a": "failed", "b": "passed"}
    assert result.json["groups"][0]["exit_code"] == 3


def test_fail_fast_stops(repo):
    prepare(repo, group("a", "exit 1"), group("b", "touch b.log"), group("c"), changed="ab")
    receipt = repo.optimize("--run", "--fail-fast").json
    assert (statuses(receipt), receipt["broadened"]) == ({"a": "failed", "b": "not-run"}, False)
    assert not (repo.root / "b.log").exists()


def test_the_summary_gives_a_command_that_repeats_the_failure(repo):
    prepare(repo, group("a", 'test "$X" != "it\'s" || test ! -f x || exit 7', cwd="a", env={"X": "it's"}))
    command = repo.ak("test", "optimize", "--base", "HEAD", "--run").out.splitlines()[-1]
    assert repo.shell(command).code == 7


def test_a_pass_after_a_failure_is_flaky_and_retries_run_out(repo):
    prepare(repo, group("a", "test -f a.log || ! touch a.log", retries=3), group("b", "exit 1", retries=2))
    receipt = repo.optimize("--run").json
    assert (receipt["status"], statuses(receipt), receipt["groups"][0]["attempts"]) == ("passed", {"a": "flaky"}, 2)
    failed = repo.optimize("--all", "--run").json["groups"][1]
    assert (failed["status"], failed["attempts"]) == ("failed", 3)


def test_only_exit_0_passes_and_each_other_end_is_named(repo):
    groups = [
        group("signal", "kill -SEGV $$"),
        group("absent", argv=["no-such-program"]),
        group("unsplit", argv=["echo hello"]),
        group("forbidden", argv=["./tracked"]),
        group("nowhere", cwd="gone"),
        group("slow", "trap 'exit 0' TERM; sleep 60 & wait", timeout_seconds=0.2),
    ]
    prepare(repo, *groups, changed=())
    results = {each["id"]: (each["status"], each["detail"]) for each in repo.optimize("--all", "--run").json["groups"]}
    assert results == {
        "signal": ("failed", "killed by SIGSEGV"),
        "absent": ("not-started", "command not found: no-such-program"),
        "unsplit": (
            "not-started",
            "command not found: echo hello (argv runs without a shell: give each word as its own item)",
        ),
        "forbidden": ("not-started", "cannot start ./tracked: Permission denied"),
        "nowhere": ("not-started", "its working folder gone does not exist"),
        "slow": ("timed-out", "timed out after 0.2 s"),
    }


def test_with_nothing_selected_nothing_starts(repo):
    prepare(repo, group("a", "touch a.log"), changed=())
    result = repo.optimize("--run")
    assert (result.code, result.json["groups"]) == (0, [])
    assert not (repo.root / "a.log").exists()


def test_a_hooks_variables_do_not_reach_the_tests(repo, tmp_path):
    prepare(repo, group("a", f'git init -q --bare {tmp_path}/inner && test -z "$GIT_DIR$GIT_INDEX_FILE"'))
    hook = {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": str(repo.root / ".git/index")}
    assert repo.optimize("--run", env=hook).code == 0
    assert repo.git("config", "core.bare") == "false"


def test_quiet_shows_only_the_output_of_failures(repo):
    prepare(repo, group("a", "echo FINE"), group("b", "echo BROKEN; exit 1"))
    assert repo.optimize("--run", "-q", "-V").err == ""
    shown = repo.optimize("--all", "--run", "-q").err
    assert ("FINE" in shown, "BROKEN" in shown) == (False, True)


def test_required_checks_are_reported_and_a_missing_mapping_runs_nothing(repo):
    policy = {"schema_version": 1, "checks": [{"id": "scan"}, {"id": "schema", "paths": ["b/**"]}]}
    groups = [group("a", "touch a.log"), group("b"), group("s")]
    prepare(repo, *groups, changed=(), files={POLICY: policy}, required_checks={"scan": ["s"]})
    assert repo.optimize("--run").json["required_checks"] == [{"id": "scan", "status": "passed", "groups": ["s"]}]
    repo.write({"a/x": "", "b/x": ""})
    assert repo.optimize().code == 1
    result = repo.shell("ak-diff --base HEAD | ak-plan | ak-run | ak-receipt")
    assert (result.code, result.json["status"]) == (1, "blocked")
    assert not (repo.root / "a.log").exists()


def test_a_working_folder_that_links_out_of_the_repository_is_refused(repo, tmp_path):
    (repo.root / "out").symlink_to(tmp_path)
    prepare(repo, group("first", "touch a.log", critical=True), group("a", "touch escaped", cwd="out"))
    result = repo.optimize("--run")
    assert result.code == 1
    assert "leads out of the repository" in result.err
    assert not (tmp_path / "escaped").exists()
    assert not (repo.root / "a.log").exists()


class TestStaleness:
    @pytest.mark.parametrize(
        ("script", "path"), [("echo x > tracked", "tracked"), ("touch litter", "litter"), ("echo again > a/x", "a/x")]
    )
    def test_a_test_that_changes_the_source(self, repo, script, path):
        prepare(repo, group("a", script))
        result = repo.optimize("--run")
        (problem,) = result.json["problems"]
        assert (result.code, result.json["status"], problem["paths"]) == (1, "stale", [path])
        assert ".gitignore" in problem["hint"]

    @pytest.mark.parametrize("script", ["git commit -q --allow-empty -m moved", f"echo broken > {MANIFEST}"])
    def test_a_test_that_moves_the_head_or_breaks_the_manifest(self, repo, script):
        prepare(repo, group("a", script))
        assert repo.optimize("--run").json["status"] == "stale"

    @pytest.mark.parametrize(
        ("edit", "code"),
        [
            ({"a/x": "changed again"}, "source-changed"),
            ({MANIFEST: manifest(group("a", "touch other.log"))}, "manifest-changed"),
            ({POLICY: {"schema_version": 1, "checks": [{"id": "new"}]}}, "policy-changed"),
        ],
    )
    def test_an_edit_between_plan_and_run(self, repo, edit, code):
        prepare(repo, group("a", "touch a.log"))
        plan = repo.optimize().out
        repo.write(edit)
        result = repo.run("ak-run", stdin=plan)
        assert (result.code, result.lines[-1]["status"], codes(result.lines[-1]["problems"])) == (1, "stale", [code])
        assert list(repo.root.glob("*.log")) == []


@pytest.mark.parametrize(
    "tamper",
    [
        lambda plan: plan["selected"].pop(0),
        lambda plan: plan["selected"][0].update(tests=[]),
        lambda plan: plan["selected"][1].update(id="invented"),
        lambda plan: plan.update(required_checks=[], selected=plan["selected"][:1]),
    ],
)
def test_a_plan_that_drops_a_safety_group_or_invents_one_is_blocked(repo, tamper):
    policy = {"schema_version": 1, "checks": [{"id": "scan"}]}
    prepare(repo, group("a", mandatory=True), group("s"), files={POLICY: policy}, required_checks={"scan": ["s"]})
    plan = repo.optimize().json
    assert ids(plan["selected"]) == ["a", "s"]
    tamper(plan)
    result = repo.run("ak-run", stdin=json.dumps(plan))
    assert (result.code, len(result.lines), result.lines[-1]["status"]) == (1, 2, "blocked")


def test_a_manifest_named_when_planning_is_the_one_that_runs(repo):
    repo.commit({"ci/groups.json": manifest(group("a")), "a/x": ""})
    result = repo.shell("ak-diff --all | ak-plan --manifest ../ci/groups.json | ak-run | ak-receipt", cwd="a")
    assert statuses(result.json) == {"a": "passed"}
