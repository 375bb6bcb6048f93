"""The JUnit format. Besides a case for each group, bench or corpus case there is one for the verdict, so that a
result that is wrong as a whole (stale, incomplete, nothing compared) is never green."""

from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element, indent, tostring

import msgspec

from ak_documents.base import Document, kind_of
from ak_documents.receipt import Receipt
from ak_documents.timing import TimingComparison
from ak_documents.trials import CorpusComparison
from ak_report.markup import add, add_lines
from ak_report.text import render_text
from ak_report.view import View
from ak_report.views.plan import why

Outcome = Literal["passed", "failure", "error", "skipped"]
_GROUP_OUTCOMES: dict[str, Outcome] = {"failed": "failure", "timed-out": "failure", "not-run": "skipped"}
_CASE_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failure", "invalid": "error"}


class Case(msgspec.Struct, frozen=True):
    family: str
    name: str
    outcome: Outcome
    message: str
    details: list[str] = []
    seconds: float = 0.0


def render_junit(document: Document, view: View) -> bytes:
    cases = list(_cases(document))
    outcome: Outcome = "failure" if any(case.outcome == "failure" for case in cases) else "error"
    verdict = outcome if document.exit_status else "passed"
    cases.append(Case("ak", "verdict", verdict, view.headline, render_text(view).splitlines()[1:]))
    outcomes = [case.outcome for case in cases]
    totals = {
        "name": kind_of(type(document)),
        "tests": str(len(cases)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
        "skipped": str(outcomes.count("skipped")),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
    root = Element("testsuites", totals)
    suite = add(root, "testsuite", **totals)
    for case in cases:
        element = add(suite, "testcase", classname=case.family, name=case.name, time=f"{case.seconds:.3f}")
        lines = [case.message, *case.details]  # GitLab shows the text, and not the attribute.
        if case.outcome == "passed":
            add_lines(element, "system-out", lines)
        else:
            add_lines(element, case.outcome, lines, message=case.message)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'.encode()


def _cases(document: Document) -> Iterator[Case]:
    if isinstance(document, TimingComparison):
        return _benches(document)
    if isinstance(document, CorpusComparison):
        return _corpus_cases(document)
    assert isinstance(document, Receipt)
    return _groups(document)


def _groups(receipt: Receipt) -> Iterator[Case]:
    for group in receipt.groups:
        outcome = "passed" if group.ok else _GROUP_OUTCOMES.get(group.status, "error")
        details = [why(group.reasons, verbose=True), *(group.tests.failed if group.tests else [])]
        details += [f"Rerun: {group.rerun}"] if group.rerun else []
        message = ": ".join(filter(None, [group.status, group.detail]))
        yield Case("ak.groups", group.id, outcome, message, details, group.duration_seconds)
    for entry in receipt.skipped:
        yield Case("ak.groups", entry.id, "skipped", why(entry.reasons, verbose=True))


def _benches(comparison: TimingComparison) -> Iterator[Case]:
    for bench in comparison.benches:
        outcome: Outcome = "failure" if bench.fails else "skipped" if bench.verdict == "skipped" else "passed"
        delta = "" if bench.delta is None else f": {bench.delta:+.1%}"
        yield Case("ak.benches", bench.name, outcome, bench.verdict + delta)
    for estimate in comparison.new:
        yield Case("ak.benches", estimate.name, "skipped", f"only in {comparison.b}")
    for name in comparison.missing:
        yield Case("ak.benches", name, "skipped", f"only in {comparison.a}")


def _corpus_cases(comparison: CorpusComparison) -> Iterator[Case]:
    for case in comparison.cases:
        details = [f"{gap.group} was {gap.reason}. {gap.remedy}" for gap in case.gaps]
        details += dict.fromkeys(problem.message for trial in case.trials for problem in trial.problems)
        message = f"missed {', '.join(case.missed)}" if case.missed else case.status
        yield Case("ak.cases", case.id, _CASE_OUTCOMES[case.status], message, details)
