"""What `ak test benchmark` costs by itself: time for each arm, and memory as the corpus grows.

    python benchmarks/corpus.py [--cases 1000]

The overhead is the whole process's time, start-up included, less the time of the corpus's own commands. Exits 1 if a
target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_MILLISECONDS = 50
# The corpus and its comparison are each one document, so memory grows by their records, and must by no more.
MOST_KIB_PER_CASE = 20
GROUPS = ["core", "api", "web"]


def case(number):
    groups = [
        {"id": name, "argv": ["grep", "-q", "good", f"{name}/0.txt"], "owned_paths": [f"{name}/**"]} for name in GROUPS
    ]
    broken = GROUPS[number % len(GROUPS)]
    return {
        "id": f"case-{number}",
        "files": {f"{name}/{file}.txt": f"good {number} {name} {file}\n" for name in GROUPS for file in range(3)},
        "changes": {f"{broken}/0.txt": "bad\n"},
        "manifest": {"schema_version": 1, "coverage_complete": True, "groups": groups, "full_suite": GROUPS},
        "expected_failures": [broken],
    }


def measure(folder, cases):
    """Seconds in all, milliseconds of overhead for each arm, and peak memory in KiB."""
    corpus, saved = folder / f"corpus-{cases}.json", folder / f"comparison-{cases}.json"
    with corpus.open("w") as file:  # Case by case: a child's peak memory starts from that of this process.
        file.write('{"schema_version": 1, "repetitions": 1, "cases": [')
        file.writelines("," * bool(number) + json.dumps(case(number)) for number in range(cases))
        file.write("]}")
    environment = {name: value for name, value in os.environ.items() if name != "AK_VALIDATE"}
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    argv = [Path(sys.executable).with_name("ak"), "test", "benchmark", corpus, "--json"]
    began = time.perf_counter()
    with saved.open("w") as file, subprocess.Popen(argv, stdout=file, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"the comparison of {cases} cases did not pass")
    trials = [trial for each in json.loads(saved.read_text())["cases"] for trial in each["trials"]]
    arms = [trial[name] for trial in trials for name in trial["order"]]
    commands = sum(attempt["duration_seconds"] for arm in arms for attempt in arm["attempts"])
    return seconds, (seconds - commands) / len(arms) * 1000, usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    large = parser.parse_args().cases
    small = large // 10
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), 1)  # Compiles the bytecode.
        results = {cases: measure(Path(folder), cases) for cases in (small, large)}
    print(f"{'cases':>6} {'arms':>6} {'total':>9} {'overhead/arm':>13} {'peak memory':>12}")
    for cases, (seconds, overhead, memory) in results.items():
        print(f"{cases:6} {cases * 2:6} {seconds:7.1f} s {overhead:10.1f} ms {memory / 1024:8.1f} MiB")
    overhead, growth = results[large][1], (results[large][2] - results[small][2]) / (large - small)
    print(f"overhead {overhead:.1f} ms an arm (target: under {MOST_MILLISECONDS})")
    print(f"memory grows {growth:.1f} KiB a case (target: under {MOST_KIB_PER_CASE})")
    return int(overhead >= MOST_MILLISECONDS or growth >= MOST_KIB_PER_CASE)


if __name__ == "__main__":
    sys.exit(main())
