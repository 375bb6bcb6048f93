"""Manifests and policies as people write and save them."""

import json

import pytest

from ak_documents.errors import AkError
from ak_manifest.project import load_project
from checkout import MANIFEST, POLICY, Checkout, group, ids, manifest

CLEAN = json.dumps(manifest(group("a"), group("é", retries=1)), indent=2, ensure_ascii=False)


def load(tmp_path, content, policy=None):
    Checkout(tmp_path).write({MANIFEST: content} | ({POLICY: policy} if policy else {}))
    return load_project(tmp_path)


def complaint(tmp_path, content, policy=None):
    with pytest.raises(AkError) as caught:
        load(tmp_path, content, policy)
    return f"{caught.value.message}\n{caught.value.hint}"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"retries": 1', '"retries": 1.0'),
        json.dumps(json.loads(CLEAN), sort_keys=True),
    ],
)
def test_the_way_a_file_is_saved_does_not_matter(tmp_path, saved):
    assert load(tmp_path, saved).manifest_fingerprint == load(tmp_path, CLEAN).manifest_fingerprint


def test_kind_and_schema_are_allowed(tmp_path):
    assert load(tmp_path, {"$schema": "x.json", "kind": "ak.manifest", **manifest(group("a"))}).groups.keys() == {"a"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (manifest(group("a", depend_on=[])), ['groups[0] has an unknown key "depend_on"', 'mean "depends_on"?']),
        (manifest(group("a", argv="pytest -q")), ["groups[0].argv must be a list", "list of words"]),
        (manifest(group("a", argv=[]), group("b", retries=-1)), ["2 faults", "groups[0].argv", "groups[1].retries"]),
        (manifest(group("a", narrow="jest")), ['groups[0].narrow must be "pytest"']),
        (manifest(group("a", reuse={"envs": []})), ['groups[0].reuse has an unknown key "envs"']),
        (manifest(group("a"), full_suite=[]), ["full_suite needs at least 1"]),
        (manifest(group("a"), coverage_complete="true"), ["coverage_complete must be true or false"]),
        (manifest(group("a"), schema_version=2), ["schema_version 2 is not supported"]),
        (manifest(group("a"), kind="ak.policy"), ['"ak.policy", where ak.manifest is needed']),
        (manifest(group("a"), group("a")), ['groups[1] has the duplicate id "a"']),
        (manifest(group("core", depends_on=["cor"])), ["groups[0].depends_on", 'mean "core"?']),
        (manifest(group("a"), full_suite=["b"]), ['full_suite names the unknown group "b"']),
        (manifest(group("a"), required_checks={"c": ["b"]}), ["required_checks.c names"]),
        (manifest(group("a", cwd="x/../..")), ["groups[0].cwd"]),
        (manifest(group("a", cwd="/tmp")), ["groups[0].cwd"]),
        (manifest(group("a", env={"A=B": ""})), ["groups[0].env"]),
        (manifest(group("a", argv=["a\0"])), ["groups[0].argv"]),
        (manifest(group("a"), allowlist=["ok", "/docs"]), ['allowlist[1] "/docs" is an absolute path']),
        ('{"groups": [], "groups": []}', ['duplicate key "groups"']),
        ('{"groups": [1,\n]}', ["line", "trailing comma"]),
        ("{\n // groups\n}", ["line 2", "no comments"]),
        ("{\u201cgroups\u201d: []}", ["straight double quotes"]),
        (CLEAN[:-20], ["cut off"]),
        (CLEAN.encode("cp1252"), ["Save the file as UTF-8"]),
        ('{"a": "\\ud800"}', ["not valid Unicode"]),
        ('{"a": NaN}', ["NaN is not a finite number"]),
        ("[" * 100_000, ["nested too deeply"]),
        ("[]", ["must be an object"]),
        ("", ["is empty"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, content, said):
    message = complaint(tmp_path, content)
    assert [part for part in [MANIFEST, *said] if part not in message] == [], message


def test_a_file_past_the_limit_is_refused(tmp_path):
    assert "limit of 32 MiB" in complaint(tmp_path, b" " * (33 << 20))


def test_too_many_groups_are_refused_before_their_faults_are_listed(tmp_path):
    message = complaint(tmp_path, json.dumps(manifest(group("a")) | {"groups": [0] * 100_001}))
    assert message.splitlines()[0].endswith("groups is past the limit of 100,000 entries")


def test_a_bad_policy_is_never_taken_for_none(tmp_path):
    policy = {"schema_version": 1, "checks": [{"id": "c", "paths": ["../x"]}]}
    assert "policy.json: checks[0].paths[0]" in complaint(tmp_path, CLEAN, policy)
    with pytest.raises(AkError, match="No such file"):
        load_project(tmp_path, policy=tmp_path / "absent.json")


def test_without_a_manifest_the_command_asks_for_one(repo):
    repo.commit()
    result = repo.ak("test", "optimize", "--base", "HEAD")
    assert (result.code, result.out) == (1, "")
    assert "trusted groups and full_suite" in result.err


def test_a_manifest_in_agentkits_shape_works_unchanged(repo):
    shape = {"cwd": ".", "execution_class": "parallel-hermetic", "timeout_seconds": 300}
    tax = group("tax", owned_paths=["lib/tax-*.mjs", "data/bands.jsonl"], **shape)
    everything = group("all", owned_paths=[".agentkit/**"], **shape)
    repo.commit({MANIFEST: manifest(tax, everything, full_suite=["all"])})
    repo.write({"lib/tax-rules.mjs": ""})
    assert ids(repo.optimize("--run").json["groups"]) == ["tax"]
    assert ids(repo.optimize("--run").json["groups"]) == ["tax"], "the cache must not count as a change"
