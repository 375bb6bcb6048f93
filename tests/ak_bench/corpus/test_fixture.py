import pytest

from ak_documents.errors import AkError
from checkout import MANIFEST, group, manifest
from corpora import case, compare

BAD_PATHS = {
    "{outside}/x": "absolute",
    "C:/x": "absolute",
    "../x": "climbs",
    "core/../../x": "climbs",
    ".git/hooks/pre-commit": "enters .git",
    "core/.GIT/config": "enters .git",
    "./.git": "enters .git",
    "door/x": 'symlink "door"',
    "door": 'symlink "door"',
    "core\\value": "backslash",
    "a\0b": "NUL",
    "": "does not name a file",
    "core/": "does not name a file",
    "core": "both a file and a folder",
    "core/value/inner": "both a file and a folder",
    "x" * 256: "past the limit",
}


@pytest.fixture
def refusal(tmp_path):
    """The error for a bad case, which must come before the good case ahead of it has run."""

    def refuse(bad):
        with pytest.raises(AkError) as caught:
            compare(tmp_path, case(id="good", setup=[["touch", str(tmp_path / "ran")]]), bad)
        assert not (tmp_path / "ran").exists()
        assert "cases[1]" in caught.value.message
        return f"{caught.value.message} {caught.value.hint}"

    return refuse


@pytest.mark.parametrize("place", ["files", "changes"])
@pytest.mark.parametrize(("path", "words"), BAD_PATHS.items(), ids=range(len(BAD_PATHS)))
def test_a_bad_path_is_refused_before_anything_runs(tmp_path, refusal, place, path, words):
    outside = tmp_path / "outside"
    for folder in (outside, tmp_path / "source"):
        folder.mkdir()
    (tmp_path / "source/door").symlink_to(outside)
    bad = case(source={"path": "source"})
    bad[place][path.format(outside=outside)] = "text"
    assert words in refusal(bad)
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"id": "good"}, "cases[0] has the same id"),
        ({"changes": {"core/valu": None}}, 'Did you mean "core/value"?'),
        ({"changes": {"a": "1", "./a": "2"}}, 'same path as "a"'),
        ({"files": {MANIFEST: "{}"}}, "gives again"),
        ({"expected_failures": ["cor"]}, 'Did you mean "core"?'),
        ({"expected_exit_codes": {"other": 2}}, "which expected_failures lacks"),
        ({"manifest": manifest(group("core", depends_on=["ghost"]))}, 'unknown group "ghost"'),
        ({"manifest": manifest(group("core", cwd=".."))}, "not a folder inside"),
        ({"policy": {"checks": [{"id": "a", "paths": ["/abs"]}]}}, "absolute path"),
        ({"source": {"path": "nowhere"}}, "is not a folder"),
        ({"source": {"path": ".", "revision": "HEAD"}}, "needs a Git repository"),
    ],
)
def test_a_case_that_makes_no_sense_is_refused(refusal, fields, words):
    assert words in refusal(case(**fields))


@pytest.mark.parametrize("code", [0, 126, 127, 137])
def test_an_exit_code_must_be_from_1_to_125(tmp_path, code):
    with pytest.raises(AkError, match="expected_exit_codes"):
        compare(tmp_path, case(expected_exit_codes={"core": code}))
