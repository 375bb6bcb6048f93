"""Which groups a set of changed paths selects."""

import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ak_documents.base import Problem
from ak_documents.changes import Change, Changes
from ak_documents.manifest import Manifest, Policy
from ak_manifest.project import Project
from ak_plan.planner import plan
from checkout import MANIFEST, POLICY, group, manifest

NO_HISTORY = Problem("history-unavailable", "no merge base")


def planned(described, *paths, checks=(), doubts=(), **options):
    policy = msgspec.convert({"schema_version": 1, "checks": list(checks)}, Policy)
    project = Project(Path("/nowhere"), msgspec.convert(described, Manifest), policy)
    changes = [path if isinstance(path, Change) else Change(path) for path in paths]
    return plan(
        project, Changes(source_fingerprint="f", head_commit="c", changes=changes, doubts=list(doubts)), **options
    )


def names(result):
    return [entry.id for entry in result.selected]


def fallbacks(result):
    return [problem.code for problem in result.fallback_reasons]


CHAIN = manifest(
    group("web", depends_on=["api"]),
    group("api", depends_on=["core"]),
    group("core", test_paths=["tests/core/**", "core/tests/**"]),
    group("other"),
    group("extra"),
    full_suite=["web", "api", "core", "other"],
    allowlist=["*.md", "core/docs/**"],
)


def test_owners_run_first_then_dependents_by_distance():
    result = planned(CHAIN, "core/x")
    assert [(entry.id, entry.reasons[0].message) for entry in result.selected] == [
        ("core", "owns core/x"),
        ("api", "depends on core"),
        ("web", "depends on api"),
    ]
    assert [(entry.id, entry.reasons[0].code) for entry in result.skipped] == [
        ("other", "unaffected"),
        ("extra", "unaffected"),
    ]


def test_a_test_path_wakes_no_dependents_unless_it_is_owned_too():
    assert names(planned(CHAIN, "tests/core/x")) == ["core"]
    assert names(planned(CHAIN, "core/tests/x")) == ["core", "api", "web"]


def test_a_group_woken_by_its_tests_still_carries_a_change_from_beneath():
    described = manifest(group("a"), group("b", depends_on=["a"], test_paths=["t"]), group("c", depends_on=["b"]))
    assert names(planned(described, "a/x", "t")) == ["a", "b", "c"]


def test_cycles_are_allowed():
    assert names(planned(manifest(group("a", depends_on=["b"]), group("b", depends_on=["a"])), "b/x")) == ["b", "a"]


def test_the_allowlist_skips_only_what_nobody_owns():
    assert names(planned(CHAIN, "README.md")) == []
    assert "core" in names(planned(CHAIN, "core/docs/x"))


def test_an_unknown_path_adds_the_full_suite_to_what_was_selected():
    result = planned(CHAIN, "extra/x", "lock")
    assert names(result) == ["extra", "web", "api", "core", "other"]
    assert [(each.code, each.paths) for each in result.fallback_reasons] == [("unknown-path", ["lock"])]


@pytest.mark.parametrize("safety", [{"mandatory": True}, {"critical": True}, {}])
def test_a_linter_that_owns_everything_makes_no_path_known(safety):
    required = {} if safety else {"style": ["lint"]}
    described = manifest(
        group("a"), group("lint", owned_paths=["**"], **safety), full_suite=["a"], required_checks=required
    )
    assert fallbacks(planned(described, "lock")) == ["unknown-path"]


def test_a_retargeted_link_reaches_whoever_owns_paths_through_it():
    described = manifest(group("a"), group("b", owned_paths=["a/link/*.py"]), group("c"))
    assert names(planned(described, Change("a/link", type="symlink"))) == ["a", "b"]


def test_each_doubt_broadens_and_two_of_them_select_every_group():
    suite, everything = CHAIN["full_suite"], [each["id"] for each in CHAIN["groups"]]
    outcomes = [
        planned(CHAIN | {"coverage_complete": False}),
        planned(CHAIN, everything=True),
        planned(CHAIN, MANIFEST),
        planned(CHAIN, POLICY),
        planned(CHAIN, doubts=[NO_HISTORY]),
    ]
    assert [(fallbacks(each), names(each)) for each in outcomes] == [
        (["coverage-incomplete"], suite),
        (["requested"], suite),
        (["config-changed"], everything),
        (["config-changed"], everything),
        (["history-unavailable"], everything),
    ]


def test_critical_groups_run_first_and_mandatory_ones_always():
    described = manifest(group("a"), group("must", mandatory=True), group("first", critical=True))
    assert names(planned(described, "a/x")) == ["first", "must", "a"]


class TestPolicy:
    described = manifest(
        group("db"), group("scan"), group("migrate"), required_checks={"s": ["scan"], "m": ["migrate"]}
    )
    checks = ({"id": "s"}, {"id": "m", "paths": ["db/**"]})

    def test_a_check_is_active_without_paths_on_a_match_or_in_doubt(self):
        assert names(planned(self.described, checks=self.checks)) == ["scan"]
        assert names(planned(self.described, "db/x", checks=self.checks)) == ["scan", "migrate", "db"]
        doubtful = planned(self.described, checks=self.checks, doubts=[NO_HISTORY])
        assert [check.id for check in doubtful.required_checks] == ["s", "m"]

    @pytest.mark.parametrize("mapping", [{}, {"m": []}])
    def test_only_an_active_check_without_groups_blocks(self, mapping):
        described = self.described | {"required_checks": {"s": ["scan"]} | mapping}
        assert planned(described, checks=self.checks).status == "executable"
        blocked = planned(described, "db/x", checks=self.checks)
        assert (blocked.status, blocked.unresolved_checks) == ("blocked", ["m"])


class TestEvidence:
    def with_evidence(self, tmp_path, content):
        file = tmp_path / "evidence.json"
        if content is not None:
            valid = {"schema_version": 1, "source_fingerprint": "f"}
            file.write_text(content if isinstance(content, str) else json.dumps(valid | content))
        return planned(CHAIN, "api/x", evidence=file)

    def test_it_adds_and_ranks(self, tmp_path):
        result = self.with_evidence(tmp_path, {"groups": [{"id": "web", "score": 0.2}, {"id": "extra", "score": 0.9}]})
        assert (names(result), fallbacks(result)) == (["extra", "web", "api"], [])

    def test_uncertain_evidence_broadens(self, tmp_path):
        assert fallbacks(self.with_evidence(tmp_path, {"uncertain": True})) == ["evidence-uncertain"]

    @pytest.mark.parametrize(
        "content",
        [
            None,
            "{",
            {"groups": [{"id": "web", "reason": " " * (1 << 20)}]},
            {"source_fingerprint": "other"},
            {"groups": [{"id": "nobody"}]},
            {"groups": [{"id": "web", "argv": ["true"]}]},
        ],
        ids=["missing", "malformed", "too large", "other source", "unknown group", "a command"],
    )
    def test_invalid_evidence_broadens_and_is_no_error(self, tmp_path, content):
        result = self.with_evidence(tmp_path, content)
        assert (result.status, fallbacks(result)) == ("executable", ["evidence-invalid"])
        assert set(names(result)) == set(CHAIN["full_suite"])
        assert str(tmp_path) not in str(result)


IDS = st.sampled_from("abcd")
GLOBS = st.lists(st.sampled_from(["a/**", "b", "**/*.py", "*", "c/x"]), max_size=2)
PATHS = st.sampled_from(["a/x", "b/y.py", "c/x", "top", "new/file", MANIFEST])
FIELDS = st.fixed_dictionaries(
    {"owned_paths": GLOBS, "test_paths": GLOBS, "depends_on": st.lists(IDS, max_size=2), "mandatory": st.booleans()}
)


@settings(max_examples=150)
@given(st.lists(FIELDS, min_size=4, max_size=4), st.lists(IDS, min_size=1), GLOBS, st.lists(PATHS), PATHS)
def test_one_more_change_or_doubt_never_removes_a_group(fields, suite, allowlist, paths, extra):
    groups = [group(name, **each) for name, each in zip("abcd", fields, strict=True)]
    described = manifest(*groups, full_suite=suite, allowlist=allowlist)
    before = set(names(planned(described, *paths)))
    for after in (
        planned(described, *paths, extra),
        planned(described, *paths, doubts=[NO_HISTORY]),
        planned(described, *paths, everything=True),
        planned(described, *paths, evidence=Path("/nowhere/evidence.json")),
        planned(described | {"coverage_complete": False}, *paths),
    ):
        assert before <= set(names(after))
