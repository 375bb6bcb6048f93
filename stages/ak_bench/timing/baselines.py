"""Baselines by name: where they are, reading them, and saving into them."""

import fcntl
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ak_bench.timing.config import Config
from ak_core.files import write_replacing
from ak_core.terminal import plural, say, some
from ak_documents.baseline import MOST_BYTES, Baseline, Provenance, Series
from ak_documents.bench_config import MOST_BENCHES
from ak_documents.codec import MIB, read, shown
from ak_documents.errors import AkError, UsageError, nearest
from ak_documents.timing import Side


def path_of(config: Config, name: str) -> Path:
    """Punctuation becomes `_`, as it does in as-bench, so a branch's name will do."""
    if not re.fullmatch(r"[ -~]{1,200}(?<!\.json)", name) or {"", ".", ".."} & set(re.split(r"[/\\]", name)):
        hint = "Use a plain ASCII name, such as main, without .json. Baselines are kept in the config's baselineDir."
        raise UsageError(f'"{name}" cannot be the name of a baseline', hint)
    return config.root / config.values.baseline_dir / (re.sub(r"[^\w.-]", "_", name) + ".json")


def load_named(config: Config, name: str) -> Side:
    path = path_of(config, name)
    if not path.exists():
        saved = sorted(each.stem for each in path.parent.glob("*.json"))
        hint = f"Save it with `ak bench run --save-baseline {name}`." + f" Saved so far: {some(saved)}." * bool(saved)
        raise AkError(f'there is no baseline "{name}" ({shown(path)})', nearest(name, saved, hint), "no-baseline")
    return Side(name, _read(path))


def load_named_or_file(config: Config, word: str) -> Side:
    """A saved baseline wins over a file of the same name, unless the word reads as a path."""
    is_path = word.endswith(".json") or word.startswith(("/", "./", "../"))
    if is_path or (os.path.isfile(word) and not (word.isascii() and path_of(config, word).exists())):
        return Side(word.encode(errors="replace").decode(), _read(Path(word)))
    return load_named(config, word)


def new_baseline(benches: dict[str, Series], provenance: Provenance) -> Baseline:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return Baseline(created_at=now, provenance=provenance, benches=benches)


def check_saving(path: Path) -> None:
    """Refuse, before anything is measured, what `save` would refuse after."""
    if path.exists():
        _read(path)
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise AkError(f"{shown(folder)} is not a folder that can be written to", "Check baselineDir.", "io-error")


def save(path: Path, run: Baseline, quiet: bool) -> None:
    """Add a run's benches to the file. Those that it did not measure stay, each with its own provenance."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # Two saves at once must not lose each other's benches.
        old = _read(path) if path.exists() else Baseline(benches={})
        kept = {name: replace(each, provenance=each.provenance or old.provenance) for name, each in old.benches.items()}
        merged = replace(run, benches=kept | run.benches)
        text = msgspec.json.format(msgspec.json.encode(merged)) + b"\n"
        if len(text) > MOST_BYTES or len(merged.benches) > MOST_BENCHES:
            message = f"{shown(path)} would pass the limit of {MOST_BYTES // MIB} MiB or {MOST_BENCHES:,} benches"
            raise AkError(message, "It is unchanged. Take fewer samples, or save under another name.", "too-large")
        write_replacing(path, text)
    finally:
        os.close(folder)
    if not quiet:
        others = len(merged.benches) - len(run.benches)
        count = f"{len(run.benches):,} bench" + "es" * (len(run.benches) != 1)
        say(f"Saved {count} in {shown(path)}" + f", and kept {plural(others, 'other')}" * bool(others))


def _read(path: Path) -> Baseline:
    return read(path, Baseline, MOST_BYTES).check(shown(path))
