"""Whether a model may be called, where, and with which key. Opens no socket."""

import io
import logging
import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from dotenv import dotenv_values

from ak_advise.preferences import PROJECT_FILE, SECTION, home, is_loopback, read_section
from ak_advise.yaml_file import read_text
from ak_core.git import Git, find_root
from ak_documents.base import Problem
from ak_documents.codec import shown
from ak_documents.errors import AkError
from ak_documents.preferences import Consumer, Permission, Provider


class Vendor(NamedTuple):
    base_url: str
    api_key_env: str
    model: str
    sdk: str


VENDORS: dict[Provider, Vendor] = {
    "typesafe": Vendor("https://api.typesafe.ai", "TYPESAFE_API_KEY", "jev-latest", "typesafe_sdk"),
    "openrouter": Vendor("https://openrouter.ai/api", "OPENROUTER_API_KEY", "jev-latest", "typesafe_sdk"),
    "openai": Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-4.1-mini", "openai"),
}
_SET = f"ak config prefs set {SECTION}"


@dataclass(frozen=True)
class Access:
    """A permission, and the key that goes with it if it is granted."""

    permission: Permission
    key: str | None = field(repr=False)


def resolve(consumer: Consumer, root: Path | None) -> Access:
    """`root` is the checkout whose project may forbid the call."""
    user, unused = read_section(home() / "config.yaml")
    project, overruled = read_section(root / PROJECT_FILE, only_switches=True) if root else ({}, [])
    provider: Provider = user.get("provider", "typesafe")
    vendor = VENDORS[provider]
    url = user.get("base_url", vendor.base_url).rstrip("/")
    variable = user.get("api_key_env", vendor.api_key_env)
    key, key_source = _key(variable)

    missing = _owned_by_project(root) if root else []
    for switch in ("enabled", f"consumers.{consumer}"):
        if not user.get(switch):
            message = f"no consent: {SECTION}.{switch} is not true in your preferences"
            missing.append(Problem("consent-missing", message, f"{_SET}.{switch} true"))
        if project.get(switch) is False:
            message = f"the project sets {SECTION}.{switch} to false in {PROJECT_FILE}"
            missing.append(Problem("project-disabled", message, "Only the project can lift that."))
    if unsafe := _unsafe_route(url, variable):
        missing.append(unsafe)
    elif key is None and not (provider == "openai" and is_loopback(url) and "api_key_env" not in user):
        hint = f"Set {variable} in the environment, or in $AGENTKIT_HOME/.env."
        missing.append(Problem("key-missing", f"no key: {variable} is not set", hint))
    if key and not re.fullmatch(r"[!-~]+", key):
        missing.append(Problem("key-invalid", f"{variable} holds a space or a character that no key has", "Retype it."))
    if not find_spec(vendor.sdk):
        hint = "Install ak with its extra: pip install '.[semantic]' in its clone."
        missing.append(Problem("sdk-missing", f"the {provider} provider needs the extra named semantic", hint))

    overruled += [name for name, value in project.items() if value]
    ignored = [f"{SECTION}.{name} (unknown to ak)" for name in unused if not name.startswith("consumers.")]
    ignored += [f"{SECTION}.{name} in {PROJECT_FILE} (a project can only turn advice off)" for name in overruled]
    permission = Permission(
        consumer=consumer,
        permitted=not missing,
        missing=missing,
        provider=provider,
        model=user.get("model", vendor.model),
        base_url=url,
        api_key_env=variable,
        key_source=key_source,
        timeout_seconds=user.get("timeout_seconds", 30),
        token_budget=user.get("token_budget", 32_000),
        ignored=ignored,
    )
    return Access(permission, None if missing else key)


def granted(consumer: Consumer, root: Path | None) -> Access | Problem:
    """Access to a model, or the first reason why there is none. Preferences that cannot be read permit nothing."""
    try:
        access = resolve(consumer, root)
    except AkError as error:
        return Problem("preferences-invalid", error.message.encode(errors="replace").decode(), error.hint)
    return access if access.permission.permitted else access.permission.missing[0]


def checkout_around(folder: Path = Path()) -> Path | None:
    """The project that has a say over calls made for a folder, if there is one."""
    try:
        return find_root(folder)
    except AkError as error:
        if error.code != "not-a-repository":
            raise
        return None


def _key(variable: str) -> tuple[str | None, Literal["environment", "env-file"] | None]:
    """The file is only read, never loaded into our environment, which tests inherit."""
    if key := os.environ.get(variable, "").strip():
        return key, "environment"
    logging.getLogger("dotenv").setLevel(logging.ERROR)  # Other tools' lines are not ours to complain of.
    text = io.StringIO(read_text(home() / ".env")[0], newline=None)
    key = (dotenv_values(stream=text, interpolate=False).get(variable) or "").strip()
    return (key, "env-file") if key else (None, None)


def _unsafe_route(url: str, variable: str) -> Problem | None:
    if is_loopback(url):
        return None
    scheme, host, _ = _origin(url)
    if scheme != "https":
        message = f"{host} is not a loopback address, so it needs HTTPS"
        return Problem("server-unsafe", message, f"{_SET}.base_url https://...")
    if any(variable == each.api_key_env and _origin(url) != _origin(each.base_url) for each in VENDORS.values()):
        message = f"{variable} goes only to its vendor or to loopback, so {host} needs a key of its own"
        return Problem("server-unsafe", message, f"{_SET}.api_key_env NAME_OF_ITS_VARIABLE")
    return None


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or 443


def _owned_by_project(root: Path) -> list[Problem]:
    """Some CI systems make the checkout the home folder. What the project commits there is not the user's word."""
    files = (Path(os.path.realpath(home() / name)) for name in ("config.yaml", ".env"))
    for file in (file for file in files if file.is_relative_to(root)):
        if Git(root, "ls-files", "--", f":(literal){file.relative_to(root)}").answer():
            message = f"{shown(file)} is committed in this project, which cannot give consent or a key"
            return [Problem("consent-from-project", message, "Set AGENTKIT_HOME to a folder outside the checkout.")]
    return []
