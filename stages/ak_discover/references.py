"""What a file's text may refer to. It is read with patterns, not parsed: a false find only runs more tests."""

import re
from dataclasses import dataclass, field

from ak_discover.package import JAVASCRIPT, LANGUAGES
from ak_discover.paths import base_name

_CODE = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)
_SCRIPTS = (".sh", ".bash", ".mk", "Makefile")
_OTHER_CODE = (".c", ".h", ".cc", ".cpp", ".css", ".scss", ".less")
_SETTINGS = re.compile(r"(ts|js)config.*\.json|.*\.config\.json|\.(babelrc|mocharc|swcrc).*|jest\..*")

_COMMENT = re.compile(r"\n[ \t]*(?://|#|\*)[ \t].*")
_LITERAL = re.compile(r"""["'`]([^"'`\n(),;]{2,200})(?=["'`])""")
_PLAIN_LITERAL = re.compile(r"""["']([^"'\n(),;]{2,200})(?=["'])""")  # Where backticks are only prose.
_QUOTED = re.compile(r"""[rfb]?["'`]([^"'`\n]{1,200})["'`]""")
# The bracket comes first, since a pattern that starts with a fixed character is searched for several times faster.
_PATH_CALLS = ("oin", "ath", "resolve", "pen", "ir", "alk", "lob", "Sync", "::new", "::from")
_JOINED = re.compile(r"\((?:" + "|".join(rf"(?<={name}\()" for name in _PATH_CALLS) + r")(?=([^;]{1,300}))")
_DIVIDED = re.compile(r"""/ ?f?["'][^"'\n]{1,100}["'](?:\s*/ ?f?["'][^"'\n]{1,100}["'])*""")
_SPECIFIER = re.compile(r"""(?:from|import|require(?:\.resolve)?|[mM]ock|Actual|types=)\s*\(?\s*["'`]([^"'`\n]+)""")
_IMPORT = re.compile(r"""[\n;:"'][ \t]*(?:>>> )?(?:from +([\w.]+) +)?import +(\([^)]*|[^\n;]*)""")
_LOADERS = ("import_module", "importorskip", "__import__", "run_module", "files", "get_data", "find_spec")
_DYNAMIC_IMPORT = re.compile(r"\((?:" + "|".join(rf"(?<={name}\()" for name in _LOADERS) + r""")\s*["']([\w.]+)""")
_RUN_MODULE = re.compile(r"""-m(?:["'],\s*["']| +)([\w.]+)""")
_PLUGINS = re.compile(r"pytest_plugins\b[^=\n]*= *(\[[^]]*|\([^)]*|.*)")
_DOTTED = re.compile(r"\w+([.:]\w+)+(?<!\.py)")
_FILTER = re.compile(r"""(?:--filter|--workspace|workspace|-F|-w)[ =]["']?([@\w][\w./-]*\w)""")
_INCLUDE = re.compile(r'include(?:_str|_bytes)?!\(\s*"([^"]+)')
_AFTER_VARIABLE = re.compile(r"\}(/[\w./@*{$-]+)")
_PROSE_SUFFIX = re.compile(r"""\.(?:(?<=["'\\]\.)|\{(?:\w+,)*?)(md|mdx|rst)\b""")
_LISTING = re.compile(r"(?i)walk|listdir|read_?dir|iterdir|scandir|glob")
_EMBED = re.compile(r"//go:embed (.*)")
_WORD = re.compile(r"""[^\s"'`=,;&|()\[\]]+""")


@dataclass
class References:
    literals: set[str] = field(default_factory=set)  # Any quoted text.
    paths: set[str] = field(default_factory=set)  # Text that is used as a path.
    specifiers: set[str] = field(default_factory=set)  # What JavaScript and Go import.
    modules: set[str] = field(default_factory=set)  # What Python imports.
    beside: set[str] = field(default_factory=set)  # Paths that can only be relative to the file.


def is_code(path: str) -> bool:
    """Whether a file can lead to others. One without a suffix may be a script."""
    name = base_name(path)
    return "." not in name or path.endswith(_CODE + _SCRIPTS + _OTHER_CODE) or bool(_SETTINGS.fullmatch(name))


def in_command(text: str) -> References:
    words = set(_WORD.findall(text))
    return References(words | {word.lstrip("-") for word in words}, words, words | set(_FILTER.findall(text)), words)


def in_file(path: str, text: str) -> References:
    code = _COMMENT.sub("", "\n" + text)
    if "." not in base_name(path) and not path.endswith(_SCRIPTS) and not text.startswith("#!"):
        return References()
    if path.endswith(_SCRIPTS) or "." not in base_name(path):
        return References(set(_WORD.findall(code)), modules=_modules(code))
    found = References(set((_PLAIN_LITERAL if path.endswith((".py", ".rs")) else _LITERAL).findall(code)))
    found.literals |= {word for text in found.literals if " " in text for word in text.split() if "/" in word}
    found.literals |= {*_AFTER_VARIABLE.findall(code), *(text.partition("?")[0] for text in found.literals)}
    if (suffixes := _PROSE_SUFFIX.findall(code)) and _LISTING.search(code):
        found.literals |= {f"*.{suffix}" for suffix in suffixes}
    chains = [*map(_arguments, set(_JOINED.findall(code))), *_DIVIDED.findall(code)]
    found.paths = set(filter(None, map(_as_path, chains)))
    if path.endswith((".py", ".pyi", ".pyx")):
        found.modules = _modules(code) | {text.partition(":")[0] for text in found.literals if _DOTTED.fullmatch(text)}
    elif path.endswith(".go"):
        found.specifiers = found.literals
        patterns = [word.removeprefix("all:") for line in _EMBED.findall(code) for word in _WORD.findall(line)]
        found.paths |= {f"./{pattern}" for pattern in patterns}
    elif path.endswith(JAVASCRIPT.suffixes) and ".config." not in path:
        found.specifiers = found.beside = set(_SPECIFIER.findall(code))
    elif path.endswith(".rs"):
        found.beside = set(_INCLUDE.findall(code))
        found.paths |= {"README*"} if "CARGO_PKG_README" in found.literals else set()
    else:
        found.specifiers = found.literals | set(_FILTER.findall(code))
    return found


def _arguments(text: str) -> str:
    """Up to the bracket that closes a call."""
    depth = 0
    for found in re.finditer(r"[()]", text):
        depth += 1 if found[0] == "(" else -1
        if depth < 0:
            return text[: found.start()]
    return text


def _as_path(chain: str) -> str:
    """The quoted parts as one path, with `*` for what is computed between them."""
    pieces = _QUOTED.split(chain)[1:-1]
    return "".join(
        ("/*/" if re.search(r"\w", text) else "/") if number % 2 else text for number, text in enumerate(pieces)
    )


def _modules(code: str) -> set[str]:
    found = {*_DYNAMIC_IMPORT.findall(code), *_RUN_MODULE.findall(code)}
    found.update(name for listed in _PLUGINS.findall(code) for name in _QUOTED.findall(listed))
    for source, listed in _IMPORT.findall(code.replace("\\\n", " ")):
        prefix = source + "." * bool(source.strip("."))
        found |= {prefix + name for name in re.findall(r"(?:^\(?|,)\s*([\w.*]+)", listed)}
    return found
