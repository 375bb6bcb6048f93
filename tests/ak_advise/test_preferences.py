import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ak_advise.preferences import change, read_section
from ak_advise.yaml_file import ABSENT, edited
from ak_documents.errors import AkError

THEIRS = """\
# AgentKit
---
theme:   'dark'   # mine
plugins:
    - a
    -   b
semantic_decision:
    # why it is off
    enabled: false  # for now
    consumers: {triage: true}

# the end
motd: |
  hello
"""


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("", "a.b", True, "a:\n  b: true\n"),
        ("# only this", "a", 1, "# only this\na: 1\n"),
        ("---\n# note\n", "a", 1, "---\n# note\na: 1\n"),
        ("a: 1", "b", "no", "a: 1\nb: 'no'\n"),
        ("a: 1\n", "a", True, "a: true\n"),
        ("a:  # why\nc: 1\n", "a.b", 2, "a:  # why\n  b: 2\nc: 1\n"),
        ("a:  # why\n", "a", 2, "a: 2  # why\n"),
        ("a: 1\r\n", "b.c", 2, "a: 1\r\nb:\r\n  c: 2\r\n"),
        ("{a: 1} # flow\n", "b", 2, "{a: 1, b: 2} # flow\n"),
        ("a:\n  b: 1 # why\n# next\nc: 2\n", "a.b", ABSENT, "a:\n  # why\n# next\nc: 2\n"),
        ("a:\n  # why\n  b: 1\nc: 2\n", "a", ABSENT, "  # why\nc: 2\n"),
        ("a: 1\n", "a.b.c", ABSENT, "a: 1\n"),
        ("a: &x 1\nb: *x\n", "c", 2, "a: &x 1\nb: *x\nc: 2\n"),
        (THEIRS, "semantic_decision.enabled", True, THEIRS.replace("false", "true")),
        (THEIRS, "semantic_decision.consumers.x", True, THEIRS.replace("true}", "true, x: true}")),
        (THEIRS, "semantic_decision.model", "m:7b", THEIRS.replace("true}\n", "true}\n    model: m:7b\n")),
        (THEIRS, "new", 1, THEIRS + "new: 1\n"),
    ],
)
def test_an_edit_touches_nothing_else(before, key, value, after):
    assert edited(before, key.split("."), value, "file") == after


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("xy"), st.sampled_from("ab"), st.none() | st.booleans() | st.text()), max_size=5)
)
def test_any_series_of_edits_keeps_the_rest_of_the_file(steps):
    text, expected = THEIRS, {}
    for outer, inner, value in steps:
        text = edited(text, [outer, inner], ABSENT if value is None else value, "file")
        expected[outer, inner] = value
    assert text.startswith(THEIRS)
    loaded = yaml.safe_load(text)
    assert {place: (loaded.get(place[0]) or {}).get(place[1]) for place in expected} == expected


def test_an_edit_that_an_alias_would_spread_is_refused():
    with pytest.raises(AkError, match="without touching other keys"):
        edited("a: &x\n  b: 1\nc: *x\n", ["a", "b"], 2, "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_keeps_its_encoding_and_its_link_and_becomes_private(home, tmp_path, encoding):
    target = tmp_path / "dotfiles.yaml"
    target.write_text("name: Zoë\n", encoding)
    (home / "config.yaml").symlink_to(target)
    change("semantic_decision.enabled", True, "user")
    assert target.read_bytes() == "name: Zoë\nsemantic_decision:\n  enabled: true\n".encode(encoding)
    assert target.stat().st_mode & 0o777 == 0o600
    assert (home / "config.yaml").is_symlink()


@pytest.mark.parametrize(
    ("key", "value", "scope", "message"),
    [
        ("enabled", "true", "user", "must be true or false"),
        ("enabled", 1, "user", "must be true or false"),
        ("enabeld", True, "user", 'unknown key "enabeld"'),
        ("consumers.test_impact", True, "user", 'unknown key "test_impact"'),
        ("api_key", "sk-secret", "user", "unknown preference"),
        ("api_key_env", "sk-secret", "user", "never the key itself"),
        ("base_url", "https://me:sk-secret@models.example", "user", "without a password"),
        ("provider", "other", "user", "typesafe or openrouter or openai"),
        ("enabled", True, "project", "can only turn advice off"),
        ("base_url", "https://models.example", "project", "can only turn advice off"),
    ],
)
def test_a_wrong_preference_is_refused_and_not_quoted(home, key, value, scope, message):
    with pytest.raises(AkError, match=message) as caught:
        change(f"semantic_decision.{key}", value, scope)
    assert "sk-secret" not in caught.value.message + caught.value.hint
    assert not (home / "config.yaml").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("token: sk-secret: x\n", "line 1, column 17: not valid YAML"),
        ("semantic_decision:\n  enabled: false\n  enabled: true\n", 'line 3.*duplicate key "enabled"'),
        ("semantic_decision.enabled: false\n", "one key with dots"),
        ("semantic-decision:\n  enabled: false\n", "unknown key"),
        ("semantic_decision: false\n", "must be a mapping"),
        ("semantic_decision:\n\u00a0\u00a0enabled: false\n", '"enabled" is not beneath its parent'),
        ("semantic_decision:\n  consumers:\n  test-impact: false\n", '"test-impact" is not beneath its parent'),
        ("- a\n", "not a YAML mapping"),
        ("day: 2020-13-45\n", "not valid YAML"),
    ],
)
def test_a_file_that_could_be_misread_is_an_error(home, text, message):
    (home / "config.yaml").write_text(text)
    with pytest.raises(AkError, match=message) as caught:
        read_section(home / "config.yaml")
    assert "sk-secret" not in caught.value.message


def test_set_resolve_and_unset(repo, home):
    (home / ".env").write_text("TYPESAFE_API_KEY=sk-secret\n")
    words = ["ak", "config", "prefs", "set"]
    names = ("enabled", "consumers.test-impact", "consumers.triage")
    at_once = [subprocess.Popen([*words, f"semantic_decision.{name}", "true"]) for name in names]
    assert [process.wait() for process in at_once] == [0, 0, 0]
    assert yaml.safe_load((home / "config.yaml").read_text()) == {
        "semantic_decision": {"enabled": True, "consumers": {"test-impact": True, "triage": True}}
    }
    shown = repo.ak("config", "prefs", "resolve").out
    assert shown.startswith("A model call for test-impact is permitted")
    assert "sk-secret" not in shown

    repo.run(*words, "semantic_decision.enabled", "false", "--scope", "project")
    removed = repo.ak("config", "prefs", "unset", "semantic_decision.consumers.test-impact", "--json").json
    assert removed["changed"]
    resolved = repo.ak("config", "prefs", "resolve", "--json").json
    assert [each["code"] for each in resolved["missing"]] == ["project-disabled", "consent-missing"]


def test_a_project_link_cannot_aim_an_edit_outside(repo, home, monkeypatch):
    (repo.root / ".agentkit").symlink_to(home)
    monkeypatch.chdir(repo.root)
    with pytest.raises(AkError, match="leads out of the repository"):
        change("semantic_decision.enabled", False, "project")
