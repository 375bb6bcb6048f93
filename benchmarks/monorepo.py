"""A generated npm monorepo that ak, Turborepo and Nx can all plan."""

import json
import os
import random
import subprocess
import time
from pathlib import Path

# Bytecode must be compiled, and no peer may call home or keep a daemon.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "TURBO_DAEMON": "false",
    "DO_NOT_TRACK": "1",
    "NX_DAEMON": "false",
    "NX_NO_CLOUD": "true",
    "SCARF_ANALYTICS": "false",
}


def git(root, *arguments):
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, stdout=subprocess.DEVNULL)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))


def write_manifest(root, groups):
    suite = [group["id"] for group in groups]
    manifest = {"schema_version": 1, "coverage_complete": True, "groups": groups, "full_suite": suite}
    write_json(root / ".agentkit/test-impact.json", manifest)


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "change")


def generate(root: Path, files: int, packages: int, seed: int = 0):
    """`main` holds the packages, each depending on up to two earlier ones; the branch `topic` changes three."""
    dice = random.Random(seed)
    root.mkdir(parents=True)
    git(root, "init", "-qb", "main")
    names = [f"p{number}" for number in range(packages)]
    groups, locked = [], {"": {"name": "root", "workspaces": ["packages/*"]}}
    for number, name in enumerate(names):
        needs = dice.sample(names[:number], min(number, dice.randint(0, 2)))
        package = {"name": name, "version": "1.0.0", "dependencies": dict.fromkeys(needs, "*")}
        write_json(root / f"packages/{name}/package.json", package | {"scripts": {"test": "node --test"}})
        locked |= {f"packages/{name}": package, f"node_modules/{name}": {"resolved": f"packages/{name}", "link": True}}
        for index in range(files // packages - 1):
            folder = root / f"packages/{name}/src/d{index // 20}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"f{index}.js").write_text(f"export const value = {number * 1000 + index};\n")
        groups.append({"id": name, "argv": ["true"], "owned_paths": [f"packages/{name}/**"], "depends_on": needs})
    write_manifest(root, groups)
    write_json(root / "package.json", {**locked[""], "private": True, "packageManager": "npm@10.0.0"})
    write_json(root / "package-lock.json", {"name": "root", "lockfileVersion": 3, "packages": locked})
    write_json(root / "turbo.json", {"tasks": {"test": {"dependsOn": ["^test"]}}})
    write_json(root / "nx.json", {"neverConnectToCloud": True, "analytics": False})
    (root / ".gitignore").write_text("node_modules\n.nx\n.turbo\n")
    commit(root)
    git(root, "checkout", "-qb", "topic")
    for name in dice.sample(names, 3):
        (root / f"packages/{name}/src/d0/f0.js").write_text("export const value = -1;\n")
    commit(root)
    git(root, "gc", "-q")
    time.sleep(1)  # Git rereads any file that is as new as the index.
    git(root, "status", "--short")


def timed(command, root, **variables):
    """Run a command, or a shell line: its seconds, the peak megabytes of its largest process, and its output."""
    began = time.perf_counter()
    shell = isinstance(command, str)
    with subprocess.Popen(command, shell=shell, cwd=root, env=ENVIRONMENT | variables, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - began
    if child.returncode:
        raise SystemExit(f"{command} exited {child.returncode}: {output[-2000:].decode()}")
    return seconds, usage.ru_maxrss / (1 << 20 if os.uname().sysname == "Darwin" else 1 << 10), output
