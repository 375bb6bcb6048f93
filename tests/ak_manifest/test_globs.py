import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcmatch import glob

from ak_manifest.globs import GlobError, GlobIndex


def index_of(*patterns):
    index = GlobIndex()
    index.add("key", list(patterns))
    return index


@pytest.mark.parametrize(
    ("patterns", "matches", "misses"),
    [
        (["a/**"], ["a/x", "a/b/c", "a/.hidden", "a/n\nl"], ["a", "a-b/x", "b/a/x", "A/x"]),
        (["*.md"], ["x.md", ".md", ".x.md"], ["docs/x.md", "x.MD", "x.md\n", "x.md/y"]),
        (["**/*.py"], ["x.py", "a/.b/x.py"], ["x.pyc"]),
        (["a/**/z"], ["a/z", "a/b/c/z", "a/b/z/inside"], ["az", "a/bz"]),
        (["a/*"], ["a/x"], ["a/x/y"]),
        (["src"], ["src", "src/a/b"], ["src2/a", "x/src/a"]),
        (["./src/"], ["src/a"], ["src"]),
        (["."], ["a", "a/b"], []),
        (["{a,b/c}/*.{js,ts}"], ["a/x.js", "b/c/x.ts"], ["b/x.ts"]),
        (["app/[id]/**", "[ab]*"], ["app/[id]/page", "[ab]x"], ["app/i/page", "ax"]),
        (["!a/gen", "a/**"], ["a/x", "a/generic"], ["a/gen", "a/gen/x"]),
        (["a/**", "!a/**/*.md"], ["a/x"], ["a/x.md", "a/b/x.md"]),
        (["caf\u00e9/**"], ["cafe\u0301/x"], ["cafe/x"]),
        (["a+(b)|^$/*"], ["a+(b)|^$/x"], ["ab/x"]),
    ],
)
def test_matching(patterns, matches, misses):
    index = index_of(*patterns)
    assert [path for path in matches + misses if index.matching(path)] == matches


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("/abs/**", "absolute"),
        ("C:/src/**", "absolute"),
        ("a/../b", '".."'),
        ("{a,..}/b", '".."'),
        ("src/**.py", "inside a segment"),
        ("!only", "only subtracts"),
        ("src\\core\\**", "backslash"),
        ("src/** ", "space"),
        ("{a,b}" * 30, "limit"),
        ("{1..99999999}", "limit"),
        ("{" * 2000, "limit"),
        ("a/" * 200, "limit"),
        ("src/{a, b}/**", "space around"),
        ("src/{a,b/**", "never closes"),
    ],
)
def test_patterns_that_cannot_be_meant_are_refused(pattern, cause):
    with pytest.raises(GlobError, match=cause):
        index_of(pattern)


def test_no_pattern_makes_matching_explode():
    assert not index_of("*a" * 40 + "b", "**/a/" * 40 + "b").matching("/".join(["a"] * 60 + ["a" * 250]))


def test_braces_cannot_multiply_past_the_limit_of_all_patterns():
    with pytest.raises(GlobError, match="segments in all"):
        index_of(*["{1..999}" + "a" * 4000] * 30)


def test_braces_without_a_comma_are_literal():
    assert index_of("{{ project }}/**").matching("{{ project }}/a")


def test_many_wildcards_in_one_folder_match_as_each_does_alone():
    patterns = ["*", "a*", "*a", "a*a", "ab*", "*ab", "a?", "?b", "a*b*a", "*b*", "ab*ab", "b*"]
    index = GlobIndex()
    for pattern in patterns:
        index.add(pattern, [pattern])
    for name in ["a", "b", "aa", "ab", "ba", "aba", "abab", "c"]:
        assert index.matching(name) == {pattern for pattern in patterns if index_of(pattern).matching(name)}


def test_one_list_does_not_subtract_from_another():
    index = index_of("**", "!docs")
    index.add("other", ["docs"])
    assert index.matching("docs/x") == {"other"}


segments = st.sampled_from(["a", "b", ".a", "ab"])
paths = st.lists(segments, min_size=1, max_size=4).map("/".join)
globs = st.lists(segments | st.sampled_from(["*", "**", "a*", "?b", "{a,b}"]), min_size=1, max_size=4).map("/".join)


@settings(max_examples=300)
@given(globs.filter(lambda pattern: pattern.endswith(("*", "?b"))), paths)
def test_wildcards_agree_with_wcmatch(pattern, path):
    expected = glob.globmatch(path, pattern, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE)
    assert bool(index_of(pattern).matching(path)) == expected


@settings(max_examples=300)
@given(globs, globs, paths, paths)
def test_what_is_said_of_a_folder_holds_for_its_files(pattern, subtracted, folder, inside):
    index = index_of(pattern, f"!{subtracted}")
    assert index.covering(folder) <= index.matching(f"{folder}/{inside}") <= index.reaching(folder)


@settings(max_examples=300)
@given(st.text("a/*?{},.![]\\- ", max_size=12), paths)
def test_any_text_is_a_pattern_or_a_clear_error(pattern, path):
    try:
        assert index_of("**", pattern).matching(path) == {"key"} or pattern.startswith("!")
    except GlobError as error:
        assert error.hint
