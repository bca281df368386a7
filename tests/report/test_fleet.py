"""`memcensus fleet`, on homes that hold only summaries."""

import json
import threading
from datetime import datetime

import pytest
from typer.testing import CliRunner

from memcensus.cli import app
from memcensus.report import fleet, freshness, latest, summaries
from tests.report import reports

# The week of 2026-01-05 was reported a day ago.
NOW = "2026-01-13T00:00:00Z"
PASSING = {"log_gaps": "pass", "mass_deletion": "pass"}


def publish(home, results=PASSING, figures=None, provenance=None, **more):
    report = reports.draft(figures, results, **{"system": home.name} | more)
    report["provenance"] |= provenance or {}
    file = home / "reports" / report["week"] / summaries.NAME
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(summaries.text(summaries.of(reports.completed(report), 0)))
    return file


def run(*arguments):
    return CliRunner().invoke(app, ["fleet", *map(str, arguments), "--now", NOW])


def entries(*arguments):
    return json.loads(run(*arguments, "--json").stdout)["systems"]


def states(*arguments):
    return [(each["system"], each["state"]) for each in entries(*arguments)]


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    publish(folder / "a well", figures=reports.reach(10, 0))
    publish(folder / "blind", {"log_gaps": "skipped"})
    publish(folder / "warned", {"log_gaps": "warn"}, reports.reach(10, 4, is_bound=True))
    publish(folder / "failed", {"log_gaps": "fail"}, system="<i>[red]\x1bfailed")
    publish(folder / "failed twice", {"log_gaps": "fail", "mass_deletion": "error"})
    publish(folder / "stopped", week=-2)
    publish(folder / "stopped long ago", week=-9)
    publish(folder / "torn", week=-1)
    publish(folder / "torn").write_text('{"system": "to')
    (folder / "new" / "archive" / "items").mkdir(parents=True)
    (folder / "notes.txt").write_text("not a home")
    return folder


def test_the_worst_come_first_and_silence_is_the_worst(homes):
    assert states(homes, homes / "gone", homes / "warned") == [
        ("stopped long ago", "overdue"),
        ("stopped", "overdue"),
        ("torn", "damaged"),
        ("gone", "missing"),
        ("new", "empty"),
        ("failed twice", "fail"),
        ("<i>[red]\x1bfailed", "fail"),
        ("warned", "warn"),
        ("blind", "unchecked"),
        ("a well", "pass"),
    ]


def test_a_pattern_and_a_home_that_has_not_published(homes):
    assert [name for name, _ in states(homes / "st*")] == ["stopped long ago", "stopped"]
    assert states(homes / "x*", homes / "new") == [("x*", "missing"), ("new", "empty")]


@pytest.mark.parametrize(
    ("name", "status"),
    [("a well", 0), ("warned", 0), ("failed", 1), ("stopped", 1), ("gone", 1), ("torn", 1)],
)
def test_the_exit_status(homes, name, status):
    done = run(homes / "a well", homes / name)
    assert done.exit_code == status and " system" in done.stdout.splitlines()[-1]


def test_reach_keeps_its_basis(homes):
    chosen = [homes / name for name in ("warned", "blind", "a well")]
    assert [each["reach"] for each in entries(*chosen)] == [
        {"value": 0.4, "basis": "upper_bound"},
        {"value": None, "basis": "not_measurable"},
        {"value": 0, "basis": "exact"},
    ]
    warned, blind, well = run(*chosen).stdout.splitlines()[1:4]
    assert "at most 40%" in warned and "not measurable" in blind and "  0%" in well
    assert "<i>[red]\\x1bfailed" in run(homes / "failed").stdout


@pytest.mark.parametrize(
    ("as_of", "more", "schedule", "due"),
    [
        ("2026-01-12T03:00", {}, None, "2026-01-19T03:00"),
        ("2026-01-16T09:00", {}, None, "2026-01-23T09:00"),
        ("2026-01-16T09:00", {}, "0 3 * * mon", "2026-01-19T03:00"),
        ("2026-01-12T00:00", {}, "0 0 * * 1", "2026-01-19T00:00"),
        ("2026-01-12T03:00", {}, "30 6 * * fri", "2026-01-23T06:30"),
        ("2026-01-08T00:00", {"partial": True}, "0 3 * * mon", "2026-01-12T03:00"),
        ("2026-06-01T00:00", {"late": True}, None, "2026-01-19T00:00"),
    ],
)
def test_when_the_next_report_is_due(as_of, more, schedule, due):
    provenance = {"generated_at": "2026-06-01T00:00:00Z", "schedule": schedule}
    summary = {"week": "2026-01-05", "partial": False, "late": False, "as_of": f"{as_of}Z"}
    found = freshness.next_due(summary | more | {"provenance": provenance})
    assert found == datetime.fromisoformat(due)


def test_neither_a_backfill_nor_a_mistyped_week_makes_a_system_fresh(home):
    publish(home, week=-2, provenance={"generated_at": NOW})
    publish(home, week=-5, provenance={"generated_at": NOW})
    publish(home, week=5000, provenance={"generated_at": NOW})
    (entry,) = entries(home)
    assert (entry["state"], entry["week"]) == ("overdue", "2025-12-22")
    assert states(home, "--grace-hours", 8 * 24) == [("home", "pass")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: [],
        lambda _: None,
        lambda x: x | {"checks": None},
        lambda x: x | {"as_of": "soon"},
        lambda x: x | {"provenance": {"schedule": "often"}},
        lambda x: x | {"figures": {"exposure.reached_share": {"value": 1, "basis": "new"}}},
    ],
)
def test_a_summary_of_another_shape_is_damage(home, damage):
    file = publish(home)
    file.write_text(json.dumps(damage(json.loads(file.read_text()))))
    assert states(home) == [("home", "damaged")]


def test_a_week_counts_once_it_has_a_report(home):
    publish(home)
    (week := home / "reports/2026-01-12").mkdir()
    (week / "report.html").touch()
    assert states(home) == [("home", "pass")]
    (week / "report.json").touch()
    assert states(home) == [("home", "damaged")]


def test_a_home_that_fails_or_hangs_hides_no_other(homes, tmp_path, monkeypatch):
    (tmp_path / "loop").symlink_to("loop")
    read, over = latest.summary, threading.Event()
    monkeypatch.setattr(latest, "summary", lambda x: over.wait() if "hung" in x else read(x))
    monkeypatch.setattr(fleet, "TIMEOUT_SECONDS", 1)
    found = states(tmp_path / "hung", tmp_path / "loop", homes / "a well")
    over.set()
    assert found == [("hung", "unreachable"), ("loop", "unreachable"), ("a well", "pass")]


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_leads_to_each_report(homes, tmp_path, browser, width):
    report = reports.completed(reports.draft(results={"log_gaps": "fail"}))
    target = reports.write(tmp_path / "Ann's #1" / "reports", report)
    run(homes, target.parents[2], "--html", tmp_path / "out" / "fleet.html")
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((tmp_path / "out" / "fleet.html").as_uri())
    rows = page.locator("tbody tr").all_inner_texts()
    assert "Stopped reporting" in rows[0] and "A newer week was due on 2025-11-17" in rows[0]
    assert [x for x in rows if "<i>[red]" in x] and [x for x in rows if "at most 40%" in x]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("tr", has_text="acme").locator(".top a").click()
    assert page.locator(":target").get_attribute("id") == "finding-log_gaps"
    page.close()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "a HOME is empty"),
        (["gs://audits/acme"], "gs:// is not supported"),
        (["acme", "--html", "s3://audits/fleet.html"], "--html takes a local file"),
        (["acme", "--report-url", "example.com"], "must begin with"),
    ],
)
def test_bad_usage_is_named(arguments, cause):
    error = run(*arguments).exception
    assert error.exit_code == 2 and cause in str(error)


def test_links_can_lead_to_where_the_reports_are_served(homes):
    (entry,) = entries(homes / "a well", "--report-url", "https://example.com/m/{system}/")
    assert entry["report"] == "https://example.com/m/a%20well/2026-01-05/report.html"


def test_the_page_says_what_changed_and_a_report_leads_back_to_it(tmp_path):
    last = reports.draft(results=PASSING, week=-1)
    report = reports.draft(results=PASSING | {"log_gaps": "fail"})
    report["provenance"]["fleet_url"] = "https://audits.example/fleet.html"
    page = reports.write(tmp_path / "reports", reports.completed(report, last))
    ((change,),) = (each["changes"] for each in entries(tmp_path))
    run(tmp_path, "--html", tmp_path / "fleet.html")
    assert change.startswith("New") and change in (tmp_path / "fleet.html").read_text()
    assert '<a href="https://audits.example/fleet.html">All systems</a>' in page.read_text()
