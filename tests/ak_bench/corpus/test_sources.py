import shutil

import pytest

from ak_documents.errors import AkError
from checkout import Checkout, group
from corpora import case, compare


def holds(folder, source, script, **fields):
    """Whether a shell test is true in the workspaces of a source."""
    fields = {"files": {}, "changes": {"core/new": ""}, "expected_failures": [], **fields}
    return compare(folder, case(group("core", script), source=source, **fields))["status"] == "passed"


def test_a_plain_folder_keeps_modes_and_links_and_lies_beneath_files(tmp_path):
    source = Checkout(tmp_path / "source")
    source.write({"core/run": "#!/bin/sh\nexit 1\n", "kept": b"\xff\0", "dropped": "", "__pycache__/a.pyc": ""})
    (source.root / "core/run").chmod(0o755)
    (source.root / "link").symlink_to("kept")
    script = "core/run && test -L link -a -s link -a ! -e dropped -a ! -e __pycache__"
    assert holds(tmp_path, {"path": "source"}, script, files={"core/run": "#!/bin/sh\n", "dropped": None})
    assert not holds(tmp_path, {"path": "source"}, script, files={"dropped": None})


def test_a_repository_gives_its_working_tree_or_a_revision(tmp_path, repo):
    first = repo.commit({"app/value": "first", "top": ""})
    repo.commit({"app/value": "second"})
    repo.write({"app/value": "local", "app/untracked": "", "top": None})
    index = (repo.root / ".git/index").read_bytes()
    assert holds(tmp_path, {"path": "repo"}, "grep local app/value && test -e app/untracked -a ! -e top")
    assert holds(tmp_path, {"path": "repo", "revision": "HEAD"}, "grep second app/value && test ! -e app/untracked")
    assert holds(tmp_path, {"path": "repo/app", "revision": first}, "grep first value && test ! -e top")
    assert (repo.root / ".git/index").read_bytes() == index
    with pytest.raises(AkError, match='"mian" does not name a commit'):
        holds(tmp_path, {"path": "repo", "revision": "mian"}, "true")


@pytest.mark.parametrize("revision", [None, "HEAD"])
def test_a_submodule_is_copied_too(tmp_path, repo, revision):
    library = Checkout.create(tmp_path / "library")
    library.commit({"inner": ""})
    repo.git("submodule", "add", "-q", library.root, "vendor")
    repo.commit()
    assert holds(tmp_path, {"path": "repo", "revision": revision}, "test -f vendor/inner")


def test_ignored_files_are_lent_but_not_secrets_or_caches(tmp_path, repo):
    repo.commit({".gitignore": "*.gen\n.env\ntarget\ndist\n"})
    repo.write({"version.gen": "1", "dist/a.js": "", ".env": "KEY=1", "target/CACHEDIR.TAG": ""})
    script = "test -s version.gen -a -e dist/a.js -a ! -e .env -a ! -e target && echo 2 > version.gen"
    assert holds(tmp_path, {"path": "repo"}, script)
    assert (repo.root / "version.gen").read_text() == "1"
    assert holds(tmp_path, {"path": "repo"}, "test ! -e dist", setup=[["true"]])
    assert holds(tmp_path, {"path": "repo", "borrow": True}, script, setup=[["true"]])
    assert holds(tmp_path, {"path": "repo", "borrow": False}, "test ! -e dist")


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_go_reads_the_modules_that_the_caller_has_downloaded(tmp_path, repo, monkeypatch):
    cache = Checkout(tmp_path / "modules")
    cache.write({"cache/download/example.invalid/lib/@v/list": "v1.2.3\n"})
    cache.write({"cache/download/example.invalid/lib/@v/v1.2.3.info": '{"Version": "v1.2.3"}'})
    cache.write({"cache/download/example.invalid/lib/@v/v1.2.3.mod": "module example.invalid/lib\n"})
    monkeypatch.setenv("GOMODCACHE", str(cache.root))
    repo.commit({"go.mod": "module shop\n"})
    script = "go telemetry off; GOPROXY=${GOPROXY%,*} GOSUMDB=off go list -m example.invalid/lib@v1.2.3"
    assert holds(tmp_path, {"path": "repo"}, script)
