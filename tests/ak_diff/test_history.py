"""Committed changes, and what happens when history cannot tell."""

import pytest

from ak_diff.query import ChangesQuery
from checkout import MANIFEST, Checkout, codes, group, ids, manifest


def diff(repo, base="main", head="HEAD"):
    return ChangesQuery(repo.root, base, head).result()


def paths(repo, base="main", head="HEAD"):
    found = diff(repo, base, head)
    assert found.doubts == []
    return [change.path for change in found.changes]


@pytest.fixture
def forked(repo):
    groups = [group("a"), group("b"), group("extra"), group("scan", mandatory=True)]
    repo.commit({MANIFEST: manifest(*groups, full_suite=["a", "b"]), "a/x": "1", "b/y": "1"})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a/x": "2"})
    return repo


def test_only_the_branchs_own_changes_count_after_the_base_moved_on(forked):
    forked.git("checkout", "-q", "main")
    forked.commit({"b/y": "2"})
    forked.git("checkout", "-q", "topic")
    assert paths(forked) == ["a/x"]


def test_several_merge_bases_give_the_union(forked):
    topic = forked.git("rev-parse", "HEAD")
    forked.git("checkout", "-q", "main")
    main = forked.commit({"b/y": "2"})
    forked.git("merge", "-q", "--no-edit", topic)
    forked.git("checkout", "-q", "topic")
    forked.git("merge", "-q", "--no-edit", main)
    assert len(forked.git("merge-base", "--all", "main", "topic").split()) == 2
    assert paths(forked) == ["a/x", "b/y"]


def test_a_move_selects_both_owners(repo):
    repo.commit({MANIFEST: manifest(group("a"), group("b"), group("c")), "a/x": "same contents\n" * 20})
    repo.commit({"a/x": None, "b/x": "same contents\n" * 20})
    assert ids(repo.optimize("--base", "HEAD~1").json["selected"]) == ["a", "b"]


def test_a_file_that_became_a_folder_counts_both_ways(forked):
    forked.write({"b/y": None})
    forked.commit({"b/y/z": "1"})
    assert paths(forked) == ["a/x", "b/y", "b/y/z"]


def test_a_shallow_clone_without_a_merge_base_selects_every_group_and_says_how_to_fetch(forked, tmp_path):
    clone = forked.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    plan = clone.optimize("--base", "origin/main").json
    assert codes(plan["fallback_reasons"]) == ["history-unavailable"]
    assert plan["skipped"] == []
    text = clone.ak("test", "optimize", "--base", "HEAD~1").out
    assert "could not tell what changed" in text
    assert "git fetch --unshallow" in text


def test_a_shallow_clone_that_is_deep_enough_just_works(forked, tmp_path):
    forked.commit({"b/y": "2"})
    assert paths(forked.clone(tmp_path / "shallow", "--depth=2"), "HEAD~1") == ["b/y"]


@pytest.mark.parametrize(("base", "cause"), [("0" * 40, "all zeros"), ("1234abcd" * 5, "not in this clone")])
def test_a_commit_id_that_is_absent_is_a_doubt(forked, base, cause):
    (doubt,) = diff(forked, base).doubts
    assert doubt.code == "history-unavailable"
    assert cause in doubt.message
    assert "git fetch" in doubt.hint


def test_unrelated_histories_are_a_doubt(forked):
    forked.git("checkout", "-q", "--orphan", "other")
    forked.commit({"new": ""})
    assert "no merge base" in diff(forked).doubts[0].message


def test_a_treeless_clone_is_a_doubt_and_fetches_nothing(forked, tmp_path):
    forked.git("config", "uploadpack.allowFilter", "true")
    clone = forked.clone(tmp_path / "treeless", "--filter=tree:0")
    packs = sorted((clone.root / ".git/objects/pack").iterdir())
    assert [doubt.code for doubt in diff(clone, "origin/main").doubts] == ["history-unavailable"]
    assert sorted((clone.root / ".git/objects/pack").iterdir()) == packs


@pytest.mark.parametrize("flag", ["--filter=blob:none", "--shared", "--sparse"])
def test_other_kinds_of_clone_give_the_same_changes(forked, tmp_path, flag):
    forked.git("config", "uploadpack.allowFilter", "true")
    forked.git("clone", "-q", flag, forked.root if flag == "--shared" else forked.root.as_uri(), tmp_path / "clone")
    assert paths(Checkout(tmp_path / "clone"), "origin/main") == ["a/x"]


def test_a_sha256_repository(tmp_path):
    repo = Checkout.create(tmp_path / "repo", "--object-format=sha256")
    repo.commit({"a/x": "1", "b": ""})
    repo.commit({"a/x": "2"})
    repo.git("gc", "-q")
    assert paths(repo, "HEAD~1") == ["a/x"]


def test_revisions_may_be_upstreams_annotated_tags_and_messages(forked):
    forked.git("tag", "-am", "release", "v1", "main")
    forked.git("branch", "-q", "--set-upstream-to", "main")
    assert paths(forked, "@{u}") == paths(forked, "v1") == ["a/x"]
    assert paths(forked, ":/change") == []


def test_a_base_that_exists_only_on_the_remote_is_suggested(forked, tmp_path):
    result = forked.clone(tmp_path / "clone").run("ak-diff", "--base", "main")
    assert (result.code, result.out) == (1, "")
    assert 'Did you mean "origin/main"?' in result.err


def test_a_base_with_two_meanings_is_refused(forked):
    forked.git("config", "core.warnAmbiguousRefs", "false")
    forked.git("tag", "main", "topic")
    result = forked.run("ak-diff", "--base", "main")
    assert (result.code, "ambiguous" in result.err) == (1, True)
    assert paths(forked, "refs/heads/main") == ["a/x"]


def test_an_empty_base_is_an_error_that_suggests_a_name(forked):
    result = forked.run("ak-diff", "--base", "")
    assert (result.code, result.out) == (2, "")
    assert "main" in result.err


def test_a_base_that_looks_like_an_option_is_only_a_name(forked):
    assert "does not name a commit" in forked.run("ak-diff", "--base=--output=x").err
    assert not (forked.root / "x").exists()


def test_no_change_is_said_plainly_and_safety_groups_still_run(forked):
    assert "Nothing changed" in forked.ak("test", "optimize", "--base", "HEAD").out
    assert ids(forked.optimize().json["selected"]) == ["scan"]


def test_a_historical_head_is_planned_with_local_changes_but_not_run(forked):
    old = forked.git("rev-parse", "HEAD")
    forked.commit({"extra/z": ""})
    forked.write({"b/y": "local"})
    assert paths(forked, "main", old) == ["a/x", "b/y"]
    result = forked.optimize("--base", "main", "--head", old, "--run")
    assert (result.code, result.json["status"]) == (1, "stale")
    assert {each["attempts"] for each in result.json["groups"]} == {0}


def test_outside_a_repository_and_before_the_first_commit(repo, tmp_path):
    assert "no commit yet" in repo.run("ak-diff", "--base", "HEAD").err
    assert "not inside a Git repository" in Checkout(tmp_path).run("ak-diff", "--base", "HEAD").err
