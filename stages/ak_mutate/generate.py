"""A repository in, a corpus out."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ak_bench.corpus.homes import inherited
from ak_bench.corpus.scratch import scratch_folder
from ak_bench.corpus.sources import LINK, Sources
from ak_bench.export import resolve_commit
from ak_core.progress import progress
from ak_core.terminal import is_live, plural, say
from ak_documents.codec import FILE_LIMIT, MIB
from ak_documents.corpus import Case, CasePolicy, Corpus, Dropped, Generation, Source
from ak_documents.errors import AkError
from ak_manifest.project import Project
from ak_mutate.faults import Fault, faults
from ak_mutate.oracle import Oracle

TRIES_PER_CASE = 10


class Request(msgspec.Struct, frozen=True, kw_only=True):
    """`folder` will hold the corpus file; without one, the corpus names the repository by its absolute path."""

    cases: int
    seed: int
    folder: Path | None = None
    setup: list[list[str]] = []
    borrow: bool | None = None
    pass_env: list[str] = []
    quiet: bool = False
    verbose: bool = False


def generate(project: Project, request: Request) -> Corpus:
    """Faults in the head commit, judged with today's manifest. Fewer cases than requested if the faults run out."""
    folder = request.folder and request.folder.resolve()
    path = os.path.relpath(project.root, folder) if folder else str(project.root)
    source = Source(path, resolve_commit(project.root, "the revision", "HEAD"), request.borrow)
    sound = Case(
        id="sound",
        source=source,
        changes={},
        manifest=project.manifest,
        policy=CasePolicy(checks=project.policy.checks),
        setup=request.setup,
        expected_failures=[],
    )
    dropped: Counter[str] = Counter()
    with scratch_folder() as scratch:
        sources = Sources(scratch, folder or project.root)
        with closing(sources.store):
            files = {name: blob for name, (mode, blob) in sources.snapshot(source).files.items() if mode != LINK}
            drawn = faults(project, files, lambda name: sources.store.get_raw(files[name])[1], request.seed)
            cases = _cases(sound, sources, drawn, request, dropped)
    if not cases:
        counts = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        message = f"no fault made a case ({counts})" if dropped else "no committed file is owned or allowlisted"
        hint = "Check that the manifest's globs match the source, and that its commands test it: `ak test check`."
        raise AkError(message, hint, "no-cases")
    generation = Generation(request.seed, request.cases, Dropped(**dropped))
    return Corpus(schema_version=1, repetitions=1, generation=generation, cases=cases)


def _cases(
    sound: Case, sources: Sources, drawn: Iterator[Fault], request: Request, dropped: Counter[str]
) -> list[Case]:
    cases: list[Case] = []
    room = FILE_LIMIT - MIB
    if not request.quiet and is_live():
        say("Running every group once without a fault.")
    oracle = Oracle(sound, sources, inherited(request.pass_env), request.verbose)
    with progress("Cases", request.cases, request.quiet or request.verbose) as step:
        # However few cases are wanted, every group and the allowlist may have a few turns.
        for fault in islice(drawn, TRIES_PER_CASE * request.cases + 3 * (len(sound.manifest.groups) + 1)):
            step(f"{plural(dropped.total(), 'fault')} dropped; trying {fault.path}", 0)
            if request.verbose:
                say(f"### {fault.path}: {fault.description}")
            failures = oracle.failures({fault.path: fault.text})
            if isinstance(failures, str):
                dropped[failures] += 1
                continue
            case = replace(
                sound,
                id=f"{len(cases) + 1}:{'/'.join(fault.path.split('/')[-2:])[-40:]}",
                description=fault.description,
                changes={fault.path: fault.text},
                expected_failures=list(failures),
                expected_exit_codes={name: code for name, code in failures.items() if code != 1},
            )
            if (room := room - len(msgspec.json.encode(case))) < 0:
                break
            cases.append(case)
            step(fault.path)
            if len(cases) == request.cases:
                break
    return cases
