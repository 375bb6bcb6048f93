"""ak's own documents, left in the checkout, are not source."""

import json

import pytest

from checkout import MANIFEST, POLICY, codes, group, ids, manifest


@pytest.fixture
def project(repo):
    repo.commit({MANIFEST: manifest(group("a"), group("b")), "a/x": "1", "b/y": "1"})
    repo.write({"a/x": "2"})
    return repo


def test_every_stage_can_be_redirected_into_the_checkout(project):
    script = """set -e
        ak-diff --base HEAD > changes.json; ak-plan changes.json > plan.json
        ak-run < plan.json > events.jsonl; ak-receipt events.jsonl > receipt.json"""
    expected = project.optimize().json
    assert project.shell(script).code == 0
    assert json.loads((project.root / "plan.json").read_text()) == expected
    assert project.ak("validate", "changes.json", "plan.json", "events.jsonl", "receipt.json").code == 0
    project.write({"sorted/plan.json": json.dumps(expected, indent=2, sort_keys=True)})
    again = project.optimize().json
    assert (again["source_fingerprint"], again["fallback_reasons"]) == (expected["source_fingerprint"], [])


def test_an_artifact_selects_its_owner(project):
    project.write({"b/plan.json": project.optimize().out})
    assert ids(project.optimize().json["selected"]) == ["a", "b"]


def test_other_json_and_tracked_documents_are_source(project):
    project.commit({"plan.json": project.optimize().out})
    project.write(
        {"plan.json": '{"kind": "ak.plan"}', "deep/empty.json": "", "data.json": '{"kind": "Pod"}', "e.txt": ""}
    )
    (problem,) = project.optimize().json["fallback_reasons"]
    assert problem["paths"] == ["data.json", "deep/empty.json", "e.txt", "plan.json"]


def test_evidence_without_a_kind_is_an_artifact_through_its_flag(project):
    source = project.run("ak-diff", "--base", "HEAD").json["source_fingerprint"]
    project.write({"a/hints.txt": {"schema_version": 1, "source_fingerprint": source, "groups": [{"id": "b"}]}})
    receipt = project.shell("ak-diff --base HEAD | ak-plan --evidence hints.txt | ak-run | ak-receipt", cwd="a").json
    assert (receipt["status"], receipt["broadened"], ids(receipt["groups"])) == ("passed", False, ["b", "a"])


def test_the_policy_is_never_an_artifact(project):
    project.write({POLICY: {"kind": "ak.policy", "schema_version": 1}})
    assert "config-changed" in codes(project.optimize("--evidence", POLICY).json["fallback_reasons"])


def test_a_change_to_what_the_manifest_links_to_is_a_change_to_it(project):
    project.write({"a/real.json": (project.root / MANIFEST).read_text(), MANIFEST: None})
    (project.root / MANIFEST).symlink_to("../a/real.json")
    project.commit()
    project.write({"a/real.json": manifest(group("a"), group("b"), allowlist=["**"])})
    assert codes(project.optimize().json["fallback_reasons"]) == ["config-changed"]
