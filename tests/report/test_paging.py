"""The links to the previous and the next week."""

import re
import shutil
import tarfile

import pytest

from memcensus.report import render
from tests.released.conftest import RELEASES
from tests.report.reports import Reports, completed, draft, write


def publish(folder, *weeks, **more):
    for week in weeks:
        write(folder, completed(draft(week=week, **more)))


def neighbours(folder):
    """By week, the month and day of the weeks that it links to. Both pages must agree."""
    found = {}
    for week in sorted(folder.glob("2*")):
        html, markdown = ((week / f"report.{x}").read_text() for x in ("html", "md"))
        linked = re.findall(r'rel="(prev|next)" href="\.\./\d+-(.*?)/report\.html"', html)
        others = re.findall(r"\[(Prev|Next).*?\]\(\.\./\d+-(.*?)/report\.md\)", markdown)
        assert linked == [(side.lower(), day) for side, day in others]
        found[week.name[5:]] = " ".join(f"{side} {day}" for side, day in linked)
    return found


def test_links_cross_a_gap_take_in_a_backfill_and_drop_a_deleted_week(tmp_path):
    publish(tmp_path, 0, 3, system='<a href="../index.html">All weeks</a>\nWeek of 2026-01-05.')
    assert neighbours(tmp_path) == {"01-05": "next 01-26", "01-26": "prev 01-05"}
    publish(tmp_path, 1)
    assert neighbours(tmp_path) == {
        "01-05": "next 01-12",
        "01-12": "prev 01-05 next 01-26",
        "01-26": "prev 01-12",
    }
    shutil.rmtree(tmp_path / "2026-01-26")
    render.write_navigation(Reports(tmp_path))
    assert neighbours(tmp_path) == {"01-05": "next 01-12", "01-12": "prev 01-05"}
    assert "2026-01-26" not in (tmp_path / "index.html").read_text()


def test_a_new_week_rewrites_only_the_week_before_it(tmp_path):
    publish(tmp_path, 0, 1, 2)
    before = {file: file.stat().st_ino for file in tmp_path.glob("2*/*")}
    publish(tmp_path, 3)
    changed = {str(x.relative_to(tmp_path)) for x in before if x.stat().st_ino != before[x]}
    assert changed == {"2026-01-19/report.html", "2026-01-19/report.md"}


def test_no_link_leads_to_a_mistyped_week_and_a_damaged_page_stops_nothing(tmp_path):
    publish(tmp_path, 0, 5200)
    assert list(neighbours(tmp_path).values()) == ["", "prev 01-05"]
    (tmp_path / "2026-01-05/report.html").write_bytes(b"\xff")
    publish(tmp_path, 1)
    assert (tmp_path / "2026-01-05/report.html").read_bytes() == b"\xff"
    assert "Next week, 2026-01-12" in (tmp_path / "2026-01-05/report.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.name)
def test_a_released_page_gains_the_links_and_changes_in_nothing_else(tmp_path, browser, release):
    with tarfile.open(release) as archive:
        archive.extractall(tmp_path, filter="data")
    folder = tmp_path / "home/reports"
    old = folder / "2026-01-05/report.html"
    before = old.read_text().splitlines()
    publish(folder, -2, 1)
    assert neighbours(folder)["01-05"] == "prev 12-22 next 01-12"
    after = old.read_text().splitlines()
    (changed,) = (a for a, b in zip(before, after, strict=True) if a != b)
    assert changed.startswith('<p class="links">')

    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto(old.as_uri())
    page.get_by_role("link", name="Next week, 12 Jan 2026").click()
    page.wait_for_url("**/2026-01-12/report.html")
    page.get_by_role("link", name="Previous week").click()
    page.wait_for_url(old.as_uri())
