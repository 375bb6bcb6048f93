"""Test files that others rely on being collected, because what they import adds to a shared registry.

Without them, a test that loops over the registry would pass over nothing.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.effects import functions_in, is_class_state, model_bases, taint_reference
from ak_narrowing.impact_map import UNKNOWN_IMPORTER, ImpactMap, Packed, pack
from ak_narrowing.outline import ANYTHING, Kind, Statement, module_name
from ak_narrowing.resolver import Resolver
from ak_narrowing.spread import Spread

State = tuple[str, str]  # A file, and a reference from there.
_MOST_SPREADS = 20
# pytest undoes warning filters after collection, and each file that needs a longer sys.path sees to it.
_LIBRARY_STATE = re.compile(">!(?!$|sys/path|warnings)")


def reliances(root: Path, recorded: ImpactMap) -> dict[str, Packed]:
    """For each such file, the tests that can see what its collection adds."""
    resolver, states = Resolver(root, recorded, recorded.stored.source), dict[str, frozenset[State]]()
    with_package = _loaded_with_their_packages(resolver)
    for file in recorded.stored.modules:
        module = recorded.module(file)
        if module.importer and file not in with_package:
            added = {
                state
                for statement in module.outline.statements
                for state in _added_to(resolver, file, statement, module.ran.get(statement.digest, []))
            }
            for test_file in _collected_for(recorded, file, module.importer) if added else ():
                states[test_file] = states.get(test_file, frozenset()) | added
    # The commonest sets of state are followed one by one and the rest together, which only finds more observers.
    distinct = [each for each, _ in Counter(states.values()).most_common()]
    observers = {each: _observers(resolver, each) for each in distinct[:_MOST_SPREADS]}
    rest = _observers(resolver, frozenset().union(*distinct[_MOST_SPREADS:]))
    found = {file: observers.get(each, rest) & ~recorded.tests_in(file) for file, each in states.items()}
    return {file: pack(tests) for file, tests in found.items() if tests}


def _observers(resolver: Resolver, states: frozenset[State]) -> int:
    spread = Spread(resolver)
    spread.has_effects = False
    try:
        for file, reference in sorted(states):
            if reference.startswith("@"):
                spread.attribute(reference[1:], Cause(reference))
            else:
                taint_reference(spread, file, reference, Cause(reference))
        spread.run()
    except Whole:
        return (1 << len(resolver.recorded.tests)) - 1
    return reduce(or_, (tests for _, _, tests in spread.hits), 0)


def _added_to(resolver: Resolver, file: str, statement: Statement, ran: list[str]) -> Iterator[State]:
    """The state of other modules that a statement was seen to change."""
    if any(map(_LIBRARY_STATE.match, statement.writes)):
        yield "", ANYTHING
    if any(map(_is_imported, statement.bases)):
        yield "", "@__subclasses__"
        yield from model_bases(resolver, file, statement)
    named = [(file, each) for each in statement.writes if _is_imported(each)]
    for home, name in functions_in(ran):
        function = resolver.outline(home).functions.get(name)
        for each in function.writes if function and home != file else ():
            shared = each.startswith(".") and is_class_state(resolver, home, name, each[1:])
            named.append((home, f"@{each[1:]}" if shared else each))
    for home, reference in named:
        if reference[0] not in "()." and not reference.startswith(">!"):
            yield "" if reference[0] in "@>" else home, reference
    if any(reference[0] in "(." for _, reference in named):
        for reference in filter(_is_imported, statement.passed + statement.calls):
            for home, name, origin in resolver.resolve(file, reference):
                if origin and not origin.kind & (Kind.DEF | Kind.CLASS | Kind.CONSTANT):
                    yield home, name


def _is_imported(reference: str) -> bool:
    return reference.startswith(">") and not reference.startswith(">!")


def _collected_for(recorded: ImpactMap, file: str, importer: str) -> list[str]:
    if importer.endswith("/"):  # A conftest.py is loaded on the way to any test file beneath it.
        return [each for each in recorded.stored.test_files if each.startswith(importer)][:1]
    if importer != UNKNOWN_IMPORTER and importer in recorded.stored.test_files:
        return [importer]
    importers = [file]
    for each in importers:
        importers += [other for other in recorded.modules_with(f"={module_name(each)}") if other not in importers]
    return [recorded.test_paths[each] for each in importers if each in recorded.test_paths]


def _loaded_with_their_packages(resolver: Resolver) -> set[str]:
    """Modules that importing their top package always loads, and whose effects are there for all who use it."""
    modules, found = resolver.recorded.stored.modules, set()
    for top in modules:
        folder, name = os.path.split(top)
        if name != "__init__.py" or os.path.join(os.path.dirname(folder), name) in modules:
            continue
        pending = [top]
        while pending:
            found.add(file := pending.pop())
            for statement in resolver.outline(file).statements:
                if statement.kind & Kind.IMPORT and "TYPE_CHECKING" not in str(statement.mentions):
                    loaded = resolver.loaded_by(statement) - found
                    pending += [each for each in loaded if each in modules and each.startswith(f"{folder}/")]
    return found
