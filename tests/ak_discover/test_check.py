import pytest

from ak_discover.audit import audit
from ak_manifest.project import load_project
from checkout import MANIFEST, POLICY, group, manifest
from discovered import package_json, workspace

FILES = workspace("a", "b") | {"packages/b/package.json": package_json("@x/b", devDependencies={"@x/a": "*"})}


def member(name, **fields):
    return group(name, **{"owned_paths": [f"packages/{name}/**", "package.json"], **fields})


def findings(repo, *groups, files=None, **fields):
    repo.write(FILES | {MANIFEST: manifest(*groups, **{"allowlist": ["*.md"], **fields})} | (files or {}))
    repo.git("add", "-A")
    result = audit(load_project(repo.root))
    assert result.exit_status == any(each.severity == "error" for each in result.findings)
    return [(each.severity, each.code, each.group, each.paths) for each in result.findings]


SOUND = [member("a"), member("b", depends_on=["a"])]


@pytest.mark.parametrize(
    "groups",
    [
        SOUND,
        [member("a"), member("b", owned_paths=["packages/b/**", "packages/a/src/**", "package.json"])],
        [member("a"), member("b", mandatory=True)],
        [group("everything", owned_paths=["packages/**", "package.json"])],
    ],
)
def test_any_way_to_draw_the_edge_passes(repo, groups):
    assert findings(repo, *groups) == []


def test_a_missing_edge_fails_and_is_named(repo):
    assert findings(repo, member("a"), member("b")) == [("error", "missing-edge", "b", ["packages/a/src/index.js"])]
    result = repo.ak("test", "check")
    assert result.code == 1
    assert 'Add "a" to "depends_on" of b' in result.out


def test_groups_are_matched_to_packages_by_their_paths_too(repo):
    groups = [member("a", id="first"), member("b", id="second")]
    assert [found[:3] for found in findings(repo, *groups)] == [("error", "missing-edge", "second")]


def test_a_package_that_no_group_runs_fails(repo):
    found = findings(repo, *SOUND, files={"packages/c/package.json": package_json("c")})
    assert found[0] == ("error", "missing-group", None, ["packages/c"])


def test_an_input_that_does_not_run_its_group_fails(repo):
    files = {"packages/a/test/docs.js": "read('../../README.md')", "package-lock.json": "{}"}
    groups = [member("a"), member("b", depends_on=["a"], test_paths=["package-lock.json"])]
    assert sorted(findings(repo, *groups, files=files)) == [
        ("error", "missing-input", "a", ["README.md"]),
        ("error", "missing-input", "a", ["package-lock.json"]),
    ]


def test_a_mistyped_glob_fails_only_if_the_allowlist_catches_the_source(repo):
    groups = [
        member("a"),
        member("b", depends_on=["a"], owned_paths=["packages/b/{test,package.json}", "packages/b/scr"]),
    ]
    assert findings(repo, *groups) == [
        ("warning", "dead-glob", "b", ["packages/b/scr"]),
        ("warning", "unowned-files", None, ["packages/b/src/index.js"]),
    ]
    assert findings(repo, *groups, allowlist=["**"])[0] == ("error", "missing-input", "b", ["packages/b/src/index.js"])


def test_a_package_may_allowlist_what_its_tests_do_not_use(repo):
    files = {f"packages/b/{path}": "" for path in ("scripts/release.js", "examples/use.js", "README.md", "NOTES.md")}
    files["packages/b/test/docs.js"] = "read('../README.md')"
    groups = [member("a"), member("b", depends_on=["a"], owned_paths=["packages/b/{src,test}", "**/package.json"])]
    found = findings(repo, *groups, files=files, allowlist=["**/*.md", "**/{scripts,examples}/**"])
    assert found == [("error", "missing-input", "b", ["packages/b/README.md"])]


def test_a_group_outside_the_full_suite_fails_unless_it_is_run_anyway(repo):
    extra = group("extra", argv=["pytest", "tests/extra"], owned_paths=[])
    suite = {"full_suite": ["a", "b"]}
    assert findings(repo, *SOUND, extra, **suite) == [("error", "outside-full-suite", "extra", [])]
    assert findings(repo, *SOUND, extra | {"mandatory": True}, **suite) == []
    wide = group("all", argv=["pytest", "tests"], owned_paths=[])
    assert findings(repo, *SOUND, extra, wide, full_suite=["a", "b", "all"]) == [
        ("warning", "outside-full-suite", "extra", [])
    ]


def test_an_unmapped_check_fails_though_it_is_not_active(repo):
    policy = {POLICY: {"schema_version": 1, "checks": [{"id": "scan", "paths": ["packages/a/**"]}]}}
    assert findings(repo, *SOUND, files=policy) == [("error", "unmapped-check", None, [])]
    assert findings(repo, *SOUND, required_checks={"scan": ["a"]}) == []


def test_metadata_that_cannot_be_read_is_not_a_pass(repo):
    assert findings(repo, *SOUND, files={"packages/a/package.json": "{"}) == [
        ("error", "metadata-unreadable", None, [])
    ]


def test_an_allowlisted_test_workflow_is_pointed_out(repo):
    workflow = ".github/workflows/ci.yml"
    found = findings(repo, *SOUND, files={workflow: "run: npm test"}, allowlist=["*.md", ".github"])
    assert found == [("warning", "allowlisted-workflow", None, [workflow])]


def test_history_takes_the_manifest_as_given(repo):
    repo.commit(FILES)
    for files in [{"Makefile": "1"}, {"Makefile": "2", "run.sh": ""}, {"packages/a/src/index.js": ""}]:
        repo.commit(files)
    repo.commit({"README.md": "New", MANIFEST: manifest(*SOUND, allowlist=["*.md"])})
    repo.git("switch", "-qc", "topic")
    repo.commit({"packages/b/one.js": ""})
    repo.commit({"packages/b/two.js": ""})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", "Merge the topic")
    repo.write({"packages/a/local.js": "", "unknown": ""})

    result = repo.ak("test", "check", "--history", "50", "--json")
    history = result.json["history"]
    assert result.code == 0
    assert [each["selected"] for each in history["commits"]] == [["b"], [], *[["a", "b"]] * 3]
    assert history["mean_share"] == pytest.approx(0.7)
    assert history["broadening_paths"] == [{"path": "Makefile", "commits": 2}, {"path": "run.sh", "commits": 1}]
    assert "The last 2 commits would have run 25% of the groups" in repo.ak("test", "check", "--history", "2").out


def test_history_claims_no_saving_in_a_clone_without_any(repo, tmp_path):
    repo.commit(FILES)
    repo.commit({MANIFEST: manifest(*SOUND)})
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert "git fetch --unshallow" in clone.ak("test", "check", "--history", "5").out
    assert clone.ak("test", "check", "--history", "0").code == 2
