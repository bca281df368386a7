"""The items page and the CSV lists: what they hold, the disk they take, and a browser on them."""

import json
import shlex
import shutil
from contextlib import closing
from urllib.parse import urlencode

import pytest

from memcensus.archive.forget import find
from memcensus.core import sql
from memcensus.plan import Request
from memcensus.report.items import page as items_page
from memcensus.report.items import weeks
from memcensus.storage.home import Home
from memcensus.tools import forget_reports
from memcensus.tools.explain.facts import explain
from tests.report.reports import Reports
from tests.support.items_page import held, listed
from tests.support.models import quick_run
from tests.support.servers import free_port
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, at, checks, values, write_lines

pytestmark = pytest.mark.slow

TITLE = '=1+1 </script><img src=x onerror=alert(1)><!-- "quökka"\u202e'
ID = "-a&item=b#c %41 '</script>"
ITEMS, GHOSTS = 2100, 120


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    """More important items than report.json holds, and more stale serves than a check's sample."""
    folder = tmp_path_factory.mktemp("items")
    items = [
        {
            "id": f"m{n}",
            "title": f"Note {n}",
            "content": f"text {n}",
            "kind": ("fact", "plan")[n % 2],
            "owner": ("ana", "ben", "team")[n % 3],
            "importance": 0.9,
            "created_at": at(days=-n),
        }
        for n in range(ITEMS)
    ]
    items[0] |= {"superseded_by": "m3"}
    items[1] |= {"superseded_by": "m3"}
    items[4] |= {"deleted_at": at(days=1)}
    items[5] |= {"expires_at": at(days=-1)}
    items[6] |= {"id": ID, "title": TITLE, "kind": "<b>__proto__", "owner": "@cmd", "importance": 1}
    for item in items[501:1000:3]:
        item["expires_at"] = at(days=-1)
    served = [[item["id"] for item in items[501:1000:3]], ["m2"], ["m4"]]
    served += [[f"ghost{n}" for n in range(GHOSTS)]]
    log = [
        {"search_id": f"s{n}", "ts": at(days=n), "user": "ana", "item_ids": ids}
        for n, ids in enumerate(served)
    ]
    for name, rows in (("items", items), ("serves", log)):
        write_lines(folder / f"{name}.jsonl", [json.dumps(x, default=str) for x in rows])
    settings = {"report": {"titles": True}, "owners": {"shared": ["team"]}, **NO_REPLAY}
    config = configure(folder, ["items:items.jsonl", "serves:serves.jsonl"], **settings)
    published = quick_run(config, Request(WEEK, AS_OF))
    return config, published.report, published.html_path.parent


def with_limits(config, **limits):
    return config.model_copy(update={"report": config.report.model_copy(update=limits)})


@pytest.fixture
def again(audited, tmp_path):
    """Write the files once more, under other settings."""

    def write(words=None, **limits):
        config, report = audited[0], json.loads(json.dumps(audited[1] | {"words": words}))
        for entry in (*report["table_info"].values(), *report["checks"]):
            entry.pop("file", None)
        with closing(sql.connect(Home(config.home).warehouse, read_only=True)) as db:
            weeks.add(db, with_limits(config, **limits), report, tmp_path)
        return report

    return write


def named_files(report):
    entries = (*report["table_info"].values(), *report["checks"], report.get("items_page", {}))
    entries += tuple(each.get("list", {}) for each in report["findings"])
    return {each["file"] for each in entries if "file" in each}


def test_every_list_is_whole_and_in_the_reports_order(audited):
    _, report, week = audited
    assert all((week / name).is_file() for name in named_files(report))
    check = checks(report)["stale_served"]
    rows = listed(week / check["file"])
    assert len(check["sample"]) < len(rows) == 167
    assert [x["item_id"] for x in rows[:100]] == [x["item_id"] for x in check["sample"]]
    rows = listed(week / "lists/week_items.csv")
    assert [x["item_id"] for x in rows] == [x["item_id"] for x in report["tables"]["week_items"]]
    rows = listed(week / report["table_info"]["important_no_record"]["file"])
    assert len(rows) == values(report)["exposure.no_record"]
    assert (rows[0]["item_id"], rows[0]["title"]) == (f"'{ID}", f"'{TITLE[:-1]}\ufffd")


def test_the_page_agrees_with_the_figures_and_with_explain(audited):
    config, report, week = audited
    rows = held(week / "items.html")
    assert report["items_page"] == {"file": "items.html", "items": 2220, "total": ITEMS + GHOSTS}
    unseen = [each for each in rows.values() if each["state"] == "no_record"]
    assert len(unseen) == values(report)["exposure.no_record"]
    expected = {
        "m0": ("no_record", "superseded", "It was replaced no later than"),
        "m1": ("no_record", "superseded", "belongs to another owner"),
        "m2": ("served_this_week", "in_searches", "served to 1 user"),
        "m4": ("deleted", "served_after_deletion", "Deleted by 2026-01-06"),
        "m501": ("served_this_week", "served_stale", "1 serve of it since it became stale"),
        "m5": ("no_record", "expired", "It expired"),
        "ghost7": ("in_no_snapshot", "in_no_snapshot", "No snapshot holds"),
    }
    for item_id, (state, reason, words) in expected.items():
        verdict = explain(config, item_id)["verdict"]
        assert (rows[item_id]["state"], rows[item_id]["reason"]) == (state, reason)
        assert verdict["reason"] == reason and words in " ".join(verdict["says"])
    assert (rows["m0"]["action"], rows["m1"]["action"]) == ("retire", "review")


def test_an_important_item_that_is_replaced_and_unserved_has_one_reason(audited):
    config, _, week = audited
    (row,) = (x for x in listed(week / "lists/important_no_record.csv") if x["item_id"] == "m0")
    assert row["reason"] == explain(config, "m0")["verdict"]["says"][0]
    assert row["reason"] == "Another item has replaced it."
    assert f'"superseded": "{row["reason"]}"' in (week / "items.html").read_text()


def test_a_shared_owners_item_is_served_to_no_other_user(audited):
    shared, private = (explain(audited[0], each)["recipients"] for each in ("m2", "m4"))
    assert (shared["other_users"], private["other_users"]) == (0, 1)


def test_no_file_has_a_title_unless_the_config_asks(again, tmp_path):
    again(titles=False)
    texts = [each.read_text() for each in tmp_path.rglob("*.*")]
    assert len(texts) > 5 and not any("Note 7" in each or "quökka" in each for each in texts)


def test_a_page_that_is_cut_holds_what_the_report_names_and_says_so(again, tmp_path):
    report = again(max_items=2150)
    assert report["items_page"] == {"file": "items.html", "items": 2150, "total": ITEMS + GHOSTS}
    ids = held(tmp_path / "items.html").keys()
    for name in ("important_no_record", "actions", "served_after_deletion"):
        assert {
            x["item_id"].removeprefix("'") for x in listed(tmp_path / f"lists/{name}.csv")
        } < ids
    assert {row["item_id"] for row in report["tables"]["week_items"][:25]} < ids
    assert "holds 2,150 of 2,220 items" in (tmp_path / "items.html").read_text()


@pytest.mark.parametrize(("megabytes", "has_page"), [(0.25, True), (0.05, False)])
def test_a_week_that_is_too_large_by_itself_stays_in_bounds(megabytes, has_page, again, tmp_path):
    report = again(keep_items_mb=megabytes, max_items=700)
    kept = {str(x.relative_to(tmp_path)): x.stat().st_size for x in tmp_path.rglob("*.*")}
    assert sum(kept.values()) <= megabytes * 1e6 and ("items_page" in report) == has_page
    assert named_files(report) == (set(kept) if has_page else set())
    assert "lists/important_no_record.csv" not in (tmp_path / "items.html").read_text()
    assert "keep_items_mb" in report["notes"][-1]


@pytest.mark.parametrize("limit", ["keep_items_weeks", "keep_items_mb"])
def test_old_weeks_lose_their_files_and_say_so(limit, audited, tmp_path):
    config, _, week = audited
    damaged, old, *new = (tmp_path / f"2026-01-{day}" for day in ("05", "12", "19", "26"))
    for each in (damaged, old, *new):
        shutil.copytree(week, each)
    (damaged / "report.json").write_text("{")
    size = sum(x.stat().st_size for x in (week / "items.html", *week.glob("lists/*")))
    weeks.prune(
        Reports(tmp_path), with_limits(config, **{limit: 2.5 * size / 1e6 if "mb" in limit else 2})
    )
    assert sorted(each.parent for each in tmp_path.glob("*/lists")) == new
    assert named_files(json.loads((old / "report.json").read_text())) == set()
    for name in ("report.html", "report.md", "items.html"):
        text = (old / name).read_text()
        assert "CSV lists are not kept" in text and "lists/" not in text and "Note 7" not in text
    assert not (damaged / "items.html").exists()


def test_forget_blanks_one_items_text_and_keeps_every_other_byte(audited, tmp_path):
    config, _, week = audited
    sound, damaged = (shutil.copytree(week, tmp_path / f"2026-01-{day}") for day in ("05", "12"))
    (damaged / "items.html").write_bytes((week / "items.html").read_bytes()[:-50_000])
    deleted = forget_reports.blank(
        Reports(tmp_path), find(Home(config.home), config.name, ID), None
    )
    assert deleted == [damaged / "items.html", damaged / "lists"]
    assert not any("kka" in each.read_text() for each in tmp_path.rglob("*.*"))
    rows = held(week / "items.html")
    assert held(sound / "items.html") == rows | {ID: rows[ID] | {"title": "[forgotten]"}}
    before, after = (listed(x / "lists/important_no_record.csv") for x in (week, sound))
    assert after == [before[0] | {"title": "[forgotten]"}, *before[1:]]


@pytest.fixture
def visit(audited, browser):
    """Open the page. A script error, a dialog or a request for anything else fails the test."""
    faults, pages = [], []

    def open_page(fragment="", path=audited[2] / "items.html", width=1280, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        for event in ("pageerror", "dialog", "console"):
            page.on(event, faults.append)
        page.on("request", lambda x: x.url.startswith(path.parent.as_uri()) or faults.append(x))
        page.goto(f"{path.as_uri()}#{fragment}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def downloaded(page, start):
    with page.expect_download() as download:
        start()
    return listed(download.value.path())


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_a_list_leads_to_an_item_and_to_its_download(width, scheme, visit, audited):
    page = visit("list=important_no_record", width=width, color_scheme=scheme)
    total = values(audited[1])["exposure.no_record"]
    fits = f"document.documentElement.scrollWidth <= {width}"
    assert page.locator("#count").inner_text() == f"{total:,} items" and page.evaluate(fits)
    shown = TITLE.replace("\u202e", r"\u202e")
    row = page.locator("#rows tbody tr").first.inner_text()
    assert all(x in row for x in (shown, "<b>__proto__", "@cmd", "13", "No log or counter"))
    page.get_by_role("link", name="quökka").click()
    page.get_by_role("heading", name=shown).wait_for()
    assert page.locator("img, b").count() == 0 and page.evaluate(fits)
    words = shlex.split(page.locator(".command").inner_text())
    assert words[:2] == ["memcensus", "explain"] and words[-2:] == ["--", ID]

    page.go_back()
    rows = downloaded(page, page.get_by_text("Download CSV").click)
    whole = downloaded(page, page.get_by_text("The whole list as CSV").click)
    assert len(rows) == total and rows[0]["owner"] == "'@cmd"
    assert [(x["item_id"], x["title"]) for x in rows] == [(x["item_id"], x["title"]) for x in whole]


def test_the_keyboard_alone_is_enough(visit):
    page = visit()

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("x => document.activeElement.matches(x)", selector):
                return
        pytest.fail(f"{selector} cannot be reached")

    tab_to("#q")
    page.keyboard.type("NOTE 2099")
    tab_to("#download")
    (row,) = downloaded(page, lambda: page.keyboard.press("Enter"))
    assert (row["item_id"], row["age_days"], row["state"]) == ("m2099", "2106", "no_record")
    tab_to("#rows a")
    page.keyboard.press("Enter")
    page.locator("#item h2:focus").wait_for()
    page.keyboard.press("Escape")
    assert page.locator("#rows a:focus").inner_text() == "Note 2099"


def test_filters_combine_in_the_address_and_back_and_forward_work(visit):
    page = visit("state=served_this_week&owner=ana&kind=plan&sort=-age")

    def first():
        return page.locator("#rows a").first.inner_text(), page.locator("#count").inner_text()

    assert first() == ("Note 999", "84 items")
    page.get_by_role("button", name="Age").click()
    page.get_by_role("button", name="Next").click()
    assert first() == ("Note 801", "84 items")
    page.get_by_role("combobox", name="Kind").select_option("fact")
    assert first() == ("Note 504", "83 items")
    page.go_back()
    page.get_by_text("Note 801").wait_for()
    page.go_forward()
    page.get_by_text("Note 504").wait_for()
    page.reload()
    assert first() == ("Note 504", "83 items")
    retired = visit("action=retire&state=no_record").locator("#rows a")
    assert retired.all_inner_texts() == ["Note 0", "m3", "Note 5"]  # m3 is the one to keep


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ({"item": ID}, "No log or counter shows"),
        ({"item": "m4"}, "still served after it was deleted"),
        ({"item": "ghost119"}, "1 of the week's 4"),
        ({"item": "m0"}, "Keep m3."),
        ({"item": "<img src=x>"}, "No store, log or index"),
        ({"list": "stale_served"}, "167 items"),
        ({"list": "__proto__", "sort": "constructor", "state": "x", "page": "-"}, "0 items"),
    ],
)
def test_every_address_opens_and_says_what_is_known(address, said, visit):
    assert said in visit(urlencode(address)).locator("main").inner_text()


def test_the_page_uses_the_systems_own_words(again, visit, tmp_path):
    again({"item": "file", "items": "files", "searches": "reads", "no_record": "never loaded"})
    text = visit(path=tmp_path / "items.html").locator("main").inner_text()
    assert all(x in text for x in ("2,220 files", "never loaded"))
    assert "Reads" in visit("item=m2", path=tmp_path / "items.html").locator("main").inner_text()


@pytest.mark.parametrize("case", ["this release", "another release", "an added script"])
def test_a_server_lets_the_page_work_and_gives_no_other_script_its_origin(
    case, audited, browser, tmp_path
):
    text = (audited[2] / "items.html").read_text()
    if case != "this release":
        # The page's own policy is out of the way, so the server's alone decides.
        text = text.replace("http-equiv", "name") + "<script>window.other = origin</script>"
    if case == "another release":
        text = text.replace("sha256-", "sha256-0", 1)
    (path := tmp_path / "items.html").write_text(text)
    page = browser.new_page()
    headers = {"Content-Security-Policy": items_page.served_policy(path)}
    page.route("**/*", lambda route: route.fulfill(path=path, headers=headers))
    origin = f"http://127.0.0.1:{free_port()}"
    page.goto(f"{origin}/items.html")
    page.get_by_role("searchbox").fill("m2099")
    assert len(downloaded(page, page.get_by_text("Download CSV").click)) == 1
    origins = ["null", "null"] if case == "another release" else [origin, None]
    assert page.evaluate("[window.origin, window.other]") == origins
    page.close()
