import pytest

from ak_advise.classify import classify
from ak_advise.consent import granted
from ak_manifest.project import load_project

HERMETIC, EXCLUSIVE = "parallel-hermetic", "exclusive-process"


@pytest.mark.parametrize(
    ("name", "answer", "advised", "abstained"),
    [
        ("core", (HERMETIC, 0.95), HERMETIC, False),
        ("core", {"type": "choice", "choice": HERMETIC, "probabilities": {HERMETIC: 0.9}}, HERMETIC, False),
        ("core", (EXCLUSIVE, 0.95), EXCLUSIVE, False),
        ("core", (HERMETIC, 0.6), EXCLUSIVE, True),
        ("core", {"type": "choice", "choice": HERMETIC}, EXCLUSIVE, True),
        ("core", ("unknown", 0.95), EXCLUSIVE, True),
        ("core", ("invented", 0.95), EXCLUSIVE, True),
        ("core", {"type": "refusal"}, EXCLUSIVE, True),
        ("web", (HERMETIC, 1), EXCLUSIVE, True),
    ],
)
def test_only_a_sure_answer_on_a_described_group_is_hermetic(shop, server, consent, name, answer, advised, abstained):
    consent("openrouter")
    server.answers = {name: answer}
    found = classify(load_project(shop.root), granted("e2e-classification", shop.root))
    assert {each.id: (each.execution_class, each.abstained) for each in found.groups}[name] == (advised, abstained)


def test_the_command_needs_its_own_grant_and_edits_nothing(shop, server, consent):
    consent("openai", consumers={"test-impact": True})
    refused = shop.ak("test", "classify-e2e", "--yes")
    assert (refused.code, server.requests) == (1, [])
    assert "consumers.e2e-classification true" in refused.out

    consent("openai", consumers={"e2e-classification": True})
    server.answers = {"core": (HERMETIC, 1), "api": (EXCLUSIVE, 1)}
    result = shop.ak("test", "classify-e2e")
    assert result.code == 0
    assert "advises parallel-hermetic for 1 of 4 groups" in result.out
    assert b"SECRET" not in server.requests[0].raw
    assert shop.git("status", "--porcelain", "--ignored") == " M core/money.py"
