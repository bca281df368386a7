"""This week's figures beside those of the weeks already published."""

from datetime import date
from pathlib import Path
from typing import Any

from memcensus.core.clock import WEEK
from memcensus.report import layout, view
from memcensus.report.view import Report

MOST_WEEKS = 53
_OF_THE_WEEK = ("delivery.", "shadow.", "retrieval.")


def has_own_snapshot(report: Report) -> bool:
    return not report["late"] and report["provenance"]["snapshot_as_of"] in (None, report["as_of"])


def describes_week(report: Report, figure_id: str, project: Path | None = None) -> bool:
    """False for a partial week, and for a figure that uses another week's snapshot."""
    if report["partial"]:
        return False
    if has_own_snapshot(report):
        return True
    needs = next((each.needs for each in layout.figures(project) if each.id == figure_id), [])
    is_weekly = ".week." in figure_id or figure_id.startswith(_OF_THE_WEEK)
    return "corpus" not in needs and (is_weekly or not report["late"])


def value(report: Report | None, figure_id: str, project: Path | None) -> Any:
    """The figure's point in a trend, or None for a gap."""
    if report is None or not describes_week(report, figure_id, project):
        return None
    return report["figures"].get(figure_id, {}).get("value")


def add_to(report: Report, published: list[Report], project: Path | None = None) -> None:
    """Add last week's values and the `trend` table. A week with no report is a gap."""
    by_week = {each["week"]: each for each in published} | {report["week"]: report}
    weeks = [str(date.fromisoformat(report["week"]) - back * WEEK) for back in range(MOST_WEEKS)]
    last_week = by_week.get(weeks[1])
    for figure_id, entry in report["figures"].items():
        now, before = value(report, figure_id, project), value(last_week, figure_id, project)
        if now is not None and before is not None:
            entry |= {"previous": before, "change": now - before}
            entry["previous_basis"] = by_week[weeks[1]]["figures"][figure_id]["basis"]

    oldest = min(week for week in weeks if week in by_week)
    report["tables"]["trend"] = [
        {"figure": figure.id, "week": week, "value": value(by_week.get(week), figure.id, project)}
        for figure in view.followed(report, project)
        if describes_week(report, figure.id, project)
        for week in reversed(weeks)
        if week >= oldest
    ]


def with_gaps(reports: list[Report]) -> list[tuple[date, Report | None]]:
    """Reports by week, oldest first, with None for each missing week between them."""
    weeks: list[tuple[date, Report | None]] = []
    for report in reports:
        week = date.fromisoformat(report["week"])
        while weeks and weeks[-1][0] + 2 * WEEK <= week:
            weeks.append((weeks[-1][0] + WEEK, None))
        weeks.append((week, report))
    return weeks
