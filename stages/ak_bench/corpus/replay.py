"""Frozen advice in the selection arm. Needs no consent, no provider and no socket."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from ak_documents.advice import Advice
from ak_documents.changes import Changes
from ak_documents.classification import ClassAdvice
from ak_documents.codec import read, shown
from ak_documents.corpus import Case, Corpus
from ak_documents.errors import AkError
from ak_documents.replay import Replay
from ak_manifest.project import Project

_AGAIN = "Make a new replay with `ak test freeze`."


class Replayer:
    """`classes` collects, by case, the classifier advice that proved to be bound to its case."""

    def __init__(self, file: Path, corpus: Corpus, labelled: bool) -> None:
        replay = read(file, Replay)
        self._cases = {case.id: case for case in replay.cases}
        self.classes: dict[str, list[ClassAdvice]] = {}
        name, count = Counter(case.id for case in replay.cases).most_common(1)[0]
        if count > 1:
            raise AkError(f'{shown(file)}: the case "{name}" is there twice', "Remove one.")
        if not (used := [self._cases[case.id] for case in corpus.cases if case.id in self._cases]):
            raise AkError(f"{shown(file)}: has no case of this corpus", _AGAIN)
        if labelled and not any(case.classes for case in used):
            hint = "Freeze with --classify, or leave out --e2e-labels."
            raise AkError(f"{shown(file)}: has no classifier advice for the labels to score", hint)

    def __call__(self, case: Case, project: Project, changes: Changes) -> Changes:
        """Advice on anything else makes the trial invalid. Were it to broaden, the case would pass for no reason."""
        if not (frozen := self._cases.get(case.id)):
            absent = Advice(mode="advisory", status="unavailable", detail="the replay does not have this case")
            return replace(changes, semantic=absent)
        for subject, then, now in (
            ("another manifest", frozen.manifest_fingerprint, project.manifest_fingerprint),
            ("another policy", frozen.policy_fingerprint, project.policy_fingerprint),
            ("other source", frozen.source_fingerprint, changes.source_fingerprint),
        ):
            if then != now:
                raise AkError(f"its frozen advice describes {subject}", _AGAIN)
        impact, classes = frozen.impact, frozen.classes.groups if frozen.classes else []
        named = [each.id for each in impact.groups] + [each.id for each in classes]
        if stranger := next((name for name in named if name not in project.groups), None):
            raise AkError(f'its frozen advice names the unknown group "{stranger}"', _AGAIN)
        self.classes[case.id] = classes
        advice = Advice(  # Without tokens or cost, since a replay spends none.
            mode="advisory",
            status=impact.status,
            detail=impact.detail,
            provider=impact.provider,
            model=impact.model,
            answered=impact.answered,
            groups=impact.groups,
        )
        return replace(changes, semantic=advice)
