import shutil

import pytest

from checkout import MANIFEST, PROJECT, Checkout, group, manifest


@pytest.fixture
def clone(repo, tmp_path):
    """A clone of a bare repository, with the hook. A group fails while its folder holds `broken`."""
    groups = (group(name, f"echo ran {name}; test ! -e {name}/broken") for name in ("core", "api"))
    repo.commit({MANIFEST: manifest(*groups)})
    clone = repo.clone(tmp_path / "origin.git", "--bare").clone(tmp_path / "clone")
    (clone.root / ".git/hooks").mkdir(exist_ok=True)
    shutil.copy(PROJECT / "examples/ci/pre-push", clone.root / ".git/hooks")
    return clone


def push(clone, *arguments):
    """Whether the remote changed, the groups that ran, and what was said."""
    before = clone.git("ls-remote", "origin")
    pushed = clone.run("git", "push", "origin", *arguments)
    changed = clone.git("ls-remote", "origin") != before
    assert changed == (pushed.code == 0)
    return changed, [name for name in ("core", "api") if f"ran {name}\n" in pushed.err], pushed.err


def test_a_push_runs_what_it_affects_and_a_failure_stops_it(clone):
    clone.commit({"core/a": ""})
    assert push(clone, "main")[:2] == (True, ["core"])
    clone.commit({"api/broken": ""})
    assert push(clone, "main")[:2] == (False, ["api"])


def test_a_new_branch_is_compared_with_the_default_one_or_runs_everything(clone):
    clone.commit({"api/a": ""})
    assert push(clone, "HEAD:refs/heads/one")[:2] == (True, ["api"])
    clone.git("remote", "set-head", "origin", "--delete")
    assert push(clone, "HEAD:refs/heads/two")[:2] == (True, ["core", "api"])


def test_a_fix_that_is_not_committed_cannot_hide_a_broken_commit(clone):
    clone.commit({"core/broken": ""})
    clone.write({"core/broken": None})
    changed, _, said = push(clone, "main")
    assert not changed
    assert "git stash" in said


def test_a_branch_that_is_not_checked_out_is_refused(clone):
    clone.commit({"core/broken": ""})
    clone.git("switch", "-q", "-c", "other", "HEAD^")
    changed, _, said = push(clone, "main")
    assert not changed
    assert "not checked out" in said


def test_a_tag_of_a_published_commit_and_a_deletion_run_nothing(clone):
    clone.git("tag", "-a", "-m", "old", "v1")
    clone.commit({"core/broken": ""})
    assert push(clone, "v1")[:2] == (True, [])
    assert push(clone, ":v1")[:2] == (True, [])


def test_a_linked_worktree_is_tested_itself(clone, tmp_path):
    clone.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Checkout(tmp_path / "side")
    side.commit({"api/broken": ""})
    assert push(side, "side")[:2] == (False, ["api"])
