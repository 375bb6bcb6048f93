"""Local changes, however Git is set to hide them."""

import base64
import os
import subprocess

import pytest

from ak_diff.query import ChangesQuery
from checkout import MANIFEST, Checkout, codes, group, ids, manifest


def diff(repo, base="HEAD"):
    return ChangesQuery(repo.root, base).result()


def paths(repo, base="HEAD"):
    return [change.path for change in diff(repo, base).changes]


@pytest.fixture
def project(repo):
    repo.commit({MANIFEST: manifest(group("a"), group("a-b"), group("b")), "a/x": "1", "a-b/x": "1", "b/y": "1"})
    return repo


def test_awkward_names_are_matched_and_carried_without_loss(project):
    names = ["a/with space", 'a/"quoted"', "a/new\nline", "a/é", "a/-dash", "a/tab\t", os.fsdecode(b"a/\xff\xfe")]
    project.write(dict.fromkeys(names, ""))
    for base in ("HEAD", "HEAD~1"):
        changes = project.run("ak-diff", "--base", base).json["changes"]
        raw = [
            base64.b64decode(each["path_base64"]) if "path_base64" in each else each["path"].encode()
            for each in changes
        ]
        assert raw == sorted(map(os.fsencode, names))
        assert ids(project.optimize("--base", base).json["selected"]) == ["a"]
        project.commit()


def test_the_executable_bit_and_a_links_target_are_changes(project):
    (project.root / "b/link").symlink_to("y")
    project.commit()
    (project.root / "a/x").chmod(0o755)
    (project.root / "b/link").unlink()
    (project.root / "b/link").symlink_to("../a")
    assert paths(project) == ["a/x", "b/link"]
    project.commit()
    assert paths(project, "HEAD~1") == ["a/x", "b/link"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_hidden_by_the_index_are_changes(project, flag):
    (project.root / "link").symlink_to("a")
    (project.root / "same-link").symlink_to("a")
    project.commit({"mode": "", 'odd"\nname': "", "same": ""})
    project.git("update-index", flag, "a/x", "b/y", "mode", "link", "same", "same-link", 'odd"\nname')
    assert paths(project) == []
    project.write({"a/x": "2", "b/y": None, "link": None, 'odd"\nname': "2"})
    (project.root / "mode").chmod(0o755)
    (project.root / "link").symlink_to("b")
    assert paths(project) == ["a/x", "b/y", "link", "mode", 'odd"\nname']


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_file_absent_through_sparse_checkout_is_no_change(project, index):
    project.git("sparse-checkout", "set", "--cone", index, "a")
    assert paths(project) == []
    project.write({"b/y": "back, and edited"})
    assert paths(project) == ["b/y"]


def test_each_file_of_a_new_folder_and_of_a_conflict_counts_once(project):
    project.git("checkout", "-qb", "other")
    project.commit({"a/x": "theirs"})
    project.git("checkout", "-q", "main")
    project.commit({"a/x": "ours"})
    assert subprocess.run(["git", "merge", "other"], cwd=project.root, capture_output=True).returncode == 1
    project.write({"new/one": "", "new/deep/two": ""})
    assert paths(project) == ["a/x", "new/deep/two", "new/one"]


def test_a_staged_edit_counts_even_if_the_file_was_put_back(project):
    project.write({"a/x": "2"})
    project.git("add", "a/x")
    project.write({"a/x": "1"})
    assert paths(project) == ["a/x"]


def test_an_edit_that_keeps_size_and_time_is_a_change_even_if_git_is_told_to_look_no_further(project):
    project.git("config", "core.trustctime", "false")
    project.git("config", "core.checkStat", "minimal")
    os.utime(project.root / "a/x", (1, 1))
    project.git("update-index", "--refresh")
    project.write({"replacement": "2"})
    os.utime(project.root / "replacement", (1, 1))
    (project.root / "replacement").replace(project.root / "a/x")
    assert project.git("status", "--short") == ""
    assert paths(project) == ["a/x"]


def test_the_fingerprint_follows_contents_not_staging_or_the_base(project):
    project.commit()
    project.write({"a/x": "2", "a/new": ""})
    first = diff(project).source_fingerprint
    project.git("add", "-A")
    assert diff(project, "HEAD~1").source_fingerprint == first
    project.write({"a/x": "3"})
    assert diff(project).source_fingerprint != first


def test_the_plan_is_the_same_wherever_and_however_it_is_asked_for(project, tmp_path):
    project.commit({"b/y": "2"})
    project.write({"a/new": ""})
    expected = project.optimize("--base", "HEAD~1").out
    project.git("config", "diff.relative", "true")
    project.git("config", "status.showUntrackedFiles", "no")
    project.git("update-index", "--split-index")
    assert project.optimize("--base", "HEAD~1", cwd="a-b").out == expected
    linked = Checkout(tmp_path / ".hidden" / "r (1)[x]")
    project.git("worktree", "add", "-q", "--detach", linked.root)
    linked.write({"a/new": ""})
    hook = {"GIT_DIR": linked.git("rev-parse", "--absolute-git-dir"), "GIT_INDEX_FILE": ".git/index"}
    assert linked.optimize("--base", "HEAD~1", cwd="b", env=hook).out == expected


def test_planning_writes_nothing(project):
    project.write({"a/x": "1", "b/y": "2"})  # The first is newer than the index says, so status would refresh it.

    def state():
        return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    before = state()
    assert ids(project.optimize().json["selected"]) == ["b"]
    assert state() == before


class TestSubmodules:
    @pytest.fixture
    def parent(self, repo, tmp_path):
        library = Checkout.create(tmp_path / "library")
        library.commit({"src/code": "1"})
        repo.git("submodule", "add", "-q", library.root, "vendor/lib")
        repo.git("config", "-f", ".gitmodules", "submodule.vendor/lib.ignore", "all")
        repo.git("config", "diff.ignoreSubmodules", "all")
        groups = [group("vendor"), group("inner", owned_paths=["vendor/*/src/*.c"]), group("other")]
        repo.commit({MANIFEST: manifest(*groups)})
        assert paths(repo) == []
        return repo

    @pytest.mark.parametrize("edit", [{"src/code": "2"}, {"untracked": ""}])
    def test_a_dirty_one_selects_whoever_owns_anything_beneath_it(self, parent, edit):
        Checkout(parent.root / "vendor/lib").write(edit)
        plan = parent.optimize().json
        assert (ids(plan["selected"]), plan["fallback_reasons"]) == (["vendor", "inner"], [])

    def test_a_moved_one_is_a_change_unstaged_staged_and_committed(self, parent):
        moved = Checkout(parent.root / "vendor/lib").commit({"src/code": "2"})
        assert paths(parent) == ["vendor/lib"]
        parent.git("update-index", "--cacheinfo", f"160000,{moved},vendor/lib")
        assert paths(parent) == ["vendor/lib"]
        parent.commit()
        assert [(change.path, change.type) for change in diff(parent, "HEAD~1").changes] == [
            ("vendor/lib", "submodule")
        ]

    def test_the_fingerprint_covers_its_contents(self, parent):
        parent.write({"vendor/lib/src/code": "2"})
        first = diff(parent).source_fingerprint
        parent.write({"vendor/lib/src/code": "3"})
        assert diff(parent).source_fingerprint != first

    def test_one_that_is_owned_only_in_part_broadens(self, parent):
        parent.commit({MANIFEST: manifest(group("inner", owned_paths=["vendor/lib/src/**"]), group("other"))})
        parent.write({"vendor/lib/src/code": "2"})
        assert codes(parent.optimize().json["fallback_reasons"]) == ["unknown-path"]
