"""Saved timings, in as-bench's layout."""

from typing import Annotated

from msgspec import Meta, field

from ak_documents.base import Count, Document, Part
from ak_documents.bench_config import MOST_BENCHES, MOST_SAMPLES
from ak_documents.errors import AkError

MOST_BYTES = 64 << 20
_Counted = Meta(min_length=1, max_length=2 * MOST_SAMPLES)


class Provenance(Part, frozen=True, omit_defaults=True):
    """Where samples came from, as far as is known. `machine` describes the hardware and names no host."""

    tool: str | None = None
    machine: str | None = None
    revision: str | None = None


class Series(Part, frozen=True, omit_defaults=True):
    """Sample i took times[i] ms for iters[i] iterations. Its own provenance, if any, wins over the file's."""

    sample_size: Count = field(name="sampleSize")
    iters: Annotated[list[Annotated[int, Meta(ge=1, le=10**18)]], _Counted]
    times: Annotated[list[Annotated[float, Meta(ge=0, le=1e15)]], _Counted]
    provenance: Provenance | None = None

    def per_iteration(self) -> list[float]:
        return [time / count for time, count in zip(self.times, self.iters, strict=True)]


class Baseline(Document, frozen=True, kw_only=True, tag="ak.baseline"):
    """The raw samples of every bench of a run."""

    created_at: str = field(default="", name="createdAt")
    provenance: Provenance = Provenance()
    benches: Annotated[dict[str, Series], Meta(max_length=MOST_BENCHES)]

    def check(self, source: str) -> "Baseline":
        """Refuse what a schema cannot: counts that disagree."""
        for name, series in self.benches.items():
            if not series.sample_size == len(series.iters) == len(series.times):
                counts = f"sampleSize {series.sample_size}, {len(series.iters)} iters and {len(series.times)} times"
                raise AkError(f'{source}: the bench "{name}" has {counts}', "They must agree: save the baseline again.")
        return self

    def machine_of(self, name: str) -> str | None:
        return (self.benches[name].provenance or self.provenance).machine
