"""Cargo and Go, and repositories that mix ecosystems."""

import shutil

import pytest

from checkout import statuses
from discovered import BROADENED, CHECK, Discovered, adopt, needs, package_json

CARGO_WORKSPACE = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n', "README.md": "Title\n"}
GO_MODULE = {"go.mod": "module example.com/m\n\ngo 1.19\n", "README.md": "Title\n"}
A, B, C = (f"example.com/m/{name}" for name in "abc")


def crate(name, extra="", source="pub const VALUE: i32 = 1;\n", folder=None):
    folder = f"crates/{name}/" if folder is None else folder
    manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{extra}\n'
    return {f"{folder}Cargo.toml": manifest, f"{folder}src/lib.rs": source}


def go_package(folder, body=""):
    name = folder.rpartition("/")[2]
    return {f"{folder}/{name}.go": f"package {name}\n{body}\nconst Value = 1\n"}


@needs("cargo")
def test_cargo_finds_a_fault_through_a_dev_dependency_and_is_not_stale(repo):
    check = "#[test]\nfn it() { assert_eq!(a::VALUE, 1); }\n"
    files = crate("a") | crate("b", '[dev-dependencies]\na = { path = "../a" }', check) | crate("c")
    adopt(repo, CARGO_WORKSPACE | files | {".gitignore": "*.pyc"})
    repo.write({"crates/a/src/lib.rs": "pub const VALUE: i32 = 2;\n"})
    receipt = repo.optimize("--run", "--fail-fast", env={"CARGO_NET_OFFLINE": "true"}).json
    assert (receipt["status"], statuses(receipt)) == ("failed", {"a": "passed", "b": "failed"})
    assert repo.git("status", "--short") == " M crates/a/src/lib.rs"


@needs("cargo")
def test_what_a_crate_reaches(repo):
    files = crate("a", source='#![doc = include_str!("../../../README.md")]\n') | {"crates/a/tests/it.rs": ""}
    files |= crate("b", '[build-dependencies]\nrenamed = { package = "a", path = "../a" }')
    files |= crate("c", source='#[path = "../../d/tests/support.rs"]\nmod support;\n')
    files |= crate("d", source='#![doc = include_str!("../README.md")]\n') | {"crates/d/README.md": ""}
    files |= {"crates/d/tests/support.rs": "", "Cargo.lock": "", "CHANGELOG.md": ""}
    found = Discovered(repo, CARGO_WORKSPACE | files)
    assert found.runs("README.md") == found.runs("crates/a/src/lib.rs") == {"a", "b"}
    assert found.runs("crates/a/tests/it.rs") == {"a"}
    assert found.runs("crates/d/tests/support.rs") == {"c", "d"}
    assert found.runs("Cargo.lock") == found.runs("Cargo.toml") == {"a", "b", "c", "d"}
    assert found.runs("CHANGELOG.md") == set()


@needs("cargo")
def test_a_crate_at_the_top_does_not_own_its_members(repo):
    top = crate(
        "top", '[[bin]]\nname = "x"\npath = "crates/cli/main.rs"\n[workspace]\nmembers = ["crates/a"]', folder=""
    )
    found = Discovered(repo, top | crate("a") | {"crates/cli/main.rs": "", "ci/run": ""})
    assert found.groups["top"].argv == ["cargo", "test", "-p", "top"]
    assert found.runs("crates/a/src/lib.rs") == {"a"}
    assert found.runs("crates/cli/main.rs") == found.runs("src/lib.rs") == {"top"}
    assert found.runs("ci/run") == BROADENED


@needs("go")
def test_go_finds_a_package_that_no_longer_compiles(repo):
    files = go_package("a") | go_package("b", f'import "{A}"\nconst Twice = 2 * a.Value') | go_package("c")
    adopt(repo, GO_MODULE | files)
    repo.write({"a/a.go": "package a\n"})
    receipt = repo.optimize("--run", "--fail-fast").json
    assert (receipt["status"], statuses(receipt)) == ("failed", {A: "passed", B: "failed", CHECK: "not-run"})


@needs("go")
def test_what_a_go_package_reaches(repo):
    files = go_package("a") | go_package("a/inner") | go_package("b") | go_package("c")
    files |= {"top.go": 'package m\nimport _ "embed"\n//go:embed R*.md docs/*.txt\nvar text string\n'}
    files |= {"a/a_test.go": "package a\n", "a/testdata/in.txt": "", "docs/x.txt": "", "CHANGELOG.md": ""}
    files |= {"b/b_test.go": f'package b_test\nimport _ "{A}"\nvar file = filepath.Join("..", "a", "testdata")\n'}
    files |= {"c/c_windows.go": f'package c\nimport _ "{A}/inner"\nimport _ "example.org/not/downloaded"\n'}
    files["go.mod"] = "module example.com/m\ngo 1.99\nrequire example.org/not v1.0.0\n"
    found = Discovered(repo, GO_MODULE | files)
    assert found.runs("a/a.go") == found.runs("a/testdata/in.txt") == {A, B}
    assert found.runs("a/a_test.go") == {A}
    assert found.runs("a/inner/inner.go") == {f"{A}/inner", C}
    assert found.runs("README.md") == found.runs("docs/x.txt") == {"example.com/m"}
    assert found.runs("CHANGELOG.md") == set()
    assert found.runs("go.mod") == set(found.groups)


@needs("go")
def test_modules_of_a_go_workspace(repo):
    files = {"go.work": "go 1.19\nuse (\n  ./a\n  ./b\n)\n", "b/b.go": 'package b\nimport _ "example.com/a"\n'}
    files |= {f"{name}/go.mod": f"module example.com/{name}\ngo 1.19\n" for name in "abc"}
    found = Discovered(repo, files | go_package("a") | go_package("c"))
    assert found.runs("a/a.go") == found.runs("a/go.mod") == {"example.com/a", "example.com/b"}
    assert [group.env for group in found.groups.values()] == [{}, {}, {"GOWORK": "off"}]


@needs("go", "cargo")
def test_a_mixture(repo):
    files = {"pyproject.toml": '[project]\nname = "app"\n[build-system]\nrequires = ["maturin"]\n'}
    files |= {"app/__init__.py": "", "tests/test_app.py": "", "web/package.json": package_json("app")}
    files |= crate("native", folder="native/") | {"svc/go.mod": "module svc\ngo 1.19\n"} | go_package("svc")
    found = Discovered(repo, files)
    assert found.runs("app/__init__.py") == {"app (python)"}
    assert found.runs("web/index.js") == {"app (js)"}
    assert found.runs("native/src/lib.rs") == {"native", "app (python)"}
    assert found.runs("svc/svc.go") == {"svc"}


@pytest.mark.parametrize(("files", "tool"), [(crate("a", folder=""), "cargo"), (GO_MODULE, "go")])
def test_a_missing_tool_is_an_error_and_no_manifest(repo, tmp_path, files, tool):
    repo.commit(files)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    result = repo.run(shutil.which("ak"), "test", "init", env={"PATH": str(tmp_path / "bin")})
    assert (result.code, f"Install {tool}" in result.err) == (1, True)
    assert not (repo.root / ".agentkit").exists()


@needs("go")
def test_an_imported_go_package_in_testdata_wakes_its_importers(repo):
    files = {"go.mod": "module x.test/m\ngo 1.21\n", "a/a.go": "package a", "a/testdata/t/t.go": "package t"}
    found = Discovered(repo, files | {"b/b.go": 'package b\nimport _ "x.test/m/a/testdata/t"\n'})
    assert found.runs("a/testdata/t/t.go") == {"x.test/m/a", "x.test/m/b"}


@needs("go")
def test_a_lone_package_at_the_root_owns_its_source_by_suffix(repo):
    found = Discovered(repo, {"go.mod": "module m\ngo 1.21\n", "a.go": "package m", "a_test.go": "package m"})
    assert found.runs("added.go") == {"m"}
