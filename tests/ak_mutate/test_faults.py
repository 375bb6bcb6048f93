import ast
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

import msgspec
import pytest

from ak_documents.manifest import Manifest
from ak_manifest.project import Project
from ak_mutate.faults import faults
from ak_mutate.python_faults import python_faults
from checkout import PROJECT, group, manifest


def faulty(source):
    return sorted(text for _, text in python_faults(source.encode(), Random(0)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a * (b < c)", ["(a + (b < c))", "a * ((b >= c))"]),
        ("x = a and b  # kept", ["x = (a or b)  # kept"]),
        ("é = f(é, True)\r\ny = 2\r\n", ["é = f(é, False)\r\ny = 2\r\n", "é = f(é, True)\r\ny = 3\r\n"]),
        ("\ufeff\x0c\nx = 'a'", ["\x0c\nx = 'aX'"]),
        ("def f(a: L[1]) -> 'T':\n 'doc'\n return a", ["def f(a: L[1]) -> 'T':\n 'doc'\n return None"]),
        ("if a: pass", ["if (not a): pass"]),
        ("if TYPE_CHECKING: x = 1\nif __name__ == '__main__': y = 2\nz = f'{a + b}'", []),
        ("print 'two'", []),
    ],
)
def test_a_python_fault_changes_one_expression(source, expected):
    assert faulty(source) == sorted(expected)


def test_every_fault_in_real_code_compiles_and_differs():
    source = (PROJECT / "stages/ak_core/terminal.py").read_text()
    texts = faulty(source)
    assert len(texts) > 20
    for text in texts:
        compile(text, "faulty", "exec")
        assert ast.dump(ast.parse(text)) != ast.dump(ast.parse(source))


def drawn(files, seed=0):
    rules = manifest(group("big"), group("small"), allowlist=["docs", ".*"])
    return faults(Project(Path(), msgspec.convert(rules, Manifest)), files, files.get, seed)


def test_faults_are_spread_evenly_and_depend_on_the_seed_alone():
    code = b"x = [1, 2, 3, 4, 5, 6]"
    files = {f"big/{number}.py": code for number in range(50)} | {"small/a.py": code, "unknown.py": code}
    files |= {f"docs/{number}.md": b"" for number in range(9)}
    first = list(islice(drawn(files), 15))
    assert Counter(fault.path.split("/")[0] for fault in first) == {"big": 5, "small": 5, "docs": 5}
    assert first == list(islice(drawn(dict(reversed(files.items()))), 15))
    assert first != list(islice(drawn(files, seed=1), 15))


def test_other_files_are_broken_once_and_settings_never():
    files = {"big/a.png": b"\xff", "big/b.py": b"\xff", "small/run": b"#!/bin/sh\ntrue\n"}
    found = sorted(drawn(files | {".gitignore": b"", ".agentkit/policy.json": b""}))
    assert [fault.path for fault in found] == list(files)
    assert found[2].text.startswith("#!/bin/sh\n)")
