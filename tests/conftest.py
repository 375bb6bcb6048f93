"""Every test gets an empty home, its own Git settings, and stages that check their documents against the schemas."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from checkout import Checkout

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    config = home / "gitconfig"
    config.write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[core]\nexcludesFile = /dev/null\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "PYTEST_XDIST")) or name.endswith("_API_KEY") or name == "CI":
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("AGENTKIT_HOME", str(home / "agentkit"))
        patch.setenv("AK_VALIDATE", "1")
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture
def repo(tmp_path):
    """A new, empty repository on the branch main."""
    return Checkout.create(tmp_path / "repo")
