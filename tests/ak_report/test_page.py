import re
from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

import pytest

from ak_core.terminal import printable
from ak_documents.base import Problem, Reason
from ak_documents.plan import Selected
from ak_report.formats import FORMATS, render
from checkout import MANIFEST, group, manifest
from report_samples import HOSTILE, bench, owner, plan, receipt, result, timing


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.texts.append(data)


def pictures(html):
    return [fromstring(each) for each in re.findall("<svg.*?</svg>", html)]


def arrows(html):
    """From the drawn coordinates alone: the label at each arrow's head, and the label at its tail."""
    (picture,) = pictures(html)

    def label_at(x, y):
        for box in picture.iter("g"):
            left, top, width, height = (float(box.find("rect").get(key)) for key in ("x", "y", "width", "height"))
            if left - 1 <= x <= left + width + 1 and top <= y <= top + height:
                yield box.findtext("title")

    found = {}
    for path in picture.iter("path"):
        x0, y0, _, y1, x1 = map(float, re.findall(r"[0-9.]+", path.get("d"))[:5])
        (head,), (tail,) = label_at(x1, y1), label_at(x0, y0)
        found[head] = tail
    return found


@pytest.mark.parametrize("flags", [[], ["--run"]], ids=["plan", "receipt"])
def test_the_picture_leads_from_the_change_to_each_group(repo, tmp_path, flags):
    groups = [group("web", depends_on=["api"]), group("core", mandatory=True), group("lint", mandatory=True)]
    groups += [group("api", depends_on=["core"]), group("cli", depends_on=["core"]), group("far")]
    repo.commit({MANIFEST: manifest(*groups)})
    repo.write({"core/a.py": "", "stray": ""})
    assert repo.optimize(*flags, "--report", f"html={tmp_path}/page.html").code == 0
    assert arrows((tmp_path / "page.html").read_text()) == {
        "core": "core/a.py",
        "api": "core",
        "cli": "core",
        "web": "api",
        "lint": "mandatory",
        "far": "broadened: unknown-path",
    }


def named(name):
    problems = [Problem(name, name, name)]
    return receipt(result(name, "failed", rerun=name, detail=name), status="failed", problems=problems)


def test_names_stay_text_and_the_page_loads_nothing():
    html = render(named(HOSTILE), "html").decode()
    page = Page(html)
    assert page.tags == Page(render(named("plain"), "html").decode()).tags
    assert printable(HOSTILE) in page.texts
    assert not any(tag in ("script", "link") or {"src", "href"} & set(names) for tag, names in page.tags)
    assert "url(" not in html


@pytest.mark.parametrize("form", [each for each in FORMATS if each != "matrix"])
def test_no_format_lets_a_name_drive_a_terminal_or_start_a_line(form):
    lines = render(named(HOSTILE), form).decode().split("\n")
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)


def test_a_very_long_chain_is_drawn_in_part_and_listed_in_whole():
    chain = [Selected(f"g{n + 1}", [Reason("depends-on", f"depends on g{n}")], via=f"g{n}") for n in range(1999)]
    page = Page(render(plan(owner("g0"), *chain), "html").decode())
    assert "g1999" in page.texts
    assert "Not drawn: 1,601 more groups, listed above." in page.texts


def test_an_empty_plan_has_no_picture():
    assert pictures(render(plan(), "html").decode()) == []


def histograms(a, b):
    """For each side: the place and count of each bar, and the texts beside it."""
    (picture,) = pictures(render(timing(bench(HOSTILE, "slower", a, b)), "html").decode())
    for row in picture.iter("g"):
        bars = {float(bar.get("x")): int(bar.findtext("title").split()[0]) for bar in row.iter("rect")}
        yield bars, [text.text for text in row.iter("text")]


def test_both_sides_of_a_bench_share_an_axis():
    (a, _), (b, _) = histograms([10, 10, 11, 12], [12, 14, 15, 15])
    assert (list(a.values()), list(b.values())) == ([2, 1, 1], [1, 1, 2])
    assert max(a) == min(b)


def test_a_far_outlier_is_counted_and_does_not_flatten_the_rest():
    (bars, texts), _ = histograms([10, 11, 12] * 30 + [500], [10, 11, 12])
    assert list(bars.values()) == [30, 30, 30]
    assert "91 samples, 1 off the axis" in texts


@pytest.mark.parametrize("times", [[0, 0], [5, 5, 5], [7]])
def test_constant_samples_are_one_bar(times):
    assert [list(bars.values()) for bars, _ in histograms(times, times)] == [[len(times)]] * 2
