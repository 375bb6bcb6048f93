"""Python projects, tested with pytest: one, several, or a uv workspace."""

import configparser
import re
import shutil
from typing import Any

from ak_discover.package import PYTHON, Package
from ak_discover.paths import base_name, inside, is_sample, join, lineage, parent, within
from ak_discover.requirements import canonical, listed_requirements, local_paths, names_in, required_names
from ak_discover.tables import dig, strings
from ak_discover.tree import Tree, matcher
from ak_documents.errors import AkError

_SHARED = [
    "{pyproject.toml,setup.py,setup.cfg,tox.ini,conftest.py,.coveragerc,.python-version,uv.toml}",
    "{,.}pytest.{ini,toml}",
    "{uv,poetry,pdm}.lock",
    "Pipfile{,.lock}",
    "{*requirements*,constraints*}.{txt,in}",
    "requirements",
]
_INI_SECTIONS = {"pytest.ini": "pytest", ".pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}


def find_packages(tree: Tree) -> list[Package]:
    members = _workspace_members(tree)
    markers = [*tree.named("setup.cfg", "setup.py"), *tree.named("pyproject.toml")]
    files = {
        parent(file): file
        for file in markers
        if parent(file) in members or not (is_sample(parent(file)) or tree.is_file(join(parent(file), "__init__.py")))
    }
    files.setdefault("", "")  # Tests outside every project are run from the root.
    sources: dict[str, list[str]] = {folder: [] for folder in sorted(files)}
    for path in tree.files:
        if path.endswith(".py"):
            sources[next(folder for folder in lineage(parent(path)) if folder in files)].append(path)
    tested = [folder for folder in sources if _has_tests(tree, folder, sources[folder], bool(files[folder]))]
    packages = [
        _package(tree, folder, files[folder], tested, members.get(folder))
        for folder in sources
        if folder in tested or (files[folder] and (sources[folder] or folder))
    ]
    # pytest loads every plugin that is installed, asked for or not.
    plugins = {canonical(each.name) for each in packages if "pytest11" in tree.text(each.declared_in)}
    for package in packages:
        package.requires |= plugins
    return packages


def _workspace_members(tree: Tree) -> dict[str, str]:
    """The top of its uv workspace, for each member's folder."""
    members: dict[str, str] = {}
    projects = tree.named("pyproject.toml")
    for file in (file for file in projects if not is_sample(parent(file))):
        if workspace := dig(tree.table(file), "tool", "uv", "workspace"):
            top = parent(file)
            included, excluded = (
                matcher([join(top, glob, "pyproject.toml") for glob in strings(workspace.get(key))], file)
                for key in ("members", "exclude")
            )
            members |= {
                parent(each): top for each in projects if each == file or (included(each) and not excluded(each))
            }
    return members


def _settings(tree: Tree, folder: str) -> tuple[str, dict[str, Any]] | None:
    """The pytest settings that apply in a folder, and the folder that holds them."""
    for each in lineage(folder):
        tables = [dig(tree.table(join(each, name)), "pytest") for name in ("pytest.toml", ".pytest.toml")]
        tool = dig(tree.table(join(each, "pyproject.toml")), "tool", "pytest")
        tables += [dig(tool, "ini_options") or tool]
        tables += [_ini_section(tree, join(each, name), section) for name, section in _INI_SECTIONS.items()]
        if any(tables) or tree.is_file(join(each, "pytest.ini")):
            return each, {key: value for table in tables for key, value in table.items()}
    return None


def _ini_section(tree: Tree, file: str, section: str) -> dict[str, Any]:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        parser.read_string(tree.text(file), file)
    except configparser.Error as error:
        raise AkError(f"{file}: cannot be read ({error.message})", "Correct the file, and try again.") from error
    return dict(parser[section]) if section in parser else {}


def _has_tests(tree: Tree, folder: str, sources: list[str], is_project: bool) -> bool:
    home, settings = _settings(tree, folder) or (None, {})
    names = " ".join(strings(settings.get("python_files"))).split() or ["test_*.py", "*_test.py"]
    is_test = matcher([f"**/{base_name(name)}" for name in names], join(folder, "pytest's python_files"))
    if "--doctest" in " ".join(strings(settings.get("addopts"))):
        return any(base_name(path) not in ("conftest.py", "setup.py") for path in sources)
    if is_project or home is not None:
        return any(map(is_test, sources))
    # With nothing declared, a file that only has a test's name may be another language's script or fixture.
    return any(is_test(path) and re.search(r"def test|TestCase", tree.text(path)) for path in sources)


def _package(tree: Tree, folder: str, file: str, tested: list[str], workspace: str | None) -> Package:
    table = tree.table(join(folder, "pyproject.toml"))
    legacy = tree.text(join(folder, "setup.cfg")) + tree.text(join(folder, "setup.py"))
    names = [dig(table, "project").get("name"), dig(table, "tool", "poetry").get("name")]
    name = next(iter(strings(names) + re.findall(r"""\bname\s*=\s*["']?([\w.-]+)["']?,?\s*$""", legacy, re.M)), "")
    home, settings = _settings(tree, folder) or (folder, {})
    listed = listed_requirements(tree, folder)
    package = Package(
        name or base_name(folder) or "python",
        folder,
        PYTHON,
        file or "pytest's settings",
        cwd=home,
        requires=required_names(table, legacy, listed),
        shared=tree.above(folder, _SHARED),
        inputs=[f"./{path}" for path in local_paths(table, listed)],
        test_setup=" ".join(
            strings({key: value for key, value in settings.items() if _names_inputs(key, home, folder)})
        ),
        programs=list(dig(table, "project", "scripts")),
        builds_rust=bool(re.search("maturin|setuptools.rust", f"{table.get('build-system')}{legacy}")),
        is_hub=not name and not legacy,
        leftovers=["__pycache__/"] + [".coverage"] * ("--cov" in str(settings.get("addopts"))),
    )
    if folder in tested:
        nested = [f"--ignore={within(each, home)}" for each in tested if each != folder and inside(each, folder)]
        package.argv = [
            *_interpreter(tree, folder, workspace),
            "-m",
            "pytest",
            *filter(None, [within(folder, home)]),
            *nested,
        ]
        if package.argv[0] == "uv" and "setuptools" in str(table.get("build-system")):
            package.leftovers.append("*.egg-info/")
    return package


def _names_inputs(key: str, home: str, folder: str) -> bool:
    """The paths that inherited settings list are those of every project beneath them."""
    listing = key in ("testpaths", "pythonpath")
    return key not in ("markers", "filterwarnings", "norecursedirs") and (home == folder or not listing)


def _interpreter(tree: Tree, folder: str, workspace: str | None) -> list[str]:
    top = folder if workspace is None else workspace
    if tree.is_file(join(top, "uv.lock")) and shutil.which("uv"):
        everything = [] if workspace is None else ["--all-packages"]
        return ["uv", "run", "--frozen", *everything, *_pytest_flags(tree, [folder, top]), "python"]
    for tool in ("poetry", "pdm"):
        if tree.is_file(join(folder, f"{tool}.lock")) and shutil.which(tool):
            return [tool, "run", "python"]
    return ["python" if shutil.which("python") else "python3"]


def _pytest_flags(tree: Tree, folders: list[str]) -> list[str]:
    """What uv must be told to install pytest, if it is not among the default dependencies."""
    for folder in folders:
        table = tree.table(join(folder, "pyproject.toml"))
        defaults = strings(dig(table, "tool", "uv").get("default-groups", "dev"))
        lists = {"--group": dig(table, "dependency-groups"), "--extra": dig(table, "project", "optional-dependencies")}
        having = [
            [flag, name] for flag in lists for name, each in lists[flag].items() if "pytest" in names_in(strings(each))
        ]
        if having:
            return [] if any(flag == "--group" and name in defaults for flag, name in having) else having[0]
    return []
