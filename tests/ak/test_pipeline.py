"""The wrapper and the piped stages, as users call them."""

import json
import re
import sys

import pytest

from ak.cli import COMMANDS
from checkout import MANIFEST, PROJECT, group, manifest, statuses

STAGES = sorted(path.name for path in (PROJECT / "bin").glob("ak-*"))


@pytest.fixture
def project(repo):
    groups = [group("a", "touch a.log; grep -q good a/x"), group("b", depends_on=["a"]), group("c")]
    repo.commit({MANIFEST: manifest(*groups), ".gitignore": "*.log\n"})
    repo.write({"a/x": "good"})
    return repo


def untimed(text):
    return re.sub(r'"duration_seconds":[0-9.e-]+', "", text)


def test_the_wrapper_gives_what_the_pipeline_gives(project):
    plan = project.optimize().out
    assert plan == project.shell("ak-diff --base HEAD | ak-plan").out
    assert plan.startswith('{"kind":"ak.plan","schema_version":1,')
    assert (plan.count("\n"), str(project.root) in plan) == (1, False)
    assert project.optimize("--all").out == project.shell("ak-diff --all | ak-plan").out
    assert project.ak("test", "optimize", "--base", "HEAD").out == project.run("ak-report", stdin=plan).out
    piped = project.shell("ak-diff --base HEAD | ak-plan | ak-run | ak-receipt").out
    assert untimed(project.optimize("--run").out) == untimed(piped)


def test_another_program_can_replace_a_stage(project):
    change = "import json; d = json.loads(input()); d['changes'] += [{'path': 'c/y'}]; print(json.dumps(d, indent=2))"
    result = project.shell(f'ak-diff --base HEAD | {sys.executable} -c "{change}" | ak-plan | ak-run | ak-receipt')
    assert statuses(result.json) == dict.fromkeys("abc", "passed")


@pytest.mark.parametrize("base", ["HEAD", "no-such-branch"])
def test_a_pipeline_without_pipefail_cannot_turn_green(project, base):
    project.write({"a/x": "bad"})
    assert project.shell(f"ak-diff --base {base} | ak-plan | ak-run | ak-receipt | ak-report").code == 1


@pytest.mark.parametrize("stage", ["ak-plan", "ak-run", "ak-receipt", "ak-report"])
def test_cut_off_input_is_an_error(project, stage):
    result = project.run(stage, stdin='{"kind": "ak.')
    assert (result.code, result.out) == (1, "")
    assert "cut off" in result.err


def test_stages_in_the_wrong_order_say_so(project):
    assert "order of the stages" in project.shell("ak-diff --base HEAD | ak-run").err


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["--base", "nope"], 1), ([], 2), (["--base", "HEAD", "--semantic", "on"], 2), (["--bas"], 2)],
)
def test_with_json_an_error_is_one_document_on_stderr(project, arguments, code):
    result = project.ak("--json", "test", "optimize", *arguments)
    error = json.loads(result.err)
    assert (result.code, result.out, error["kind"], error["exit_code"]) == (code, "", "ak.error", code)
    assert all(error[key] for key in ("error", "error_code", "hint"))


def test_output_saves_the_document_that_json_prints(project):
    result = project.optimize("--run", "--output", "receipt.json", cwd="a")
    assert (project.root / "a/receipt.json").read_text() == result.out
    assert sorted(path.name for path in (project.root / "a").iterdir()) == ["receipt.json", "x"]


@pytest.mark.parametrize("name", ["file.log", "dangling.log", "no/folder.log"])
def test_output_is_refused_before_anything_runs(project, name):
    project.write({"file.log": "mine"})
    (project.root / "dangling.log").symlink_to("target.log")
    assert project.optimize("--run", "--output", name).code == 1
    assert sorted(path.name for path in project.root.glob("*.log")) == ["dangling.log", "file.log"]
    assert (project.root / "file.log").read_text() == "mine"


def test_output_does_not_replace_a_file_that_appeared_during_the_run(project):
    result = project.optimize("--run", "--output", "a.log")
    assert (result.code, result.json["kind"], (project.root / "a.log").read_text()) == (1, "ak.receipt", "")


def test_a_full_disk_leaves_no_half_file(project):
    result = project.shell("ulimit -f 1; ak test optimize --all --output plan.json")
    assert (result.code, "plan.json" in result.err) == (1, True)
    assert project.git("status", "--short") == "?? a/"


def test_many_changes_are_summarised(project):
    project.write({f"new/{number}": "" for number in range(500)})
    text = project.ak("test", "optimize", "--base", "HEAD").out
    assert len(text.splitlines()) < 25
    assert '"new/0",' in text
    assert "490 more" in text


def test_planning_imports_nothing_slow_and_opens_no_socket(project):
    program = (
        "import sys, ak.cli; sys.addaudithook(lambda event, _: event.startswith('socket.') and sys.exit(9));"
        "assert ak.cli.main() == 0; print(*sys.modules, file=sys.stderr)"
    )
    result = project.run(sys.executable, "-c", program, "test", "optimize", "--base", "HEAD", env={"AK_VALIDATE": ""})
    assert result.code == 0
    assert not {"jsonschema", "scipy", "rich", "anyio", "psutil", "openai"} & set(result.err.split())


def test_every_command_has_help_with_examples_and_the_shared_flags(repo):
    for argv in [["ak", *name.split()] for name in COMMANDS] + [[PROJECT / "bin" / stage] for stage in STAGES]:
        text = repo.run(*argv, "-h").out
        assert all(word in text for word in ("examples:", "--json", "--no-interactive", "-q", "-V", "-y")), argv


def test_version_and_mistyped_commands(repo):
    assert re.fullmatch(r"ak \d+\.\d+\.\d+\n", repo.run(PROJECT / "bin/ak", "--version").out)
    result = repo.ak("test", "optimise")
    assert (result.code, 'Did you mean "test optimize"?' in result.err) == (2, True)


def test_validate_lists_every_fault_and_schema_prints_the_committed_one(project):
    assert project.ak("validate", MANIFEST, "--json").json["files"] == [{"path": MANIFEST, "kind": "ak.manifest"}]
    project.write(
        {"one.json": manifest(group("a", argv=1, retry=1)), "two.json": manifest(group("a", depends_on=["z"]))}
    )
    result = project.ak("validate", "one.json", "two.json")
    assert result.code == 1
    assert all(part in result.err for part in ("groups[0].argv", '"retry"', "two.json: groups[0].depends_on"))
    assert project.ak("schema", "ak.plan").out == (PROJECT / "schemas/plan.schema.json").read_text()
    assert project.ak("schema", "plans").code == 1
