"""Changes in, advice out: which groups could the change break?"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec.structs import asdict, replace

from ak_advise.consent import Access, granted
from ak_advise.context import context_of, reviewed
from ak_advise.questions import Answer, Request, Topic
from ak_core.source import repository_path
from ak_core.terminal import some
from ak_documents.advice import NO, YES, Advice, Context
from ak_documents.base import Problem
from ak_documents.changes import Changes
from ak_documents.errors import AkError
from ak_documents.manifest import Suspect
from ak_manifest.project import Project

Mode = Literal["shadow", "advisory"]

IMPACT = Topic(
    "Could this change break the test group {}?",
    {
        "yes": "The group tests or relies on something that changed.",
        "no": "The group is unrelated to what changed.",
        "unsure": "The facts do not tell.",
    },
    yes_or_no=True,
)


def advise(
    project: Project, changes: Changes, mode: Mode, context_file: Path | None, named_files: Iterable[Path | None]
) -> Advice:
    """Raises nothing that a user or a provider can cause: the advice says what went wrong."""
    located = repository_path(project.root, context_file) if context_file else None
    access = granted("test-impact", project.root)
    if isinstance(access, Problem):
        return Advice(mode=mode, status="unavailable", detail=excuse(access), context=located)
    context = context_of(project, changes, [context_file, *named_files])
    try:
        context = reviewed(context_file, context) if context_file else context
    except AkError as error:
        detail = f"the reviewed context was not sent: {error.message}. {error.hint}".strip()
        return Advice(mode=mode, status="uncertain", detail=detail, context=located)
    return replace(observe(access, context, mode), context=located)


def observe(access: Access, context: Context, mode: Mode) -> Advice:
    """Ask the model about a context."""
    if not context.changed_paths and not context.summary:
        return Advice(mode=mode, status="unavailable", detail="there is no changed path to ask about")
    from ak_advise.consult import consult

    answers, outcome = consult(access, Request(IMPACT, context.groups, context.changed_paths, context.summary))
    scores = {name: max(map(_probability, found)) for name, found in answers.items() if found}
    suspects = [
        Suspect(name, score, "could break" if score >= YES else "unsure")
        for name, score in scores.items()
        if score > NO
    ]
    if outcome.status == "observed" and (unsure := [each.id for each in suspects if each.score < YES]):
        outcome = replace(outcome, status="uncertain", detail=f"the model is unsure of {some(unsure)}")
    return Advice(mode=mode, groups=suspects, **asdict(outcome))


def excuse(problem: Problem) -> str:
    """One line on why no model was called."""
    return f"{problem.message} (see `ak config prefs resolve`)"


def _probability(answer: Answer) -> float:
    """Of a yes, which is the only answer that comes with a confidence."""
    if answer.confidence is not None:
        return float(answer.confidence)
    return {"yes": 1.0, "no": 0.0, "unsure": 0.5}[answer.choice]
