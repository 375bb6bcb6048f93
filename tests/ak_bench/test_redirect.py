"""A copy's commands must run the copy's code, however the original is installed."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from ak_bench.redirect import redirected
from checkout import Checkout, group
from corpora import case, compare

FINDER = """
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if file := dict(lib="/lib/__init__.py", gone="/gone.py").get(name):
            return importlib.util.spec_from_file_location(name, {source!r} + file)

sys.meta_path.append(Finder)
"""


def install(repo, style):
    """An environment inside the checkout, with src/ installed in one of the ways that build tools do it."""
    venv.create(repo.root / ".venv", symlinks=True)
    site = Checkout(next(repo.root.glob(".venv/lib/*/site-packages")))
    site.write({"third_party.py": ""})
    source = repo.root / "src"
    if style == "pth":
        site.write({"project.pth": f"{source}\n"})
    elif style == "finder":
        site.write({"project.pth": "import finder\n", "finder.py": FINDER.format(source=str(source))})
    else:
        for name in ("lib", "gone.py"):
            (site.root / name).symlink_to(source / name)
    return site


@pytest.fixture
def project(repo):
    repo.commit({".gitignore": ".venv\n", "src/lib/__init__.py": "", "src/lib/value.py": "X = 1\n", "src/gone.py": ""})
    return repo


@pytest.mark.parametrize("style", ["pth", "finder", "links"])
def test_imports_come_from_the_copy(tmp_path, project, style):
    site = install(project, style)
    site.write({"sitecustomize.py": "print('chained')"})
    copy = Checkout(shutil.copytree(project.root / "src", tmp_path / "copy/src").parent)
    copy.write({"src/lib/value.py": "X = 2\n", "src/gone.py": None})
    code = "import lib.value, third_party; print(lib.value.X); import gone"

    def run(target):
        environment = redirected(os.environ, project.root, target)
        argv = [project.root / ".venv/bin/python", "-c", code]
        return subprocess.run(argv, cwd=target, env=environment, capture_output=True, text=True)

    assert run(project.root).stdout.split()[-1] == "1"
    result = run(copy.root)
    assert result.stdout.split()[-1] == "2"
    assert "No module named 'gone'" in result.stderr
    if not os.path.exists(f"{os.path.dirname(os.__file__)}/sitecustomize.py"):  # Debian's comes first.
        assert "chained" in result.stdout


@pytest.mark.parametrize("env", [{}, {"PYTHONPATH": "elsewhere"}])
def test_a_benchmark_exercises_the_copy_despite_an_editable_install(tmp_path, project, env):
    install(project, "pth")
    argv = [".venv/bin/python", "-c", "import lib.value, third_party; assert lib.value.X == 1"]
    fields = {"source": {"path": "repo", "revision": "HEAD"}, "files": {}}
    core = group("core", argv=argv, owned_paths=["src"], env=env)
    broken = case(core, changes={"src/lib/value.py": "X = 2\n"}, **fields)
    harmless = case(core, id="harmless", changes={"src/lib/value.py": "X = +1\n"}, expected_failures=[], **fields)
    assert compare(tmp_path, broken, harmless)["status"] == "passed"


def test_programs_on_the_path_come_from_the_copy(tmp_path):
    for folder in ("a/bin", "b/bin", "a/only-here"):
        (tmp_path / folder).mkdir(parents=True)
    path = f"{tmp_path}/a/bin:{tmp_path}/a/only-here:{os.path.dirname(sys.executable)}"
    assert redirected({"PATH": path}, tmp_path / "a", tmp_path / "b")["PATH"] == path.replace("/a/bin", "/b/bin")


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_benchmark_exercises_the_copy_despite_node_modules_links(tmp_path, repo):
    repo.commit(
        {
            ".gitignore": "node_modules\npackage-lock.json\n",
            "package.json": {"private": True, "workspaces": ["core", "api"]},
            "core/package.json": {"name": "@shop/core", "version": "1.0.0"},
            "core/index.js": "module.exports = 1;",
            "api/package.json": {"name": "api", "version": "1.0.0", "dependencies": {"@shop/core": "1.0.0"}},
            "api/test.js": "require('third-party'); process.exit(require('@shop/core') === 1 ? 0 : 1);",
        }
    )
    offline = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier", "--cache", tmp_path / "cache"]
    assert repo.run("npm", "install", *offline).code == 0
    repo.write({"node_modules/third-party/index.js": ""})
    groups = [group("core"), group("api", argv=["node", "test.js"], cwd="api")]
    fields = {"source": {"path": "repo"}, "files": {}}
    broken = case(*groups, changes={"core/index.js": "module.exports = 2;"}, expected_failures=["api"], **fields)
    harmless = case(*groups, id="harmless", changes={"api/new": ""}, expected_failures=[], **fields)
    comparison = compare(tmp_path, broken, harmless)
    assert (comparison["invalid_trials"], comparison["cases"][0]["gaps"][0]["depends_on"]) == (0, ["core"])
