"""Groups side by side."""

from checkout import MANIFEST, group, manifest, statuses

HERMETIC = {"execution_class": "parallel-hermetic", "timeout_seconds": 30}


def meeting(mine, theirs):
    """Passes only if the other group runs at the same time."""
    script = f"echo {mine}1; touch {mine}.log; until test -f {theirs}.log; do sleep 0.01; done; echo {mine}2"
    return group(mine, script, **HERMETIC)


def logged(name, **fields):
    return group(name, f"echo +{name} >> order.log; sleep 0.05; echo -{name} >> order.log", **fields)


def prepare(repo, *groups):
    repo.commit({MANIFEST: manifest(*groups), ".gitignore": "*.log\n"})


def order(repo):
    return (repo.root / "order.log").read_text().split()


def test_hermetic_groups_overlap_and_their_output_does_not(repo):
    prepare(repo, meeting("a", "b"), meeting("b", "a"))
    result = repo.optimize("--all", "--run", "--jobs", "2")
    assert result.code == 0
    assert "a1\na2\n" in result.err
    assert "b1\nb2\n" in result.err


def test_the_default_is_one_at_a_time(repo):
    prepare(repo, logged("a", **HERMETIC), logged("b", **HERMETIC))
    repo.optimize("--all", "--run")
    assert order(repo) == ["+a", "-a", "+b", "-b"]


def test_critical_groups_finish_first_and_exclusive_ones_run_alone(repo):
    prepare(
        repo, logged("a", **HERMETIC), logged("alone"), logged("b", **HERMETIC), logged("c", critical=True, **HERMETIC)
    )
    assert repo.optimize("--all", "--run", "--jobs", "auto").code == 0
    assert order(repo)[:2] == ["+c", "-c"]
    assert order(repo)[order(repo).index("+alone") + 1] == "-alone"


def test_the_longest_start_first_by_the_durations_of_earlier_runs(repo):
    prepare(repo, *(group(name, **HERMETIC) for name in "abc"))
    repo.write({".agentkit/cache/durations.json": {"a": 1, "b": 5, "c": 9}})
    started = [
        line for line in repo.optimize("--all", "--run", "--jobs", "2").err.splitlines() if line.startswith("==>")
    ]
    assert started == ["==> c", "==> b", "==> a"]
    assert all(entry["estimated_seconds"] not in (None, 1, 5, 9) for entry in repo.optimize("--all").json["selected"])


def test_fail_fast_ends_the_others(repo):
    prepare(repo, group("a", "sleep 100", **HERMETIC), group("b", "exit 1", **HERMETIC), group("c"))
    receipt = repo.optimize("--all", "--run", "--jobs", "2", "--fail-fast").json
    assert (receipt["status"], statuses(receipt)) == ("failed", {"a": "not-run", "b": "failed", "c": "not-run"})


def test_one_groups_end_spares_anothers_background_process(repo):
    server = "(sleep 100 & echo $! > up.log); until test -f done.log; do sleep 0.01; done; kill $(cat up.log)"
    quick = "until test -s up.log; do sleep 0.01; done"
    prepare(
        repo, group("a", server, **HERMETIC), group("b", quick, **HERMETIC), group("c", "touch done.log", **HERMETIC)
    )
    assert repo.optimize("--all", "--run", "--jobs", "2").code == 0
