import json

import pytest

import ak_mutate.oracle
from ak_documents.corpus import Dropped
from ak_documents.errors import AkError
from ak_manifest.project import load_project
from ak_mutate.generate import Request, generate
from checkout import MANIFEST, group, manifest


def intact(path, otherwise="exit 1"):
    return f"grep -q good {path} || {{ {otherwise}; }}"


def generated(repo, cases=10, **fields):
    return generate(load_project(repo.root), Request(cases=cases, seed=0, quiet=True, **fields))


def test_the_oracle_comes_from_running_every_group(repo):
    groups = [group("core"), group("api", intact("core/a")), group("docs-test", intact("README", "exit 2"))]
    repo.commit({MANIFEST: manifest(*groups, allowlist=["README"]), "core/a": "good", "README": "good"})
    found = {next(iter(each.changes)): each for each in generated(repo).cases}
    assert {path: (each.expected_failures, each.expected_exit_codes) for path, each in found.items()} == {
        "core/a": (["api"], {}),
        "README": (["docs-test"], {"docs-test": 2}),
    }


def test_faults_without_a_steady_failure_are_dropped_and_counted(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(ak_mutate.oracle, "PATIENCE_SECONDS", 1)
    effects = {
        "real": "exit 1",
        "harmless": "true",
        "hanging": "sleep 60",
        "flaky": f"mkdir {tmp_path}/once && exit 1 || true",
        "killed": "kill $$",
        "high": "exit 255",
    }
    script = "; ".join(intact(f"core/{name}", effect) for name, effect in effects.items())
    repo.commit({MANIFEST: manifest(group("core", script)), **{f"core/{name}": "good" for name in effects}})
    corpus = generated(repo)
    assert [each.id for each in corpus.cases] == ["1:core/real"]
    assert corpus.generation.dropped == Dropped(harmless=1, hanging=1, flaky=1, abnormal=2)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("exit 3", r"without any fault, a group fails: core \(exit 3\)"),
        ("true", r"no fault made a case \(1 harmless\)"),
    ],
)
def test_no_corpus_comes_from_tests_that_always_fail_or_never_do(repo, script, words):
    repo.commit({MANIFEST: manifest(group("core", script)), "core/a": ""})
    with pytest.raises(AkError, match=words):
        generated(repo)


def test_setup_runs_in_each_copy(repo):
    repo.commit({MANIFEST: manifest(group("core", intact("built"))), "core/a": "good"})
    [made] = generated(repo, setup=[["cp", "core/a", "built"]]).cases
    assert (made.setup, made.expected_failures) == ([["cp", "core/a", "built"]], ["core"])
    assert not (repo.root / "built").exists()


def test_from_a_repository_to_the_edge_that_is_missing(repo, tmp_path):
    api = group("api", argv=["python", "-c", "from core.rates import RATES; assert RATES == [1, 2, 3, 4]"])
    repo.commit({"core/rates.py": "RATES = [1, 2, 3, 4]\n", "notes": ""})
    repo.write({MANIFEST: manifest(group("core"), api), "notes": "local"})
    before = {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}

    made = repo.ak("test", "corpus", "--cases", "2", "--seed", "7", "--output", tmp_path / "corpus.json", cwd="core")
    assert made.code == 0
    assert made.out.startswith("2 cases from 2 faults") and "No case breaks core" in made.out
    assert "without the changes to notes." in made.err and "Next: ak test benchmark" in made.err
    assert before == {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}

    saved = json.loads((tmp_path / "corpus.json").read_text())
    piped = repo.run("ak-mutate", "--cases", "2", "--seed", "7").json
    assert [each["changes"] for each in saved["cases"]] == [each["changes"] for each in piped["cases"]]
    assert [each["cases"][0]["source"]["path"] for each in (saved, piped)] == ["repo", str(repo.root)]

    repo.commit({"core/rates.py": None})  # The corpus names its commit.
    result = repo.ak("test", "benchmark", tmp_path / "corpus.json")
    assert result.code == 1
    assert result.out.startswith("FAILED: 2 of 2 known regressions missed")
    assert result.out.count('Add "core" to the "depends_on" of "api".') == 1


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [(["--cases", "0"], 2, "from 1 to"), (["--setup", "a && b"], 2, "without a shell"), ([], 1, "already exists")],
)
def test_bad_arguments_are_refused_at_once(repo, flags, code, words):
    repo.write({"corpus.json": "mine"})
    result = repo.ak("test", "corpus", *flags)
    assert (result.code, (repo.root / "corpus.json").read_text()) == (code, "mine")
    assert words in result.err
