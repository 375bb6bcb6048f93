import json
import os
import pty
import subprocess

import pytest

from checkout import MANIFEST, codes
from discovered import BROADENED, Discovered, package_json, workspace


def written(repo):
    return json.loads((repo.root / MANIFEST).read_text())


def test_init_writes_what_the_stage_prints_from_any_folder(repo):
    repo.commit(workspace("a", "b"))
    printed = repo.run("ak-discover", "--yes").json
    assert not repo.git("status", "--short")
    result = repo.ak("test", "init", "--yes", "--json", cwd="packages/a")
    assert result.json == printed == written(repo)
    assert "git add ../../.agentkit/test-impact.json && git commit" in result.err
    assert repo.ak("validate", MANIFEST).code == 0
    assert len((repo.root / MANIFEST).read_text().splitlines()) < 30


def test_coverage_is_not_declared_for_the_user(repo):
    repo.commit(workspace("a"))
    result = repo.ak("test", "init", stdin="y\n")
    assert "coverage_complete is false, so every change runs the full suite" in result.out
    repo.commit()
    assert codes(repo.optimize().json["fallback_reasons"]) == ["coverage-incomplete"]


@pytest.mark.parametrize(
    ("flags", "typed", "declared"), [([], "y", True), ([], "", False), (["--no-interactive"], "y", False)]
)
def test_a_terminal_is_asked(repo, flags, typed, declared):
    repo.commit(workspace("a"))
    ours, theirs = pty.openpty()
    os.write(ours, f"{typed}\n".encode())
    subprocess.run(
        ["ak", "test", "init", *flags], cwd=repo.root, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert written(repo)["coverage_complete"] is declared


def test_a_manifest_is_never_replaced(repo):
    repo.commit(workspace("a") | {MANIFEST: "mine"})
    result = repo.ak("test", "init", "--yes", "--json")
    assert (result.code, json.loads(result.err)["error_code"]) == (1, "output-exists")
    assert (repo.root / MANIFEST).read_text() == "mine"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": ""}, "found no tests"),
        ({"package.json": '{"name": "a"\n"b"}'}, "package.json: cannot be read (Expecting ',' delimiter: line 2"),
        ({"pyproject.toml": "[project\n"}, "pyproject.toml: cannot be read"),
        ({"pnpm-workspace.yaml": "packages: [\n"}, "pnpm-workspace.yaml: cannot be read"),
        ({"package.json": {"workspaces": ["../x"]}}, 'climbs with ".."'),
    ],
)
def test_bad_metadata_is_named(repo, files, message):
    repo.commit(files)
    result = repo.ak("test", "init")
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_no_script_is_run(repo):
    scripts = dict.fromkeys(["test", "prepare", "postinstall"], "touch ran")
    files = {"package.json": {"name": "a", "scripts": scripts}, "setup.py": "open('ran', 'w')", "test_a.py": ""}
    assert set(Discovered(repo, files).groups) == {"a", "python"}
    assert not (repo.root / "ran").exists()


def test_metadata_may_have_a_byte_order_mark_and_windows_line_ends(repo):
    files = {"pnpm-workspace.yaml": "\ufeffpackages:\r\n  - ./libs/*/\r\n"}
    files["libs/a/package.json"] = "\ufeff" + json.dumps(package_json("a"), indent=2).replace("\n", "\r\n")
    assert Discovered(repo, files).groups["a"].argv == ["pnpm", "run", "test"]


def test_awkward_names_are_matched(repo):
    folder = "packages/{a,b} [é]*"
    found = Discovered(repo, workspace("a") | {f"{folder}/package.json": package_json("odd"), f"{folder}/x.js": ""})
    assert found.runs(f"{folder}/x.js") == {"odd"}


def test_what_is_allowlisted(repo):
    inert = ["docs/guide.md", ".changeset/x.md", ".github/ISSUE_TEMPLATE/bug.yml", ".eslintrc.json", ".editorconfig"]
    inert += [".vscode/settings.json", "mkdocs.yml", "LICENSE", "perf/saved/main.json", ".github/workflows/stale.yml"]
    files = dict.fromkeys(inert, "runs-on: ubuntu-latest\nsteps: [{uses: actions/stale@v9}]\n")
    live = {".github/workflows/ci.yml": "run: npm test", ".github/workflows/all.yml": "run: make", "Makefile": ""}
    found = Discovered(
        repo, workspace("a", "b") | files | live | {".agentkit/bench.json": {"baselineDir": "perf/saved"}}
    )
    assert [path for path in inert if found.runs(path)] == []
    assert [path for path in live if found.runs(path) != BROADENED] == []


def test_what_a_test_or_its_command_mentions_is_not(repo):
    files = {".eslintrc.json": "{}", "docs/api.md": "", "docs/other.md": ""}
    files["packages/a/package.json"] = package_json("a", None, scripts={"test": "npm run lint", "lint": "eslint ."})
    files["packages/b/test/docs.test.js"] = "read(`${root}/docs/api.md`); read(join(root, 'README.md'))"
    found = Discovered(repo, workspace("a", "b") | files)
    assert found.runs(".eslintrc.json") == {"a"}
    assert found.runs("docs/api.md") == found.runs("README.md") == {"@x/b"}
    assert found.runs("docs/other.md") == set()
    assert not any(found.project.allowlist.matching(path) for path in (".eslintrc.json", "docs/api.md", "README.md"))
