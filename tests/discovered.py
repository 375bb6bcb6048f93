"""A repository whose manifest was discovered, and what that manifest selects."""

import os
import shutil

import pytest

from ak_discover.audit import audit
from ak_discover.draft import draft
from ak_discover.survey import Survey
from ak_discover.tree import Tree
from ak_documents.changes import Change, Changes
from ak_manifest.project import Project
from ak_plan.planner import plan
from checkout import MANIFEST

# The session's fixtures remove CI from the environment.
ON_CI = os.environ.get("CI") == "true"
BROADENED = "broadened"
CHECK = "manifest-check"


def needs(*tools):
    """Skips a test whose tool is absent, except on CI, where that must fail."""
    absent = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(absent) and not ON_CI, reason=f"needs {', '.join(absent)}: run `. .ci/tools`")


class Discovered:
    def __init__(self, repo, files, script=None):
        repo.write(files)
        repo.git("add", "-A")
        self.manifest = draft(Survey(Tree(repo.root), script), True, [])
        self.project = Project(repo.root, self.manifest)
        self.groups = {name: group for name, group in self.project.groups.items() if name != CHECK}
        faults = [each for each in audit(self.project, script).findings if each.code != "unowned-files"]
        assert faults == [], "a new manifest must pass its own audit"

    def runs(self, path):
        """The groups that a change to one path selects, besides the manifest's own check."""
        planned = plan(self.project, Changes(source_fingerprint="", head_commit="", changes=[Change(path)]))
        return BROADENED if planned.fallback_reasons else {entry.id for entry in planned.selected} - {CHECK}


def adopt(repo, files, env=None):
    """Do as a new user does: run init, then the commands that it prints, up to the commit."""
    repo.commit(files)
    result = repo.ak("test", "init", "--yes", env=env)
    assert result.code == 0, result.err
    steps = [line for line in result.out.splitlines() if line.strip().startswith(("printf", "git add"))]
    assert repo.shell("set -e\n" + "\n".join(steps)).code == 0
    assert repo.git("ls-files", MANIFEST) and not repo.git("status", "--short")


def package_json(name, test="node --test", **fields):
    return {"name": name, "version": "1.0.0", **({"scripts": {"test": test}} if test else {}), **fields}


def workspace(*names, **root):
    """An npm workspace of tested packages that declare no dependencies."""
    files = {"package.json": {"private": True, "workspaces": ["packages/*"], **root}, "README.md": "# Title\n"}
    for name in names:
        files[f"packages/{name}/package.json"] = package_json(f"@x/{name}")
        files[f"packages/{name}/src/index.js"] = "exports.value = 1\n"
        files[f"packages/{name}/test/index.test.js"] = "require('../src')\n"
    return files
