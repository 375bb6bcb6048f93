"""A real Git repository, and the real executables run inside it."""

import json
import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parent.parent
MANIFEST = ".agentkit/test-impact.json"
POLICY = ".agentkit/policy.json"


class Result:
    def __init__(self, process):
        self.code = process.returncode
        self.out = process.stdout.decode()
        self.err = process.stderr.decode(errors="replace")
        assert "Traceback (most recent call last)" not in self.err or "/stages/" not in self.err, self.err

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Checkout:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *flags):
        root.mkdir(parents=True)
        checkout = cls(root)
        checkout.git("init", "-q", "--template=", *flags)
        return checkout

    def clone(self, root, *flags):
        self.git("clone", "-q", *flags, self.root.as_uri(), root)
        return Checkout(root)

    def git(self, *arguments):
        process = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True)
        assert process.returncode == 0, process.stderr
        return os.fsdecode(process.stdout).removesuffix("\n")

    def write(self, files):
        """Text, bytes, a dict to save as JSON, or None to delete."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=1) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def run(self, *argv, stdin="", cwd=".", env=None):
        """One of our executables, or any other program."""
        process = subprocess.run(
            [str(word) for word in argv],
            cwd=self.root / cwd,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            timeout=300,
        )
        return Result(process)

    def ak(self, *arguments, **options):
        return self.run("ak", *arguments, **options)

    def shell(self, script, **options):
        return self.run("sh", "-c", script, **options)

    def optimize(self, *flags, **options):
        """`ak test optimize --json`, against HEAD unless the flags give a base."""
        base = [] if {"--base", "--all"} & set(flags) else ["--base", "HEAD"]
        return self.ak("test", "optimize", "--json", *base, *flags, **options)


def group(name, script="true", **fields):
    """A group that owns the folder of its name and runs a shell script."""
    return {"id": name, "argv": ["sh", "-c", script], "owned_paths": [f"{name}/**"], **fields}


def manifest(*groups, **fields):
    suite = [each["id"] for each in groups]
    return {"schema_version": 1, "coverage_complete": True, "groups": list(groups), "full_suite": suite, **fields}


def ids(entries):
    return [entry["id"] for entry in entries]


def codes(problems):
    return [problem["code"] for problem in problems]


def statuses(receipt):
    return {entry["id"]: entry["status"] for entry in receipt["groups"]}
