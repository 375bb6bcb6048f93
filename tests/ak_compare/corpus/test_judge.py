import pytest
from msgspec.structs import replace

from ak_compare.corpus.judge import judge
from checkout import codes, group, manifest
from corpora import CORE_IS_GOOD, case, compare, first_trial, trials

API = group("api", CORE_IS_GOOD)
FAILS_WITH = CORE_IS_GOOD + " || {}"
INVALID = {
    "an expected failure that passes": (
        case(expected_failures=["core", "other"]),
        "wrong-oracle",
        "other did not fail",
    ),
    "a failure that is not expected": (case(expected_failures=[]), "wrong-oracle", "core failed (exit 1)"),
    "a failure outside the full suite": (
        case(manifest=manifest(group("core", CORE_IS_GOOD), API, full_suite=["core"])),
        "wrong-oracle",
        "baseline: api failed",
    ),
    "a setup that fails": (case(setup=[["true"], ["false"]]), "setup-error", "command 2 (false) failed: exit 1"),
    "a setup that is not found": (case(setup=[["no-such-tool"]]), "setup-error", "command not found"),
    "a timeout": (case(group("core", "sleep 30", timeout_seconds=0.05)), "timeout", "core timed out"),
    "a signal": (case(group("core", "kill -9 $$")), "signal", "SIGKILL"),
    "a signal inside a shell": (case(group("core", "sh -c 'kill $$'; exit $?")), "signal", "signal 15"),
    "a signal that a retry made good": (
        case(group("core", "test -e seen || { touch seen; kill $$; }", retries=1), expected_failures=[]),
        "signal",
        "SIGTERM",
    ),
    "a missing command": (case(group("core", argv=["no-such-tool"])), "missing-command", "no-such-tool"),
    "a missing command inside a shell": (case(group("core", "no-such-tool")), "missing-command", "127"),
    "an undeclared exit code": (case(group("core", "exit 2")), "unexpected-exit-code", "exited 2"),
    "another code than the declared": (case(expected_exit_codes={"core": 3}), "unexpected-exit-code", "expects 3"),
    "a test that edits the source": (
        case(group("core", "echo >> other/value; false")),
        "source-changed",
        "edited tracked source: other/value",
    ),
    "a test that edits the case's new file": (
        case(group("core", "echo >> core/new; false"), changes={"core/new": ""}),
        "source-changed",
        "core/new",
    ),
    "a test that commits": (case(group("core", "git commit -qm more; false")), "source-changed", "core/value"),
    "a setup that edits the source": (case(setup=[["rm", "other/value"]]), "source-changed", "setup edited"),
    "a setup that undoes the change": (case(setup=[["git", "reset", "--hard"]]), "source-changed", "core/value"),
    "an unresolved check": (case(policy={"checks": [{"id": "audit"}]}), "unresolved-checks", "audit"),
    "a change that ruins the manifest": (
        case(changes={".agentkit/test-impact.json": "{"}),
        "not-run",
        "not valid JSON",
    ),
    "a test that removes the repository": (case(group("core", "rm -rf .git; false")), "source-changed", "unreadable"),
    "a test that removes the manifest": (case(group("core", "rm -r .agentkit; false")), "source-changed", "unreadable"),
}


@pytest.mark.parametrize(("bad", "code", "words"), INVALID.values(), ids=INVALID)
def test_an_invalid_trial_says_why(tmp_path, bad, code, words):
    comparison = compare(tmp_path, bad)
    problems = first_trial(comparison)["problems"]
    assert (comparison["status"], comparison["invalid_trials"], comparison["missed_regressions"]) == ("invalid", 1, 0)
    assert set(codes(problems)) == {code}
    assert words in problems[0]["message"]


def test_the_selection_arm_must_match_the_exit_code_too(tmp_path):
    core = group("core", "test -e ran-first && exit 1 || exit 2")
    comparison = compare(tmp_path, case(group("other", "touch ran-first"), core))
    assert [each["message"] for each in first_trial(comparison)["problems"]] == [
        "selection: core exited 2, and the oracle expects 1"
    ]


def test_trials_that_lack_an_attempt_are_invalid(tmp_path):
    measured = trials(tmp_path, case(changes={"core/value": "good enough"}, expected_failures=[]))
    [trial] = measured.cases[0].trials
    assert judge(measured).status == "passed"
    measured.cases[0].trials[0] = replace(trial, selection=replace(trial.selection, attempts=[]))
    assert judge(measured).status == "invalid"


def test_a_declared_exit_code_satisfies_the_oracle(tmp_path):
    comparison = compare(
        tmp_path, case(group("core", FAILS_WITH.format("exit 125")), expected_exit_codes={"core": 125})
    )
    assert (comparison["status"], comparison["cost"]) == ("passed", None)


def test_a_miss_counts_once_however_often_it_is_repeated(tmp_path):
    comparison = compare(tmp_path, case(group("core"), API, expected_failures=["api"]), repetitions=2)
    [verdict] = comparison["cases"]
    assert (comparison["status"], comparison["missed_regressions"], comparison["invalid_trials"]) == ("failed", 1, 0)
    assert verdict["missed"] == ["api"]
    assert verdict["gaps"][0]["depends_on"] == ["core"]
    assert verdict["gaps"][0]["remedy"] == 'Add "core" to the "depends_on" of "api".'


def test_a_group_found_after_another_failure_passes_and_is_listed_apart(tmp_path):
    comparison = compare(tmp_path, case(group("core", CORE_IS_GOOD), API, expected_failures=["core", "api"]))
    [verdict] = comparison["cases"]
    assert (comparison["status"], verdict["missed"], verdict["found_by_broadening"]) == ("passed", [], ["api"])
    assert verdict["gaps"][0]["depends_on"] == ["core"]


def test_a_failure_does_not_bring_in_a_group_outside_the_full_suite(tmp_path):
    groups = manifest(group("core", CORE_IS_GOOD), API, full_suite=["core"])
    assert compare(tmp_path, case(manifest=groups, expected_failures=["core", "api"]))["cases"][0]["missed"] == ["api"]


@pytest.mark.parametrize(
    ("groups", "remedy"),
    [
        (manifest(API, allowlist=["core"]), 'Add "core/value" to the "owned_paths" of "api"'),
        (manifest(API, group("a", test_paths=["core"])), 'Add "core/value" to the "test_paths" of "api"'),
        (manifest(API, group("core"), group("b", owned_paths=["core"])), 'Add one of "b", "core" to the "depends_on"'),
        (
            manifest(API, group("core"), group("lint", owned_paths=["**"], mandatory=True), full_suite=["api", "core"]),
            'Add "core" to the "depends_on"',
        ),
    ],
)
def test_the_remedy_fits_the_claim_on_the_path(tmp_path, groups, remedy):
    [gap] = compare(tmp_path, case(manifest=groups, expected_failures=["api"]))["cases"][0]["gaps"]
    assert gap["remedy"].startswith(remedy)


def test_a_selected_group_that_passes_is_a_miss(tmp_path):
    comparison = compare(tmp_path, case(group("other", "touch spoiled"), group("core", "! test -e spoiled")))
    assert comparison["cases"][0]["missed"] == ["core"]
    assert "selected, and passed" in comparison["cases"][0]["gaps"][0]["reason"]


def test_a_retry_that_passes_is_no_failure(tmp_path):
    flaky = group("other", "test -e seen || { touch seen; false; }", retries=1)
    comparison = compare(tmp_path, case(flaky, group("core", CORE_IS_GOOD)))
    assert comparison["status"] == "passed"
    assert [(each["status"], each["attempts"]) for each in first_trial(comparison)["baseline"]["groups"]] == [
        ("flaky", 2),
        ("failed", 1),
    ]
