from xml.etree.ElementTree import fromstring

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ak_core.terminal import printable
from ak_report.formats import render
from ak_report.markdown import render_markdown
from ak_report.view import Note, Row, Table, View
from report_samples import HOSTILE, receipt, result

PIECES = [*"`|\\*_~<>[]()!#&$@:-+=.,;1a \n\t", "```", "www.a.bc", "http://a.bc", "&lt;", "1. ", "---", "<b>", "é"]


def parsed(markdown):
    return fromstring(f"<div>{MarkdownIt('commonmark').enable(['table', 'strikethrough']).render(markdown)}</div>")


def words(element):
    return "".join(element.itertext()).split()


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
@example(HOSTILE)
@example("1. a")
@example("1)")
def test_any_text_stays_text_in_every_place(text):
    table = Table(["Name", "After"], [Row([text, "after"])])
    page = parsed(render_markdown(View(text, "plain", [table, Note(text, [text]), Note("code", [text], code=True)])))
    structure = [each.tag for each in page.iter() if each.tag != "code"]
    assert " ".join(structure) == "div h3 table thead tr th th tbody tr td td p ul li p pre"
    for place in ("h3", ".//td", "p", ".//li", "pre"):
        assert words(page.find(place)) == printable(text).split()


def test_what_a_forge_would_link_is_code():
    linked = ["@team", "#12", "!3", "www.example.com", "https://example.com", "a@example.com", ":tada:", "$x$"]
    page = parsed(render_markdown(View("plain words, " + " ".join(linked), "plain", [])))
    assert [each.text for each in page.iter("code")] == linked


def test_a_receipt_is_a_table_with_the_command_that_repeats_a_failure():
    failed = receipt(result("core"), result("api", "failed", rerun="pytest 'a b'"), status="failed")
    page = parsed(render(failed, "markdown").decode())
    assert words(page.find("h3"))[:2] == ["❌", "FAILED:"]
    rows = [[cell.text for cell in row[:3]] for row in page.find(".//tbody")]
    assert rows == [["✅", "core", "passed"], ["❌", "api", "failed"]]
    assert page.find("pre/code").text == "pytest 'a b'\n"


def test_a_huge_report_fits_a_comment_and_says_that_it_is_cut():
    huge = receipt(*(result(f"group-{number}", "failed") for number in range(3000)), status="failed")
    short = render(huge, "markdown")
    assert len(short) < 65_536
    assert b"FAILED: 3,000 failed" in short
    assert b"cut short" in short
    assert b"group-2999" in render(huge, "markdown", verbose=True)
