"""Small documents to draw reports from."""

from statistics import fmean, median

from ak_documents.base import Reason
from ak_documents.plan import Plan, Selected
from ak_documents.receipt import GroupResult, Receipt
from ak_documents.timing import Difference, Estimate, TimingComparison

_FINGERPRINTS = {"source_fingerprint": "s", "manifest_fingerprint": "m", "policy_fingerprint": "p"}
HOSTILE = "<img src=x onerror=alert(1)></title>]]>&amp; [a](b) `|\\| *b* @team \x1b[2J\n::error::x \ufffe\u202e"


def plan(*selected, status="executable", **fields):
    return Plan(status=status, head_commit="a" * 40, selected=list(selected), skipped=[], **_FINGERPRINTS, **fields)


def owner(name, **fields):
    return Selected(name, [Reason("owns", f"owns {name}/code.py")], **fields)


def receipt(*groups, status="passed", **fields):
    fields |= _FINGERPRINTS
    return Receipt(status=status, revision="a" * 40, broadened=False, duration_seconds=1, groups=list(groups), **fields)


def result(name, status="passed", **fields):
    return GroupResult(name, status, reasons=[Reason("owns", f"owns {name}/code.py")], **fields)


def bench(name, verdict, a=(1, 2, 3), b=(1, 2, 3)):
    one, two = (Estimate(name, fmean(times), median(times), None, 0, list(times)) for times in (a, b))
    figures = () if verdict == "skipped" else (0.5, (0.4, 0.6), 0.01, 0.01)
    return Difference(name, verdict, *figures, fails=verdict == "slower", a=one, b=two)


def timing(*benches, **fields):
    return TimingComparison(a="main", b="branch", benches=list(benches), **fields)
