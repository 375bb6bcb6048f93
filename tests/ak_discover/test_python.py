import sysconfig

import pytest

from checkout import statuses
from discovered import BROADENED, Discovered, adopt, needs

TEST = "def test_it():\n    assert True\n"


def project(name, extra="", folder=None):
    folder = f"libs/{name}/" if folder is None else folder
    return {
        f"{folder}pyproject.toml": f'[project]\nname = "{name}"\nversion = "1"\nreadme = "README.md"\n{extra}\n',
        f"{folder}src/{name}/__init__.py": "VALUE = 1\n",
        f"{folder}tests/test_{name}.py": TEST,
    }


def test_a_first_run_passes_and_is_not_stale_though_python_writes_bytecode(repo):
    env = {"PYTHONDONTWRITEBYTECODE": ""}
    files = project("app", '[tool.pytest.ini_options]\npythonpath = ["src"]', "") | {"README.md": "One\n"}
    adopt(repo, files | {"tests/test_app.py": "import app\n\ndef test_it():\n    assert app.VALUE\n"})
    repo.write({"README.md": "Two\n"})
    assert repo.optimize().json["selected"] == []
    repo.write({"src/app/__init__.py": "VALUE = 2\n"})
    receipt = repo.optimize("--run", env=env).json
    assert (receipt["status"], statuses(receipt)) == ("passed", {"app": "passed"})
    assert (repo.root / "src/app/__pycache__").exists()


@needs("uv")
def test_a_uv_workspace_runs_through_uv(repo):
    # Members that are not packages need no build backend, and pytest is borrowed, so nothing is downloaded.
    env = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "UV_PYTHON": "python", "PYTHONPATH": sysconfig.get_path("purelib")}
    settings = "[tool.uv]\npackage = false\n"
    depends = 'dependencies = ["core"]\n' + settings + "[tool.uv.sources]\ncore = { workspace = true }"
    env["PYTHONPATH"] += f":{repo.root}/libs/core/src"
    repo.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n'})
    repo.write(project("core", settings) | project("api", depends) | project("other", settings))
    repo.write({"libs/api/tests/test_api.py": "import core\n\ndef test_it():\n    assert core.VALUE == 1\n"})
    assert repo.run("uv", "lock", env=env).code == 0
    adopt(repo, {})
    repo.write({"libs/core/src/core/__init__.py": "VALUE = 2\n"})
    receipt = repo.optimize("--run", "--fail-fast", env=env).json
    assert (receipt["status"], statuses(receipt)) == ("failed", {"core": "passed", "api": "failed"})
    assert (repo.root / ".venv").is_dir()


def test_one_project_is_one_group_that_narrows(repo):
    found = Discovered(repo, project("app", folder="") | {"data/rates.csv": "", "docs/conf.py": "", "README.md": ""})
    [group] = found.groups.values()
    assert (group.id, group.argv[1:], group.narrow, group.test_paths) == (
        "app",
        ["-m", "pytest"],
        "pytest",
        ["tests/**"],
    )
    assert found.runs("data/rates.csv") == found.runs("pyproject.toml") == {"app"}
    assert found.runs("docs/conf.py") == found.runs("README.md") == set()


def test_tests_need_no_metadata(repo):
    assert Discovered(repo, {"calc.py": "", "test_calc.py": TEST}).runs("calc.py") == {"python"}


@pytest.mark.parametrize(
    "files",
    [
        project("api", "dependencies = [\"Core>=1; os_name == 'posix'\"]"),
        project("api", '[project.optional-dependencies]\ntest = ["core[fast]"]'),
        project("api", '[dependency-groups]\ndev = ["core", { include-group = "x" }]'),
        project("api", '[tool.poetry.group.test.dependencies]\ncore = { path = "../core" }'),
        project("api", '[tool.pytest.ini_options]\npythonpath = ["../core/src"]'),
        project("api") | {"libs/api/src/api/use.py": "import core\n", "libs/api/bin/core.py": ""},
        project("api") | {"libs/api/setup.py": "Extension('x', ['../core/src/core/__init__.py'])\n"},
        project("api") | {"libs/api/requirements-dev.txt": "-e ../core\n"},
        project("api") | {"libs/api/src/api/use.py": "def f():\n    import os, core as c\n"},
        project("api") | {"libs/api/src/api/use.py": "from core import (\n    VALUE,\n)\n"},
        project("api") | {"libs/api/src/api/use.py": "import_module('core')\n"},
        project("api") | {"libs/api/tests/test_use.py": "patch('core.VALUE')\n"},
        project("api") | {"libs/api/tests/test_use.py": 'Path(__file__).parents[2] / "core" / "src"\n'},
    ],
)
def test_what_makes_an_edge(repo, files):
    found = Discovered(repo, project("core") | project("other") | files)
    assert found.runs("libs/core/src/core/__init__.py") == {"core", "api"}
    assert found.runs("libs/core/tests/test_core.py") == {"core"}
    assert found.runs("libs/api/src/api/__init__.py") == {"api"}


def test_fixtures_that_another_project_loads_run_it(repo):
    files = {
        "libs/core/src/core/tests/fixtures.py": "",
        "libs/core/tests/helpers.py": "",
        "libs/api/tests/helpers.py": "",
    }
    files["libs/api/tests/conftest.py"] = 'import helpers\npytest_plugins = ["core.tests.fixtures"]\n'
    found = Discovered(repo, project("core") | project("api") | files)
    assert found.runs("libs/core/src/core/tests/fixtures.py") == {"core", "api"}
    assert found.runs("libs/core/tests/helpers.py") == {"core"}


def test_settings_at_the_root_serve_every_project_and_its_tests_leave_theirs_out(repo):
    files = {"pytest.ini": "[pytest]\naddopts = -q\n", "conftest.py": "import support\n", "support.py": ""}
    found = Discovered(repo, project("core") | project("api") | files | {"e2e/test_all.py": "import api\n" + TEST})
    assert (found.groups["core"].cwd, found.groups["core"].argv[3:]) == (".", ["libs/core"])
    assert found.groups["python"].argv[3:] == ["--ignore=libs/api", "--ignore=libs/core"]
    assert (
        found.runs("pytest.ini") == found.runs("conftest.py") == found.runs("support.py") == {"core", "api", "python"}
    )
    assert found.runs("libs/api/src/api/__init__.py") == {"api", "python"}
    assert found.runs("e2e/test_all.py") == {"python"}
    assert found.runs("Makefile") == BROADENED


def test_what_only_release_scripts_read_is_skipped(repo):
    files = {"setup.py": "open('README.md')", "Makefile": "\tcat README.md", "scripts/tag.py": "open('README.md')"}
    assert Discovered(repo, project("app", folder="") | files | {"README.md": ""}).runs("README.md") == set()


def test_a_sample_project_is_no_group(repo):
    found = Discovered(repo, project("app", folder="") | project("demo", folder="examples/demo/"))
    assert list(found.groups) == ["app"]


@needs("uv")
def test_uv_is_told_where_pytest_is(repo):
    files = project("app", '[project.optional-dependencies]\ntests = ["pytest>=8"]', "") | {"uv.lock": ""}
    assert Discovered(repo, files).groups["app"].argv[:5] == ["uv", "run", "--frozen", "--extra", "tests"]


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\naddopts = --doctest-glob='*.md'\n"},
        {"tox.ini": "[pytest]\ntestpaths =\n  tests\n  docs\n"},
        {"conftest.py": "collect = Sybil(patterns=['*.md']).pytest()\n"},
        {"tests/test_docs.py": "find_examples('docs')\n"},
        {"tests/test_docs.py": "open(os.path.join(ROOT, 'docs', name, 'guide.md'))\n"},
        {"tests/test_docs.py": "open(f'{ROOT}/docs/{name}.md')\n"},
        {"src/app/help.py": "TEXT = (ROOT / 'docs' / 'guide.md').read_text()\n"},
        {"docs/test_snippets.py": TEST},
        {"tests/test_docs.py": "read(f'{Path(__file__).parent}/../docs/guide.md')\n"},
        {"tests/test_docs.py": "[name for _, _, names in os.walk(ROOT) for name in names if name.endswith('.md')]\n"},
        {"tests/test_docs.py": "run(['mkdocs', 'build'])\n"},
        {"src/app/help.py": "PAGES = ROOT.rglob('*.md')\n"},
        {"tests/test_docs.py": "import links\n", "scripts/links.py": "open('docs/guide.md')\n"},
    ],
)
def test_prose_that_tests_may_read_is_never_skipped(repo, files):
    found = Discovered(repo, project("app", folder="") | {"docs/guide.md": "", "LICENSE": ""} | files)
    assert found.runs("docs/guide.md") == {"app"}
    assert found.runs("LICENSE") == set()


def two_projects():
    files = {}
    for name in ("aa", "bb"):
        files[f"{name}-dir/pyproject.toml"] = f'[project]\nname = "{name}"\n'
        files |= {f"{name}-dir/src/{name}/__init__.py": "", f"{name}-dir/tests/test_it.py": ""}
    return files


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("tests/conftest.py", 'pytest_plugins = [\n    "other",\n    "bb",\n]'),
        ("tests/test_it.py", "import os; import bb"),
        ("tests/test_it.py", "try: import bb\nexcept ImportError: pass"),
        ("tests/test_it.py", "import os, \\\n    bb"),
        ("tests/test_it.py", 'run([sys.executable, "-c", "from bb import x"])'),
        ("tests/test_it.py", 'run([sys.executable, "-m", "bb"])'),
        ("tests/test_it.py", 'run("python -m bb", shell=True)'),
        ("tests/test_it.py", 'uvicorn.run("bb:app")'),
        ("tests/test_it.py", 'resources.files("bb")'),
        ("tests/run.sh", "python -m bb"),
        ("requirements.txt", "-e ../bb-dir/"),
        ("requirements/dev.txt", "../bb-dir[extra]"),
        ("requirements/dev.txt", "bb>=1"),
    ],
)
def test_every_way_to_name_another_project_is_an_edge(repo, file, text):
    found = Discovered(repo, two_projects() | {f"aa-dir/{file}": text})
    assert found.runs("bb-dir/src/bb/__init__.py") == {"aa", "bb"}
    assert found.runs("aa-dir/src/aa/__init__.py") == {"aa"}


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"docs/conftest.py": "pytest_collect_file = Sybil()"}, "docs/page.rst"),
        ({"docs/test_usage.txt": ""}, "docs/test_usage.txt"),
        ({"pytest.ini": "[pytest]\naddopts = --nbval", "docs/a.ipynb": ""}, "docs/a.ipynb"),
        ({"pytest.ini": "[pytest]\npython_files = check_*.py test_*.py", "docs/check_a.py": ""}, "docs/check_a.py"),
        ({}, "docs/test_added_later.py"),
    ],
)
def test_what_pytest_collects_among_the_docs_is_not_skipped(repo, files, path):
    project = {"pyproject.toml": '[project]\nname = "s"\n', "tests/test_s.py": "", "docs/page.rst": ""}
    assert Discovered(repo, project | files).runs(path) in ({"s"}, BROADENED)
