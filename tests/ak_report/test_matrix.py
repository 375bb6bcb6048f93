import json

import pytest

from ak_documents.codec import encode
from ak_report.formats import render
from checkout import MANIFEST, group, manifest
from report_samples import owner, plan, receipt

ONE_SHARD = {"include": [{"index": 1, "shard": "1/1"}]}


def timed(seconds):
    return plan(*(owner(f"g{number}", estimated_seconds=each) for number, each in enumerate(seconds)))


@pytest.mark.parametrize(
    ("seconds", "count"),
    [
        ([0, 0], 1),
        ([1] * 50, 1),
        ([30] * 6, 3),
        ([600, 10, 10, 10], 2),
        ([600.1] * 3, 3),
        ([100] * 50, 8),
        ([None] * 3, 3),
        ([None, 1, 1], 2),
    ],
)
def test_a_plan_gets_as_many_shards_as_shorten_it(seconds, count):
    found = json.loads(render(timed(seconds), "matrix"))
    assert (found["count"], found["empty"]) == (count, False)
    assert [job["shard"] for job in found["matrix"]["include"]] == [f"{n + 1}/{count}" for n in range(count)]


@pytest.mark.parametrize(("status", "empty", "code"), [("executable", True, 0), ("blocked", False, 1)])
def test_a_plan_of_nothing_is_a_valid_matrix_and_empty_unless_blocked(repo, status, empty, code):
    shown = repo.run("ak-report", "--format", "matrix", stdin=encode(plan(status=status)))
    assert (shown.code, shown.json["empty"], shown.json["matrix"], len(shown.lines)) == (code, empty, ONE_SHARD, 1)


def test_the_limit_is_a_flag(repo):
    command, document = ["ak-report", "--format", "matrix", "--max-shards"], encode(timed([100] * 50))
    assert repo.run(*command, "20", stdin=document).json["count"] == 20
    assert repo.run(*command, "0", stdin=document).code == 2


def test_a_receipt_has_no_matrix(repo):
    shown = repo.run("ak-report", "--format", "matrix", stdin=encode(receipt()))
    assert (shown.code, shown.out) == (2, "")
    assert "text, markdown, junit, html" in shown.err


def test_a_matrix_saved_in_the_checkout_leaves_the_plan_fresh(repo):
    repo.commit({MANIFEST: manifest(group("core"))})
    script = "ak-diff --all | ak-plan > plan.json && ak-report plan.json --format matrix > m.json && ak-run plan.json"
    assert repo.shell(script).lines[-1]["status"] == "passed"
