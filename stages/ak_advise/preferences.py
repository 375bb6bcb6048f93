"""The user's and the project's config.yaml: where they are, what they may say, and changing them."""

import fcntl
import os
import re
from difflib import get_close_matches
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from ak_advise.yaml_file import ABSENT, edited, load_mapping, read_text
from ak_core.files import write_replacing
from ak_core.git import find_root
from ak_documents.codec import shown
from ak_documents.errors import AkError, UsageError, nearest
from ak_documents.preferences import Consumer, PreferenceEdit, Provider

SECTION = "semantic_decision"
PROJECT_FILE = ".agentkit/config.yaml"
# So narrow that no two URL parsers can disagree on the host, and that no password fits.
_URL = r"https?://([a-z0-9._-]+|\[[0-9a-f:.]+\])(:\d{1,5})?(/[\w.~%+:@/-]*)?"


def _matches(pattern: str, value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE))


def _is_url(value: Any) -> bool:
    try:
        return _matches(_URL, value) and urlsplit(value).port != 0
    except ValueError:
        return False


SWITCHES = ["enabled", *(f"consumers.{name}" for name in get_args(Consumer))]
_RULES: dict[str, tuple[str, Any]] = {
    **dict.fromkeys(SWITCHES, ("true or false, without quotes", lambda value: isinstance(value, bool))),
    "provider": (" or ".join(get_args(Provider)), lambda value: value in get_args(Provider)),
    "model": ("the name of a model", lambda value: _matches(r"[!-~][ -~]{0,199}", value)),
    "base_url": ("an http:// or https:// address, without a password or a query", _is_url),
    "api_key_env": (
        "the NAME of an environment variable, in capitals, and never the key itself",
        lambda value: _matches(r"[A-Z_]\w{0,99}", value) and value.isupper(),
    ),
    "timeout_seconds": (
        "a number above 0, up to 3600, without quotes",
        lambda value: type(value) in (int, float) and 0 < value <= 3600,
    ),
    "token_budget": (
        "a whole number of at least 1000, without quotes",
        lambda value: type(value) is int and value >= 1000,
    ),
}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def home() -> Path:
    folder = Path(os.path.expanduser(os.environ.get("AGENTKIT_HOME") or "~/.agentkit"))
    if not folder.is_absolute():
        hint = "Set AGENTKIT_HOME to an absolute path. With a relative one, any project could give consent."
        raise AkError(f"the folder of your preferences, {folder}, is a relative path", hint)
    return folder


def read_section(file: Path, only_switches: bool = False) -> tuple[dict[str, Any], list[str]]:
    """A file's semantic preferences by dotted name, and the names that have no effect."""
    found = _flattened(load_mapping(read_text(file)[0], shown(file)), shown(file))
    used = {name: value for name, value in found.items() if name in (SWITCHES if only_switches else _RULES)}
    for name, value in used.items():
        _check(name, value, shown(file))
    return used, [name for name in found if name not in used]


def change(key: str, value: Any, scope: Literal["user", "project"]) -> PreferenceEdit:
    """Set a preference, or remove it if `value` is ABSENT."""
    keys = key.split(".")
    if not all(re.fullmatch(r"[\w-]+", each) for each in keys):
        raise UsageError("KEY must be names joined by dots", f"For example: ak config prefs set {SECTION}.enabled true")
    if value is not ABSENT:
        _check_new(keys, value, scope)
    file = home() / "config.yaml" if scope == "user" else _project_file()
    changed = (value is not ABSENT or file.exists()) and _rewrite(file, keys, value, scope)
    action: Literal["set", "unset"] = "unset" if value is ABSENT else "set"
    name = shown(file).encode(errors="replace").decode()
    return PreferenceEdit(action=action, key=key, scope=scope, file=name, changed=changed)


def _rewrite(file: Path, keys: list[str], value: Any, scope: str) -> bool:
    target = Path(os.path.realpath(file))  # A link into a folder of dotfiles stays a link.
    target.parent.mkdir(0o700 if scope == "user" else 0o777, parents=True, exist_ok=True)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # Two commands at once must not lose an edit.
        old, encoding = read_text(file)
        new = edited(old, keys, value, shown(file))
        if new != old or value is not ABSENT:
            write_replacing(target, new.encode(encoding), 0o600)
    finally:
        os.close(folder)
    return new != old


def _project_file() -> Path:
    root = find_root()
    if Path(os.path.realpath(root / PROJECT_FILE)).is_relative_to(root):
        return root / PROJECT_FILE
    raise AkError(f"{shown(root / PROJECT_FILE)} leads out of the repository", "Replace the link with a file.")


def _check_new(keys: list[str], value: Any, scope: str) -> None:
    """Refuses a semantic preference that would be wrong or have no effect. Other sections belong to other tools."""
    for key in reversed(keys):
        value = {key: value}
    for name, setting in _flattened(value, "KEY").items():
        if name not in _RULES and not name.startswith("consumers."):
            hint = nearest(name, list(_RULES), f"The preferences: {', '.join(_RULES)}.")
            hint = "A key is never a preference: put it in the environment. " * ("key" in name) + hint
            raise AkError(f"unknown preference {SECTION}.{name}", hint)
        _check(name, setting, "VALUE")
        if scope == "project" and setting is not False:
            hint = "Set it with --scope user. To lift a project's `false`, unset it."
            raise AkError(f"{SECTION}.{name}: a project can only turn advice off", hint)


def _check(name: str, value: Any, source: str) -> None:
    """The value is never quoted: it may be a key, pasted in the wrong place."""
    expected, holds = _RULES.get(name, _RULES["enabled"])
    if not holds(value):
        hint = f"Give it one with `ak config prefs set {SECTION}.{name} VALUE`."
        raise AkError(f"{source}: {SECTION}.{name} must be {expected}", hint)


def _flattened(document: dict[Any, Any], source: str) -> dict[str, Any]:
    _refuse_slips([str(key).partition(".")[0] for key in document], [SECTION], source)
    if dotted := next((key for key in document if str(key).startswith(f"{SECTION}.")), None):
        raise AkError(f'{source}: "{dotted}" is one key with dots in it', "Nest its parts, one to a line.")
    section = _entries(document.get(SECTION), SECTION, source)
    consumers = _entries(section.pop("consumers", None), f"{SECTION}.consumers", source)
    outside = {str(key).strip() for key in document} if SECTION in document and not document[SECTION] else set()
    if strays := (outside & {"enabled", "consumers"}) | (section.keys() & set(get_args(Consumer))):
        hint = f"Indent it with plain spaces: {SECTION} holds enabled and consumers, and consumers holds each grant."
        raise AkError(f'{source}: "{min(strays)}" is not beneath its parent', hint)
    _refuse_slips(list(section), [*_RULES, "consumers"], source)
    _refuse_slips(list(consumers), list(get_args(Consumer)), source)
    return section | {f"consumers.{name}": value for name, value in consumers.items()}


def _entries(value: Any, place: str, source: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise AkError(f"{source}: {place} must be a mapping", "Put `name: value` lines beneath it, indented.")
    named = ((str(name).encode(errors="replace").decode(), entry) for name, entry in (value or {}).items())
    return {name: entry for name, entry in named if entry is not None}


def _refuse_slips(names: list[str], known: list[str], source: str) -> None:
    """Other tools keep keys here too. One that is nearly ours is a slip, and ignoring it could drop a `false`."""
    for name in names:
        if name not in known and (close := get_close_matches(name[:200].lower(), known, 1, 0.85)):
            raise AkError(f'{source}: unknown key "{name}"', f'Did you mean "{close[0]}"?')
