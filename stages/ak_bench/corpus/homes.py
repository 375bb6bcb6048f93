"""The environment of one arm: fresh tool homes, the installed toolchains, and none of the caller's credentials."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

# Only what is known to be harmless is passed on, since no rule can recognise every credential.
_PASSED = re.compile(
    r"""PATH|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|TZ|TERM|USER|LOGNAME|SHELL|CI|NO_COLOR
    |AK_VALIDATE|PYTHON(PATH|HOME|DONTWRITEBYTECODE|HASHSEED|UTF8|UNBUFFERED)|PYENV_VERSION|VIRTUAL_ENV|CONDA_PREFIX
    |NODE_PATH|RUSTUP_(TOOLCHAIN|AUTO_INSTALL)|GO(ROOT|TOOLCHAIN)|JAVA_HOME|DOTNET_ROOT|SDKROOT|DEVELOPER_DIR|CC|CXX
    |(DY)?LD_LIBRARY_PATH|PKG_CONFIG_PATH|GIT_EXEC_PATH|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|PIP_CERT
    |NODE_EXTRA_CA_CERTS""",
    re.VERBOSE,
)
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")
# Version managers look for their toolchains beneath HOME unless they are told where.
_TOOLCHAINS = {
    "PYENV_ROOT": ".pyenv",
    "NVM_DIR": ".nvm",
    "RUSTUP_HOME": ".rustup",
    "RBENV_ROOT": ".rbenv",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "COREPACK_HOME": ".cache/node/corepack",
}
_HOMES = {
    "HOME": "home",
    "TMPDIR": "tmp",
    "TMP": "tmp",
    "TEMP": "tmp",
    "XDG_RUNTIME_DIR": "tmp",
    "XDG_CONFIG_HOME": "home/.config",
    "XDG_CACHE_HOME": "home/.cache",
    "XDG_DATA_HOME": "home/.local/share",
    "XDG_STATE_HOME": "home/.local/state",
    "AGENTKIT_HOME": "home/.agentkit",
    "GIT_CONFIG_GLOBAL": "home/.gitconfig",
    "PIP_CACHE_DIR": "home/.cache/pip",
    "npm_config_cache": "home/.npm",
    "GOPATH": "home/go",
    "GOMODCACHE": "home/go/pkg/mod",
    "GOCACHE": "home/.cache/go-build",
    "CARGO_HOME": "home/.cargo",
}


def inherited(wanted: Collection[str] = ()) -> dict[str, str]:
    """What every arm gets of the caller's environment. `wanted` names further variables."""
    home = Path(os.path.expanduser("~"))
    variables = {name: str(home / folder) for name, folder in _TOOLCHAINS.items() if os.path.isdir(home / folder)}
    if any(home.glob(".local/lib/python*")):  # Where `pip install --user` put the test runner.
        variables["PYTHONUSERBASE"] = str(home / ".local")
    for name, value in os.environ.items():
        open_proxy = name.lower() in _PROXIES and "@" not in value
        if _PASSED.fullmatch(name) or name in _TOOLCHAINS or name in wanted or open_proxy:
            variables[name] = value
    return variables


def fresh_homes(folder: Path) -> dict[str, str]:
    """Create the homes in `folder`, and return the variables that name them."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(0o700)
    (folder / "home/.gitconfig").write_text("[user]\nname = ak\nemail = ak@example.invalid\n")
    if os.path.isfile(versions := os.path.expanduser("~/.tool-versions")):  # asdf's choice of toolchains.
        shutil.copyfile(versions, folder / "home/.tool-versions")
    homes = {name: f"{folder}/{place}" for name, place in _HOMES.items()}
    return homes | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(folder)}


def go_downloads(proxy: str | None) -> dict[str, str]:
    """Has Go read the modules that the caller has downloaded, as it would a proxy, before it asks the network."""
    go_path = os.environ.get("GOPATH", "").partition(os.pathsep)[0] or os.path.expanduser("~/go")
    folder = Path(os.environ.get("GOMODCACHE") or f"{go_path}/pkg/mod", "cache/download").absolute()
    return {"GOPROXY": f"{folder.as_uri()},{proxy or 'direct'}"} if os.path.isdir(folder) else {}


@contextmanager
def only(variables: Mapping[str, str]) -> Iterator[None]:
    """Make these our own environment, so that the planner's Git is as isolated as the commands are."""
    before = dict(os.environ)
    try:
        os.environ.clear()
        os.environ.update(variables)
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
