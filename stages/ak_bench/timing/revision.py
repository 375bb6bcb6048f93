"""The two trees of --against: a revision's export, and the working tree."""

import os
import shutil
from pathlib import Path

from msgspec.structs import replace

from ak_bench.export import export_commit
from ak_bench.timing.config import Config, resolve
from ak_bench.timing.function_sample import NO_SUCH_FUNCTION
from ak_bench.timing.installed import refuse_installed_copies
from ak_bench.timing.sampling import BenchFailed, Sampler
from ak_bench.timing.tree import Tree
from ak_core.git import Git
from ak_documents.bench_config import BenchConfig
from ak_documents.codec import parse, read_bytes
from ak_documents.errors import AkError

_BYTECODE = "PYTHONPYCACHEPREFIX"


def prepare(
    config: Config, working: Tree, label: str, commit: str, scratch: Path, quiet: bool, warnings: list[str]
) -> list[Tree]:
    """Export the commit, and run its setup. Returns its tree and the working tree, in like environments."""
    folder = scratch / "export" / config.root.name
    export_commit(config.root, commit, folder)
    _lend_versions(config.root, folder)
    # The checkout has bytecode and the export has none, so each gets a cache of its own.
    caching = {name: text for name, text in working.environment.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before, after = (caching | {_BYTECODE: str(scratch / f"bytecode-{side}")} for side in "ab")
    theirs = _own_config(config, folder, label, warnings) or config.values
    benches = {bench.key: bench for bench in theirs.benches}
    for key, bench in working.benches.items():
        other = benches.get(key, bench)
        if (other.argv, other.python, other.env) != (bench.argv, bench.python, bench.env):
            warnings.append(f'"{key}" is defined differently in {label}; each side ran its own definition.')
    base = Tree(label, folder, config.root, before, theirs.interpreter, benches, paired=True)
    base.set_up(theirs.setup or config.values.setup, quiet)
    return [base, replace(working, environment=after, paired=True)]


def try_benches(base: Tree, keys: list[str], sampler: Sampler, warnings: list[str]) -> None:
    """Run each once. One that fails because the revision has no such file or function is new, and is dropped."""
    bytecode = Path(base.environment[_BYTECODE])
    shutil.rmtree(bytecode, ignore_errors=True)  # What setup compiled says nothing of what the benches load.
    for key in filter(base.benches.__contains__, keys):
        try:
            sampler.probe(key)
        except BenchFailed as failure:
            if failure.command.cwd != str(base.folder):
                raise
            bench = base.benches[key]
            absent = _absent_files(base, bench.argv or [])
            ignored = [name for name in absent if Git(base.checkout, "check-ignore", "--", name).answer()]
            if ignored:
                failure.hint = f'Git ignores {ignored[0]}, so {base.label} has none. Make it in the config\'s "setup".'
            if bench.python and failure.child_code == NO_SUCH_FUNCTION:
                absent = [bench.python]
            if ignored or not absent:
                raise
            warnings.append(f'{base.label} has no {absent[0]}, which "{key}" needs.')
            del base.benches[key]
    refuse_installed_copies(base, bytecode)


def _lend_versions(checkout: Path, export: Path) -> None:
    """setuptools-scm and hatch-vcs write _version.py from Git's tags, which an export lacks: no setup could make it."""
    for file in (package.with_name("_version.py") for package in export.glob("**/__init__.py")):
        if not os.path.lexists(file) and (generated := checkout / file.relative_to(export)).is_file():
            shutil.copyfile(generated, file)


def _absent_files(base: Tree, argv: list[str]) -> list[str]:
    """What a command names, as a path or as a module, that the checkout has and the export lacks."""
    words = [piece for word in argv for piece in [word, *word.split()]]
    names = [name for word in words for name in (word, word.replace(".", "/") + ".py")]
    relative = [name.removeprefix(f"{base.checkout}/") for name in names if not name.startswith("..")]
    here = [name for name in relative if os.path.exists(base.checkout / name) and not base.is_lent(name)]
    return [name for name in here if not os.path.exists(base.folder / name)]


def _own_config(config: Config, folder: Path, label: str, warnings: list[str]) -> BenchConfig | None:
    """The revision's version of the config file, if it has one."""
    if not config.path or not (path := config.path.resolve()).is_relative_to(config.root):
        return None
    name = path.relative_to(config.root)
    if not (folder / name).is_file():
        return None
    source = f"{name} in {label}"
    try:
        value = parse(read_bytes(folder / name), source)
        theirs = resolve(value, None, source)
        # Without the mode, its benches could differ from ours for no reason but that.
        return resolve(value, config.mode, source) if config.mode in (None, *theirs.modes) else None
    except AkError as error:
        warnings.append(f"{error.message}. Both sides used the working tree's config.")
        return None
