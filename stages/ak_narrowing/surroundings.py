"""Test files that others rely on being collected, because what they import adds to a shared registry.

Without them, a test that loops over the registry would pass over nothing.
"""

import os
import re
from pathlib import Path

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.effects import taint_additions, taint_bases
from ak_narrowing.impact_map import UNKNOWN_IMPORTER, ImpactMap, Packed, pack
from ak_narrowing.outline import Kind, module_name
from ak_narrowing.resolver import Resolver
from ak_narrowing.spread import Spread

# pytest undoes warning filters after collection, and each file that needs a longer sys.path sees to it.
_LIBRARY_STATE = re.compile(">!(?!$|sys/path|warnings)")


def reliances(root: Path, recorded: ImpactMap) -> dict[str, Packed]:
    """For each such file, the tests that can see what its collection adds."""
    resolver, found = Resolver(root, recorded, recorded.stored.source), dict[str, int]()
    with_package = _loaded_with_their_packages(resolver)
    for file in recorded.stored.modules:
        importer = recorded.module(file).importer
        if importer and file not in with_package and (tests := _observers(resolver, file)):
            for test_file in _collected_for(recorded, file, importer):
                found[test_file] = found.get(test_file, 0) | tests & ~recorded.tests_in(test_file)
    return {file: pack(tests) for file, tests in found.items() if tests}


def _observers(resolver: Resolver, file: str) -> int:
    module, spread = resolver.recorded.module(file), Spread(resolver)
    spread.has_effects = False
    try:
        for statement in module.outline.statements:
            if any(map(_LIBRARY_STATE.match, statement.writes)):
                raise Whole
            taint_additions(spread, file, statement, module.ran.get(statement.digest, []), Cause(file))
            if any(base.startswith(">") and not base.startswith(">!") for base in statement.bases):
                taint_bases(spread, file, statement, Cause(file))
        spread.run()
    except Whole:
        return (1 << len(resolver.recorded.tests)) - 1
    tests = 0
    for _, _, hit in spread.hits:
        tests |= hit
    return tests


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
