"""Through the vendors' real SDKs, against a loopback server."""

import itertools

import msgspec
import pytest

from ak_advise.advise import advise, observe
from ak_advise.consent import resolve
from ak_diff.query import ChangesQuery
from ak_documents.advice import Context, GroupFacts
from ak_manifest.project import load_project
from model_server import KEY, ModelServer

PROVIDERS = ("typesafe", "openrouter", "openai")
both_protocols = pytest.mark.parametrize("provider", ["typesafe", "openai"])


def ask(groups=("core", "api"), paths=("core/money.py",)):
    unbound = {f"{name}_fingerprint": "" for name in ("source", "manifest", "policy", "changes")}
    context = Context(changed_paths=list(paths), groups=[GroupFacts(name) for name in groups], **unbound)
    advice = observe(resolve("test-impact", None), context, "advisory")
    assert KEY.encode() not in msgspec.json.encode(advice)
    return advice


def suspects(advice):
    return [each.id for each in advice.groups]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_call_needs_both_grants_a_key_and_no_veto(shop, server, consent, monkeypatch, provider):
    project, changes = load_project(shop.root), ChangesQuery(shop.root, "HEAD").result()
    vetoes = [None, {"enabled": False}, {"consumers": {"test-impact": False}}]
    vetoes.append({"enabled": True, "consumers": {"test-impact": True}})
    grants = [None, {"e2e-classification": True}, {"test-impact": False}, {"test-impact": True}]
    for enabled, consumers, key, veto in itertools.product([None, False, True], grants, [None, KEY], vetoes):
        monkeypatch.delenv(f"{provider.upper()}_API_KEY", raising=False)
        consent(provider, key, enabled=enabled, consumers=consumers)
        shop.write({".agentkit/config.yaml": {"semantic_decision": veto}})
        server.requests.clear()
        advice = advise(project, changes, "advisory", None, [])
        permitted = enabled and consumers == grants[-1] and (key or provider == "openai") and veto not in vetoes[1:3]
        assert (advice.status, len(server.requests)) == (("observed", 1) if permitted else ("unavailable", 0))
        if permitted:
            assert server.requests[0].headers["authorization"] == (key and f"Bearer {key}")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_advice_has_the_model_and_tokens_and_only_a_reported_cost(server, consent, provider):
    consent(provider, model="moving-name")
    server.answers = {"api": 0.9}
    advice = ask()
    assert (advice.status, suspects(advice), advice.provider, advice.model) == (
        "observed",
        ["api"],
        provider,
        "model-1.2",
    )
    assert (advice.input_tokens, advice.output_tokens, advice.cost) == (100, 7, None)
    assert server.requests[0].body["model"] == "moving-name"
    server.usage, server.model = {"cost": 0.00042}, f"for {KEY}"
    assert (ask().cost, ask().model) == (0.00042, "moving-name")


@both_protocols
@pytest.mark.parametrize(
    ("status", "body", "detail"),
    [
        (401, {"error": {"message": f"bad key {KEY}"}}, "the key was refused (HTTP 401)"),
        (402, {}, "payment"),
        (422, {}, "HTTP 422"),
        (429, {}, "rate limit"),
        (529, b"<html>", "overloaded"),
        (400, {"error": {"code": "max_tokens_exceeded"}}, "too large for the model"),
        pytest.param(200, b" " * (2 << 20), "larger than the limit", id="huge"),
        (200, b"<html>", "malformed"),
        (200, b"", "malformed"),
        (200, b'{"answers": {"api"', "malformed"),
        (200, [], "malformed"),
        (200, {"error": KEY}, "malformed"),
    ],
)
def test_a_failed_call_is_uncertain(server, consent, provider, status, body, detail):
    consent(provider)
    server.fault = lambda request: (status, body, {})
    advice = ask()
    assert (advice.status, advice.groups, advice.input_tokens) == ("uncertain", [], None)
    assert detail in advice.detail


@both_protocols
@pytest.mark.parametrize(
    "answer", [None, 0.5, {"type": "refusal"}, {"type": "noul", "noul": -1}, {"type": "noul", "noul": False}, {}]
)
def test_a_partial_or_unsure_reply_is_uncertain_and_keeps_what_it_says(server, consent, provider, answer):
    consent(provider)
    server.answers = {"core": answer, "api": 0.9}
    advice = ask()
    assert (advice.status, advice.input_tokens) == ("uncertain", 100)
    assert "api" in suspects(advice)
    assert advice.detail.endswith(" core")


@pytest.mark.parametrize(
    "message", [{"refusal": "no"}, {"content": "Sure!"}, {"content": '{"core": "no", "api": "yes", "api": "no"}'}]
)
def test_a_chat_reply_without_clear_answers_is_uncertain(server, consent, message):
    consent("openai")
    server.fault = lambda request: (200, {"choices": [{"message": message}]}, {})
    assert ask().detail == "the model refused, or gave no usable answer, for api, core"


@both_protocols
def test_a_slow_reply_meets_the_deadline(server, consent, provider):
    consent(provider, timeout_seconds=0.2)
    server.fault = lambda request: server.closing.wait() and None
    advice = ask()
    assert advice.status == "uncertain"
    assert "timeout_seconds" in advice.detail


@both_protocols
def test_a_rate_limit_that_passes_is_retried(server, consent, provider):
    consent(provider)
    server.fault = lambda request: (429, {}, {}) if len(server.requests) == 1 else None
    assert (ask().status, len(server.requests)) == ("observed", 2)


@both_protocols
def test_nothing_reaches_a_redirect_a_proxy_or_the_sdks_own_settings(server, consent, monkeypatch, provider):
    consent(provider)
    with ModelServer() as other:
        for name in ("http_proxy", "all_proxy", "OPENAI_BASE_URL", "TYPESAFE_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("OPENAI_ORG_ID", "SECRET")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer SECRET\nX-Other: SECRET")
        server.fault = lambda request: (307, {}, {"location": other.url + request.path})
        assert "redirected" in ask().detail
        assert other.requests == []
    assert "SECRET" not in str(server.requests[0].headers)


@both_protocols
def test_a_large_manifest_and_change_are_asked_in_batches(server, consent, provider):
    consent(provider, token_budget=4000)
    groups, paths = [f"g{n}" for n in range(20)], [f"src/some/folder/file-{n}.py" for n in range(250)]

    def only_the_last_path_matters(request):
        return (
            200,
            server.reply(request) if paths[-1] in request.state["changed_paths"] else harmless.reply(request),
            {},
        )

    with ModelServer() as harmless:
        server.answers, server.fault = {"g19": 0.9}, only_the_last_path_matters
        advice = ask(groups, paths)
    asked = [(key, path) for each in server.requests for key in each.questions for path in each.state["changed_paths"]]
    assert sorted(asked) == sorted(itertools.product(groups, paths))
    assert max(len(each.raw) for each in server.requests) <= 2 * 4000
    assert (advice.status, suspects(advice), advice.input_tokens) == ("observed", ["g19"], 100 * len(server.requests))


def test_a_request_that_the_server_finds_too_large_is_halved(server, consent):
    consent()
    server.answers = {"e": 1}
    server.fault = lambda request: (400, {"error": "max_tokens_exceeded"}, {}) if len(request.questions) > 2 else None
    advice = ask("abcde")
    assert (advice.status, suspects(advice)) == ("observed", ["e"])


def test_facts_past_the_limit_are_not_sent(server, consent):
    consent(token_budget=1000)
    advice = ask(paths=[f"file-{n}" for n in range(100_000)])
    assert (advice.status, server.requests) == ("uncertain", [])
    assert "more than 200 requests" in advice.detail


@both_protocols
def test_any_group_id_can_be_asked_about(server, consent, provider):
    consent(provider)
    names = ['@shop/"web" {0}\n', "_0"]
    server.answers = {"_0": 0.9}
    assert suspects(ask(names)) == names[:1]
