"""What to time, and how. The key names are as-bench's, so that the two tools can share one file."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType

from ak_documents.base import Argv, Document, Name, Part

MOST_BENCHES = 10_000
MOST_SAMPLES = 100_000
LONGEST_MILLISECONDS = 86_400_000
Significance = Annotated[float, Meta(gt=0, lt=1)]
Ratio = Annotated[float, Meta(ge=0)]


class Settings(Part, frozen=True, rename="camel"):
    """Times are in milliseconds, and a sampleSize of 0 is automatic. The untyped keys are as-bench's, and ignored."""

    warmup_time: Annotated[float, Meta(ge=0, le=LONGEST_MILLISECONDS)] = 500
    measurement_time: Annotated[float, Meta(gt=0, le=LONGEST_MILLISECONDS)] = 3000
    sample_size: Annotated[int, Meta(ge=0, le=MOST_SAMPLES)] = 0
    warmup_min_time: Any = UNSET
    warmup_tolerance: Any = UNSET
    num_resamples: Any = UNSET
    sampling_mode: Any = UNSET
    confidence_level: Any = UNSET


class Thresholds(Part, frozen=True, rename="camel"):
    """When a difference counts as a change, and when a slowdown fails."""

    significance_level: Significance = 0.05
    noise_threshold: Ratio = 0.01
    fail_above: Ratio = 0.0


class Bench(Part, frozen=True):
    """One thing to time: a command (`argv`), or a function without arguments (`python`, as module:function)."""

    name: Name
    suite: Name | None = None
    argv: Argv | None = None
    python: Name | None = None
    env: dict[str, str] = {}
    timeout_seconds: Annotated[float, Meta(gt=0, le=10_000_000)] = 600

    @property
    def key(self) -> str:
        """The bench's name in baselines and reports."""
        return f"{self.suite}/{self.name}" if self.suite else self.name


Benches = Annotated[list[Bench], Meta(max_length=MOST_BENCHES)]


class Mode(Part, frozen=True, rename="camel"):
    """What --mode lays over the config: objects merge, and anything else replaces."""

    baseline_dir: Name | UnsetType = UNSET
    settings: Settings | UnsetType = UNSET
    render: Thresholds | UnsetType = UNSET
    interpreter: Argv | UnsetType | None = UNSET
    setup: list[Argv] | UnsetType = UNSET
    benches: Benches | UnsetType = UNSET
    input: Any = UNSET
    out_dir: Any = UNSET
    runtime: Any = UNSET
    run_options: Any = UNSET
    verbose: Any = UNSET
    deterministic: Any = UNSET
    build_options: Any = UNSET
    profile: Any = UNSET


class BenchConfig(Document, frozen=True, kw_only=True, tag="ak.bench-config", rename="camel"):
    """A repository's benches, in .agentkit/bench.json. The untyped keys are as-bench's, and ignored."""

    baseline_dir: Name = ".as-bench/baselines"
    settings: Settings = Settings()
    render: Thresholds = Thresholds()
    interpreter: Argv | None = None
    setup: list[Argv] = []
    benches: Benches = []
    modes: dict[str, Mode] = {}
    input: Any = UNSET
    out_dir: Any = UNSET
    runtime: Any = UNSET
    run_options: Any = UNSET
    verbose: Any = UNSET
    deterministic: Any = UNSET
    build_options: Any = UNSET
    profile: Any = UNSET
