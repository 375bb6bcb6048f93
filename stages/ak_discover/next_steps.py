"""What to tell a user who has a new manifest."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from ak_core.git import Git
from ak_core.terminal import some
from ak_discover.paths import is_sample, join, parent
from ak_discover.survey import Survey
from ak_documents.manifest import Manifest


def remarks(survey: Survey) -> Iterator[tuple[str, list[str]]]:
    """Tests that no group runs."""
    used = {other for reach in survey.reach.values() for other in reach.edges}
    unrun = [
        package.name
        for package, reach in survey.reach.items()
        if package not in used
        and any(package.looks_like_test(path) for path in reach.files if survey.holdings.holders(path) == [package])
        and not package.argv
    ]
    if unrun:
        yield f"No group runs the test files of {some(unrun)}", ["If a script runs them, start again with --script."]
    markers = survey.tree.named("pyproject.toml", "package.json", "Cargo.toml", "go.mod")
    folders = {package.folder for package in survey.packages} | {
        parent(package.declared_in) for package in survey.packages
    }
    if samples := sorted({parent(file) for file in markers if is_sample(parent(file))} - folders):
        yield f"Taken for samples or fixtures, and given no group: {some(samples)}", []


def next_commands(survey: Survey, manifest: Manifest, file: Path, flag: Path | None, script: str | None) -> list[str]:
    root = survey.tree.root
    commands, files = [], [os.path.relpath(file)]
    if lines := _unignored(survey):
        files.append(os.path.relpath(root / ".gitignore"))
        appending = shlex.join(["printf", r"\n%s", *lines, ""])
        commands.append(f"{appending} >> {shlex.quote(files[1])}  # or what the tests leave makes a run stale")
    option = f" --manifest {shlex.quote(str(flag))}" if flag else ""
    commands.append(f"git add {shlex.join(files)} && git commit -m 'Add the test-impact manifest'")
    check = f"ak test check{option}" + (f" --script {shlex.quote(script)}" if script else "")
    commands.append(f"{check} --history 50  # run it in CI too: it notices new packages and imports")
    if any(group.narrow for group in manifest.groups):
        commands.append(f"ak test record{option}  # to run single tests of the pytest groups")
    commands.append(f"ak test optimize{option} --base HEAD --run  # after an edit")
    return [*commands, f"ak test corpus{option} --output corpus.json  # to test the manifest against seeded faults"]


def _unignored(survey: Survey) -> list[str]:
    """The .gitignore lines that are missing for what the commands leave behind."""
    places = {line: package.cwd for package in survey.packages if package.argv for line in package.leftovers}
    asked = {}
    for line, folder in places.items():
        held = "x.pyc" if line == "__pycache__/" else "x" * line.endswith("/")
        path = join("" if line.startswith("/") else folder, line.strip("/").replace("*", "x"), held)
        asked[line] = Git(survey.tree.root, "check-ignore", "--quiet", "--", f"./{path}")
    return sorted(line for line, git in asked.items() if git.answer() is None)
