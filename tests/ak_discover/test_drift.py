"""A run must not stay green once the repository has outgrown its manifest."""

import pytest

from checkout import statuses
from discovered import CHECK, Discovered, adopt, needs, package_json, workspace


def check_of(repo, *flags):
    result = repo.optimize("--run", "--fail-fast", *flags)
    return result.code, statuses(result.json).get(CHECK), result.err


@needs("npm")
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"packages/c/package.json": package_json("c")}, "no group runs the tests of c"),
        ({"apps/api/package.json": package_json("api")}, "no group runs the tests of api"),
        ({"apps/site/package.json": package_json("site")}, "no group runs the tests of site"),
        ({"packages/b/package.json": package_json("@x/b", "node -v", dependencies={"@x/a": "*"})}, 'Add "@x/a"'),
    ],
)
def test_a_new_package_or_dependency_fails_the_run(repo, files, said):
    idle = {"apps/site/package.json": package_json("site", None)}
    adopt(repo, workspace("a", "b", workspaces=["packages/*", "apps/*"]) | idle)
    repo.write(files)
    code, status, printed = check_of(repo)
    assert (code, status) == (1, "failed")
    assert said in printed


@needs("go")
def test_a_new_go_import_fails_the_run(repo):
    adopt(repo, {"go.mod": "module x.test/m\ngo 1.19\n", "a/a.go": "package a", "b/b.go": "package b"})
    repo.write({"b/b.go": 'package b\nimport _ "x.test/m/a"\n'})
    assert check_of(repo)[:2] == (1, "failed")


def test_the_check_is_given_the_flags_of_init(repo):
    repo.commit(workspace("a") | {"packages/a/package.json": {"name": "a", "scripts": {"spec": "node --test"}}})
    written = repo.ak("test", "init", "--json", "--script", "spec", "--manifest", "m.json", cwd="packages").json
    argv = written["groups"][-1]["argv"]
    assert argv == ["ak", "test", "check", "--script=spec", "--manifest=packages/m.json"]
    assert repo.run(*argv).code == 0


def test_a_lone_package_needs_no_check(repo):
    assert list(Discovered(repo, {"package.json": package_json("a")}).project.groups) == ["a"]
