"""A scratch Git checkout of a project under test, and the processes that run in it."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

DEFAULT_WORK = Path(os.environ.get("AK_BENCH_WORK") or Path(tempfile.gettempdir(), "ak-narrowing"))
MANIFEST = ".agentkit/test-impact.json"
PROSE = ("docs/**", "*.md", "*.rst", "LICENSE*")
IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false")
PLUGINS = {"testmon": "pytest-testmon", "difftest": "diff"}


@dataclass(frozen=True)
class Process:
    """A finished process. `code` is None if it was stopped at its time limit."""

    code: int | None
    seconds: float
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Checkout:
    """`folder` holds the checkout, in `repo`, and all that the benchmark stores about it."""

    folder: Path
    python: Path
    arguments: Sequence[str]
    pythonpath: str
    timeout: float

    @property
    def root(self) -> Path:
        return self.folder / "repo"

    def claim(self) -> None:
        """Hold the folder until this process ends: two benchmarks would edit each other's files."""
        (self.folder / "tmp").mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(os.open(self.folder / "lock", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SystemExit(f"{self.folder} is in use by another benchmark. Wait for it to end.") from None

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *IDENTITY, *arguments], cwd=self.root, text=True).strip()

    def create(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        self.git("-c", "init.defaultBranch=main", "init", "-q")
        (self.root / ".git/info").mkdir(exist_ok=True)
        (self.root / ".git/info/exclude").write_text("__pycache__/\n.pytest_cache/\n.testmondata*\n.coverage*\n")

    def pytest(self, *extra: str, plugin: str | None = None) -> list[str]:
        """The suite's command, with every peer's plugin blocked except `plugin`."""
        blocked = [f"-pno:{name}" for peer, name in PLUGINS.items() if peer != plugin]
        return [str(self.python), "-m", "pytest", "-q", *blocked, *self.arguments, *extra]

    def stage_manifest(self, allowlist: Sequence[str]) -> None:
        """Stage a manifest with one narrowed group, which owns everything outside the allowlist."""
        owned = ["**", *(f"!{glob}" for glob in allowlist)]
        group = {"id": "tests", "argv": self.pytest(), "narrow": "pytest", "owned_paths": owned}
        manifest = {
            "schema_version": 1,
            "coverage_complete": True,
            "groups": [group],
            "full_suite": ["tests"],
            "allowlist": list(allowlist),
        }
        (self.root / MANIFEST).parent.mkdir(exist_ok=True)
        (self.root / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        self.git("add", "-f", MANIFEST)

    def reset(self, revision: str = "HEAD") -> None:
        """Make the files those of `revision`, whatever an edit or a test left behind."""
        changed = self.git("diff", "--name-only", "--no-renames", "-z", revision).split("\0")
        self.git("reset", "-q", "--hard", revision)
        self.git("clean", "-fdq")
        self.recompile(changed)
        # Bytecode would keep a folder alive in revisions that lack it.
        for folder in {parent for path in changed for parent in Path(path).parents[:-1]}:
            if (self.root / folder).is_dir() and not self.git("ls-files", "--", f":(literal){folder}"):
                shutil.rmtree(self.root / folder)

    def recompile(self, paths: Iterable[str]) -> None:
        """Replace the files' bytecode, which would look fresh after an edit of the same size in the same second."""
        sources = [self.root / path for path in paths if path.endswith(".py")]
        for source in sources:
            for compiled in source.parent.glob(f"__pycache__/{source.stem}.*"):
                compiled.unlink()
        if present := [str(source) for source in sources if source.exists()]:
            self.run([str(self.python), "-m", "compileall", "-q", *present])

    def run(self, argv: Sequence[str], timeout: float | None = None) -> Process:
        """Run and time a whole process. Its output goes to files, so that a stray child cannot hold a pipe open."""
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
        env |= {"PYTHONPATH": str(self.root / self.pythonpath), "PYTHONHASHSEED": "0"}
        env["TMPDIR"] = str(self.folder / "tmp")
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            start = time.perf_counter()
            child = subprocess.Popen(
                argv, cwd=self.root, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
            )
            limit = timeout or self.timeout
            # Popen.wait(timeout) polls, which would round every time up by as much as 50 ms.
            alarm = threading.Timer(limit, os.killpg, (child.pid, signal.SIGTERM))
            alarm.start()
            try:
                code = child.wait()
            finally:
                alarm.cancel()
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGTERM)
            seconds = time.perf_counter() - start
            out.seek(0)
            err.seek(0)
            stdout, stderr = out.read().decode(errors="replace"), err.read().decode(errors="replace")
        return Process(code if seconds < limit else None, seconds, stdout, stderr)
