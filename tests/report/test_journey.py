"""From a finding to its items, to one of them, and to the downloads, as a reader gets there."""

import csv
import re
from html import unescape
from urllib.parse import unquote

import pytest

from memcensus.plan import Request
from tests.support import firefox
from tests.support.models import quick_run
from tests.support.stores import AS_OF, WEEK, healthy_system

pytestmark = pytest.mark.slow
FINDING = "#finding-important_unreached"
WHOLE_LIST = f"{FINDING} > .more a[download]"
# More than the report shows, and than one page of the items page.
UNREACHED = ["8", *map(str, range(100, 160))]
_HAS_FOCUS = "selector => document.activeElement === document.querySelector(selector)"
_SHOWS_AN_ITEM = """async address => {
  await new Promise(done => { addEventListener('hashchange', done); location.href = address; });
  const found = document.querySelectorAll('#rows tbody tr, #verdict .badge');
  return [...found].some(each => each.checkVisibility());
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("it's #1 100% home")
    store, sources = healthy_system(folder)
    store.chunks(range(100, 160), importance=0.8)
    return quick_run(configure(folder, sources), Request(WEEK, AS_OF)).html_path


class Chromium:
    """A reader who uses one kind of input, and no other."""

    def __init__(self, browser, how):
        phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
        self.page, self.how = browser.new_page(**(phone if how == "phone" else {})), how
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def goto(self, url):
        self.page.goto(url)

    def click(self, selector):
        target = self.page.locator(selector).first
        target.wait_for()
        if self.how == "mouse":
            target.click()
        elif self.how == "phone":
            assert self.page.evaluate("document.documentElement.scrollWidth") <= 375
            target.tap()
        else:
            for _ in range(100):
                if self.page.evaluate(_HAS_FOCUS, selector):
                    self.page.keyboard.press("Enter")
                    return
                self.page.keyboard.press("Tab")
            pytest.fail(f"Tab does not reach {selector}")

    def text(self, selector):
        target = self.page.locator(selector).first
        target.wait_for()
        return target.inner_text()

    def download(self, selector):
        with self.page.expect_download() as started:
            self.click(selector)
        return started.value.path()


def ids_in(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return [row["item_id"] for row in csv.DictReader(lines)]


def follow(report, reader, download):
    reader.goto(report.as_uri())
    reader.click(f"{FINDING} > .more a")
    assert reader.text("#count").startswith("61 ")
    reader.click("#rows tbody tr:nth-child(2) a")
    assert reader.text("#verdict").startswith("no record")
    assert reader.text("#item code.command").endswith(" 100")
    reader.click("#back")
    assert ids_in(download("#download")) == UNREACHED

    reader.click("header a[href='report.html']")
    reader.click(f"{FINDING} > .more a[href^=details]")
    reader.click(f"{FINDING} tbody tr:nth-child(3) a")
    assert reader.text("#item code.command").endswith(" 101")


@pytest.mark.parametrize("how", ["mouse", "keyboard", "phone"])
def test_in_chromium(how, report, browser):
    reader = Chromium(browser, how)
    follow(report, reader, reader.download)
    reader.goto(report.as_uri())
    assert ids_in(reader.download(WHOLE_LIST)) == UNREACHED
    assert reader.errors == []
    reader.page.close()


@pytest.mark.variant
def test_in_firefox(report, tmp_path):
    (downloads := tmp_path / "downloads").mkdir()

    def download(selector):
        before = set(downloads.iterdir())
        reader.click(selector)
        # Firefox keeps an empty file at the name until the download is whole.
        (file,) = firefox.eventually(
            lambda: [x for x in downloads.glob("*.csv") if x not in before and x.stat().st_size]
        )
        return file

    with firefox.started(tmp_path, downloads) as reader:
        follow(report, reader, download)
        # For a local file, Firefox starts the download and then asks whether to open or save it.
        reader.goto(report.as_uri())
        reader.click(WHOLE_LIST)
        firefox.eventually(lambda: list(downloads.glob("*.csv.part")))


def test_every_link_of_the_report_opens_a_file_and_every_list_has_items(report, browser):
    addresses = set(map(unescape, re.findall(r'<a [^>]*href="([^"#][^"]*)"', report.read_text())))
    addresses |= set(re.findall(r"[^\\]\]\((.*?)\)", report.with_suffix(".md").read_text()))
    assert [x for x in addresses if not (report.parent / unquote(x.split("#")[0])).is_file()] == []

    page = browser.new_page()
    opened = [each for each in addresses if each.startswith("items.html#")]
    assert {re.split("[#=]", each)[1] for each in opened} >= {"item", "list", "state", "kind"}
    page.goto(report.with_name("items.html").as_uri())
    assert [each for each in opened if not page.evaluate(_SHOWS_AN_ITEM, each)] == []
    assert not page.evaluate(_SHOWS_AN_ITEM, "items.html#item=unheard-of")
    page.close()
