"""Which groups can run beside others? In doubt, none."""

from ak_advise.consent import Access
from ak_advise.context import group_facts
from ak_advise.questions import Answer, Request, Topic
from ak_documents.advice import Consultation
from ak_documents.base import Problem
from ak_documents.classification import ClassAdvice, Classification
from ak_documents.manifest import Group
from ak_manifest.project import Project

SURE = 0.8
ISOLATION = Topic(
    "Can the test group {} safely run at the same time as any other group?",
    {
        "exclusive-process": "It uses a fixed port, a shared file, a database, a service or a device.",
        "unknown": "The facts do not show all of its effects.",
        "parallel-hermetic": "The facts show that it uses no fixed port, shared file, database, service or device.",
    },
)


def classify(project: Project, access: Access | Problem) -> Classification:
    """`access` is the grant of the consumer e2e-classification, or the reason why there is none."""
    answers: dict[str, list[Answer]] = {}
    if isinstance(access, Problem):
        outcome = Consultation(status="unavailable", detail=f"{access.message}. {access.hint}")
    else:
        from ak_advise.consult import consult

        answers, outcome = consult(access, Request(ISOLATION, group_facts(project)))
    groups = [_advice(group, *answers.get(name, [])) for name, group in project.groups.items()]
    return Classification(manifest_fingerprint=project.manifest_fingerprint, groups=groups, semantic=outcome)


def _advice(group: Group, answer: Answer | None = None) -> ClassAdvice:
    doubt = _doubt(group, answer)
    hermetic = answer and answer.choice == "parallel-hermetic" and not doubt
    return ClassAdvice(
        id=group.id,
        execution_class="parallel-hermetic" if hermetic else "exclusive-process",
        abstained=bool(doubt),
        confidence=answer.confidence if answer else None,
        reason=doubt,
        declared=group.execution_class,
    )


def _doubt(group: Group, answer: Answer | None) -> str:
    if answer is None:
        return "no answer"
    if answer.choice == "unknown":
        return "its effects are unknown"
    if answer.confidence is not None and answer.confidence < SURE:
        return "the model is unsure"
    # The model never sees a command, and an id and some globs say nothing of effects.
    if answer.choice == "parallel-hermetic" and not (group.description or "").strip():
        return "its effects are unknown: give it a description"
    return ""
