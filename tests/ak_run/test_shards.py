"""One plan, run in shares on other machines, and joined."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ak_run.shares import divide
from checkout import MANIFEST, group, manifest, statuses


@given(st.dictionaries(st.text(max_size=3), st.sampled_from([0, 0.5, 1, 1, 30])), st.integers(1, 12))
def test_shares_are_disjoint_complete_balanced_and_independent_of_order(seconds, count):
    shares = divide(seconds, count)
    assert sorted(name for share in shares for name in share) == sorted(seconds)
    assert shares == divide(dict(reversed(seconds.items())), count)
    loads = [sum(seconds[name] for name in share) for share in shares]
    assert max(loads) - min(loads) <= max(seconds.values(), default=0)


def test_plan_in_one_clone_run_in_shallow_clones_and_join(repo, tmp_path):
    repo.commit({MANIFEST: manifest(*map(group, "abcd"))})
    repo.commit({"a/x": "", "b/x": "", "c/x": ""})
    repo.write({".agentkit/cache/durations.json": {"a": 1, "b": 10, "c": 2}})
    plan = repo.optimize("--base", "HEAD~1").out
    shares = []
    for index in (1, 2):
        clone = repo.clone(tmp_path / f"clone-{index}", "--depth=1")
        clone.write({"download/plan.json": plan})
        result = clone.run("ak-run", "download/plan.json", "--shard", f"{index}/2", env={"PYTHONHASHSEED": str(index)})
        assert result.code == 0
        shares.append(result.lines[0]["groups"])
        (tmp_path / f"{index}.jsonl").write_text(result.out)
    assert shares == [["b"], ["a", "c"]]
    joined = repo.run("ak-receipt", "2.jsonl", "1.jsonl", cwd="..")
    assert (joined.code, statuses(joined.json)) == (0, dict.fromkeys("abc", "passed"))


def test_a_failing_shard_broadens_within_its_share_and_an_idle_one_passes(repo):
    repo.commit({MANIFEST: manifest(group("a", "exit 1"), *map(group, "bcde"))})
    repo.write({"a/x": ""})
    plan = repo.optimize().out
    first, second = (repo.run("ak-run", "--shard", share, stdin=plan) for share in ("1/2", "2/2"))
    assert (first.code, second.code) == (1, 0)
    receipt = json.loads(repo.run("ak-receipt", stdin=first.out + second.out).out)
    assert (receipt["status"], statuses(receipt)) == ("failed", {"a": "failed", "b": "passed", "d": "passed"})


@pytest.mark.parametrize("flags", [["--shard", "0/2"], ["--shard", "3/2"], ["--shard", "2"], ["--jobs", "0"]])
def test_bad_shares_and_jobs_are_bad_arguments(repo, flags):
    assert repo.run("ak-run", *flags).code == 2
