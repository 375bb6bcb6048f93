"""What narrowing adds to planning, with a map of 50,000 tests. Exit 1 if any change adds 100 ms or more.

The project is generated: 500 modules of 20 functions and a class, and 1,000 files of 50 tests. Its map is built by
the real builder from an invented recording, in which each test entered 60 functions. Each figure is the median of
whole `ak test optimize --json` processes, less that of the same change with `narrow` taken out of the manifest.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ak_core.worktree import WorktreeQuery
from ak_manifest.project import MANIFEST, load_project
from ak_narrowing.building import Builder
from ak_narrowing.impact_map import command_digest, save_map
from ak_narrowing.recording import Recording, SeenTest
from ak_narrowing.snapshot import snapshot
from ak_pytest.notes import CALL, GLOBAL, MODULE

MODULES, FUNCTIONS, FILES, TESTS, RUNS = 500, 20, 1000, 50, 9
CHANGES = {
    "a comment": ("pkg/m7.py", "LIMIT = 1", "LIMIT = 1  # Why."),
    "a function": ("pkg/m7.py", "x + 3 +", "x - 3 +"),
    "a constant": ("pkg/m7.py", "LIMIT = 1", "LIMIT = 2"),
    "a new import and test": ("tests/test_7.py", "def test_0(", "import json\ndef test_new(): pass\ndef test_0("),
    "a function that all tests enter": ("pkg/m0.py", "x + 0 +", "x - 0 +"),
}


def generate(root: Path) -> Recording:
    chance = random.Random(0)
    (root / "pkg").mkdir()
    (root / "tests").mkdir()
    (root / "pkg/__init__.py").write_text("")
    keys, tests, collecting = [], [], {}
    for module in range(MODULES):
        bodies = "".join(f"def f{number}(x):\n    return x + {number} + LIMIT\n" for number in range(FUNCTIONS))
        (root / f"pkg/m{module}.py").write_text(f"LIMIT = 1\n{bodies}class Thing{module}:\n    size = LIMIT\n")
        keys += [f"{CALL}pkg/m{module}.py\0{2 + 2 * number}\0f{number}" for number in range(FUNCTIONS)]
    for number in range(FILES):
        file, module = f"tests/test_{number}.py", number % MODULES
        bodies = "".join(f"def test_{test}():\n    assert m{module}.f{test % FUNCTIONS}(1)\n" for test in range(TESTS))
        (root / file).write_text(f"from pkg import m{module}\n{bodies}")
        collecting[file] = [MODULE + file, f"{MODULE}pkg/m{module}.py"]
        near = [
            other * FUNCTIONS + at for other in [module, *chance.sample(range(MODULES), 9)] for at in range(FUNCTIONS)
        ]
        for test in range(TESTS):
            keys += [f"{CALL}{file}\0{2 + 2 * test}\0test_{test}", f"{GLOBAL}{file}\0test_{test}"]
            entered = {0, len(keys) - 1, len(keys) - 2, *chance.sample(near, 58)}
            tests.append(SeenTest(f"{file}::test_{test}", "passed", chance.random() / 50, False, False, list(entered)))
    files = dict.fromkeys(collecting, "passed")
    foreign = list(sys.stdlib_module_names)
    return Recording(keys, tests, [], [], files, collecting, [], ".", ["test_*.py"], foreign, sys.version_info[1])


def commit(root: Path, narrow: str | None) -> None:
    group = {"id": "unit", "argv": ["pytest"], "owned_paths": ["**"], "narrow": narrow}
    manifest = {"schema_version": 1, "coverage_complete": True, "groups": [group], "full_suite": ["unit"]}
    (root / MANIFEST).parent.mkdir(exist_ok=True)
    (root / MANIFEST).write_text(json.dumps(manifest))
    git = ["git", "-C", str(root), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Generated"]):
        subprocess.run([*git, *command], check=True)


def plan(root: Path, file: str, old: str, new: str) -> tuple[float, list[str] | None]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command = [str(Path(sys.executable).with_name("ak")), "test", "optimize", "--base", "HEAD", "--json"]
    text, times = (root / file).read_text(), []
    (root / file).write_text(text.replace(old, new))
    for _ in range(RUNS):
        began = time.perf_counter()
        output = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=True).stdout
        times.append(time.perf_counter() - began)
    (root / file).write_text(text)
    return statistics.median(times) * 1000, json.loads(output)["selected"][0]["tests"]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        recording = generate(root)
        time.sleep(1)  # Git rereads files that are as young as its index.
        commit(root, None)
        plain = {name: plan(root, *change)[0] for name, change in CHANGES.items()}
        commit(root, "pytest")
        group = load_project(root).groups["unit"]
        builder = Builder(root, recording, snapshot(WorktreeQuery(root).result()), None)
        save_map(root, group, builder.build(command_digest(group), "generated", time.time()))
        size = sum(path.stat().st_size for path in root.glob(".agentkit/cache/maps/*/*.map"))
        print(f"{FILES * TESTS:,} tests, a map of {size / 1e6:.1f} MB")
        print(f"{'change':34}{'tests':>8}{'plan ms':>9}{'added ms':>10}")
        worst = 0.0
        for name, change in CHANGES.items():
            milliseconds, tests = plan(root, *change)
            if tests is None:
                raise SystemExit(f"{name} was not narrowed")
            print(f"{name:34}{len(tests):>8,}{milliseconds:>9.0f}{milliseconds - plain[name]:>10.0f}")
            worst = max(worst, milliseconds - plain[name])
    return int(worst >= 100)


if __name__ == "__main__":
    sys.exit(main())
