"""The files that steer selection: the manifest, the policy and outside evidence."""

from typing import Annotated, Literal

from msgspec import Meta

from ak_documents.base import Argv, Document, Name, Part, Probability

Globs = list[Annotated[str, Meta(min_length=1, max_length=4096)]]


class Reuse(Part, frozen=True):
    """What a pass depends on besides files: environment variables, and the output of version probes."""

    env: list[str] = []
    probes: list[Argv] = []


class Group(Part, frozen=True):
    """One command, and the paths and groups whose changes can affect it."""

    id: Name
    argv: Argv
    cwd: str = "."
    execution_class: Literal["exclusive-process", "parallel-hermetic"] = "exclusive-process"
    timeout_seconds: Annotated[float, Meta(gt=0, le=10_000_000)] = 1800
    owned_paths: Globs = []
    test_paths: Globs = []
    depends_on: list[str] = []
    mandatory: bool = False
    critical: bool = False
    retries: Annotated[int, Meta(ge=0, le=100)] = 0
    env: dict[str, str] = {}
    description: str | None = None
    narrow: Literal["pytest"] | None = None
    reuse: Reuse | None = None


class Manifest(Document, frozen=True, kw_only=True, tag="ak.manifest"):
    """A repository's groups, in .agentkit/test-impact.json."""

    schema_version: Literal[1]
    coverage_complete: bool = False
    groups: Annotated[list[Group], Meta(min_length=1, max_length=100_000)]
    full_suite: Annotated[list[str], Meta(min_length=1)]
    allowlist: Globs = []
    required_checks: dict[str, list[str]] = {}


class Check(Part, frozen=True):
    """A check that must run: always, or when one of its paths changes."""

    id: Name
    paths: Globs = []


class Policy(Document, frozen=True, kw_only=True, tag="ak.policy"):
    """The checks that a repository requires, in .agentkit/policy.json."""

    schema_version: Literal[1]
    checks: list[Check] = []


class Suspect(Part, frozen=True):
    """A group that an outside source wants run. Higher scores run earlier."""

    id: Name
    score: Probability = 0.0
    reason: str = ""


class Evidence(Document, frozen=True, kw_only=True, tag="ak.evidence"):
    """Groups that another tool suspects. Evidence adds and ranks groups; it never removes one."""

    schema_version: Literal[1]
    source_fingerprint: str
    groups: list[Suspect] = []
    uncertain: bool = False
