"""Links from report.html and report.md to the items page and the CSV files."""

import re
from html import unescape
from urllib.parse import parse_qsl

import pytest
from markdown_it import MarkdownIt

from memcensus.core import formatting
from memcensus.report import graph, links, overview, render
from tests.report.reports import completed, draft, reach

ODD_IDS = ['"><img src=x onerror=alert(1)>', "a](javascript:x) [b|c", "1+1 &q=2#50%", "é/日本\n.md"]
ITEMS_PAGE = {"file": "items.html", "items": 9, "total": 9}
LINKER = links.Links("items.html")


def linked(text):
    return [each.text for each in getattr(text, "parts", []) if each.address]


def pages(report):
    files = render.week_files(report)
    return files["report.html"] + files["details.html"], MarkdownIt().enable("table").render(
        files["report.md"]
    )


def anchors(html):
    found = re.findall(r'<a href="([^"]*)"[^>]*>([^<]*)</a>', html)
    return [(unescape(address), unescape(text)) for address, text in found]


def listing(**more):
    """A report with a cut table of items, and a check that quotes an id."""
    rows = [{"item_id": each} for each in [*ODD_IDS, *map(str, range(30))]]
    seen = {"observed": f"Gone, such as {ODD_IDS[0]}.", "sample": rows[:1], "failing_rows": 500}
    figures = reach(90, 5) | {"floor.established": 40, "floor.established_no_record": 34}
    results = {"index_links_resolve": {"status": "warn"} | seen}
    return completed(draft(figures, results, {"important_no_record": rows}, **more))


def test_an_id_is_a_link_that_names_it_exactly_and_shows_it_as_text():
    for html in pages(listing(items_page=ITEMS_PAGE)):
        found = {
            (*parse_qsl(address.partition("#")[2]), text)
            for address, text in anchors(html)
            if address.startswith("items.html#item=")
        }
        assert found >= {(("item", each), formatting.plain(each)) for each in ODD_IDS}
        assert "<img" not in html and 'href="javascript' not in html
        assert 'such as <a href="items.html#item=%22%3E' in html


def test_a_finding_and_a_cut_list_lead_to_the_items_and_the_csv():
    report = listing(items_page=ITEMS_PAGE)
    report["table_info"]["important_no_record"]["file"] = "lists/important_no_record.csv"
    (finding,) = (x for x in report["findings"] if x["id"] == "important_unreached")
    rows = report["tables"]["important_no_record"]
    finding["list"] = {"file": "lists/important_no_record.csv", "rows": 34, "sample": rows}
    report["checks"][0]["file"] = "lists/index_links_resolve.csv"
    for html in pages(report):
        addresses = [address for address, _ in anchors(html)]
        for name in ("important_no_record", "index_links_resolve"):
            # Under the finding, and under the rows.
            assert addresses.count(f"items.html#list={name}") >= 2
            assert addresses.count(f"lists/{name}.csv") >= 2


def test_a_report_without_those_files_links_to_none():
    html, markdown = pages(listing())
    assert "The first 25 of 34 rows. The warehouse has them all." in html
    assert not re.search(r"items\.html|lists/", html + markdown)


@pytest.mark.parametrize(
    ("sentence", "ids", "expected"),
    [
        ("It names 3 files, such as 7.", ["7", "3"], ["7"]),
        ("The index names a.md and b/a.md.", ["index", "a.md", "b/a.md"], ["a.md", "b/a.md"]),
        ("MEMORY.md is past its cap.", ["MEMORY.md"], ["MEMORY.md"]),
        ("See note-12.md.bak or !note-1.", ["note-1", "note-12.md", ""], []),
    ],
)
def test_a_sentence_links_the_ids_that_it_quotes_and_not_its_own_words(sentence, ids, expected):
    text = LINKER.sentence(sentence, [{"item_id": each} for each in ids])
    assert (text, linked(text)) == (sentence, expected)


@pytest.mark.parametrize(
    ("column", "value", "text", "expected"),
    [
        ("hub_item_id", 12345, "12345", ["12345"]),
        ("keep_id", "a", "a", ["a"]),
        ("kind", "lesson", "lesson", ["lesson"]),
        ("request_id", "a", "a", []),
        ("item_id", None, "\N{EN DASH}", []),
        ("dropped_ids", "a, b", "a, b", ["a", "b"]),
        ("dropped_ids", "a, bbbbbbbbb, c", "a, bb\N{HORIZONTAL ELLIPSIS}, c", ["a", "c"]),
    ],
)
def test_only_a_column_of_ids_kinds_or_owners_has_links(column, value, text, expected):
    cell = LINKER.cell(value, column, 9)
    assert (cell, linked(cell)) == (text, expected)


def test_an_owner_is_a_link_only_where_items_have_owners():
    for owners, expected in ((None, []), (2, ["ana"])):
        linker = links.of(draft({"owners.count": owners}, items_page=ITEMS_PAGE))
        assert linked(linker.cell("ana", "owner", 9)) == expected


def test_the_graph_links_each_dot_and_label():
    row = {"store_records": 2, "links": 1, "exposure": None}
    rows = [row | {"node": n, "item_id": f"<{n}>", "links_to": [0] * n} for n in range(2)]
    drawn = re.findall(r'<a href="([^"]*)"[^>]*><(\w+)', graph.svg(rows, "items.html"))
    assert drawn == [(f"items.html#item=%3C{n}%3E", x) for x in ("circle", "text") for n in (0, 1)]
    assert "<a " not in graph.svg(rows)


def test_the_first_screen_uses_the_systems_own_words():
    words = {"items": "memory files", "brief": "MEMORY.md", "briefs": "MEMORY.md"}
    words |= {"searches": "file reads", "no_record": "never loaded"}
    parts = [{"part_order": order, "items": 5, "part": ""} for order in (1, 4)]
    report = completed(draft(reach(30, 8), tables={"corpus_partition": parts}, words=words))
    found = overview.of(report).reach
    assert found.text == (
        "8 of 30 memory files were ever selected by MEMORY.md. Nothing is on record for file reads."
    )
    assert [each["part"] for each in found.parts] == ["MEMORY.md only", "Never loaded"]


def test_a_check_that_does_not_apply_is_on_no_page_and_in_no_count():
    last = draft({}, {"log_gaps": "pass", "frozen_top": "pass"})
    report = draft({}, {"log_gaps": "pass", "frozen_top": "skipped"}, week=1)
    hidden = report["checks"][1]
    hidden["applies"] = False
    for html in pages(completed(report, last)):
        assert "1 of 1 health check passed" in html
        assert "frozen_top" not in html and hidden["title"] not in unescape(html)
