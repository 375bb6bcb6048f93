"""Finding the bench config, laying a mode over it, and choosing benches."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import msgspec

from ak_core.git import find_root
from ak_core.terminal import some
from ak_documents.bench_config import Bench, BenchConfig
from ak_documents.codec import convert, parse, read_bytes, shown
from ak_documents.errors import AkError, nearest

DEFAULT_PATH = ".agentkit/bench.json"
_EXAMPLE = '{"benches": [{"name": "startup", "argv": ["./app", "--version"]}]}'


class Config(msgspec.Struct, frozen=True):
    """`root` is what commands and baselineDir are relative to. `path` is None for a config that was piped in."""

    root: Path
    path: Path | None
    mode: str | None
    values: BenchConfig


def load_config(path: Path | None, mode: str | None, piped: object = None) -> Config:
    """Only the default file may be absent, since comparing and importing need none."""
    try:
        root = find_root()
    except AkError as error:
        if error.code != "not-a-repository" and error.message != "git is not installed":
            raise
        root = Path.cwd()
    if piped is not None:
        return Config(root, None, mode, resolve(piped, mode, "standard input"))
    file = path or root / DEFAULT_PATH
    value = parse(read_bytes(file), shown(file)) if path or file.exists() else {}
    return Config(root, file, mode, resolve(value, mode, shown(file)))


def resolve(value: Any, mode: str | None, source: str) -> BenchConfig:
    config = convert(value, BenchConfig, source)
    if mode is not None:
        if mode not in config.modes:
            known = f"Its modes: {', '.join(config.modes) or 'none'}."
            raise AkError(f'{source} has no mode "{mode}"', nearest(mode, list(config.modes), known))
        config = convert(_merged(value, value["modes"][mode]), BenchConfig, source)
    _check(config, source)
    return config


def choose(config: Config, filters: list[str]) -> list[Bench]:
    benches = config.values.benches
    if not benches:
        source = shown(config.path) if config.path else "standard input"
        fault = "does not exist" if config.path and not config.path.exists() else "has no benches"
        raise AkError(f"{source} {fault}", f"List what to time there, such as {_EXAMPLE}")
    chosen = [bench for bench in benches if passes(filters, bench.key)]
    if not chosen:
        names = some([bench.key for bench in benches], 20)
        raise AkError(f"no bench matches --filter {' or '.join(filters)}", f"The benches: {names}.")
    return chosen


def passes(filters: list[str], key: str) -> bool:
    """As in as-bench: case is ignored, and a filter is any part of a name or, with a `*`, the whole of it."""
    patterns = [re.sub(r"[?[]", r"[\g<0>]", each if "*" in each else f"*{each}*").lower() for each in filters]
    return not filters or any(fnmatchcase(f"/{key.lower()}", f"*/{pattern}") for pattern in patterns)


def _merged(base: Any, overlay: Any) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: _merged(base.get(key), value) for key, value in overlay.items()}
    return overlay


def _check(config: BenchConfig, source: str) -> None:
    counts = Counter(bench.key for bench in config.benches)
    if "\0" in config.baseline_dir:
        raise AkError(f"{source}: baselineDir holds a NUL character", "Remove it.")
    for number, bench in enumerate(config.benches):
        place = f'{source}: benches[{number}] ("{bench.key}")'
        if counts[bench.key] > 1:
            raise AkError(f"{place} has the same name as another", "Rename one, or put them in different suites.")
        if (bench.argv is None) == (bench.python is None):
            hint = 'Give a command, "argv": ["./app"], or a function, "python": "module:function".'
            raise AkError(f'{place} needs exactly one of "argv" and "python"', hint)
        if bench.python and not re.fullmatch(r"[\w.-]+(?<!\.py):[\w.]+", bench.python):
            hint = 'For the function parse in benches/json.py, write "benches.json:parse".'
            raise AkError(f'{place}: "{bench.python}" is not of the form module:function', hint)
        if "\0" in "".join([*(bench.argv or config.interpreter or []), *bench.env, *bench.env.values()]):
            raise AkError(f"{place} holds a NUL character", "Remove it.")
