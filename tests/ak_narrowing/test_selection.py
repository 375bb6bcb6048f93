"""What a plan selects, in one recorded project that each test edits for a moment."""

import pytest

from checkout import Checkout
from narrowed import edited, planned, recorded, suite
from regressions import EDITS, FILES

SHOP = '''\
"""A shop."""
import math

TAX = 2


class Cart:
    """Holds items."""

    def total(self, price: int):
        """Adds the tax."""
        return price * TAX

    def size(self):
        return math.floor(1.5)


def unused():
    return 0
'''
SHOP_TESTS = """\
import pytest
from shop import Cart


def test_total():
    assert Cart().total(1) == 2


@pytest.mark.parametrize("n", [1, 2])
def test_size(n):
    assert Cart().size() <= n


class TestReadme:
    def test_title(self):
        assert "Shop" in open("README.md").read()
"""
TOTAL, SIZE, README = (f"tests/test_shop.py::{name}" for name in ("test_total", "test_size", "TestReadme::test_title"))
# These start a program that cannot be followed, so any change selects them.
OPAQUE = {"tests/test_hidden_child.py::test_it", "tests/test_program.py::test_it"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Checkout.create(tmp_path_factory.mktemp("narrowed") / "repo")
    files = {"shop.py": SHOP, "tests/test_shop.py": SHOP_TESTS, "README.md": "Shop", "NEWS.md": "", "schema.sql": ""}
    repo.commit(suite({**FILES, **files, "pytest.ini": "[pytest]\n", "script.py": ""}, allowlist=["*.md"]))
    attempt, end = recorded(repo)
    assert (end.status, attempt.detail) == ("passed", "")
    return repo


def selected(project, edits):
    with edited(project, edits):
        entry = planned(project)
    assert entry.tests is not None, entry.reasons
    return [test for test in entry.tests if test not in OPAQUE]


@pytest.mark.parametrize("name", EDITS)
def test_a_regression_selects_the_test_that_it_breaks(project, name):
    with edited(project, EDITS[name]):
        entry = planned(project)
    assert entry.tests is not None, entry.reasons
    assert f"tests/test_{name}.py::test_it" in entry.tests
    assert "tests/test_bystander.py::test_it" not in entry.tests


@pytest.mark.parametrize(
    "edit",
    [
        ("TAX = 2", "# Why.\nTAX = (\n    2\n)"),
        ("\n", "\r\n"),
        ('"""A shop', '\ufeff"""A shop'),
        ("return 0", "return 1"),
        ("def unused", "def fresh(a, b=1):\n    return a\n\n\ndef unused"),
        ("Adds the tax", "Includes tax"),
        ("Holds items", "Has items"),
    ],
)
def test_an_edit_that_no_test_can_see_selects_none(project, edit):
    assert selected(project, {"shop.py": edit}) == []


@pytest.mark.parametrize(
    "edit",
    [
        ("import math", "import json\nimport math"),
        ("price: int", "price: float"),
        ("    def size", "    def fresh(self):\n        return 1\n\n    def size"),
    ],
)
def test_an_edit_that_can_only_break_the_import_selects_one_importer(project, edit):
    (test,) = [each for each in selected(project, {"shop.py": edit}) if "test_by_" not in each]
    assert test.startswith("tests/test_shop.py::")


def test_a_function_selects_those_that_entered_it_and_says_why(project):
    with edited(project, {"shop.py": ("price * TAX", "price")}):
        entry = planned(project)
    assert entry.tests[0] == TOTAL
    assert set(entry.tests) == {TOTAL, *OPAQUE}
    assert entry.narrowing.reasons[entry.narrowing.reason_of[0]] == "entered Cart.total (shop.py), which changed"


def test_a_constant_selects_only_its_users(project):
    assert [test for test in selected(project, {"shop.py": ("TAX = 2", "TAX = 3")}) if "shop" in test] == [TOTAL]


def test_new_tests_are_named_first(project):
    edits = {"tests/test_shop.py": ("def test_total", "def test_new():\n    pass\n\n\ndef test_total")}
    assert selected(project, edits) == ["tests/test_shop.py::test_new"]
    assert selected(project, {"tests/test_fresh.py": "import shop\n"}) == ["tests/test_fresh.py"]
    edits = {
        "tests/test_shop.py": ("    def test_title", "    def test_new(self):\n        pass\n\n    def test_title")
    }
    assert selected(project, edits) == ["tests/test_shop.py::TestReadme::test_new"]


def test_a_module_of_an_imported_package_that_nothing_imports_selects_none(project):
    assert selected(project, {"pkg/unused_plugin.py": "X = 1\n"}) == []


def test_a_deleted_test_is_not_named(project):
    tests = selected(project, {"tests/test_shop.py": ("def test_size", "def check_size")})
    assert not any(test.startswith(SIZE) for test in tests)


def test_a_file_that_a_test_read_selects_it_despite_the_allowlist(project):
    assert selected(project, {"README.md": "Other"}) == [README]
    with edited(project, {"NEWS.md": "More"}):
        assert planned(project) is None


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"schema.sql": "x"}, "schema.sql changed, and the recording does not show"),
        ({"new.bin": "x"}, "new.bin changed, and the recording does not show"),
        ({"script.py": "x = 1"}, "script.py changed, and the recording does not show"),
        ({"pytest.ini": "[pytest]\nxfail_strict = true\n"}, "start-up read pytest.ini"),
        ({"conftest.py": ""}, "conftest.py was added"),
        ({"tests/__init__.py": ""}, "__init__.py was added"),
        (
            {"tests/conftest.py": ("import pytest\n", "import pytest\ndef pytest_runtest_setup():\n    pass\n")},
            "subject to",
        ),
        ({"tests/conftest.py": ("@pytest.fixture", "@pytest.fixture(autouse=True)")}, "subject to shared"),
        ({"other/test_shop.py": ""}, "may hide another module"),
        ({"json.py": ""}, "may hide another module"),
        ({"shop.py": ("return 0", "break")}, "shop.py cannot be compiled"),
        ({"shop.py": ("TAX = 2", "TAX = ")}, "shop.py cannot be compiled"),
        ({"shop.py": ("TAX = 2", "TAX = 2\nmath.pi = 3")}, "at import"),
        (
            {"shop.py": ("TAX = 2", "import warnings\nwarnings.simplefilter('error')\nTAX = 2")},
            "at import",
        ),
    ],
)
def test_what_the_map_cannot_explain_runs_the_whole_group(project, edits, why):
    with edited(project, edits):
        entry = planned(project)
    assert entry.tests is None
    assert why in entry.reasons[-1].message
    assert "ak test record" in entry.reasons[-1].message


def test_a_search_for_packages_depends_on_their_metadata_alone(repo):
    search = "from importlib.metadata import entry_points\ndef test_it():\n    assert not entry_points(group='shop')\n"
    repo.commit(suite({"test_search.py": search}, allowlist=["*-info/**"]))
    assert recorded(repo)[1].status == "passed"
    assert selected(repo, {"test_new.py": "def test_it():\n    pass\n"}) == ["test_new.py"]
    assert selected(repo, {"shop-1.dist-info/entry_points.txt": "[shop]\na = b\n"}) == ["test_search.py::test_it"]


@pytest.mark.parametrize("folder", ["shop.egg-info", "vendor/shop-1.dist-info", "later/shop-1.dist-info"])
def test_a_search_for_packages_sees_those_that_git_ignores(repo, folder):
    search = (
        "import importlib.metadata, lib, sys\ndef test_it():\n    sys.path += ['vendor', 'later']\n"
        "    assert not importlib.metadata.entry_points(group='shop')\n"
    )
    files = suite({"test_search.py": search, "lib.py": "", "vendor/other.txt": ""})
    repo.commit({**files, ".gitignore": files[".gitignore"] + "*-info/\nvendor/\nlater/\n"})
    assert recorded(repo)[1].status == "passed"
    assert selected(repo, {"lib.py": "# Nothing.\n"}) == []
    edits = {"lib.py": "# Nothing.\n", f"{folder}/entry_points.txt": "[shop]\na = b\n"}
    assert selected(repo, edits) == ["test_search.py::test_it"]
