"""The short cut through tracebacks finds the statements that pytest finds."""

import ast
import inspect
import subprocess
import textwrap

import pytest
from _pytest._code.source import Source, getstatementrange_ast

import ak_pytest.selection
from ak_pytest.tracebacks import definition
from narrowed import PYTEST, QUICK, suite

AWKWARD = '''
@staticmethod
def first(
    a,
):
    text = """
def inside(): pass
"""
    call(
        1,
    )
    # A comment.
if True:
    def second():
        try:
            pass
        finally:
            return [
    1]
else:
    class Third:
        def method(self): return 1
        size = 2
def last():
    def inner():
        pass
    return inner(
    )
'''


@pytest.mark.parametrize("text", [AWKWARD, *map(inspect.getsource, [ak_pytest.selection, textwrap])], ids=range(3))
def test_every_line_of_a_function_ends_where_pytest_ends_it(text):
    source, whole, compared = Source(text), ast.parse(text), 0
    for function in (node for node in ast.walk(whole) if isinstance(node, ast.FunctionDef)):
        first = min(node.lineno for node in [function, *function.decorator_list]) - 1
        for line in range(function.body[0].lineno - 1, function.end_lineno):
            try:
                tree = definition(source.lines, first, line)
            except SyntaxError:
                continue
            ours, theirs = (getstatementrange_ast(line, source, astnode=each)[1:] for each in (tree, whole))
            assert ours == theirs
            compared += 1
    assert compared > 10


def test_the_report_of_a_failure_is_that_of_plain_pytest(repo):
    library = (
        "class Box:\n    def open(self):\n        return (lambda: divmod(\n            1, 0\n        ))()\n\nX = 1\n"
    )
    test = "import lib\n\n\ndef test_open():\n    assert lib.Box().open(\n    )\n\n\ndef test_more():\n    pass\n"
    repo.commit(suite({"lib.py": library, "test_lib.py": test}))
    plain = subprocess.run([*PYTEST, "-x"], cwd=repo.root, env=QUICK, capture_output=True, text=True, check=False)
    ours = repo.run("ak", "test", "optimize", "--all", "--run", "--fail-fast")

    def frames(output):
        return [line for line in output.splitlines() if line.startswith(("> ", "E ", "    ")) and "0x" not in line]

    assert "\n".join(frames(plain.stdout)) in "\n".join(frames(ours.err))
    assert "return (lambda: divmod(" in "".join(frames(ours.err))
