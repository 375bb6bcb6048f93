"""What a change inside a class body reaches: one name if that can be shown, otherwise the whole class."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ak_narrowing.cause import Cause
from ak_narrowing.outline import Kind, Statement, module_name, plain_name, top_name
from ak_pytest.notes import MEMBER, MEMBERS

if TYPE_CHECKING:
    from ak_narrowing.spread import Spread

# Methods that C code looks for on objects that it is handed.
_PROTOCOL = re.compile(
    "keys|items|values|get|read|readinto|readline|write|flush|close|fileno|seek|tell|send|"
    "throw|append|extend|add|update|copy|find_spec|persistent_id|mro|step|finalize"
)


_FOR_PYTEST = ("test", "setup", "teardown", "pytest")


def taint_member(spread: Spread, file: str, statement: Statement, cause: Cause, new: bool) -> None:
    if file not in spread.recorded.stored.modules:
        return
    outline, headers = spread.recorded.module(file).outline, class_headers(spread, file, statement.scope)
    if not outline.binding(top_name(statement.scope)):
        return  # The class is new, and has been tainted as a whole.
    name = statement.binds[0] if len(statement.binds) == 1 else "__"
    heirs = [each for header in headers for each in spread.resolver.descendants(file, header)]
    test_files = [home for home, _ in heirs if home in spread.recorded.test_paths]
    # A class that is imported elsewhere may be collected there.
    stays_home = not any(spread.recorded.modules_with(f"={module_name(home)}") for home, _ in heirs)
    is_method = statement.kind & Kind.DEF and not statement.kind & (Kind.OPEN | Kind.FIXTURE)
    for function in outline.functions:
        if plain_name(function) == f"{statement.scope}.{name}":
            spread.function(file, function, cause)
    for sibling in outline.statements:
        if sibling.scope == statement.scope and name in sibling.mentions:
            spread.statement(file, sibling, cause.further())
    if is_method and name.startswith("test") and test_files and stays_home:
        for home in test_files:
            tests = spread.recorded.tests_in(spread.recorded.test_paths[home]) & spread.recorded.tests_with(
                MEMBER + name
            )
            spread.hit(tests, cause, cause.phrase("is", name))
            spread.recollect.setdefault(home, cause)
        spread.exact(f"@{name}", cause)
        return
    by_name = is_method or (new and not outline.binding(name, statement.scope))
    by_name = by_name and not statement.kind & Kind.FIXTURE and not name.lower().startswith(_FOR_PYTEST)
    by_name = by_name and not any(
        f"::{heir.binds[0]}::" in spread.recorded.stored.tests for home, heir in heirs if home in test_files
    )
    by_name = by_name and not name.startswith("__") and not _PROTOCOL.fullmatch(name) and not spread.parent
    if by_name and headers and not any(spread.resolver.is_open(file, header) for header in headers):
        spread.attribute(name, cause)
        spread.namespaces.statement(file, statement, cause)
        if not is_method:  # It may be among the class's annotations.
            spread.annotations.statement(file, statement, cause)
        for _, heir in heirs:
            spread.key(MEMBERS + heir.binds[0], cause.further(), "lists the members of", heir.binds[0])
        return
    for method in outline.functions.values():  # Not needed for safety: these tests go first.
        if f"@{name}" in method.mentions and top_name(method.name) == top_name(statement.scope):
            spread.function(file, method.name, cause)
    for header in outline.binding(top_name(statement.scope)):
        spread.statement(file, header, cause.further())


def class_headers(spread: Spread, file: str, scope: str) -> list[Statement]:
    """The statements that define a class, as recorded or else as they are now."""
    outer, _, name = scope.rpartition(".")
    old = spread.recorded.module(file).outline.binding(name, outer) if file in spread.recorded.stored.modules else []
    return [each for each in old or spread.resolver.outline(file).binding(name, outer) if each.kind & Kind.CLASS]
