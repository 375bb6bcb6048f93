"""The picture of each bench's samples: a histogram for each side, on one axis."""

from collections import Counter
from xml.etree.ElementTree import Element

from ak_core.terminal import plural
from ak_documents.timing import Estimate, TimingComparison, TimingSummary
from ak_report.markup import add
from ak_report.view import Tone
from ak_report.views.timing_summary import time

_BINS, _TICKS = 60, 4
_LEFT, _WIDTH, _RIGHT, _ROW, _TALLEST = 64, 600, 250, 54, 44
_TONES: dict[str, Tone] = {"slower": "bad", "faster": "good"}
Side = tuple[str, Estimate | None, Tone]


def draw_distributions(main: Element, document: TimingComparison | TimingSummary) -> None:
    add(main, "h2", "Samples")
    legend = "Time per iteration. The upright line is the mean."
    if isinstance(document, TimingSummary):
        add(main, "p", legend)
        for estimate in document.benches:
            _chart(main, estimate.name, [("", estimate, "plain")])
        return
    add(main, "p", f"Before: {document.a}. After: {document.b}. {legend}")
    for bench in document.benches:
        tone = _TONES.get(bench.verdict, "plain")
        _chart(main, f"{bench.name}: {bench.verdict}", [("before", bench.a, "faint"), ("after", bench.b, tone)])
    for estimate in document.new:
        _chart(main, f"{estimate.name}: new", [("after", estimate, "plain")])


def _chart(main: Element, title: str, sides: list[Side]) -> None:
    if not (drawn := [(label, estimate, tone) for label, estimate, tone in sides if estimate and estimate.times]):
        return
    low, high = _axis([estimate for _, estimate, _ in drawn])
    add(main, "h3", title)
    frame, bottom = add(main, "div", class_="wide"), len(drawn) * _ROW
    picture = add(frame, "svg", width=_LEFT + _WIDTH + _RIGHT, height=bottom + 24, role="img", aria_label="Histogram")
    for number, (label, estimate, tone) in enumerate(drawn, 1):
        row, floor = add(picture, "g", class_=tone), number * _ROW
        shown = [each for each in estimate.times if low <= each <= high]
        counts = Counter(min(int((each - low) / (high - low) * _BINS), _BINS - 1) for each in shown)
        for place, count in sorted(counts.items()):
            height, width = max(2, _TALLEST * count / max(counts.values())), _WIDTH / _BINS
            bar = add(row, "rect", x=_LEFT + place * width, y=floor - height, width=width - 1, height=height)
            add(bar, "title", plural(count, "sample"))
        mean = _LEFT + (estimate.mean - low) / (high - low) * _WIDTH
        add(row, "line", x1=_LEFT, x2=_LEFT + _WIDTH, y1=floor, y2=floor, class_="edge")
        add(row, "line", x1=mean, x2=mean, y1=floor - _TALLEST - 3, y2=floor, class_="mean")
        add(row, "text", label, x=0, y=floor - 16)
        add(row, "text", f"mean {time(estimate.mean)}", x=_LEFT + _WIDTH + 16, y=floor - 24)
        beyond = len(estimate.times) - len(shown)
        count_text = plural(len(estimate.times), "sample") + f", {beyond:,} off the axis" * (beyond > 0)
        add(row, "text", count_text, x=_LEFT + _WIDTH + 16, y=floor - 8, class_="faint")
    for share in (step / _TICKS for step in range(_TICKS + 1)):
        x = _LEFT + share * _WIDTH
        add(picture, "line", x1=x, x2=x, y1=bottom, y2=bottom + 5, class_="edge")
        add(picture, "text", time(low + share * (high - low)), x=x, y=bottom + 19, text_anchor="middle", class_="faint")


def _axis(estimates: list[Estimate]) -> tuple[float, float]:
    """Holds every mean, but not samples so far out that the rest would shrink to one bar. Never of zero length."""
    kept = [estimate.mean for estimate in estimates]
    for estimate in estimates:
        ordered = sorted(estimate.times)
        first, third = ordered[len(ordered) // 4], ordered[len(ordered) * 3 // 4]
        kept += [each for each in ordered if first - 5 * (third - first) <= each <= third + 5 * (third - first)]
    margin = max((max(kept) - min(kept)) / 20, abs(max(kept)) / 100) or 1e-6
    return max(min(kept) - margin, min(0, *kept)), max(kept) + margin
