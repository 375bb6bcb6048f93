"""Frozen advice, and what it did when replayed."""

from ak_core.terminal import plural, some
from ak_documents.replay import ClassScore, FrozenCase, Pair, Replay, ReplayOutcome
from ak_report.view import Block, Note, Row, Table, View, abridged

MOST_LISTED = 5


def view(replay: Replay, verbose: bool) -> View:
    table = Table(["Case", "Advice", "Could break", "Detail"], [_row(case) for case in replay.cases], headed=True)
    models = sorted({f"{case.impact.provider} ({case.impact.model})" for case in replay.cases if case.impact.model})
    headline = f"Advice on {plural(len(replay.cases), 'case')} from {some(models) or 'no model'}"
    return View(headline, "plain", abridged(table, verbose))


def outcome_notes(outcome: ReplayOutcome | None, verbose: bool) -> list[Block]:
    if outcome is None:
        return []
    lists = {
        "Caught": outcome.caught,
        "Caught only by abstaining": outcome.caught_by_abstaining,
        "Added": outcome.added,
    }
    details = [f"{title}: {_listed(pairs, verbose)}" for title, pairs in lists.items() if pairs]
    details += [
        f"Abstained on {each.case}{', and broadened' * each.broadened}: {each.detail}"
        for each in outcome.abstained[: None if verbose else MOST_LISTED]
    ]
    text = (
        f"Replayed advice caught {plural(len(outcome.caught), 'regression')} that the plan would have skipped, "
        f"added {plural(len(outcome.added), 'group')} and abstained on {plural(len(outcome.abstained), 'case')}"
    )
    return [Note(text, details), *([_score(outcome.classification, verbose)] if outcome.classification else [])]


def _row(case: FrozenCase) -> Row:
    details = [case.impact.detail, f"classes: {case.classes.detail}" if case.classes and case.classes.detail else ""]
    cells = [
        case.id,
        case.impact.status,
        some([each.id for each in case.impact.groups]),
        "; ".join(filter(None, details)),
    ]
    return Row(cells, "doubt" if any(details) else "plain")


def _score(score: ClassScore, verbose: bool) -> Note:
    unused = [label.group + f" in {label.case}" * bool(label.case) for label in score.unused_labels]
    details = [f"Labels that match no advice: {some(unused, MOST_LISTED)}"] * bool(unused)
    pairs = plural(score.advised, "case and group pair")
    if score.status == "unscored":
        return Note(f"Classifier advice on {pairs} is unscored: --e2e-labels gives it labels", details, "doubt")
    lists = {"Unsafe hermetic advice": score.unsafe_hermetic, "Overcautious": score.overcautious}
    details += [f"{title}: {_listed(found, verbose)}" for title, found in lists.items() if found]
    details += [f"Labels: {score.provenance}"] * bool(score.provenance)
    text = (
        f"Classifier advice on {pairs}: {score.agreed:,} agreed, {score.abstentions:,} abstained, "
        f"{len(score.overcautious):,} overcautious, {len(score.unsafe_hermetic):,} unsafe, {score.unscored:,} unscored"
    )
    return Note(text, details, "bad" if score.unsafe_hermetic else "plain")


def _listed(pairs: list[Pair], verbose: bool) -> str:
    return some([f"{pair.group} in {pair.case}" for pair in pairs], len(pairs) if verbose else MOST_LISTED)
