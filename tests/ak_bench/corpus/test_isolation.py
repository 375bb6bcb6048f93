import os
import tempfile
from pathlib import Path

import pytest

from checkout import group
from corpora import case, compare, first_trial

HOMES = [
    *("HOME", "TMPDIR", "AGENTKIT_HOME", "GIT_CONFIG_GLOBAL", "PIP_CACHE_DIR", "npm_config_cache", "CARGO_HOME"),
    *("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "GOCACHE", "GOMODCACHE", "PWD"),
]


def environments(folder, repetitions=1, **settings):
    """What each arm's command saw."""
    spy = group("core", f"env > $(mktemp {folder}/seen.XXXXXX)")
    comparison = compare(folder, case(spy, expected_failures=[]), repetitions=repetitions, **settings)
    assert comparison["status"] == "passed"
    return [dict(line.split("=", 1) for line in file.read_text().splitlines()) for file in folder.glob("seen.*")]


def test_every_arm_has_homes_of_its_own(tmp_path, monkeypatch):
    for name in HOMES:
        monkeypatch.setenv(name, str(tmp_path))
    before = dict(os.environ)
    seen = environments(tmp_path, repetitions=2)
    for name in HOMES:
        assert len({each[name] for each in seen} - {str(tmp_path)}) == 4, name
    assert dict(os.environ) == before


def test_nothing_is_left_from_an_earlier_arm(tmp_path):
    script = (
        'mkdir made "$HOME/made" "$TMPDIR/made" && git config --global --add a.b c && git config --global --get-all a.b'
    )
    comparison = compare(tmp_path, case(group("core", script), expected_failures=[]), repetitions=2)
    assert comparison["status"] == "passed"


def test_credentials_are_not_passed_on_unless_named(tmp_path, monkeypatch):
    for name in (
        "GITHUB_TOKEN",
        "OPENAI_API_KEY",
        "SSH_AUTH_SOCK",
        "DATABASE_URL",
        "PIP_INDEX_URL",
        "LC_ODD",
        "WANTED",
    ):
        monkeypatch.setenv(name, "hush")
    monkeypatch.setenv("https_proxy", "http://user:hush@localhost:1")
    for seen in environments(tmp_path, pass_env=["WANTED"]):
        assert [name for name, value in seen.items() if "hush" in value] == ["WANTED"]


def test_a_home_is_shared_only_if_it_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", "/mine")
    assert [seen["CARGO_HOME"] for seen in environments(tmp_path, pass_env=["CARGO_HOME"])] == ["/mine"] * 2


def test_version_managers_still_find_their_toolchains(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NVM_DIR", "/opt/nvm")
    for name, folder in (("PYENV_ROOT", ".pyenv"), ("RUSTUP_HOME", ".rustup")):
        monkeypatch.delenv(name, raising=False)
        (tmp_path / folder).mkdir()
    seen = environments(tmp_path)[0]
    found = [seen[name] for name in ("PYENV_ROOT", "RUSTUP_HOME", "NVM_DIR", "PATH")]
    assert found == [f"{tmp_path}/.pyenv", f"{tmp_path}/.rustup", "/opt/nvm", os.environ["PATH"]]


def test_the_callers_git_settings_and_hook_variables_do_not_matter(tmp_path, repo, monkeypatch):
    head = repo.commit({"mine": "kept"})
    (tmp_path / "config").write_text("[core]\nbare = true\n[this is not valid")
    hook = {
        "GIT_DIR": repo.root / ".git",
        "GIT_WORK_TREE": repo.root,
        "GIT_INDEX_FILE": repo.root / ".git/index",
        "GIT_OBJECT_DIRECTORY": repo.root / ".git/objects",
        "GIT_CONFIG_GLOBAL": tmp_path / "config",
        "GIT_CONFIG_PARAMETERS": "'core.autocrlf=maybe'",
        "GIT_DEFAULT_HASH": "sha256",
    }
    with monkeypatch.context() as patch:
        for name, value in hook.items():
            patch.setenv(name, str(value))
        comparison = compare(tmp_path, case(setup=[["git", "tag", "made-by-setup"]]))
    assert (comparison["status"], first_trial(comparison)["selection"]["selected"]) == ("passed", ["core"])
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--short"), repo.git("tag")) == (head, "", "")


@pytest.mark.parametrize("script", ["false", "exit 9", "mkdir -p $GOMODCACHE/a/b; chmod -R a-w $GOPATH; false"])
def test_workspaces_are_removed(tmp_path, monkeypatch, script):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    arm = first_trial(compare(Path(), case(group("core", script))))["baseline"]
    assert arm["groups"][0]["status"] == "failed"
    assert list(tmp_path.iterdir()) == []
