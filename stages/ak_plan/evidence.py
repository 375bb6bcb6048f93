"""Outside opinions: an evidence file and a model's advice. Both only add and rank."""

from pathlib import Path

from msgspec.structs import replace

from ak_documents.advice import Advice
from ak_documents.base import Problem, Reason
from ak_documents.codec import MIB, convert, parse, read_bytes, shown
from ak_documents.errors import AkError
from ak_documents.manifest import Evidence, Suspect
from ak_plan.selection import OWNER, Selection


def apply_evidence(selection: Selection, file: Path, source_fingerprint: str) -> None:
    """A file that cannot be trusted broadens the plan; it is not an error."""
    try:
        evidence = convert(parse(read_bytes(file, MIB), shown(file)), Evidence, shown(file))
        if evidence.source_fingerprint != source_fingerprint:
            raise AkError("it describes other source", "Make it again, with the source_fingerprint that ak-diff gives.")
        _add(selection, evidence.groups, "evidence")
    except AkError as error:
        # A plan reads the same from any folder, so it does not say where the file was.
        fault = error.message.removeprefix(shown(file)).lstrip(": ").replace("\n", " ")
        selection.broaden(Problem("evidence-invalid", f"the evidence cannot be used: {fault}", error.hint))
    else:
        if evidence.uncertain:
            selection.broaden(Problem("evidence-uncertain", "the evidence says that it is uncertain"))


def apply_advice(selection: Selection, advice: Advice) -> Advice:
    """Returns the advice with the groups that it added or, in shadow mode, would have added."""
    before = set(selection.reasons)
    trial = selection if advice.mode == "advisory" else Selection(selection.project)
    doubt = advice.detail if advice.status == "uncertain" else None
    try:
        _add(trial, advice.groups, "semantic")
    except AkError as error:
        doubt = error.message
    if doubt is not None:
        trial.broaden(Problem("semantic-uncertain", f"the model's advice is uncertain: {doubt}"))
    return replace(advice, would_add=[name for name in trial.in_run_order() if name not in before])


def _add(selection: Selection, suspects: list[Suspect], code: str) -> None:
    """Adds every group that exists, then complains of one that does not."""
    groups = selection.project.groups
    for suspect in (suspect for suspect in suspects if suspect.id in groups):
        why = f": {suspect.reason[:200]}" if suspect.reason else ""
        selection.add(suspect.id, Reason(code, f"{code} ({suspect.score:g}){why}"), OWNER, whole=True)
        selection.scores[suspect.id] = max(suspect.score, selection.scores.get(suspect.id, 0))
    if stranger := next((suspect.id for suspect in suspects if suspect.id not in groups), None):
        raise AkError(f'it names the unknown group "{stranger}"', "Use the ids of the manifest.")
