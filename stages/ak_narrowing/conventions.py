"""What pytest finds by name, with nothing to mention it: tests, fixtures and hooks."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.outline import Kind, Statement
from ak_pytest.notes import FIXTURE

if TYPE_CHECKING:
    from ak_narrowing.spread import Spread

_FILE_HOOKS = (
    "pytest_",
    "pytestmark",
    "setup",
    "teardown",
    "setUp",
    "tearDown",
    "__test__",
    "__getattr__",
    "__dir__",
    "*",
)


def taint_for_pytest(spread: Spread, file: str, statement: Statement, name: str, cause: Cause) -> None:
    """pytest finds tests, fixtures and hooks by name, and nothing mentions them."""
    test_file = spread.recorded.test_paths.get(file)
    is_conftest = os.path.basename(file) == "conftest.py"
    origins = [statement]
    if (test_file or is_conftest) and statement.target:
        found = list(spread.resolver.resolve(file, statement.target))
        origins += [origin for _, _, origin in found if origin]
        taken = statement.kind & Kind.IMPORT and "/" in statement.target and not cause.steps
        library = any(not home and not spread.resolver.is_standard(word) for home, word, _ in found)
        unused = not (
            spread.recorded.module(file).outline.mentions(name) or spread.resolver.outline(file).mentions(name)
        )
        if taken and library and unused:  # Perhaps a fixture that applies itself.
            name = "*"
    kind = Kind(0)
    for origin in origins:
        kind |= origin.kind
        if (
            origin.kind & Kind.FIXTURE
            or not origin.kind & (Kind.IMPORT | Kind.CLASS | Kind.DEF)
            or origin.kind & Kind.OPEN
        ):
            within = spread.recorded.tests_in(test_file) if test_file else -1
            for each in sorted({name, *origin.binds}) if test_file or is_conftest or origin.kind & Kind.FIXTURE else ():
                spread.hit(
                    spread.recorded.tests_with(FIXTURE + each) & within, cause, cause.phrase("uses the fixture", each)
                )
                if origin.kind & Kind.FIXTURE and not test_file and not spread.parent and spread.once("fixture", each):
                    for path, ids in spread.recorded.test_paths.items():
                        if spread.recorded.tests_in(ids) & spread.recorded.tests_with(FIXTURE + each):
                            spread.recollect.setdefault(path, cause)
    if spread.parent:
        return
    if test_file:
        if kind & Kind.AUTOUSE or name.startswith(_FILE_HOOKS):
            spread.test_file(file, cause, cause.phrase("its file has", name))
        elif not (statement.kind & Kind.IMPORT and cause.steps) or name.lower().startswith("test"):
            spread.recollect.setdefault(file, cause)
    if name == "pytest_plugins" or (
        not test_file
        and (
            kind & Kind.AUTOUSE
            or name.startswith("pytest_")
            or (is_conftest and name.startswith(("collect_ignore", "*")))
        )
        and not (statement.kind & Kind.IMPORT and name in spread.resolver.foreign)
    ):
        raise Whole(cause.phrase("every test is subject to", name))
