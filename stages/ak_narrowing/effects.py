"""State that a statement changes as it runs, besides the names that it binds: registries, caches, settings."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from ak_narrowing.cause import Cause, Whole
from ak_narrowing.outline import ARGUMENT, CALLED, OWN_STATE, Kind, Statement, plain_name, top_name
from ak_pytest.notes import CALL

if TYPE_CHECKING:
    from ak_narrowing.spread import Spread

_MODEL_BASES = ("Base", "Model", "SQLModel", "DeclarativeBase")
_NEAR = 2


def taint_effects(spread: Spread, file: str, statement: Statement, cause: Cause, ran: list[str], new: bool) -> None:
    """Taint the state that a statement changes besides the names that it binds."""
    further = cause.further()
    for reference in statement.writes:
        _mutate(spread, file, reference, further)
    # It may take another path now, so what it could call counts beside what it did call.
    functions = functions_in(ran)
    calls = [(file, call) for call in statement.calls if not statement.kind & Kind.IMPORT]
    functions |= spread.resolver.callees(calls, functions)
    mentions = [(file, statement.mentions)]
    changes_arguments = taint_retained(spread, functions_in(ran), further, mentions)
    # Far from the change, a path that was never taken is not reason enough to run the whole group.
    near = new or cause.steps <= _NEAR or statement.kind & Kind.GUARDED
    changes_arguments |= taint_retained(spread, functions - functions_in(ran), further, mentions, libraries=bool(near))
    if statement.kind & Kind.IMPORT and cause.steps and (not statement.target or statement.kind & Kind.GUARDED):
        spread.conditional_imports.append((statement, cause))
    # A decorator that we cannot read may keep the function in its argument, as `@receiver(signal)` does.
    unread = statement.kind & Kind.OPEN and not functions
    for reference in statement.passed if changes_arguments or unread else ():
        _mutate(spread, file, reference, further, data_only=True)
    if statement.bases:
        spread.exact("@__subclasses__", further)
        spread.exact(".__subclasses__", further)
        if new or not cause.steps or cause.steps == 1:
            for home, name, origin in spread.resolver.ancestors(file, statement)[1:]:
                # The base of an ORM's models keeps them all.
                if origin and name.endswith(_MODEL_BASES) and _from_library(spread, home, origin):
                    spread.name(home, name, further)


def _from_library(spread: Spread, file: str, statement: Statement) -> bool:
    calls = [call for call in statement.calls if call.startswith(">!") and not spread.resolver.is_standard(call)]
    return any(not statement.kind & Kind.CLASS or call.endswith(_MODEL_BASES) for call in calls)


def taint_retained(
    spread: Spread,
    functions: set[tuple[str, str]],
    cause: Cause,
    mentions: list[tuple[str, frozenset[str]]],
    libraries: bool = True,
) -> bool:
    """Taint what functions that ran at import may have left behind. True if they change their arguments."""
    changes_arguments = changes_instances = False
    for file, name in sorted(functions):
        outlines = [spread.resolver.outline(file)]
        outlines += [spread.recorded.module(file).outline] if file in spread.recorded.stored.modules else []
        writes = {each for outline in outlines if name in outline.functions for each in outline.functions[name].writes}
        changes_arguments |= ARGUMENT in writes
        changes_instances |= any(each.startswith(".") for each in writes)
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
                if reference[0] == "@" or _is_class_state(spread, file, name, reference[1:]):
                    spread.attribute(reference[1:], cause)
            elif libraries or not reference.startswith(">!"):
                _mutate(spread, file, reference, cause)
        own = plain_name(name).rpartition(".")[2]
        for statement in outlines[-1].statements:
            if statement.kind & Kind.CACHES and (own in statement.binds or own in statement.mentions):
                spread.statement(file, statement, cause)
    for file, words in mentions if changes_instances else ():
        _taint_instances(spread, file, words, cause)
    return changes_arguments


def _is_class_state(spread: Spread, file: str, method: str, attribute: str) -> bool:
    """Whether `self.attribute` may be a container that all instances share."""
    headers = spread.resolver.outline(file).binding(top_name(method))
    family = [each for header in headers for each in spread.resolver.ancestors(file, header) if each[2]]
    return any(
        not statement.kind & (Kind.DEF | Kind.CONSTANT)
        for home, name, _ in family
        for statement in spread.resolver.outline(home).binding(attribute, name)
    )


def _taint_instances(spread: Spread, file: str, words: frozenset[str], cause: Cause) -> None:
    """A method changed its instance, which may be any of the project's objects that this code names."""
    for word in sorted(words):
        if (word.isidentifier() or ":" in word) and spread.once("instance", file, word):
            reference = ">" + word.replace(":", "/") if ":" in word else word
            for home, name, origin in spread.resolver.resolve(file, reference):
                calls = origin.calls if origin and not origin.kind & (Kind.DEF | Kind.CLASS) else []
                makers = (maker for call in calls for _, _, maker in spread.resolver.resolve(home, call))
                if any(maker and maker is not origin for maker in makers):
                    spread.name(home, name, cause)


def _mutate(spread: Spread, file: str, reference: str, cause: Cause, data_only: bool = False) -> None:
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


def functions_in(keys: list[str]) -> set[tuple[str, str]]:
    return {(key.split("\0")[1], key.split("\0")[2]) for key in keys if key.startswith(CALL)}
