"""No damaged or partial set of events gives a pass."""

import json
import random

import pytest

from ak_documents.errors import AkError
from ak_receipt.fold import fold
from ak_receipt.runs import read_events
from checkout import MANIFEST, Checkout, group, manifest


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """The events of shards 1/2 and 2/2, and of shard 2/2 of another plan."""
    repo = Checkout.create(tmp_path_factory.mktemp("shards") / "repo")
    repo.commit({MANIFEST: manifest(*map(group, "abc"))})
    plan = repo.optimize("--all").out
    events = [repo.run("ak-run", "--shard", share, stdin=plan).out for share in ("1/2", "2/2")]
    repo.commit()
    return [*events, repo.shell("ak-diff --all | ak-plan | ak-run --shard 2/2").out]


def join(*texts):
    return fold([read_events(text.encode(), "events") for text in texts])


def test_files_may_be_in_any_order_joined_pretty_or_from_windows(shards):
    first, second, _ = shards
    pretty = "\n".join(json.dumps(json.loads(line), indent=2) for line in first.splitlines())
    expected = join(first, second)
    assert expected.status == "passed"
    assert join(second, first) == join(first + second) == join(pretty, second.replace("\n", "\r\n")) == expected


def test_each_gap_is_incomplete_and_named(shards):
    first, second, foreign = shards
    lines = first.splitlines(keepends=True)
    cases = {
        "shard-missing": [first],
        "shard-duplicated": [first, second, second],
        "shard-foreign": [first, foreign],
        "events-cut-off": ["".join(lines[:-1]), second],
        "events-damaged": [first, second, ""],
        "group-missing": ["".join([lines[0], *lines[2:]]), second],
    }
    for code, texts in cases.items():
        receipt = join(*texts)
        assert (receipt.status, receipt.exit_status, receipt.problems[0].code) == ("incomplete", 1, code)


def test_a_run_that_claims_a_pass_over_a_failed_attempt_fails(shards):
    assert join(shards[0].replace('"status":"passed"', '"status":"failed"', 1), shards[1]).status == "failed"


def test_no_stream_that_lost_its_end_or_some_lines_passes(shards):
    first, second, _ = shards
    dice = random.Random(0)
    lines = first.splitlines(keepends=True)
    cut = [first[: dice.randrange(len(first) - 1)] for _ in range(150)]
    thinned = ["".join(dice.choices(lines, k=dice.randrange(len(lines)))) for _ in range(150)]
    assert {join(text, second).status for text in cut + thinned} == {"incomplete"}


@pytest.mark.parametrize("text", ["", "\n", "garbage", '{"kind": "ak.plan"}', '{"kind": "ak.run-start", "pl'])
def test_input_without_a_run_is_an_error(text):
    with pytest.raises(AkError):
        join(text)
