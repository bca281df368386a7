"""Changes since last week, and what is read of the weeks before."""

import json
from pathlib import Path

import pytest

from memcensus.report import overview, render, summaries, view
from tests.report.reports import Reports, completed, draft, reach, schema_errors, write


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ("pass", "warn", ["New"]),
        ("skipped", "fail", ["Newly seen"]),
        ("warn", "fail", ["Worse"]),
        ("fail", "warn", ["Eased"]),
        ("fail", "pass", ["Recovered"]),
        ("fail", "skipped", ["No longer checked"]),
        ("pass", "skipped", ["No longer checked"]),
        ("warn", "warn", []),
        ("skipped", "pass", []),
    ],
)
def test_a_check_that_changes_its_result_is_listed(before, now, expected):
    report = completed(draft({}, {"log_gaps": now}, week=1), draft({}, {"log_gaps": before}))
    assert [each.label for each in overview.of(report).changes] == expected


@pytest.mark.parametrize(
    ("earlier", "now", "reason"),
    [
        ([], {}, "no earlier week"),
        ([{"week": 3}], {}, "no earlier week"),
        ([{"week": 0}], {}, "2026-01-12 was not audited"),
        ([{"week": 1, "partial": True}], {}, "before it ended"),
        ([{"week": 1}], {"partial": True}, "not over"),
    ],
)
def test_without_a_week_to_compare_it_says_why(earlier, now, reason):
    weeks = [draft(reach(100, 10), {"log_gaps": "pass"}, **each) for each in earlier]
    report = completed(draft(reach(200, 90), {"log_gaps": "warn"}, week=2, **now), *weeks)
    lead = overview.of(report)
    assert lead.changes == [] and reason in lead.changes_note
    assert not any(each["is_new"] for each in lead.findings)


def test_a_borrowed_snapshot_changes_no_check_of_the_corpus():
    last = draft({}, {"ingestion_fresh": "pass", "log_gaps": "pass"}, late=True)
    report = completed(draft({}, {"ingestion_fresh": "warn", "log_gaps": "warn"}, week=1), last)
    assert [each["id"] for each in report["changes"]["checks"]] == ["log_gaps"]


def test_only_figures_that_moved_enough_are_listed_and_a_bound_stays_one():
    last = draft(reach(1000, 300, is_bound=True) | {"delivery.dropped": 0})
    report = completed(draft(reach(1010, 202) | {"delivery.dropped": 7}, week=1), last)
    assert [(each.label, each.text) for each in overview.of(report).changes] == [
        ("Down", "Share of items reached, from at most 30% to 20%"),
        ("Up", "Times that an item was logged and not delivered, from 0 to 7"),
    ]
    assert view.figure(report, "exposure.no_record_share").change == "was at least 70%"


def write_reports_only(folder, weeks):
    for week in range(weeks):
        report = draft(reach(1000 + week, 30), {"frozen_top": "warn"}, week=week)
        (folder / report["week"]).mkdir()
        (folder / report["week"] / "report.json").write_text(json.dumps(report))


def test_a_report_without_a_summary_is_read_whole_only_once(tmp_path, monkeypatch):
    write_reports_only(tmp_path, 3)
    whole = summaries.read(Reports(tmp_path))
    assert not list(tmp_path.glob("*/summary.json"))
    assert summaries.read(Reports(tmp_path), mend=True) == whole

    opened, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path) or read_bytes(path))
    assert summaries.read(Reports(tmp_path)) == whole
    assert "1,002" in render.index_page(Reports(tmp_path))
    assert {path.name for path in opened if tmp_path in path.parents} == {"summary.json"}


def test_a_stale_or_damaged_summary_gives_way_and_a_damaged_report_is_a_gap(tmp_path):
    write_reports_only(tmp_path, 4)
    summaries.read(Reports(tmp_path), mend=True)
    (tmp_path / "2026-01-05/report.json").write_text(json.dumps(draft(reach(7, 1))))
    (tmp_path / "2026-01-12/summary.json").write_text("[]")
    (tmp_path / "2026-01-19/report.json").write_text('{"week": ')
    weeks = summaries.read(Reports(tmp_path))
    assert [each["figures"]["corpus.live"]["value"] for each in weeks] == [7, 1001, 1003]


def test_lineage_is_linked_only_where_it_exists(tmp_path):
    report = completed(draft())
    assert "lineage" not in write(tmp_path, report).read_text()
    assert "lineage" not in (tmp_path / "index.html").read_text()
    (tmp_path / "lineage").mkdir()
    (tmp_path / "lineage/index.html").touch()
    assert 'href="../lineage/index.html"' in write(tmp_path, report).read_text()
    assert 'href="lineage/index.html"' in (tmp_path / "index.html").read_text()


def _defined(report, definition):
    for entry in (*report["figures"].values(), *report["checks"]):
        entry["definition"] = definition
    return report


def test_a_new_definition_is_marked_and_is_no_change_in_the_system(tmp_path):
    weeks = [
        _defined(draft(reach(100, reached), {"log_gaps": status}, week=at), definition)
        for at, (reached, status, definition) in enumerate(
            [(10, "pass", "shipped"), (20, "pass", "shipped"), (90, "warn", "edited")]
        )
    ]
    for at, report in enumerate(weeks):
        page = write(tmp_path, completed(report, *weeks[:at])).read_text()
    figure = report["figures"]["exposure.reached_share"]
    assert figure["is_redefined"] and "change" not in figure
    assert report["changes"]["figures"] == []
    assert report["changes"]["checks"][0]["is_redefined"]
    assert "warn under its new rule, was pass" in page
    assert ">redefined</text>" in (tmp_path / report["week"] / "details.html").read_text()
    assert "redefined" in (tmp_path / "index.html").read_text()
    assert schema_errors(report) == []
