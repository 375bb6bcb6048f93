"""What code may change that outlives it."""

import ast
import re
from collections.abc import Collection

from ak_narrowing.outline import ANYTHING, ARGUMENT, CALLED, OWN_STATE
from ak_narrowing.scan import MUTATOR, Scan
from ak_narrowing.syntax import Chain, Def, Imports, chain_of

_CLASS = ("cls", "mcs", "mcls", "metacls")
_CHANGES_ARGUMENT = re.compile(
    "/(insort|heap|shuffle|update_wrapper|update_abstractmethods|fix_missing_locations)[^/]*$"
)
_LEAVES_NO_STATE = re.compile(
    "pytest|time/sleep|sys/(std|exit)|gc/collect|shutil|subprocess|traceback|pprint|json|pickle|ast|re/|inspect|operator"
    "|os/(?!environ|chdir|putenv|unsetenv|umask|register|dup2|set)|codecs/lookup|importlib/import_module|pathlib"
)


def writes_of(
    scan: Scan, node: Def, local: set[str], enclosing: Collection[str], imports: Imports, in_class: bool
) -> list[str]:
    """What a function may change that outlives the call."""
    arguments = node.args
    names = [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
    decorators = {chain_of(each) for each in node.decorator_list}
    receiver = (
        names[0]
        if names and (names[0] in ("self", *_CLASS) or (in_class and ("staticmethod",) not in decorators))
        else ""
    )
    of_class = receiver in _CLASS or ("classmethod",) in decorators or node.name in ("__new__", "__init_subclass__")
    builds = node.name in ("__init__", "__post_init__", "__init_subclass__", "__set_name__")
    fresh = {chain[1] for chain in scan.assigned if builds and len(chain) == 2 and chain[0] == receiver}
    keeps = any(isinstance(each, ast.Dict | ast.List | ast.Call) for each in arguments.defaults + arguments.kw_defaults)
    found = {name if is_global else OWN_STATE for name, is_global in scan.declared.items() if name in scan.stores}
    pending, seen = [*scan.assigned, *scan.mutated], set()
    for callee, first in scan.discarded:
        for target in imports.get(callee[0], ()):
            reference = "/".join([target, *callee[1:]])
            if target.startswith(">!") and _CHANGES_ARGUMENT.search(reference):
                pending.append((*first, "*") if first else ())
            elif target.startswith(">!") and not _LEAVES_NO_STATE.match(reference[2:]):
                found.add(reference)
    while pending:
        chain = pending.pop()
        if not chain or (chain[:2] in seen and chain[0] in local):
            continue
        seen.add(chain[:2])
        root, attributes = chain[0], [name for name in chain[1:] if name.isidentifier() and name != "__class__"]
        if root in (receiver, "type", "super"):
            mark = "@" if of_class or root == "type" or "__class__" in chain else "."
            found.update(mark + name for name in attributes[:1] if name not in fresh)
            if len(chain) > 2 or chain in scan.mutated:  # What the attribute holds may have come from anywhere.
                sources = scan.sources.get(".".join(chain[:2]))
                pending += [(*source, "*") for source in sources or () if source and source[0] != root]
                found.update(() if builds and sources else (ARGUMENT,))
        elif root in imports:
            # What a library's function returns is new, unless its name says that it is shared.
            made = any(name.endswith("()") and not name.startswith(("get", "import_")) for name in chain[1:-1])
            found.update(changed(target, chain) for target in imports[root] if not (made and target.startswith(">!")))
        elif root in local:
            pending += [(*source, *(chain[1:2] or ["*"])) for source in scan.sources.get(root, []) if source]
            if root in names:
                found.update((ARGUMENT, OWN_STATE) if keeps else (ARGUMENT,))
        elif root in enclosing:
            found.update((OWN_STATE, ARGUMENT))
        else:
            found.add(changed(root, chain))
    return sorted(found - {""})


def changed(root: str, chain: Chain) -> str:
    """A reference to what a store or a mutating call changes, or "" for a library call that only computes."""
    if root in ("globals", "locals", "vars"):
        return ANYTHING
    if root.startswith(">!") and chain[-1].endswith("()") and not MUTATOR.match(chain[-1]):
        return ""
    return "/".join([root, *(name for name in chain[1:] if name.isidentifier())]) + CALLED * chain[-1].endswith("()")
