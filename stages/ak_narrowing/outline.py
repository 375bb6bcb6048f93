"""What the map keeps of a Python file: its statements and functions, without comments or layout.

A *mention* is one of:
  name        a global of this file            .name       an attribute of anything
  @name       a member, never a module's       mod:name    `name` taken from something called `mod`
  =mod        an import of `mod`               ^Base       a base class
  /data.json  a file name in a string      !lib:name   `name`, perhaps a submodule, of a library

A *reference* (in `writes`, `calls`, `passed` and `bases`) is `name/attribute/...` for a global of this file,
`>package/module/name/...` for something imported, or `>!module/...` if that is not the project's. In
`writes`, `.name` is an attribute of the method's instance and `@name` one of its class.
"""

from enum import IntFlag

from msgspec import Struct

OWN_STATE = ")"  # In `writes`: a closure's variable or a default argument.
ARGUMENT = "("  # In `writes`: something that the caller passed.
CALLED = "()"  # Ends a reference in `writes`: a method of it was called.
ANYTHING = ">!"  # In `writes`: state that has no name.


class Kind(IntFlag):
    NONE = 0
    DEF = 1
    CLASS = 2
    IMPORT = 4
    INERT = 8  # Executing it cannot fail.
    OPEN = 16  # Has a decorator or a metaclass that may do anything.
    FIXTURE = 32
    AUTOUSE = 64
    CACHES = 128
    ALIAS = 256  # Binds another name for an object that exists; `target` says which.
    SHARED = 512  # Binds an object that a library hands to everyone who asks.
    CONSTANT = 1024  # Binds a literal, or nothing but an annotation.
    GUARDED = 2048  # Stands under an `if` that may go either way.


class Function(Struct, array_like=True, gc=False):
    """A function's body. `name` is dotted from the module; a second definition adds `#2`."""

    name: str
    digest: int
    text: int  # Of the source as written, to spare the planner a second look at most of a file.
    mentions: frozenset[str]
    writes: list[str]
    calls: list[str]


class Statement(Struct, array_like=True, gc=False):
    """What a module or class body executes. Of a function or class, only the header.

    `doc` is the docstring's digest, `prose` that of the annotations, and `weak` what those mention: they matter only
    to code that introspects. `target` is a reference to what an import or alias binds.
    """

    scope: str
    kind: int
    digest: int
    prose: int
    binds: list[str]
    mentions: frozenset[str]
    weak: frozenset[str] = frozenset()
    writes: list[str] = []
    calls: list[str] = []
    passed: list[str] = []
    bases: list[str] = []
    target: str = ""
    strings: list[str] = []  # Of `__all__`.
    doc: int = 0


class Outline(Struct, array_like=True, gc=False):
    statements: list[Statement]
    functions: dict[str, Function]
    lazy_annotations: bool = False

    def binding(self, name: str, scope: str = "") -> list[Statement]:
        return [each for each in self.statements if each.scope == scope and name in each.binds]

    def mentions(self, word: str) -> bool:
        in_statement = any(word in each.mentions or word in each.weak for each in self.statements)
        return in_statement or any(word in each.mentions for each in self.functions.values())


def top_name(qualified: str) -> str:
    return qualified.partition(".")[0].partition("#")[0]


def plain_name(qualified: str) -> str:
    return ".".join(part.partition("#")[0] for part in qualified.split("."))


def module_path(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__")


def module_name(file: str) -> str:
    return module_path(file).rpartition("/")[2]
