"""A home folder and a model server of the test's own. Whatever gives consent here also aims base_url at that server."""

import socket

import pytest
import yaml

from checkout import MANIFEST, group, manifest
from model_server import KEY, ModelServer


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def no_socket(monkeypatch):
    def refuse(*arguments):
        pytest.fail(f"the network was used: {arguments}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def consent(home, server, monkeypatch):
    def give(provider="typesafe", key=KEY, **settings):
        consumers = {"test-impact": True, "e2e-classification": True}
        section = {"enabled": True, "consumers": consumers, "provider": provider, **settings}
        section["base_url"] = server.url + "/v1" * (provider == "openai")
        (home / "config.yaml").write_text(yaml.safe_dump({"semantic_decision": section}))
        if key:
            monkeypatch.setenv(f"{provider.upper()}_API_KEY", key)

    return give


@pytest.fixture
def shop(repo):
    """A change that only `core` owns. `slow` is outside the full suite."""
    groups = [
        group("core", "true SECRET-ARGV", env={"TOKEN": "SECRET-ENV"}, description="Money arithmetic, in memory"),
        group("api", description="Serves on port 8080"),
        group("web"),
        group("slow"),
    ]
    repo.commit({MANIFEST: manifest(*groups, full_suite=["core", "api", "web"]), "core/money.py": "", "web/a": ""})
    repo.write({"core/money.py": "SECRET-CONTENTS"})
    return repo
