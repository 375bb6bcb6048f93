"""Find seeded edits that fail a project's full suite, and store them for seeded.py. Nothing here is timed.

Kinds follow a fixed cycle, so every prefix has function bodies, module level and data files in the ratio 6:2:2.
A code edit draws an operator, then one of that operator's sites in the package; a data edit draws a file, then an
operator. Both draws are uniform. An edit is kept if `pytest -x` fails with it, and dropped if the suite passes or
hangs. A stopped search resumes where it was.
"""

from __future__ import annotations

import argparse
import ast
import resource
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from random import Random

from edits import Edit, load_edits, save_edit
from mutations import code_splices, data_fault
from projects import PROJECTS, open_project
from scratch import DEFAULT_WORK, Checkout

CYCLE = ("body", "module", "body", "data", "body")
MEMORY_LIMIT = 4 << 30


def code_edits(checkout: Checkout, package: str, kind: str, random: Random) -> Iterator[Edit]:
    sites = defaultdict(list)
    for path in checkout.git("ls-files", f"{package}/*.py").splitlines():
        source = (checkout.root / path).read_bytes()
        for splice in code_splices(source):
            if splice.kind == kind:
                sites[splice.operator].append((path, source, splice))
    # An operator with a handful of sites would be drawn out of all proportion.
    operators = sorted(operator for operator, found in sites.items() if len(found) >= 10)
    for draw in count():
        path, source, splice = random.choice(sites[random.choice(operators)])
        edited = source[: splice.start] + splice.text.encode() + source[splice.end :]
        try:
            ast.parse(edited)
        except SyntaxError:
            continue
        yield Edit(kind, splice.operator, draw, path, edited.decode())


def data_edits(checkout: Checkout, folders: tuple[str, ...], random: Random) -> Iterator[Edit]:
    paths = checkout.git("ls-files", "-z", *folders, ":!*.py", ":!*.pyc").strip("\0").split("\0")
    for draw in count():
        path = random.choice(paths)
        try:
            text = (checkout.root / path).read_bytes().decode()
        except UnicodeDecodeError:
            continue
        if text.strip():
            operator, edited = data_fault(text, random)
            yield Edit("data", operator, draw, path, edited)


def fails(checkout: Checkout, edit: Edit) -> bool:
    edit.apply(checkout)
    try:
        return checkout.run(checkout.pytest("-x", "--tb=no"), timeout=10).code in (1, 2, 4)
    finally:
        checkout.reset()


def find(name: str, work: Path, seed: int, wanted: int) -> None:
    project, checkout = PROJECTS[name], open_project(name, work)
    candidates = {
        "body": code_edits(checkout, project.package, "body", Random(f"{seed} {name} body")),
        "module": code_edits(checkout, project.package, "module", Random(f"{seed} {name} module")),
        "data": data_edits(checkout, project.data, Random(f"{seed} {name} data")),
    }
    found = load_edits(checkout, seed)
    last_draw = {edit.kind: edit.draw for edit in found}
    seen = {(edit.path, edit.text) for edit in found}
    for index in range(len(found), wanted):
        for edit in candidates[CYCLE[index % len(CYCLE)]]:
            if edit.draw > last_draw.get(edit.kind, -1) and (edit.path, edit.text) not in seen:
                seen.add((edit.path, edit.text))
                if fails(checkout, edit):
                    save_edit(checkout, seed, edit)
                    break
    print(f"{name}: {max(wanted, len(found))} edits from seed {seed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="scratch folder (default: %(default)s)")
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--each", type=int, default=60, help="edits for each project (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=1, help="projects to search at once")
    options = parser.parse_args()
    # Children inherit the limit: some faults allocate without end.
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda name: find(name, options.work, options.seed, options.each), options.projects))


if __name__ == "__main__":
    main()
