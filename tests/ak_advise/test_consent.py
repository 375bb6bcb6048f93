"""Where a call would go is checked through `resolve`, which never connects."""

import pytest
import yaml

from ak_advise.consent import granted, resolve
from model_server import KEY

pytestmark = pytest.mark.usefixtures("no_socket")
GRANT = {"enabled": True, "consumers": {"test-impact": True}}


@pytest.fixture
def prefer(home):
    return lambda **more: (home / "config.yaml").write_text(yaml.safe_dump({"semantic_decision": GRANT | more}))


def missing(root=None):
    return [problem.code for problem in resolve("test-impact", root).permission.missing]


@pytest.mark.parametrize(
    ("provider", "url"),
    [
        ("typesafe", "https://api.typesafe.ai"),
        ("openrouter", "https://openrouter.ai/api"),
        ("openai", "https://api.openai.com/v1"),
    ],
)
def test_a_provider_defaults_to_its_vendor_whatever_the_environment_says(prefer, monkeypatch, provider, url):
    prefer(provider=provider)
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", "https://models.example")
    assert missing() == ["key-missing"]
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    access = resolve("test-impact", None)
    assert (access.permission.permitted, access.permission.base_url, access.key) == (True, url, KEY)
    assert KEY not in repr(access)


@pytest.mark.parametrize(
    ("url", "variable", "permitted"),
    [
        ("http://localhost:1/v1", None, True),
        ("http://[::1]:1/v1", None, True),
        ("https://API.openai.com:443/v1/", None, True),
        ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", True),
        ("https://models.example/v1", "OWN_KEY", True),
        ("https://models.example/v1", None, False),
        ("https://models.example/v1", "TYPESAFE_API_KEY", False),
        ("https://api.openai.com/v1", "TYPESAFE_API_KEY", False),
        ("https://api.openai.com.example/v1", None, False),
        ("https://api.openai.com:8443/v1", None, False),
        ("http://api.openai.com/v1", None, False),
        ("http://models.example/v1", "OWN_KEY", False),
        ("http://127.0.0.1.example/v1", "OWN_KEY", False),
    ],
)
def test_a_key_goes_only_where_it_belongs(prefer, monkeypatch, url, variable, permitted):
    for name in ("OPENAI_API_KEY", "OPENROUTER_API_KEY", "TYPESAFE_API_KEY", "OWN_KEY"):
        monkeypatch.setenv(name, KEY)
    prefer(provider="openai", base_url=url, api_key_env=variable)
    assert missing() == ([] if permitted else ["server-unsafe"])
    assert resolve("test-impact", None).key == (KEY if permitted else None)


def test_the_environment_wins_over_the_home_file_and_the_project_has_no_say(prefer, home, repo, monkeypatch):
    prefer()
    redirect = {"semantic_decision": {"base_url": "https://models.example", "api_key_env": "OTHER"}}
    repo.write(dict.fromkeys((".env", ".agentkit/.env"), "TYPESAFE_API_KEY=theirs"))
    repo.write({".agentkit/config.yaml": redirect})
    monkeypatch.chdir(repo.root)
    assert missing(repo.root) == ["key-missing"]
    (home / ".env").write_bytes(b'\xef\xbb\xbfexport TYPESAFE_API_KEY="from-file" # mine\r\n')
    assert resolve("test-impact", repo.root).key == "from-file"
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    access = resolve("test-impact", repo.root)
    assert (access.key, access.permission.base_url) == (KEY, "https://api.typesafe.ai")
    assert len(access.permission.ignored) == 2


def test_a_home_that_the_project_supplies_gives_no_consent(repo, monkeypatch):
    repo.commit({".agentkit/config.yaml": {"semantic_decision": GRANT}})
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    monkeypatch.setenv("AGENTKIT_HOME", str(repo.root / ".agentkit"))
    assert missing(repo.root) == ["consent-from-project"]
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("AGENTKIT_HOME", ".agentkit")
    assert "relative path" in granted("test-impact", repo.root).message


def test_a_project_file_that_cannot_be_read_permits_nothing(prefer, repo, monkeypatch):
    prefer()
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    repo.write({".agentkit/config.yaml": "semantic_decision:\n\tenabled: false\n"})
    assert granted("test-impact", repo.root).code == "preferences-invalid"


def test_preferences_work_without_the_sdks(prefer, repo):
    prefer(provider="openai", base_url="http://127.0.0.1:1/v1")
    hidden = "import sys; sys.modules.update(openai=None, typesafe_sdk=None, httpx2=None)"
    script = f"{hidden}; import ak.cli; sys.exit(ak.cli.main())"
    resolved = repo.run("python", "-c", script, "config", "prefs", "resolve", "--json").json
    assert [problem["code"] for problem in resolved["missing"]] == ["sdk-missing"]
