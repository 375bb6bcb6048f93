import pytest
from junitparser import JUnitXml

from checkout import MANIFEST, POLICY, group, manifest


@pytest.fixture
def project(repo, tmp_path):
    repo.commit({"notes.md": "mine", "gone.md": "mine"})
    repo.write({MANIFEST: manifest(group("core", f"touch {tmp_path}/started"), allowlist=["notes.md"])})
    return repo


def test_reports_are_written_for_a_failure_and_match_the_stage(repo):
    repo.commit({MANIFEST: manifest(group("core", "exit 3"))})
    forms = ["text", "markdown", "junit", "html"]
    ran = repo.optimize("--all", "--run", *(f"--report={form}=a=b.{form}" for form in forms))
    assert ran.code == 1
    for form in forms:
        shown = repo.run("ak-report", "--format", form, stdin=ran.out)
        assert (shown.code, shown.out) == (1, (repo.root / f"a=b.{form}").read_text())
    assert JUnitXml.fromfile(str(repo.root / "a=b.junit")).failures == 2


def test_an_earlier_report_is_replaced_and_is_no_change(repo):
    repo.commit({MANIFEST: manifest(group("core")), "docs/keep": ""})
    clean = repo.optimize().json
    repo.write({"docs/report.md": "old"})
    again = repo.optimize("--run", "--report", "markdown=report.md", cwd="docs").json
    assert (again["status"], again["groups"]) == ("passed", [])
    assert again["source_fingerprint"] == clean["source_fingerprint"]
    assert "PASSED" in (repo.root / "docs/report.md").read_text()


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--report pdf=a", 2, "one of text, markdown"),
        ("--report html", 2, "not FORMAT=FILE"),
        ("--report html=-", 2, "not FORMAT=FILE"),
        ("--report matrix=a", 2, "not ak.receipt"),
        ("--report html=a --report text=./a", 2, "another argument"),
        ("--report html=a --output folder/../a", 2, "another argument"),
        ("--report html=a --evidence a", 2, "another argument"),
        ("--report html=a --manifest a", 2, "another argument"),
        ("--report html=absent/a", 1, "not a folder"),
        ("--report html=folder", 1, "not a regular file"),
        ("--report html=link", 1, "not a regular file"),
        ("--report html=notes.md", 1, "tracked"),
        ("--report html=here/notes.md", 1, "tracked"),
        ("--report html=gone.md", 1, "tracked"),
        ("--report html=.git/config", 1, "Git's own"),
        (f"--report html={MANIFEST}", 1, "configuration"),
        (f"--report html={POLICY}", 1, "configuration"),
    ],
)
def test_a_bad_report_is_refused_before_any_work(project, tmp_path, flags, code, message):
    (project.root / "folder").mkdir()
    (project.root / "link").symlink_to("notes.md")
    (project.root / "here").symlink_to(".")
    project.write({"gone.md": None})
    refused = project.optimize("--all", "--run", *flags.split())
    assert (refused.code, refused.out) == (code, "")
    assert message in refused.err
    assert not (tmp_path / "started").exists()
    assert (project.root / "notes.md").read_text() == "mine"


def test_a_plan_has_a_matrix_and_no_junit(project):
    assert project.optimize("--report", "junit=a.xml").code == 2
    assert project.optimize("--report", "matrix=a.json").code == 0
    assert project.ak("validate", "a.json", "--kind", "matrix").code == 0


def test_a_report_that_cannot_be_written_loses_nothing_else(repo, tmp_path):
    (tmp_path / "out").mkdir()
    repo.commit({MANIFEST: manifest(group("core", f"rmdir {tmp_path}/out"))})
    ran = repo.optimize("--all", "--run", "--report=text=a", f"--report=html={tmp_path}/out/b", "--report=text=c")
    assert (ran.code, ran.json["status"]) == (1, "passed")
    assert "out/b" in ran.err
    assert (repo.root / "a").exists()
    assert (repo.root / "c").exists()
