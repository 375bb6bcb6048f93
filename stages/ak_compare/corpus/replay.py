"""What replayed advice did, and how its classes compare with labels. Only this stage ever sees the labels."""

from collections import defaultdict
from pathlib import Path

from ak_documents.advice import YES
from ak_documents.classification import ClassAdvice
from ak_documents.codec import read, shown
from ak_documents.errors import AkError
from ak_documents.replay import Abstention, ClassScore, Label, Labels, Pair, ReplayOutcome
from ak_documents.trials import CaseVerdict


def read_labels(file: Path) -> Labels:
    labels = read(file, Labels)
    first: dict[tuple[str | None, str], int] = {}
    for number, label in enumerate(labels.labels):
        if (earlier := first.setdefault((label.case, label.group), number)) != number:
            message = f'{shown(file)}: labels[{number}] labels "{label.group}" again, as labels[{earlier}] does'
            raise AkError(message, 'Remove one, or give each its "case".')
    return labels


def outcome_of(cases: list[CaseVerdict], labels: Labels | None) -> ReplayOutcome | None:
    """None unless advice was replayed."""
    if labels is None and not any(trial.selection.semantic for case in cases for trial in case.trials):
        return None
    outcome = ReplayOutcome(
        added=[], caught=[], caught_by_abstaining=[], abstained=[], classification=_score(cases, labels)
    )
    for case in cases:
        # A replay gives every trial of a case the same plan.
        if not (advice := next((trial.selection.semantic for trial in case.trials if trial.valid), None)):
            continue
        named = {suspect.id for suspect in advice.groups if suspect.score >= YES or advice.status == "observed"}
        for name in advice.would_add:
            outcome.added.append(Pair(case.id, name))
            if name in case.expected and name not in case.missed:
                (outcome.caught if name in named else outcome.caught_by_abstaining).append(Pair(case.id, name))
        if advice.status != "observed":
            outcome.abstained.append(Abstention(case.id, advice.status == "uncertain", advice.detail))
    return outcome


def _score(cases: list[CaseVerdict], labels: Labels | None) -> ClassScore | None:
    truth = {(label.case, label.group): label for label in labels.labels} if labels else {}
    pairs: dict[str, list[Pair]] = defaultdict(list)
    used = set()
    for case in cases:
        for advice in case.classes:
            label = truth.get((case.id, advice.id)) or truth.get((None, advice.id))
            used.add(label)
            pairs[_verdict(advice, label)].append(Pair(case.id, advice.id))
    if not pairs and not labels:
        return None
    scored = len(pairs["agreed"]) + len(pairs["overcautious"]) + len(pairs["unsafe"])
    return ClassScore(
        status="scored" if used - {None} else "unscored",
        provenance=labels.provenance if labels else "",
        advised=sum(map(len, pairs.values())),
        agreed=len(pairs["agreed"]),
        agreement=len(pairs["agreed"]) / scored if scored else None,
        abstentions=len(pairs["abstained"]),
        overcautious=pairs["overcautious"],
        unsafe_hermetic=pairs["unsafe"],
        unscored=len(pairs["unscored"]),
        unused_labels=[label for label in truth.values() if label not in used],
    )


def _verdict(advice: ClassAdvice, label: Label | None) -> str:
    hermetic = advice.execution_class == "parallel-hermetic"
    if advice.abstained and not hermetic:
        return "abstained"
    if label is None:
        return "unscored"
    return "agreed" if advice.execution_class == label.execution_class else "unsafe" if hermetic else "overcautious"
