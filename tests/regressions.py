"""Edits that break a test in a way that a simpler tracker would miss.

Each case has the module `pkg/NAME.py`, imported as `m` by `tests/test_NAME.py`. Its edit breaks `test_it` there,
while `test_warm`, which runs first, pays for whatever can be cached.
"""

import sys
from textwrap import dedent, indent

FILES = {"pkg/__init__.py": "", "tests/test_bystander.py": "def test_it():\n    assert True\n"}
EDITS = {}


def case(name, module, test, edit, warm="pass", head="", files=None):
    """`edit` is a pair of old and new text in the module, or edits by file."""
    bodies = [indent(dedent(body).strip(), "    ") for body in (warm, test)]
    FILES[f"pkg/{name}.py"] = dedent(module)
    fixtures = "value" if "def value(" in head else ""
    FILES[f"tests/test_{name}.py"] = (
        f"import pytest\nfrom pkg import {name} as m\n{dedent(head)}\n\n"
        f"def test_warm({fixtures}):\n{bodies[0]}\n\ndef test_it({fixtures}):\n{bodies[1]}\n"
    )
    FILES.update({path: dedent(text) for path, text in (files or {}).items()})
    EDITS[name] = edit if isinstance(edit, dict) else {f"pkg/{name}.py": edit}


ONE = ("return 1", "return 2")
LOAD = "def load():\n    return 1\n"
CACHED = f"import functools\n{LOAD}@functools.lru_cache\ndef get():\n    return load()\n"
LAZY = f"_v = None\n{LOAD}def get():\n    global _v\n    if _v is None:\n        _v = load()\n    return _v\n"
GET = "assert m.get() == 1"

case("body", LOAD, "assert m.load() == 1", ONE)
case("lru", CACHED, GET, ONE, warm="m.get()")
case("lazy_global", LAZY, GET, ONE, warm="m.get()")
case("lru_at_import", CACHED + "UNUSED = get()\n", GET, ONE)
case("lazy_at_import", LAZY + "UNUSED = get()\n", GET, ONE)
case(
    "lru_at_collection",
    CACHED,
    GET,
    ONE,
    files={"tests/test_a_warms.py": "from pkg import lru_at_collection as m\nX = m.get()\n"},
)
case("wrapped_cache", f"import functools\n{LOAD}get = functools.cache(load)\nUNUSED = get()\n", GET, ONE)
case(
    "closure_cache",
    "def keep(f):\n    seen = []\n    def get():\n        if not seen:\n            seen.append(f())\n"
    f"        return seen[0]\n    return get\n{LOAD}get = keep(lambda: load())\nUNUSED = get()\n",
    GET,
    ONE,
)
case(
    "lazy_attribute",
    f"{LOAD}class S:\n    v = None\n    def get(self):\n        if self.v is None:\n"
    "            self.v = load()\n        return self.v\ns = S()\nUNUSED = s.get()\n",
    "assert m.s.get() == 1",
    ONE,
)
for scope in ("session", "module"):
    case(
        f"{scope}_fixture",
        LOAD,
        "assert value == 1",
        ONE,
        head=f"@pytest.fixture(scope='{scope}')\ndef value():\n    return m.load()",
    )

case("constant", "X = 1\ndef get():\n    return X\n", GET, ("X = 1", "X = 2"))
case("derived", "X = 1\nY = X * 1\n", "assert m.Y == 1", ("X = 1", "X = 2"))
case("guarded", "ON = True\nif ON:\n    X = 1\nelse:\n    X = 2\n", "assert m.X == 1", ("True", "False"))
case("reordered", "X = 2\nX = 1\n", "assert m.X == 1", ("X = 2\nX = 1", "X = 1\nX = 2"))
case("mutated", "D = {}\nE = D\nE['a'] = 1\n", "assert m.D['a'] == 1", ("] = 1", "] = 2"))
case("class_attribute", "class C:\n    x = 1\n", "assert m.C().x == 1", ("x = 1", "x = 2"))
case("default", "def get(x=1):\n    return x\n", GET, ("x=1", "x=2"))
case(
    "method_default",
    "class C:\n    def get(self, x=1):\n        return x\nc = C()\n",
    "assert m.c.get() == 1",
    ("x=1", "x=2"),
)
case("decorator", "def neg(f):\n    return lambda: -f()\ndef get():\n    return 1\n", GET, ("def get", "@neg\ndef get"))
case("base", "class A:\n    x = 1\nclass B:\n    x = 2\nclass C(A):\n    pass\n", "assert m.C.x == 1", ("C(A)", "C(B)"))
case(
    "imported",
    "from pkg.origin import X as Y\ndef get():\n    return Y\n",
    GET,
    {"pkg/origin.py": "X = 2\n"},
    files={"pkg/origin.py": "X = 1\n"},
)
case(
    "starred",
    "from .stars import *\ndef get():\n    return X\n",
    GET,
    {"pkg/stars.py": "X = 2\n"},
    files={"pkg/stars.py": "X = 1\n"},
)
case(
    "exported",
    "from .exports import *\ndef get():\n    return X\n",
    GET,
    {"pkg/exports.py": ("'X', ", "")},
    files={"pkg/exports.py": "__all__ = ['X', 'Y']\nX = Y = 1\n"},
)
case(
    "renamed_module",
    "from pkg import real as other\n",
    "assert m.other.Z == 1",
    {"pkg/real.py": "Z = 2\n"},
    files={"pkg/real.py": "Z = 1\n"},
)
case("by_getattr", "AB = 1\n", "assert getattr(m, 'A' + 'B') == 1", ("1", "2"))
case("by_vars", "AB = 1\n", "assert vars(m)['A' + 'B'] == 1", ("1", "2"))
case("by_dict", "AB = 1\n", "assert m.__dict__['A' + 'B'] == 1", ("1", "2"))
case("by_globals", "AB = 1\ndef get():\n    return globals()['A' + 'B']\n", GET, ("= 1", "= 2"))
case("by_eval", "AB = 1\n", "assert eval('m.A' + 'B') == 1", ("1", "2"))
case(
    "by_patch",
    "def gone():\n    pass\n",
    "from unittest import mock\nwith mock.patch('pkg.by_patch.gone'):\n    pass",
    ("gone", "went"),
)
case("shadowed_builtin", "def get():\n    return abs(-1)\n", GET, ("def get", "def abs(x):\n    return x\ndef get"))
case("at_import", f"{LOAD}X = load()\n", "assert m.X == 1", ONE)
case("in_class_body", f"{LOAD}class C:\n    x = load()\n", "assert m.C.x == 1", ONE)
case("at_collection", LOAD, "assert SEEN == 1", ONE, head="SEEN = m.load()")
case("generator_now", "def get():\n    return 1\n", GET, ("return 1", "yield 1"))
case(
    "lazy_import",
    "def get():\n    from pkg.late import X\n    return X\n",
    GET,
    {"pkg/late.py": "X = 2\n"},
    warm="m.get()",
    files={"pkg/late.py": "X = 1\n"},
)
case(
    "computed_import",
    "import importlib\ndef get():\n    return importlib.import_module('pkg.com' + 'puted').Q\n",
    GET,
    {"pkg/computed.py": "Q = 2\n"},
    files={"pkg/computed.py": "Q = 1\n"},
)
case(
    "optional_import",
    "try:\n    from pkg.speedups import X\nexcept ImportError:\n    X = 1\n",
    "assert m.X == 1",
    {"pkg/speedups.py": "X = 2\n"},
)
case(
    "deleted_module",
    "import importlib\ndef get():\n    return bool(importlib.import_module('pkg.doo' + 'med'))\n",
    GET,
    {"pkg/doomed.py": None},
    files={"pkg/doomed.py": ""},
)
case("deleted", LOAD, "assert callable(m.load)", ("def load", "def other"))
OVERRIDE = "class A:\n    def f(self):\n        return 1\nclass B(A):\n    pass\n"
case("override", OVERRIDE, "assert m.B().f() == 1", ("    pass", "    def f(self):\n        return 2"))
case("dunder", OVERRIDE, "assert m.B()", ("    pass", "    def __bool__(self):\n        return False"))
case(
    "visitor",
    "class V:\n    def visit(self, kind):\n        return getattr(self, 'visit_' + kind, lambda: 1)()\n",
    "assert m.V().visit('x') == 1",
    ("class V:\n", "class V:\n    def visit_x(self):\n        return 2\n"),
)
case(
    "library_hook",
    "import json\nclass E(json.JSONEncoder):\n    pass\n",
    "import json\nassert json.dumps(1, cls=m.E) == '1'",
    ("    pass", "    def encode(self, o):\n        return ''"),
)
case(
    "listed_members",
    "class C:\n    a = 1\n",
    "assert [n for n in dir(m.C) if n[0] != '_'] == ['a']",
    ("a = 1", "a = 1\n    b = 2"),
)
case(
    "field",
    "import dataclasses\n@dataclasses.dataclass\nclass C:\n    a: int\n",
    "assert m.C(1)",
    ("a: int", "a: int\n    b: int"),
)
REGISTRY = "ALL = []\ndef register(f):\n    ALL.append(f)\n    return f\ndef get():\n    return len(ALL)\n"
case(
    "registered",
    REGISTRY + "@register\ndef a():\n    pass\n",
    GET,
    ("@register\n", "@register\ndef b():\n    pass\n@register\n"),
)
case("unregistered", REGISTRY + "@register\ndef a():\n    pass\n", GET, ("@register\n", ""))
PLUGIN = "from pkg.{} import register\n@register\ndef a():\n    pass\n"
case(
    "plugin_dropped",
    REGISTRY + "import pkg.plugin\n",
    GET,
    ("import pkg.plugin\n", ""),
    files={"pkg/plugin.py": PLUGIN.format("plugin_dropped")},
)
case(
    "plugin_added",
    REGISTRY + "register(1)\n",
    GET,
    ("register(1)\n", "register(1)\nfrom . import unused_plugin\n"),
    files={"pkg/unused_plugin.py": PLUGIN.format("plugin_added")},
)
case("guard_flipped", REGISTRY + "ON = False\nregister(1)\nif ON:\n    register(2)\n", GET, ("False", "True"))
case(
    "flag_at_import",
    REGISTRY + "ON = False\ndef start():\n    if ON:\n        register(2)\nregister(1)\nX = start()\n",
    GET,
    ("False", "True"),
)
case(
    "guarded_import",
    REGISTRY + "ON = False\nregister(1)\nif ON:\n    from . import dormant\n",
    GET,
    ("False", "True"),
    files={"pkg/dormant.py": PLUGIN.format("guarded_import")},
)
case(
    "shared_by_instances",
    f"{LOAD}class C:\n    seen = {{}}\n    def put(self):\n        self.seen['a'] = load()\nUNUSED = C().put()\n",
    "assert m.C().seen['a'] == 1",
    ONE,
)
case(
    "returned_registry",
    f"_ALL = {{}}\n{LOAD}def table():\n    return _ALL\ndef put():\n    found = table()\n"
    "    found['a'] = load()\nUNUSED = put()\n",
    "assert m._ALL['a'] == 1",
    ONE,
)
case(
    "imported_by_function",
    REGISTRY + "def start():\n    pass\nregister(1)\nX = start()\n",
    GET,
    ("    pass", "    from . import sleeper"),
    files={"pkg/sleeper.py": PLUGIN.format("imported_by_function")},
)
case(
    "metaclass",
    "ALL = []\nclass Meta(type):\n    def __init__(cls, *a):\n        ALL.append(cls)\n"
    "class Base(metaclass=Meta):\n    pass\nclass A(Base):\n    pass\n",
    "assert len(m.ALL) == 2",
    ("class A(Base)", "class B(Base):\n    pass\nclass A(Base)"),
)
case(
    "registered_docstring",
    REGISTRY + "@register\ndef a():\n    'one'\n",
    "import inspect\nassert inspect.getdoc(m.ALL[0]) == 'one'",
    ("one", "two"),
)
case(
    "class_hints",
    "class C:\n    n: int\n",
    "import typing\nassert typing.get_type_hints(m.C)['n'] is int",
    ("int", "str"),
)
case(
    "class_dict",
    "class C:\n    pass\n",
    "assert 'f' not in m.C.__dict__",
    ("    pass", "    def f(self):\n        pass"),
)
case(
    "import_order",
    "ALL = []\nimport pkg.first\nimport pkg.second\n",
    "assert m.ALL == ['first', 'second']",
    ("import pkg.first\nimport pkg.second", "import pkg.second\nimport pkg.first"),
    files={
        f"pkg/{name}.py": f"from pkg.import_order import ALL\nALL.append('{name}')\n" for name in ("first", "second")
    },
)
case(
    "library_changes_argument",
    f"import bisect\nALL = []\n{LOAD}def put():\n    bisect.insort(ALL, load())\nUNUSED = put()\n",
    "assert m.ALL == [1]",
    ONE,
)
case(
    "kept_argument",
    "app = {}\nclass Ext:\n    def __init__(self, app, n):\n        self.app = app\n"
    "        self.app['n'] = n\next = Ext(app, 1)\n",
    "assert m.app['n'] == 1",
    ("app, 1", "app, 2"),
)
case(
    "borrowed_submodule",
    "import wsgiref\nimport pkg.lender\ndef get():\n    return int(wsgiref.util.is_hop_by_hop('te'))\n",
    GET,
    {"pkg/lender.py": ""},
    files={"pkg/lender.py": "import wsgiref.util\n"},
)
case(
    "ignored_file",
    "import os\n",
    "assert not m.os.path.exists('local.log')",
    {"local.log": "", "pkg/ignored_file.py": "import os\n\n"},
)
case(
    "passed_on",
    f"TABLE = {{}}\n{LOAD}def put(d, v):\n    d['k'] = v\ndef start():\n    put(TABLE, load())\nUNUSED = start()\n",
    "assert m.TABLE['k'] == 1",
    ONE,
)
case("bound_method", "ALL = []\npush = ALL.append\npush(1)\n", "assert m.ALL == [1]", ("push(1)", "push(2)"))
case(
    "now_leaks", "X = 1\ndef f():\n    pass\n", "assert m.X == 1", ("    pass", "    global X\n    X = 2"), warm="m.f()"
)
case(
    "decorated_cache",
    "class Keep:\n    def __init__(self, f):\n        self.f, self.d = f, {}\n    def __call__(self):\n"
    f"        if not self.d:\n            self.d[0] = self.f()\n        return self.d[0]\n{LOAD}@Keep\n"
    "def get():\n    return load()\nUNUSED = get()\n",
    GET,
    ONE,
)
case(
    "extended_star",
    "from .settings import *\nAPPS += [1]\n",
    "from pkg import settings\nassert settings.APPS == [1]",
    ("[1]", "[2]"),
    files={"pkg/settings.py": "APPS = []\n"},
)
case(
    "context_variable",
    "import contextvars\nN = contextvars.ContextVar('n')\ntoken = N.set(1)\n",
    "assert m.N.get() == 1",
    ("set(1)", "set(2)"),
)
ABSTRACT = (
    "import abc\nclass A(abc.ABC):\n    @abc.abstractmethod\n    def f(self):\n        pass\n"
    "class B(A):\n    def f(self):\n        return 1\n"
)
case("abstract", ABSTRACT, "assert m.B()", ("    def f(self):\n        return 1", "    pass"))
case(
    "new_annotation", "class C:\n    a: int\n", "assert len(m.C.__annotations__) == 1", ("a: int", "a: int\n    b: int")
)
case(
    "script",
    "X = 1\n",
    "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'pkg.main'], check=True)",
    ("1", "2"),
    files={"pkg/main.py": "from pkg.script import X\nif __name__ == '__main__':\n    assert X == 1\n"},
)
SUBCLASS = ("class A(Base)", "class B(Base):\n    pass\nclass A(Base)")
case(
    "subclasses",
    "class Base:\n    pass\nclass A(Base):\n    pass\n",
    "assert len(m.Base.__subclasses__()) == 1",
    SUBCLASS,
)
case(
    "init_subclass",
    "ALL = []\nclass Base:\n    def __init_subclass__(cls):\n        ALL.append(cls)\nclass A(Base):\n    pass\n",
    "assert len(m.ALL) == 1",
    SUBCLASS,
)
case("docstring", "def f():\n    'one'\n", "import inspect\nassert inspect.getdoc(m.f) == 'one'", ("one", "two"))
case(
    "annotation",
    "def f(x: int):\n    pass\n",
    "import typing\nassert typing.get_type_hints(m.f) == {'x': int}",
    ("int", "str"),
)
case(
    "doctested",
    "def f():\n    '''\n    >>> 1\n    1\n    '''\n",
    "import doctest\nassert not doctest.testmod(m).failed",
    (">>> 1", ">>> 2"),
)
case(
    "source_text",
    "def f():\n    pass  # one\n",
    "import inspect\nassert 'one' in inspect.getsource(m.f)",
    ("one", "two"),
    warm="import inspect\ninspect.getsource(m.f)",
)

case(
    "data",
    "def get():\n    return int(open('data/one.txt').read())\n",
    GET,
    {"data/one.txt": "2"},
    files={"data/one.txt": "1"},
)
case(
    "data_at_import",
    "X = int(open('data/x.txt').read())\n",
    "assert m.X == 1",
    {"data/x.txt": "2"},
    files={"data/x.txt": "1"},
)
case(
    "listing",
    "import glob\ndef get():\n    return len(glob.glob('golden/*'))\n",
    GET,
    {"golden/b": ""},
    files={"golden/a": ""},
)
case(
    "existence",
    "import pathlib\ndef get():\n    return 1 + pathlib.Path('data/flag').exists()\n",
    GET,
    {"data/flag": ""},
)
case(
    "native_read",
    "import ctypes\ndef get():\n    c = ctypes.CDLL(None)\n    b = ctypes.create_string_buffer(1)\n"
    "    c.read(c.open(b'data/nat' + b'ive', 0), b, 1)\n    return int(b.value)\n",
    GET,
    {"data/native": "2"},
    warm="open('data/native').close()",
    files={"data/native": "1"},
)
if sys.platform != "linux":
    del EDITS["native_read"]
case(
    "thread",
    LOAD,
    "from concurrent.futures import ThreadPoolExecutor\n"
    "assert ThreadPoolExecutor().submit(lambda: m.load()).result() == 1",
    ONE,
)
case("generator", f"{LOAD}def all():\n    yield load()\n", "assert next(m.all()) == 1", ONE)
case(
    "coroutine", f"{LOAD}async def get():\n    return load()\n", "import asyncio\nassert asyncio.run(m.get()) == 1", ONE
)
CHILD = (
    "import subprocess, sys\n"
    "subprocess.run([sys.executable, '-c', 'from pkg.{} import load; assert load() == 1'], check=True)"
)
case("child", LOAD, CHILD.format("child"), ONE)
case(
    "forked",
    LOAD,
    "import os\nif not (pid := os.fork()):\n    os._exit(m.load())\nassert os.waitpid(pid, 0)[1] == 256",
    ONE,
)
case("hidden_child", LOAD, CHILD.format("hidden_child").replace("check=True", "check=True, env={}"), ONE)
case(
    "program",
    "",
    "import os\nassert not os.system('grep -q 1 data/shell')",
    {"data/shell": "2"},
    warm="open('data/shell').close()",
    files={"data/shell": "1"},
)

case("own_body", "", "assert 1", {"tests/test_own_body.py": ("assert 1", "assert 0")})
AUTOUSE = "import pytest\n@pytest.fixture(autouse=True)\ndef broken():\n    assert 0\n"
case("autouse", "", "pass", {"tests/test_autouse.py": ("import pytest\n", AUTOUSE)})
case(
    "marked",
    "",
    "pass",
    {"tests/test_marked.py": ("import pytest\n", "import pytest\npytestmark = pytest.mark.xfail(strict=True)\n")},
)
case(
    "conftest_fixture",
    "",
    "assert value == 1",
    {"tests/conftest.py": ONE},
    head="@pytest.fixture\ndef value(shared):\n    return shared",
    files={"tests/conftest.py": "import pytest\n@pytest.fixture\ndef shared():\n    return 1\n"},
)
case(
    "overridden_fixture",
    "",
    "assert value.exists()",
    {
        "tests/test_overridden_fixture.py": (
            "import pytest\n",
            "import pytest\n@pytest.fixture\ndef tmp_path():\n    pass\n",
        )
    },
    head="@pytest.fixture\ndef value(tmp_path):\n    return tmp_path",
)
