"""What a CI system needs to fan a plan out."""

from typing import Literal

from ak_documents.base import Count, Document, Part


class MatrixJob(Part, frozen=True):
    """One job. `shard` is the value for `ak-run --shard`; `index` suits the names of files."""

    index: Count
    shard: str


class Jobs(Part, frozen=True):
    """In the shape of a `strategy.matrix` of GitHub Actions."""

    include: list[MatrixJob]


class Matrix(Document, frozen=True, kw_only=True, tag="ak.matrix"):
    """The shards of a plan: always at least one. `empty` says that the plan is executable and selects nothing."""

    status: Literal["executable", "blocked"]
    empty: bool
    count: Count
    matrix: Jobs

    @property
    def exit_status(self) -> int:
        return int(self.status != "executable")
