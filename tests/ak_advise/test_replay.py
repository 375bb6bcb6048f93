import json
from argparse import Namespace

import pytest
from msgspec import convert, to_builtins

from ak_bench.corpus.cli import trials_of
from ak_bench.corpus.freeze import freeze
from ak_compare.corpus.judge import judge
from ak_compare.corpus.replay import read_labels
from ak_documents.corpus import Corpus
from ak_documents.errors import AkError
from ak_documents.replay import Label, Labels, Pair
from checkout import PROJECT, Checkout, group, manifest

HERMETIC, EXCLUSIVE = "parallel-hermetic", "exclusive-process"


def corpus(*names, **fields):
    """In each case `api` breaks, though the manifest does not say that it depends on `core`."""
    groups = [group("core", description="-"), group("api", "grep -q old core/x", description="-"), group("web")]
    case = {"files": {"core/x": "old"}, "changes": {"core/x": "new"}, "manifest": manifest(*groups)}
    cases = [{"id": name, **case, "expected_failures": ["api"], **fields} for name in names]
    return convert({"schema_version": 1, "repetitions": 1, "cases": cases}, Corpus)


@pytest.fixture
def frozen(server, consent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    consent()
    return lambda cases, classes=False: to_builtins(freeze(cases, tmp_path / "corpus.json", classes, True))


@pytest.fixture
def replayed(tmp_path, home, request):
    def run(cases, replay, labels=None):
        request.getfixturevalue("no_socket")
        (home / "config.yaml").unlink(missing_ok=True)
        (tmp_path / "replay.json").write_text(json.dumps(replay))
        args = Namespace(
            manifest=None, pass_env=[], quiet=True, verbose=False, semantic_replay=tmp_path / "replay.json"
        )
        return judge(trials_of(cases, tmp_path / "corpus.json", args, bool(labels)), labels)

    return run


def test_a_replay_reports_what_advice_caught_added_and_abstained_on(server, frozen, replayed):
    cases, server.usage = [], {"cost": 0.5}
    for name, answers in {"named": {"api": 0.9}, "unsure": {"api": 0.5}, "wrong": {"web": 0.9}}.items():
        server.answers = answers
        cases += frozen(corpus(name))["cases"]
    assert server.requests[0].state.keys() == {"changed_paths", "groups"}
    # What a setup leaves behind is no part of the source, so the advice still fits.
    every = corpus("named", "unsure", "wrong", "absent", setup=[["touch", "leftover"]])
    comparison = replayed(every, {"cases": cases})
    outcome = comparison.semantic
    assert (outcome.caught, outcome.caught_by_abstaining) == ([Pair("named", "api")], [Pair("unsure", "api")])
    assert [f"{each.case} {each.group}" for each in outcome.added] == [
        "named api",
        "unsure api",
        "unsure web",
        "wrong web",
    ]
    assert [(each.case, each.broadened) for each in outcome.abstained] == [("unsure", True), ("absent", False)]
    assert [case.id for case in comparison.cases if case.missed] == ["wrong", "absent"]
    assert (cases[0]["impact"]["cost"], comparison.cost, outcome.classification) == (0.5, None, None)


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ({"changes": {"core/x": "newer"}}, "other source"),
        ({"manifest": manifest(group("core"), group("api", "grep -q old core/x"))}, "another manifest"),
    ],
)
def test_advice_on_something_else_makes_the_trial_invalid(server, frozen, replayed, edit, why):
    server.answers = {"api": 0.9}
    comparison = replayed(corpus("a", **edit), frozen(corpus("a")))
    assert (comparison.status, comparison.semantic) == ("invalid", None)
    assert why in comparison.cases[0].trials[0].problems[0].message


def test_classes_are_scored_against_labels_and_unscored_without(server, frozen, replayed):
    server.fault = lambda request: server.answers.update(classes if request.choosing else dict.fromkeys(classes, 0))
    classes = {"core": (HERMETIC, 1), "api": (EXCLUSIVE, 1), "web": ("unknown", 1)}
    replay = frozen(corpus("a", "b"), classes=True)
    assert sum(request.choosing for request in server.requests) == 1

    bare = replayed(corpus("a"), replay).semantic.classification
    assert (bare.status, bare.agreement, bare.unscored, bare.abstentions) == ("unscored", None, 2, 1)
    truth = [
        Label("core", HERMETIC),
        Label("core", EXCLUSIVE, "b"),
        Label("api", HERMETIC, "a"),
        Label("typo", HERMETIC),
    ]
    score = replayed(corpus("a", "b"), replay, Labels(schema_version=1, labels=truth)).semantic.classification
    assert (score.status, score.advised, score.agreed, score.abstentions, score.unscored) == ("scored", 6, 1, 2, 1)
    assert (score.unsafe_hermetic, score.overcautious) == ([Pair("b", "core")], [Pair("a", "api")])
    assert (score.agreement, score.unused_labels) == (1 / 3, truth[3:])


def test_a_replay_or_labels_that_cannot_be_used_are_refused(frozen, replayed, tmp_path):
    replay = frozen(corpus("a"))
    with pytest.raises(AkError, match="no case of this corpus"):
        replayed(corpus("b"), replay)
    with pytest.raises(AkError, match="twice"):
        replayed(corpus("a"), {"cases": replay["cases"] * 2})
    with pytest.raises(AkError, match="no classifier advice"):
        replayed(corpus("a"), replay, Labels(schema_version=1, labels=[Label("api", HERMETIC)]))
    labels = [{"group": "api", "execution_class": name} for name in (HERMETIC, EXCLUSIVE)]
    (tmp_path / "labels.json").write_text(json.dumps({"schema_version": 1, "labels": labels}))
    with pytest.raises(AkError, match=r'labels\[1\] labels "api" again'):
        read_labels(tmp_path / "labels.json")


def test_freezing_needs_each_grant_and_stops_at_a_refused_key(server, consent, frozen, repo):
    consent(consumers={"test-impact": True})
    with pytest.raises(AkError, match="e2e-classification is not true"):
        frozen(corpus("a"), classes=True)
    repo.commit({".agentkit/config.yaml": {"semantic_decision": {"enabled": False}}})
    with pytest.raises(AkError, match="the project sets"):
        frozen(corpus("a", source={"path": "repo"}))
    assert server.requests == []
    server.fault = lambda request: (401, {}, {})
    with pytest.raises(AkError, match="nothing was frozen: the key was refused"):
        frozen(corpus("a", "b"))
    assert len(server.requests) == 1


def test_freeze_and_replay_through_the_executables(server, consent, repo):
    consent("openai")
    server.answers = {"api": 1}
    repo.write({"corpus.json": to_builtins(corpus("a"))})
    assert repo.ak("test", "freeze", "corpus.json", "--output", "replay.json").code == 0
    comparison = repo.shell("ak-bench corpus.json --semantic-replay replay.json | ak-compare").json
    assert (comparison["status"], comparison["semantic"]["caught"]) == ("passed", [{"case": "a", "group": "api"}])
    assert len(server.requests) == 1


def test_the_example_replays():
    flags = ["--semantic-replay", "replay.json", "--e2e-labels", "labels.json"]
    result = Checkout(PROJECT / "examples/advice").ak("test", "benchmark", "corpus.json", *flags)
    assert result.code == 0
    assert "Caught: invoices in rate-changed" in result.out
    assert "Unsafe hermetic advice: export in rate-changed" in result.out
