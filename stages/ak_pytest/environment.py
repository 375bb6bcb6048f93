"""The digest of an interpreter and its installed packages, equal in any clone."""

from __future__ import annotations

import os
import sys
from hashlib import sha256

_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")


def digest(root: str) -> str:
    packages = set()
    for entry in sys.path:
        folder = os.path.realpath(entry)
        own_folder = _inside(folder, root) and not folder.endswith("-packages")
        if own_folder or not os.path.isdir(folder):
            continue
        for name in os.listdir(folder):
            if name.endswith((".dist-info", ".egg-info")):
                packages.add(_identity(folder, name, root))
    facts = [
        sys.implementation.name,
        str(tuple(sys.version_info)),
        sys.platform,
        os.uname().machine,
        str((sys.flags.optimize, sys.flags.dev_mode, sys.warnoptions)),
        *(os.environ.get(name, "") for name in _VARIABLES),
        *sorted(packages),
    ]
    return sha256(os.fsencode("\0".join(facts))).hexdigest()[:16]


def _inside(path: str, root: str) -> bool:
    return (path + os.sep).startswith(root + os.sep)


def _identity(folder: str, name: str, root: str) -> str:
    """A package's name and version; the repository's own lose the version, which Git often sets."""
    try:
        with open(os.path.join(folder, name, "direct_url.json"), "rb") as file:
            text = file.read()
    except OSError:
        return name
    import json
    from urllib.parse import unquote

    origin = json.loads(text)
    if "dir_info" in origin:
        source = os.path.realpath(unquote(origin["url"]).removeprefix("file://"))
        if _inside(source, root):
            return name.partition("-")[0]
    return name + str(origin.get("vcs_info", {}).get("commit_id", ""))
