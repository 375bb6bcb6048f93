"""Corpus in, replay out: a model's advice on each case, asked for once."""

from contextlib import closing
from pathlib import Path

from msgspec.structs import asdict, replace

from ak_advise.advise import excuse, observe
from ak_advise.classify import classify
from ak_advise.consent import Access, checkout_around, granted
from ak_advise.context import context_of
from ak_bench.corpus.measure import each_case
from ak_core.progress import progress
from ak_documents.advice import Consultation, Context
from ak_documents.base import Problem
from ak_documents.corpus import Corpus
from ak_documents.errors import AkError
from ak_documents.preferences import Consumer
from ak_documents.replay import FrozenCase, FrozenClasses, FrozenImpact, Replay
from ak_manifest.project import Project


def freeze(corpus: Corpus, file: Path, with_classes: bool, quiet: bool) -> Replay:
    """The model sees what `--semantic` would send: never a case's id, description or expected failures."""
    consumers: list[Consumer] = ["test-impact", "e2e-classification"] if with_classes else ["test-impact"]
    sources = {file.parent / case.source.path for case in corpus.cases if case.source}
    for root in {checkout_around(folder) for folder in {Path(), file.parent, *sources} if folder.is_dir()}:
        for consumer in consumers:
            if isinstance(refusal := granted(consumer, root), Problem):
                raise AkError(refusal.message, refusal.hint, refusal.code)

    cases: list[FrozenCase] = []
    classified: dict[str, FrozenClasses] = {}
    with closing(each_case(corpus, file)) as workspaces, progress("Cases", len(corpus.cases), quiet) as step:
        for case, project, changes in workspaces:
            context = context_of(project, changes)
            impact = _impact(granted("test-impact", project.root), context)
            # A wrong key or address fails on every case alike. Later failures are kept, as is what was paid for.
            if impact.status == "uncertain" and not any(each.answered for each in (impact, *(c.impact for c in cases))):
                raise AkError(f"nothing was frozen: {impact.detail}", "See `ak config prefs resolve`.", "call-failed")
            cases.append(
                FrozenCase(
                    id=case.id,
                    source_fingerprint=context.source_fingerprint,
                    manifest_fingerprint=context.manifest_fingerprint,
                    policy_fingerprint=context.policy_fingerprint,
                    impact=impact,
                    classes=_classes(project, classified) if with_classes else None,
                )
            )
            step(case.id)
    return Replay(cases=cases)


def _impact(access: Access | Problem, context: Context) -> FrozenImpact:
    if isinstance(access, Problem):
        return FrozenImpact(status="unavailable", detail=excuse(access))
    advice = observe(access, context, "advisory")
    return FrozenImpact(
        groups=advice.groups, **{name: getattr(advice, name) for name in Consultation.__struct_fields__}
    )


def _classes(project: Project, known: dict[str, FrozenClasses]) -> FrozenClasses:
    if earlier := known.get(project.manifest_fingerprint):
        return replace(earlier, input_tokens=None, output_tokens=None, cost=None)
    found = classify(project, granted("e2e-classification", project.root))
    known[project.manifest_fingerprint] = FrozenClasses(groups=found.groups, **asdict(found.semantic))
    return known[project.manifest_fingerprint]
