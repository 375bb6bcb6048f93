import sys

import pytest

from checkout import MANIFEST, codes, group, ids, manifest
from corpora import CORE_IS_GOOD, case, compare, first_trial

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "-p", "no:xdist"]


def test_arms_alternate_across_repetitions_and_cases(tmp_path):
    comparison = compare(tmp_path, case(), case(id="again"), repetitions=3)
    firsts = [trial["order"][0] for verdict in comparison["cases"] for trial in verdict["trials"]]
    assert firsts == ["baseline", "selection"] * 3


def test_the_recorded_order_is_the_real_one(tmp_path):
    log = tmp_path / "log"
    groups = [group(name, f"echo {name} >> {log}") for name in ("core", "other")]
    compare(tmp_path, case(*groups, expected_failures=[]), repetitions=2)
    assert log.read_text().split() == ["core", "other", "core", "core", "core", "other"]


def test_a_trial_records_commands_statuses_and_reasons(tmp_path):
    arm = first_trial(compare(tmp_path, case(setup=[["true"]])))["selection"]
    assert [(each["argv"], each["exit_code"]) for each in arm["setup"]] == [(["true"], 0)]
    assert [(each["argv"][2], each["exit_code"], each["broadening"]) for each in arm["attempts"]] == [
        (CORE_IS_GOOD, 1, False),
        ("true", 0, True),
    ]
    assert [codes(each["reasons"]) for each in arm["groups"]] == [["owns"], ["failure"]]
    assert (arm["selected"], ids(arm["skipped"])) == (["core"], ["other"])
    assert 0 < arm["planning_seconds"] < arm["first_failure_seconds"] <= arm["duration_seconds"]
    assert arm["broadening_seconds"] > 0


def test_the_baseline_runs_every_group_and_times_only_the_usual_ones(tmp_path):
    groups = [group("core", CORE_IS_GOOD), group("extra"), group("lint", mandatory=True), group("scan")]
    rules = manifest(*groups, full_suite=["core"], required_checks={"audit": ["scan"]})
    policy = {"checks": [{"id": "audit"}, {"id": "unmapped", "paths": ["db/**"]}]}
    comparison = compare(tmp_path, case(manifest=rules, policy=policy))
    arm = first_trial(comparison)["baseline"]
    seconds = {each["group"]: each["duration_seconds"] for each in arm["attempts"]}
    assert comparison["status"] == "passed"
    assert seconds.keys() == {"core", "extra", "lint", "scan"}
    assert arm["duration_seconds"] == pytest.approx(sum(seconds.values()) - seconds["extra"], abs=1e-5)


@pytest.mark.parametrize("ignore", ["", "!*\n"], ids=["plain", "unignoring"])
def test_what_setup_and_tests_leave_neither_broadens_nor_spoils(tmp_path, ignore):
    litter = case(
        group("core", f"touch report.xml; {CORE_IS_GOOD}"),
        group("other"),
        files={".gitignore": ignore, "core/value": "good", "other/value": ""},
        setup=[["sh", "-c", "mkdir deps; touch deps/lib other/generated"]],
    )
    comparison = compare(tmp_path, litter)
    arm = first_trial(comparison)["selection"]
    assert (comparison["status"], arm["selected"], arm["fallback_reasons"]) == ("passed", ["core"], [])


@pytest.mark.parametrize(
    ("changes", "selected", "fallbacks"),
    [
        ({"other/new": "x"}, ["other"], []),
        ({"other/new.log": "ignored by the fixture"}, ["other"], []),
        ({"other/value": None}, ["other"], []),
        ({"other/value": None, "other/value/inner": ""}, ["other"], []),
        ({"other/value": None, "core/moved": "good\n"}, ["core", "other"], []),
        ({"./other/ünï cöde\n": ""}, ["other"], []),
        ({"other/value": "good\n"}, [], []),
        ({"stray.json": ""}, ["core", "other"], ["unknown-path"]),
        ({".agentkit/policy.json": '{"schema_version": 1}'}, ["core", "other"], ["config-changed"]),
    ],
)
def test_the_cases_own_changes_count(tmp_path, changes, selected, fallbacks):
    files = {".gitignore": "*.log\n", "other/value": "good\n"}
    comparison = compare(
        tmp_path, case(group("core"), group("other"), files=files, changes=changes, expected_failures=[])
    )
    arm = first_trial(comparison)["selection"]
    assert (comparison["status"], arm["selected"], codes(arm["fallback_reasons"])) == ("passed", selected, fallbacks)


def test_the_base_is_committed_in_a_sound_repository(tmp_path):
    script = (
        f"git fsck --strict && git show HEAD:core/value | grep good && git show HEAD:{MANIFEST} && git diff --quiet"
    )
    assert compare(tmp_path, case(group("core", script), expected_failures=[]))["status"] == "passed"


def test_tools_that_honour_gits_ignore_rules_see_the_fixture(tmp_path):
    visible = ["sh", "-c", "! git check-ignore --no-index core/tool.py"]
    lint = group("core", argv=[sys.executable, "-m", "ruff", "check", "--select", "F821", "."])
    bug = case(lint, files={"core/tool.py": ""}, changes={"core/tool.py": "undefined\n"}, setup=[visible])
    assert compare(tmp_path, bug)["status"] == "passed"


def test_line_endings_survive_the_fixtures_attributes(tmp_path):
    files = {".gitattributes": "* text=auto eol=lf\n", "core/value": "good", "other/dos": "a\r\n"}
    toucher = group("core", f"touch other/dos; {CORE_IS_GOOD}")
    comparison = compare(tmp_path, case(toucher, group("other", "test $(wc -c < other/dos) = 3"), files=files))
    assert (comparison["status"], first_trial(comparison)["selection"]["selected"]) == ("passed", ["core"])


def test_narrowing_faces_the_oracle(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")  # So that recording and running leave files that nothing ignores.
    files = {
        "core/money.py": "def half(x):\n    return x // 2\n\n\ndef twice(x):\n    return x * 2\n",
        "core/test_money.py": (
            "from money import half, twice\n\n\ndef test_half():\n    assert half(4) == 2\n\n\n"
            "def test_twice():\n    assert twice(0) == 0\n"
        ),
    }
    core = group("core", argv=[*PYTEST, "core"], narrow="pytest")
    api = group("api", argv=[sys.executable, "-c", "from core.money import twice; assert twice(3) == 6"])

    def edit(name, old, new, failures):
        changes = {"core/money.py": files["core/money.py"].replace(old, new)}
        return case(core, api, id=name, files=files, changes=changes, expected_failures=failures)

    comparison = compare(tmp_path, edit("found", "// 2", "// 4", ["core"]), edit("hidden", "* 2", "* 3", ["api"]))
    found, hidden = comparison["cases"]
    assert [(each["status"], each["recording"]) for each in (found, hidden)] == [
        ("passed", "recorded"),
        ("failed", "recorded"),
    ]
    assert found["found_by_broadening"] == []
    for verdict in (found, hidden):
        tally = verdict["trials"][0]["selection"]["attempts"][0]["tests"]
        assert (tally["run"], tally["skipped"]) == (1, 1)
    assert (hidden["missed"], hidden["gaps"][0]["depends_on"]) == (["api"], ["core"])


def test_a_base_that_cannot_be_recorded_is_reported(tmp_path):
    [verdict] = compare(tmp_path, case(group("core", CORE_IS_GOOD, narrow="pytest")))["cases"]
    assert verdict["status"] == "passed"
    assert "pytest" in verdict["recording"]
