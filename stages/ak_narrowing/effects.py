"""State that a statement changes as it runs, besides the names that it binds: registries, caches, settings."""

from __future__ import annotations

import builtins
import re
from typing import TYPE_CHECKING

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.outline import ARGUMENT, CALLED, OWN_STATE, Kind, Statement, plain_name, top_name
from ak_pytest.notes import CALL

if TYPE_CHECKING:
    from ak_narrowing.resolver import Resolver
    from ak_narrowing.spread import Spread

_MODEL_BASES = ("Base", "Model", "SQLModel", "DeclarativeBase")
_NEAR = 2
_IMMUTABLE = re.compile(r"(^|/)(compile|TypeVar|NewType|frozenset|object|namedtuple|getLogger|str|int|float|bool)$")


def taint_effects(spread: Spread, file: str, statement: Statement, cause: Cause, ran: list[str], new: bool) -> None:
    """Taint the state that a statement changes besides the names that it binds."""
    further = cause.further()
    if statement.bases:
        _taint_bases(spread, file, statement, further)
    for reference in statement.writes:
        taint_reference(spread, file, reference, further)
    # It may take another path now, so what it could call counts beside what it did call.
    functions = functions_in(ran)
    calls = [(file, call) for call in statement.calls if not statement.kind & Kind.IMPORT]
    possible = spread.resolver.callees(calls, functions) - functions
    # Far from the change, a path that was never taken is not reason enough to run the whole group.
    near = bool(new or cause.steps <= _NEAR or statement.kind & Kind.GUARDED)
    changes_objects = taint_retained(spread, functions, further) | taint_retained(spread, possible, further, near)
    acts = (statement.writes or statement.kind & Kind.OPEN) and not statement.kind & (Kind.DEF | Kind.CLASS)
    if changes_objects or acts:
        _taint_objects(spread, file, statement.mentions, further)
    # A decorator that we cannot read may keep the function in its argument, as `@receiver(signal)` does.
    if changes_objects or (statement.kind & Kind.OPEN and not functions):
        for reference in statement.passed:
            taint_reference(spread, file, reference, further, data_only=True)
    if statement.kind & Kind.IMPORT and cause.steps and (not statement.target or statement.kind & Kind.GUARDED):
        spread.conditional_imports.append((statement, cause))


def reaches_others(resolver: Resolver, file: str, statement: Statement, ran: list[str]) -> list[str]:
    """The writes by which a statement was seen to change the state of other modules."""
    outside = ((resolver.outline(home).functions.get(name)) for home, name in sorted(functions_in(ran)) if home != file)
    writes = [each for function in outside if function for each in function.writes]
    if ARGUMENT in writes and not any(each.startswith(">") for each in statement.passed):
        writes = [each for each in writes if each != ARGUMENT]
    return writes + [each for each in statement.writes if each.startswith(">")]


def _taint_bases(spread: Spread, file: str, statement: Statement, cause: Cause) -> None:
    spread.exact("@__subclasses__", cause)
    spread.exact(".__subclasses__", cause)
    for home, name in model_bases(spread.resolver, file, statement) if cause.steps <= _NEAR else ():
        spread.name(home, name, cause)


def model_bases(resolver: Resolver, file: str, header: Statement) -> list[tuple[str, str]]:
    """The base of an ORM's models keeps them all."""
    ancestors = resolver.ancestors(file, header)[1:]
    return [
        (home, name)
        for home, name, origin in ancestors
        if origin and name.endswith(_MODEL_BASES) and _from_library(resolver, origin)
    ]


def _taint_objects(spread: Spread, file: str, words: frozenset[str], cause: Cause) -> None:
    """Something changed an object that it was handed, which may be any that this code names, or one inside those."""
    for word in sorted(words):
        if (word.isidentifier() or (":" in word and word[0] != "!")) and spread.once("object", file, word):
            for home, name, origin in spread.resolver.resolve(
                file, ">" + word.replace(":", "/") if ":" in word else word
            ):
                if origin and origin.kind & Kind.DEF and _is_instance(spread, home, origin):
                    spread.name(home, name, cause)
                if origin is None or origin.kind & (Kind.DEF | Kind.CLASS | Kind.CONSTANT):
                    continue
                if not origin.calls or not all(_IMMUTABLE.search(call) for call in origin.calls):
                    spread.name(home, name, cause)
                    _taint_objects(spread, home, origin.mentions, cause)


def _is_instance(spread: Spread, file: str, definition: Statement) -> bool:
    """A function that a class decorates is an instance of that class."""
    makers = (maker for call in definition.calls for _, _, maker in spread.resolver.resolve(file, call))
    return any(maker and maker.kind & Kind.CLASS for maker in makers)


def _from_library(resolver: Resolver, statement: Statement) -> bool:
    calls = [call for call in statement.calls if call.startswith(">!") and not resolver.is_standard(call)]
    return any(not statement.kind & Kind.CLASS or call.endswith(_MODEL_BASES) for call in calls)


def taint_retained(
    spread: Spread,
    functions: set[tuple[str, str]],
    cause: Cause,
    libraries: bool = True,
) -> bool:
    """Taint what functions that ran at import may have left behind. True if they change objects handed to them."""
    changes_objects, mentions = False, []
    for file, name in sorted(functions):
        outlines = [spread.resolver.outline(file)]
        outlines += [spread.recorded.module(file).outline] if file in spread.recorded.stored.modules else []
        writes = {each for outline in outlines if name in outline.functions for each in outline.functions[name].writes}
        changes_objects |= any(each == ARGUMENT or each.startswith(".") for each in writes)
        mentions += [(file, outline.functions[name].mentions) for outline in outlines if name in outline.functions]
        if not spread.once("retained", file, name, libraries):
            continue
        now, before = (
            outline.functions[name].mentions if name in outline.functions else frozenset()
            for outline in (outlines[0], outlines[-1])
        )
        if loads := [f">{word[1:]}" for word in sorted(now ^ before) if word.startswith("=")]:
            imports = Statement("", Kind.IMPORT | Kind.GUARDED, 0, 0, [], frozenset(), calls=loads)
            spread.conditional_imports.append((imports, cause))
        for reference in sorted(writes - {ARGUMENT}):
            if reference == OWN_STATE:
                for other in outlines[-1].functions:
                    if other.startswith(name.rpartition(".")[0] + ".") or other == name:
                        spread.function(file, other, cause)
            elif reference.startswith(("@", ".")):
                if reference[0] == "@" or is_class_state(spread.resolver, file, name, reference[1:]):
                    spread.attribute(reference[1:], cause)
            elif libraries or not reference.startswith(">!"):
                taint_reference(spread, file, reference, cause)
        own = plain_name(name).rpartition(".")[2]
        for statement in outlines[-1].statements:
            if statement.kind & Kind.CACHES and (own in statement.binds or own in statement.mentions):
                spread.statement(file, statement, cause)
    for file, words in mentions if changes_objects else ():
        _taint_objects(spread, file, words, cause)
    return changes_objects


def is_class_state(resolver: Resolver, file: str, method: str, attribute: str) -> bool:
    """Whether `self.attribute` may be a container that all instances share."""
    headers = resolver.outline(file).binding(top_name(method))
    family = [each for header in headers for each in resolver.ancestors(file, header) if each[2]]
    return any(
        not statement.kind & (Kind.DEF | Kind.CONSTANT)
        for home, name, _ in family
        for statement in resolver.outline(home).binding(attribute, name)
    )


def taint_reference(spread: Spread, file: str, reference: str, cause: Cause, data_only: bool = False) -> None:
    if not spread.once("mutate", file, reference, data_only):
        return
    called, reference = reference.endswith(CALLED), reference.removesuffix(CALLED)
    found = list(spread.resolver.resolve(file, reference))
    if reference.startswith(">") and not found and not data_only:  # A name that the module does not define.
        *module, name = reference[1:].split("/")
        found = [(home, name, None) for home in spread.resolver.files_of(module)] if module else []
    for home, name, origin in found:
        is_signal = not home and "signal" in name and not spread.resolver.is_standard(name)
        if data_only and (origin is None or origin.kind & Kind.DEF) and not is_signal:
            continue
        if home and not name and called:
            continue  # A function of one of the project's modules, whose own writes are followed.
        if not home or not name or (origin and origin.kind & Kind.SHARED and not data_only):
            state = reference.lstrip(">!").replace("/", ".") or "global state"
            raise Whole(f"{cause.what} changed, and through it what {file} does to {state} at import")
        spread.name(home, name, cause)
        if origin and origin.kind & Kind.DEF:  # It may return a global, and the caller changed that.
            outline = spread.resolver.outline(home)
            for word in sorted(outline.functions[name].mentions) if name in outline.functions else ():
                if any(not each.kind & (Kind.DEF | Kind.CLASS | Kind.IMPORT) for each in outline.binding(word)):
                    spread.name(home, word, cause)
        elif origin and origin.kind & Kind.CLASS:
            for attribute in reference.rpartition(name)[2].split("/")[1:2]:
                spread.attribute(attribute, cause)
    root = reference.partition("/")[0]
    if not reference.startswith(">") and not data_only and (found or not hasattr(builtins, root)):
        spread.name(file, root, cause)


def taint_new_writes(spread: Spread, file: str, references: set[str], cause: Cause) -> None:
    """A function now changes a global, which tests that run after it may read."""
    for reference in sorted(references):
        if reference[0] not in "().@" and not reference.startswith(">!"):
            taint_reference(spread, file, reference, cause.further(), data_only=True)


def functions_in(keys: list[str]) -> set[tuple[str, str]]:
    return {(key.split("\0")[1], key.split("\0")[2]) for key in keys if key.startswith(CALL)}
