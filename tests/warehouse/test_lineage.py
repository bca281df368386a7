import re
import shutil
from urllib.parse import urljoin

import pytest

from memcensus.storage.home import Home
from memcensus.warehouse import lineage


@pytest.fixture
def file(tutorial):
    return tutorial[0].home / "reports" / lineage.PAGE


def test_the_page_works_and_loads_nothing_else(browser, file):
    page, requests, errors = browser.new_page(), [], []
    # dbt's page asks for a few icons, which its content security policy refuses.
    page.on("response", lambda response: requests.append(response.url))
    page.on("pageerror", lambda error: errors.append(error))
    address = file.as_uri()
    page.goto(f"{address}#!/exposure/exposure.memcensus.weekly_report")
    page.locator("reference-list").get_by_text("important_by_kind").click()
    # No YAML describes this model, so its types can only have come from the warehouse.
    page.locator("tr", has_text="unreached_share").get_by_text("DOUBLE").wait_for()
    page.locator("[ng-click='onLauncherClick()']").click()
    page.locator("canvas").first.wait_for()
    assert (requests, errors) == ([address], [])
    page.close()


def test_a_figure_opens_its_model_and_one_with_no_sql_has_no_link(tutorial, browser):
    config, published = tutorial
    known = lineage.addresses(Home(config.home).reports)
    assert "exposure_summary" in known and "replay_summary" not in known  # a dbt source
    html = published.html_path.with_name("details.html").read_text()
    (address,) = re.findall(r'<tr>\n.*href="(.*?)".*\n(?:.*\n){3}.*>corpus.live</code>', html)
    page = browser.new_page()
    page.goto(urljoin(published.html_path.as_uri(), address))
    page.locator("h1", has_text="exposure_summary").wait_for()
    page.locator(".app-details").get_by_text("ref('item_exposure')").first.wait_for()
    page.close()


def test_the_page_holds_nothing_of_the_system_or_the_machine(tutorial, file):
    text = file.read_text()
    private = [
        "zebrafish",
        "notes/1.md",
        "heading1",
        str(tutorial[0].home.parent),
        "memcensus-project-",
    ]
    assert [word for word in private if word in text] == []
    assert '"compiled_code"' not in text


def test_an_unchanged_project_is_not_written_again(tutorial, tmp_path):
    config, _ = tutorial
    warehouse = shutil.copy(config.home / "warehouse.duckdb", tmp_path / "warehouse.duckdb")
    lineage.write(config, warehouse, lambda *_: pytest.fail("the page was made again"))
    assert list(tmp_path.iterdir()) == [warehouse]
