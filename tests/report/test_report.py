import json
import shutil

import duckdb
import pytest
from markdown_it import MarkdownIt

from memcensus import publish, warehouse
from memcensus.archive.store import Archive
from memcensus.cli import console
from memcensus.core import formatting
from memcensus.errors import InputError
from memcensus.plan import Request, make_plan
from memcensus.report import build
from memcensus.storage.home import Home
from tests.report.reports import schema_errors
from tests.support.models import quick_run
from tests.support.stores import AS_OF, WEEK, at, checks, healthy_system

HOSTILE = "<img src=x onerror=alert(1)></svg>|[a](http://x.test) **b** `c` \x1b[2J{{ 7*7 }}'"


@pytest.fixture(scope="module")
def config(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("it's [a] home")
    store, sources = healthy_system(folder)
    store.chunks(range(11, 31))
    store.chunk(3, chunk_type=HOSTILE, source_file=f"{HOSTILE}/secret-title.md", pain=HOSTILE)
    store.brief(HOSTILE, at(days=1, minutes=1), [3, *range(11, 16)], agent=HOSTILE, scope=HOSTILE)
    return configure(folder, sources)


@pytest.fixture(scope="module")
def published(config):
    return quick_run(config, Request(WEEK, AS_OF))


def test_the_published_json_fits_the_schema(published):
    written = json.loads(published.html_path.with_suffix(".json").read_text())
    assert written == published.report and schema_errors(written) == []


def test_a_report_that_the_model_refuses_is_not_published(config, published, monkeypatch):
    before = published.html_path.with_suffix(".json").read_bytes()
    monkeypatch.setattr(publish, "passed_results", lambda *_: [])
    monkeypatch.setattr(build, "SCHEMA", "one")
    plan, _ = plan_and_manifest(config)
    built = warehouse.path_for(config, plan)
    built.parent.mkdir(parents=True)
    shutil.copy(Home(config.home).warehouse, built)
    with pytest.raises(InputError, match=r"report\.json: schema: "):
        publish.publish(config, plan)
    assert published.html_path.with_suffix(".json").read_bytes() == before


def open_warehouse(config):
    return duckdb.connect(Home(config.home).warehouse, read_only=True)


def plan_and_manifest(config):
    manifest = Archive(Home(config.home).archive).open(config.name)
    return make_plan(manifest, WEEK, Request(WEEK)), manifest


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_is_offline_fits_and_shows_users_text_as_text(width, published, browser):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(published.html_path.as_uri())
    assert page.locator("img, script, a[href^=http]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("link", name="Details", exact=True).click()

    assert len(requests) == 2
    assert page.locator("img, script, a[href^=http]").count() == 0
    assert formatting.plain(HOSTILE) in page.locator("#exposure_by_kind").inner_text()
    for chart in ("lorenz", "kinds"):
        assert page.locator(f"#chart-{chart} svg:visible").bounding_box()["width"] > 250
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".finding").first.get_attribute("id") == "finding-logged_vs_delivered"
    page.get_by_text("all weeks").click()
    assert page.get_by_role("link", name="2026-01-05").count() == 1


def test_markdown_shows_users_text_as_text(published):
    html = MarkdownIt().enable("table").render(published.html_path.with_suffix(".md").read_text())
    assert "<img" not in html and 'href="http' not in html and "<strong>b" not in html
    assert "&lt;/svg&gt;|[a](http://x.test) **b** `c`" in html


def test_the_terminal_gets_no_control_characters(capsys):
    console.say(HOSTILE, ("[bold]", "red"))
    assert capsys.readouterr().out == formatting.plain(HOSTILE) + "[bold]\n"


def test_the_json_the_markdown_and_the_terminal_lead_with_the_same(published, capsys):
    found = published.report["findings"]
    assert [each["rank"] for each in found] == list(range(1, len(found) + 1))
    assert (found[0]["id"], found[0]["level"]) == ("logged_vs_delivered", "fail")
    low_reach = next(each for each in found if each["id"] == "low_reach")
    assert low_reach["says"].startswith("At least 18 of 29 chunks")

    console.summary(published.report, published.html_path)
    for text in (capsys.readouterr().out, published.html_path.with_suffix(".md").read_text()):
        places = [text.index(each["title"]) for each in found]
        assert places == sorted(places)
        assert "At most 38%" in text and "no earlier week" in text


def test_a_check_of_a_part_that_the_system_lacks_does_not_apply(published):
    skipped = {
        name: check["applies"]
        for name, check in checks(published.report).items()
        if check["status"] == "skipped"
    }
    assert {name for name, applies in skipped.items() if not applies} == {
        "counter_agrees",
        "deletions_marked",
        "holdout_balanced",
        "loads_whole",
        "memory_loaded",
        "no_item_hurts",
        "records_read",
        "stale_served",
        "index_in_sync",
        "index_finds_nearest",
        "vectors_sound",
        "index_links_resolve",
        "links_resolve",
        "owner_isolation",
        "owners_served",
        "searches_find_results",
        "search_results_recorded",
        "shadow_not_served",
        "unique_tokens",
    }
    assert skipped["semantic_fallback"] and skipped["mass_deletion"]


def test_every_figure_has_a_basis_and_a_universe(published):
    for name, figure in published.report["figures"].items():
        assert figure["universe"] and "{" not in figure["universe"], name
        assert (figure["value"] is None) == (figure["basis"] == "not_measurable"), name
        assert figure["basis"] == "exact" or figure["reason"], name


def test_titles_are_shown_only_on_request(config, published):
    assert "title" not in published.report["tables"]["week_items"][0]
    titled = config.model_copy(update={"report": config.report.model_copy(update={"titles": True})})
    with open_warehouse(config) as db:
        report = build.build_report(db, titled, *plan_and_manifest(config), [])
    assert "e" in [row["title"] for row in report["tables"]["week_items"]]


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0%"), (1e-7, "<0.01%"), (0.024335, "2.43%"), (0.999999, ">99.99%")]
)
def test_a_share_never_rounds_to_none_or_all(value, text):
    assert formatting.share(value) == text


def test_a_system_with_no_users_is_not_shown_them(published):
    for name in ("report.html", "details.html", "report.md"):
        text = published.html_path.with_name(name).read_text()
        assert "requests_logged_once" in text or name == "report.html"
        assert not [x for x in ("owner_isolation", "owners_served", "Users") if x in text]
