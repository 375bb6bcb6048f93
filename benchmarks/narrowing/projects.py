"""The projects that take seeded edits: released sdists with a quick, green suite, each in its own environment."""

from __future__ import annotations

import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from scratch import PROSE, Checkout

TOOLS = ("pytest==8.4.2", "pytest-testmon==2.4.2", "pytest-difftest==0.3.0")


@dataclass(frozen=True)
class Project:
    """Code edits go in the folder `package`; data edits, in files beneath the folders `data` that are not Python."""

    version: str
    package: str
    data: tuple[str, ...]
    arguments: tuple[str, ...]
    needs: tuple[str, ...] = ()


PROJECTS = {
    "flask": Project(
        "3.1.1",
        "src/flask",
        ("tests",),
        ("tests",),
        ("flask==3.1.1", "werkzeug==3.1.3", "click==8.2.1", "asgiref", "python-dotenv"),
    ),
    "boltons": Project("25.0.0", "boltons", ("tests",), ("tests",)),
    "docutils": Project(
        "0.21.2",
        "docutils",
        ("docutils", "test"),
        ("test", "--ignore-glob=*/test_code.py", "--ignore-glob=*/test_code_long.py"),
    ),
    "markdown": Project(
        "3.8", "markdown", ("tests",), ("tests", "--ignore-glob=*/test_md_in_html.py"), ("markdown==3.8", "pyyaml")
    ),
    "tomlkit": Project("0.13.3", "tomlkit", ("tests",), ("tests",), ("pyyaml",)),
}


def open_project(name: str, work: Path) -> Checkout:
    """Claim the project's checkout, unedited. The first call downloads and commits it."""
    project, folder = PROJECTS[name], work.absolute() / "seeded" / name
    checkout = Checkout(folder, folder / "venv/bin/python", project.arguments, str(Path(project.package).parent), 20)
    checkout.claim()
    if not (folder / "installed").exists():
        install(name, project, checkout)
        (folder / "installed").touch()
    checkout.reset()
    return checkout


def install(name: str, project: Project, checkout: Checkout) -> None:
    folder = checkout.folder
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    subprocess.run([*pip, "--python", checkout.python, "install", *TOOLS, *project.needs], check=True)
    release = f"{name}=={project.version}"
    subprocess.run([*pip, "download", "--no-deps", "--no-binary", name, "-d", folder, release], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        sdist.extractall(folder, filter="data")
    (folder / f"{name}-{project.version}").rename(checkout.root)
    checkout.create()
    checkout.git("add", "-f", ".")
    checkout.stage_manifest(PROSE)
    checkout.git("commit", "-qm", release)
    checkout.recompile(checkout.git("ls-files", "-z", project.package).split("\0"))
    suite = checkout.run(checkout.pytest(), timeout=120)
    if suite.code != 0:
        raise SystemExit(f"{suite.stdout[-2000:]}\n{release} fails before any edit. Delete {folder} to try again.")
    # A user would ignore what the suite writes.
    with (checkout.root / ".git/info/exclude").open("a") as exclude:
        exclude.writelines(f"/{path}\n" for path in checkout.git("ls-files", "-o", "--exclude-standard").splitlines())
