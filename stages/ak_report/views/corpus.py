"""A corpus: what each case changes and breaks, and what the corpus cannot speak for."""

from msgspec.structs import asdict

from ak_core.terminal import plural, some
from ak_documents.corpus import Corpus
from ak_report.view import Note, Row, Table, View, abridged


def view(corpus: Corpus, verbose: bool) -> View:
    rows = [Row([case.id, some(case.expected_failures) or "nothing", case.description or ""]) for case in corpus.cases]
    blocks = abridged(Table(["Case", "Breaks", "Change"], rows, headed=True), verbose)
    headline = plural(len(corpus.cases), "case")
    if corpus.generation:
        dropped = asdict(corpus.generation.dropped)
        headline += (
            f" from {plural(len(corpus.cases) + sum(dropped.values()), 'fault')} (seed {corpus.generation.seed})"
        )
        blocks.append(Note("Dropped: " + ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())))
    broken = {name for case in corpus.cases for name in case.expected_failures}
    groups = {group.id for case in corpus.cases for group in case.manifest.groups}
    if untried := sorted(groups - broken):
        blocks.append(
            Note(f"No case breaks {some(untried, 10)}: the corpus says nothing about skipping those.", tone="doubt")
        )
    return View(headline, "plain", blocks)
