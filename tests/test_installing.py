"""A wheel gives every executable, working outside the checkout."""

import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

from checkout import MANIFEST, PROJECT, Checkout, group, manifest, statuses

EXECUTABLES = sorted(path.name for path in (PROJECT / "bin").iterdir())


def test_each_executable_has_a_launcher():
    assert sorted(tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["scripts"]) == EXECUTABLES


def test_a_wheel_works_outside_the_checkout(repo, tmp_path):
    built = Checkout(PROJECT).run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    assert built.code == 0, built.err
    home = tmp_path / "environment"
    venv.create(home)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    installed = repo.run(*pip, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    assert installed.code == 0, installed.err
    # The libraries come from our own environment. Its .pth files are not read, so the checkout stays out of reach.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert len(list((packages / "ak_documents/schemas").iterdir())) == len(list((PROJECT / "schemas").iterdir()))
    assert Path(repo.run(home / "bin/python", "-c", "import ak; print(ak.__file__)").out).is_relative_to(home)

    for name in EXECUTABLES:
        assert repo.run(home / "bin" / name, "--version").out.startswith("ak "), name
    tests = group("a", argv=[sys.executable, "-m", "pytest", "-p", "no:cacheprovider"], narrow="pytest")
    repo.commit({MANIFEST: manifest(tests), "a/test_it.py": "def test_one(): pass\ndef test_two(): pass\n"})
    repo.write({"a/test_it.py": "def test_one(): pass\ndef test_two(): assert 1\n"})
    script = "ak test record > /dev/null; echo >> a/test_it.py; ak-diff --base HEAD | ak-plan | ak-run | ak-receipt"
    receipt = repo.shell(f'PATH="{home}/bin:$PATH"; {script}').json
    assert statuses(receipt) == {"a": "passed"}
    assert receipt["groups"][0]["tests"]["skipped"] == 2
