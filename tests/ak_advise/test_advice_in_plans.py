import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert
from msgspec.structs import replace

from ak_advise.advise import advise
from ak_advise.context import context_of
from ak_diff.query import ChangesQuery
from ak_documents.advice import Advice
from ak_documents.changes import Change, Changes
from ak_documents.codec import encode
from ak_documents.manifest import Manifest, Suspect
from ak_manifest.project import Project, load_project
from ak_plan.planner import plan
from checkout import MANIFEST, POLICY, codes, group, ids, manifest, statuses
from model_server import KEY

NAMES = "abcde"
subsets = st.lists(st.sampled_from(NAMES), unique=True)


@settings(max_examples=150)
@given(
    edges=st.fixed_dictionaries(dict.fromkeys(NAMES, subsets)),
    mandatory=subsets,
    suite=subsets.filter(bool),
    changed=st.lists(st.sampled_from([*NAMES, "unowned"]), unique=True),
    suspects=st.lists(st.builds(Suspect, st.sampled_from([*NAMES, "stranger"]), st.floats(0, 1))),
    status=st.sampled_from(["observed", "uncertain", "unavailable"]),
)
def test_advice_never_removes_a_group_and_shadow_changes_nothing(edges, mandatory, suite, changed, suspects, status):
    groups = [group(name, depends_on=edges[name], mandatory=name in mandatory) for name in NAMES]
    project = Project(Path("/absent"), convert(manifest(*groups, full_suite=suite), Manifest))
    changes = Changes(source_fingerprint="", head_commit="", changes=[Change(f"{name}/x") for name in changed])
    plain = plan(project, changes)
    shadow, advisory = (
        plan(project, replace(changes, semantic=Advice(mode=mode, status=status, groups=suspects)))
        for mode in ("shadow", "advisory")
    )
    before, after = ({entry.id for entry in each.selected} for each in (plain, advisory))
    assert before <= after
    assert replace(shadow, semantic=None) == plain
    assert set(shadow.semantic.would_add) == set(advisory.semantic.would_add) == after - before
    assert status != "uncertain" or set(suite) <= after


def test_advice_is_run_first_and_reaches_the_receipt_while_the_key_reaches_nothing(shop, server, consent, home):
    consent("openrouter", key=None)
    (home / ".env").write_text(f"OPENROUTER_API_KEY={KEY}\n")
    rules = json.loads((shop.root / MANIFEST).read_text())
    rules["groups"][3]["argv"] = ["env"]
    shop.commit({MANIFEST: rules})
    shop.write({"core/money.py": "MORE-SECRET-CONTENTS"})
    server.answers, server.usage = {"slow": 0.95, "api": 0.8}, {"cost": 0.001}
    result = shop.optimize("--semantic", "advisory", "--run", "-V")
    receipt = result.json
    assert list(statuses(receipt).items()) == [("slow", "passed"), ("api", "passed"), ("core", "passed")]
    assert (receipt["cost"], receipt["semantic"]["input_tokens"], receipt["broadened"]) == (0.001, 100, False)
    assert "AGENTKIT_HOME=" in result.err
    assert KEY not in result.out + result.err
    assert b"SECRET" not in server.requests[0].raw


def test_without_consent_the_plan_is_ordinary_and_a_line_says_why(shop, server, consent):
    consent(enabled=None)
    result = shop.optimize("--semantic", "advisory", "--yes")
    assert (ids(result.json["selected"]), result.json["fallback_reasons"], server.requests) == (["core"], [], [])
    assert "semantic_decision.enabled is not true" in result.err


def test_consent_alone_calls_nothing_and_imports_nothing(shop, server, consent):
    consent()
    result = shop.optimize(env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.err.splitlines()}
    assert "ak_advise.flags" in imported
    assert not imported & {"yaml", "openai", "typesafe_sdk", "httpx2", "ak_advise.advise"}
    assert (result.json["semantic"], server.requests) == (None, [])


def test_a_reviewed_context_is_what_is_sent_by_ak_and_by_the_pipeline(shop, server, consent):
    consent()
    shop.shell("ak-diff --base HEAD | ak-advise --print-context > context.json")
    context = json.loads((shop.root / "context.json").read_text())
    assert server.requests == []
    del context["kind"], context["groups"][3]  # Without its kind, only the flag makes the file an artifact.
    shop.write({"context.json": context | {"summary": "Rounds half to even"}})
    server.answers = {"api": 0.9}

    planned = shop.optimize("--semantic", "advisory", "--semantic-context", "context.json").json
    assert (ids(planned["selected"]), planned["source_fingerprint"]) == (["api", "core"], context["source_fingerprint"])
    facts = {"summary": "Rounds half to even", "changed_paths": ["core/money.py"], "groups": context["groups"]}
    assert server.requests[0].state == facts
    stages = "ak-diff --base HEAD | ak-advise --semantic-context ../context.json | ak-plan | ak-run"
    start, *_, end = shop.shell(stages, cwd="web").lines
    assert (start["plan"], end["status"]) == (planned, "passed")


@pytest.mark.parametrize(
    ("files", "edit", "base", "why"),
    [
        ({"core/money.py": "later"}, {}, "HEAD", "other source"),
        ({MANIFEST: manifest(group("core"), group("api"), group("web"))}, {}, "HEAD", "another manifest"),
        ({POLICY: {"schema_version": 1, "checks": [{"id": "x"}]}}, {}, "HEAD", "another policy"),
        ({}, {}, "HEAD~", "another base"),
        ({}, {"groups": [{"id": "stranger"}]}, "HEAD", "not in the manifest"),
        ({}, {"sumary": "x"}, "HEAD", 'unknown key "sumary"'),
        ({"context.json": None}, {}, "HEAD", "No such file"),
    ],
)
def test_a_context_that_does_not_match_is_never_sent(shop, server, consent, files, edit, base, why):
    consent()
    shop.commit({"web/a": "committed"})
    shop.write({"core/money.py": "reviewed"})
    context = context_of(load_project(shop.root), ChangesQuery(shop.root, "HEAD").result())
    shop.write({"context.json": json.loads(encode(context)) | edit})
    shop.write(files)
    project, changes = load_project(shop.root), ChangesQuery(shop.root, base).result()
    advice = advise(project, changes, "advisory", shop.root / "context.json", [])
    assert (server.requests, advice.status) == ([], "uncertain")
    assert why in advice.detail
    assert plan(project, replace(changes, semantic=advice)).fallback_reasons[-1].code == "semantic-uncertain"


def test_files_that_flags_name_are_no_part_of_a_context(shop, server, consent):
    consent()
    shop.write({"evidence.json": {"schema_version": 1}, "report.md": "old"})
    flags = ["--evidence", "evidence.json", "--report", "markdown=report.md"]
    context = shop.optimize(*flags, "--print-context", "--semantic", "advisory", "--run").json
    planned = shop.optimize(*flags).json
    assert codes(planned["fallback_reasons"]) == ["evidence-invalid"]
    assert (context["source_fingerprint"], server.requests) == (planned["source_fingerprint"], [])
    assert context["changed_paths"] == ["core/money.py"]
