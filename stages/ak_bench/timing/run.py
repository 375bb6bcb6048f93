"""A timing run: from a config to samples."""

from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from ak_bench.timing import baselines
from ak_bench.timing.config import Config, choose, passes
from ak_bench.timing.provenance import this_run
from ak_bench.timing.sampling import Sampler
from ak_bench.timing.tree import Tree
from ak_core.git import child_environment, find_root
from ak_core.progress import progress
from ak_core.terminal import plural
from ak_documents.bench_config import Bench
from ak_documents.errors import UsageError
from ak_documents.timing import ROUNDS, Samples, Side

WORKING_TREE = "the working tree"


def run(
    config: Config,
    filters: list[str],
    against: str | None = None,
    baseline: str | None = None,
    save_as: str | None = None,
    quiet: bool = True,
) -> Samples:
    """Time the working tree, for comparison with a revision, a saved baseline, or nothing."""
    target = _target(config, save_as, baseline)
    benches = choose(config, filters)
    saved = None if baseline is None else _saved(config, baseline, filters)
    counts = {name: series.sample_size for name, series in saved.run.benches.items()} if saved else {}
    wanted = {bench.key: config.values.settings.sample_size or counts.get(bench.key, 0) for bench in benches}
    with TemporaryDirectory(prefix="ak-bench-") as scratch:
        samples = _measure(config, benches, wanted, against, Path(scratch).resolve(), quiet)
    if target:
        baselines.save(target, samples.b.run, quiet)
    if samples.a:
        return replace(samples, missing=[key for key in samples.missing if passes(filters, key)])
    return replace(samples, a=saved, equal_counts=saved is not None)


def _measure(
    config: Config, benches: list[Bench], wanted: dict[str, int], against: str | None, scratch: Path, quiet: bool
) -> Samples:
    values, root = config.values, config.root
    warnings: list[str] = []
    provenance = this_run(root)
    trees = [Tree(WORKING_TREE, root, root, child_environment(), values.interpreter, {b.key: b for b in benches})]
    if against is not None:
        from ak_bench.export import resolve_commit
        from ak_bench.timing import revision

        commit = resolve_commit(find_root(), "--against", against)
        label = commit[:7] if commit.startswith(against) else f"{against} ({commit[:7]})"
        trees = revision.prepare(config, trees[0], label, commit, scratch, quiet, warnings)
    trees[-1].set_up(values.setup, quiet)
    rounds = 1 if against is None else ROUNDS
    sampler = Sampler(trees, values.settings, rounds, scratch)
    if against is not None:
        revision.try_benches(trees[0], list(wanted), sampler, warnings)
    suites: dict[str, list[str]] = {}
    for bench in benches:
        if bench.suite:
            suites.setdefault(bench.suite, []).append(bench.key)
    with progress("Timing", len(benches) * rounds, quiet) as step:
        for keys in [*suites.values(), *([bench.key] for bench in benches if not bench.suite)] * rounds:
            sampler.take_round(keys, wanted, step)
    if sampler.leftovers:
        left = plural(sampler.leftovers, "background job")
        warnings.append(
            f"The benches left {left} running, now ended. That work is not in the times, and disturbs them."
        )
    b = Side(WORKING_TREE, baselines.new_baseline(sampler.series(len(trees) - 1), provenance))
    samples = Samples(b=b, suites=suites, thresholds=values.render, warnings=warnings)
    if against is None:
        return samples
    a = Side(label, baselines.new_baseline(sampler.series(0), replace(provenance, revision=commit)))
    ours = {bench.key for bench in values.benches}
    return replace(samples, a=a, paired=True, missing=[key for key in trees[0].benches if key not in ours])


def _target(config: Config, save_as: str | None, baseline: str | None) -> Path | None:
    if save_as is None:
        return None
    target = baselines.path_of(config, save_as)
    if baseline is not None:
        source = baselines.path_of(config, baseline)
        if source == target or (source.exists() and target.exists() and source.samefile(target)):
            hint = "A slowdown would become its own baseline, and pass the next time. Save it under another name."
            raise UsageError(f'--baseline and --save-baseline both name "{baseline}"', hint)
    baselines.check_saving(target)
    return target


def _saved(config: Config, name: str, filters: list[str]) -> Side:
    """Without the benches that the filters leave out, which are not missing."""
    side = baselines.load_named(config, name)
    benches = {key: series for key, series in side.run.benches.items() if passes(filters, key)}
    return Side(side.label, replace(side.run, benches=benches))
