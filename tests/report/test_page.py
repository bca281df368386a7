"""The page in a browser, and its size."""

import pytest

from memcensus.cli import console
from memcensus.core import formatting
from memcensus.report import layout, terms
from tests.report.reports import completed, draft, reach, write

HOSTILE = "<img src=x onerror=alert(1)>`x` [a](http://x.test) \x1b[2J"
NO_SCRIPT = {"java_script_enabled": False}


def details(path):
    return path.with_name("details.html")


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """A second week with a failure that has a long sample, warnings, and figures that moved."""
    sample = [{"request_id": f"request-{n}-" + "0" * 30, "agent": HOSTILE} for n in range(100)]
    failed = {"status": "fail", "sample": sample, "failing_rows": 100, "observed": HOSTILE}
    results = {"logged_vs_delivered": failed, "ingestion_fresh": "warn", "log_gaps": "pass"}
    last = draft(reach(900, 20), dict.fromkeys(results, "pass") | {"log_gaps": "warn"})
    report = completed(draft(reach(1000, 40, is_bound=True), results, week=1), last)
    return report, write(tmp_path_factory.mktemp("reports"), report)


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 844)])
def test_the_first_screen_answers_the_four_questions(width, height, troubled, browser):
    page = browser.new_page(viewport={"width": width, "height": height}, **NO_SCRIPT)
    page.goto(troubled[1].as_uri())
    answers = {
        "#health": "1 check failed",
        "#reach": "at most 4%",
        "#changes": "Recovered Every day has traffic",
        "#finding-logged_vs_delivered": "Write the log after rendering",
    }
    for selector, answer in answers.items():
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= height and box["x"] + box["width"] <= width
        assert answer in page.locator(selector).inner_text()

    evidence = page.locator("#finding-logged_vs_delivered table")
    assert not evidence.is_visible()
    page.locator("#finding-logged_vs_delivered").get_by_text("the evidence").click()
    assert formatting.plain(HOSTILE) in evidence.inner_text()
    assert page.locator(".says").first.inner_text() == formatting.plain(HOSTILE)


def test_every_link_leads_somewhere_and_every_picture_has_words(troubled, browser):
    page = browser.new_page()
    places, links = set(), set()
    for file in (troubled[1], details(troubled[1])):
        page.goto(file.as_uri())
        ids = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
        assert len(ids) == len(set(ids))
        places |= {f"{file.as_uri()}#{each}" for each in ids}
        links |= {*page.locator("a[href*='#']").evaluate_all("all => all.map(x => x.href)")}
        assert not page.locator(
            "svg:not([aria-hidden], :is([aria-hidden], [role=img]) svg)"
        ).count()
    assert links and links <= places
    words = page.locator("[id='trend-corpus.live'] [role=img]").get_attribute("aria-label")
    assert words == "Live items. From 900 in the week of 5 January 2026 to 1,000."


_LEAST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(x => x / 255)
    .map(x => x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4)
    .reduce((sum, x, at) => sum + x * [0.2126, 0.7152, 0.0722][at], 0.05);
  const card = light(getComputedStyle(document.querySelector('section')).backgroundColor);
  const inks = [...document.querySelectorAll('section :is(p, a, b, h2, h3, summary, .badge)')]
    .map(each => light(getComputedStyle(each).color));
  return [card < 0.5, Math.min(...inks.map(ink => Math.max(ink / card, card / ink)))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_schemes(scheme, troubled, browser):
    page = browser.new_page(color_scheme=scheme)
    page.goto(troubled[1].as_uri())
    is_dark, contrast = page.evaluate(_LEAST_CONTRAST)
    assert is_dark == (scheme == "dark") and contrast >= 4.5


def test_the_first_screen_leads_to_the_failure_and_to_the_trend_of_the_reach(troubled, browser):
    page = browser.new_page(**NO_SCRIPT)
    page.goto(troubled[1].as_uri())
    page.get_by_role("link", name="1 check failed").click()
    assert page.locator(":target").get_attribute("id") == "finding-logged_vs_delivered"
    page.locator("#reach .big a").click()
    words = page.locator(":target [role=img]").get_attribute("aria-label")
    assert words.endswith("From 2.22% in the week of 5 January 2026 to 4%.")


def test_on_a_phone_the_menu_is_one_tap_from_anywhere(troubled, browser):
    page = browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True, **NO_SCRIPT)
    page.goto(f"{details(troubled[1]).as_uri()}#checks")
    menu, button = page.get_by_role("navigation"), page.get_by_role("link", name="Sections")
    assert menu.bounding_box()["y"] < 0 and 600 < button.bounding_box()["y"] < 667 - 44
    button.tap()
    boxes = [each.bounding_box() for each in menu.get_by_role("link").all()]
    assert len(boxes) > 5 and all(x["height"] >= 44 and 0 <= x["y"] <= 667 - 44 for x in boxes)
    menu.get_by_role("link", name="Trends").tap()
    assert 0 <= page.locator("#trends").bounding_box()["y"] < 20


@pytest.mark.parametrize("anchor", ["trends", "trend-corpus.live", "exposure", "checks", "method"])
def test_an_anchor_that_is_on_the_second_page_lands_on_a_link_to_it(anchor, troubled, browser):
    page = browser.new_page(**NO_SCRIPT)
    page.goto(f"{troubled[1].as_uri()}#{anchor}")
    page.locator("a:target, :target h3 a").click()
    assert page.url.endswith(f"details.html#{anchor}") and page.locator(":target").is_visible()


def test_a_term_is_explained_once_where_it_first_appears(troubled):
    explained = terms.Glossary(troubled[0])
    assert "terms" not in explained("<p>Nothing odd: <code>salience</code></p>")
    assert "Salience is the score" in explained("<p>By salience.</p>")
    assert explained("<p>By salience again.</p>") == "<p>By salience again.</p>"


_TEXT_SIZES = """all => all.filter(each => each.checkVisibility() && each.getClientRects().length)
  .map(each => parseFloat(getComputedStyle(each).fontSize) * Math.hypot(...['a', 'b']
    .map(name => each.getScreenCTM()[name])))"""


def test_chart_text_is_readable_on_a_phone(tmp_path, browser):
    kind = {"items": 1000, "in_brief": 20, "in_search": 9, "in_both": 1, "no_record": 972}
    node = {"store_records": 2, "links": 1, "exposure": "exposed"}
    tables = {
        "exposure_by_kind": [kind | {"kind": f"{n} is a kind with a long name"} for n in range(2)],
        "store_graph": [node | {"node": n, "item_id": "a", "links_to": [0] * n} for n in range(2)],
    }
    figures = dict.fromkeys(("store.records", "store.links"), 99) | reach(2000, 56)
    report = completed(draft(figures, tables=tables, week=1), draft(figures))
    page = browser.new_page(viewport={"width": 375, "height": 667})
    page.goto(details(write(tmp_path, report)).as_uri())
    for chart in ("#trends", "#chart-kinds", "#chart-graph"):
        assert min(page.locator(f"{chart} text").evaluate_all(_TEXT_SIZES)) >= 12, chart


def test_a_trend_follows_dark_mode(troubled, browser):
    page = browser.new_page(color_scheme="dark")
    page.goto(details(troubled[1]).as_uri())
    label, note = page.locator("#trends svg text").first, page.locator("#trends .soft")
    colour = "(element, property) => getComputedStyle(element)[property]"
    assert label.evaluate(colour, "fill") == note.evaluate(colour, "color")


def test_print_unfolds_the_evidence_and_fits_the_sheet(troubled, browser):
    page = browser.new_page(viewport={"width": 700, "height": 1000}, color_scheme="dark")
    page.goto(troubled[1].as_uri())
    page.emulate_media(media="print")
    shown = "all => all.every(each => each.checkVisibility())"
    assert page.locator("details table, details li, details p").evaluate_all(shown)
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert page.evaluate(_LEAST_CONTRAST)[0] is False


def test_a_finding_keeps_users_text_as_text_in_markdown_and_the_terminal(troubled, capsys):
    report, path = troubled
    markdown = path.with_suffix(".md").read_text()
    assert f"**Seen.** {formatting.markdown(HOSTILE)}\n" in markdown and "<img" not in markdown
    console.summary(report, path)
    assert f"   {formatting.plain(HOSTILE)}\n" in capsys.readouterr().out


def test_sections_without_evidence_fold_into_one_line_per_reason(troubled, browser):
    page = browser.new_page()
    page.goto(details(troubled[1]).as_uri())
    (titles,) = page.locator("#not-measurable dt").all_inner_texts()
    assert "Replay" in titles and "Exposure" not in titles
    assert page.locator("#replay").count() == 0


# Ids too long for an address, and the longest that the graph still links.
@pytest.mark.parametrize("repeats", [1000, 16])
def test_the_largest_report_stays_under_2_mb_and_fits_a_phone(repeats, tmp_path, browser):
    long = '"&<' * repeats  # each grows to four or five bytes in HTML
    tables = {
        table.id: [dict.fromkeys(table.columns, long)] * (2000 if table.in_full else 30)
        for section in layout.sections()
        for table in section.tables
        if table.columns
    }
    # Groups of 50 that all link to each other: 36,750 links, and quick to lay out.
    node = {"item_id": long, "store_records": 10**6, "links": 49, "exposure": "exposed"}
    tables["store_graph"] = [
        node | {"node": n, "links_to": list(range(n // 50 * 50, n))} for n in range(1500)
    ]
    figures = {each.id: 0.5 if each.unit == "share" else 10**7 for each in layout.figures()}
    sample = [dict.fromkeys("abcdef", long)] * 30
    warned = {"status": "warn", "observed": long * 10, "sample": sample, "failing_rows": 10**6}
    results = dict.fromkeys(("frozen_top", "log_gaps", "links_resolve", "short_requests"), warned)
    earlier = [draft(figures, week=week) for week in range(60)]
    items_page = {"file": "items.html", "items": 1, "total": 1}
    report = draft(figures, results, tables, week=60, notes=[long] * 50, items_page=items_page)
    path = write(tmp_path, completed(report, *earlier))

    assert all(x.stat().st_size < 2_000_000 for x in (path, details(path), path.with_suffix(".md")))
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto(details(path).as_uri())
    assert page.locator("[id='trend-corpus.live'] path > title").count() == 53
    assert page.locator("#chart-graph circle").count() > 1500
    assert "of 2,000 rows" in page.locator("#index_beyond_cap").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
