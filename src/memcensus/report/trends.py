"""This week's figures beside those of the weeks already published."""

from datetime import date
from itertools import dropwhile
from pathlib import Path
from typing import Any

from memcensus.core import formatting
from memcensus.core.clock import WEEK
from memcensus.core.sql import Connection
from memcensus.report import layout, view
from memcensus.report.view import Report
from memcensus.warehouse import published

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
    figure = next((each for each in layout.figures(project) if each.id == figure_id), None)
    is_weekly = figure.weekly if figure else None
    if is_weekly is None:
        is_weekly = ".week." in figure_id or figure_id.startswith(_OF_THE_WEEK)
    return not (figure and "corpus" in figure.needs) and (is_weekly or not report["late"])


def value(report: Report | None, figure_id: str, project: Path | None) -> Any:
    """The figure's point in a trend, or None for a gap."""
    if report is None or not describes_week(report, figure_id, project):
        return None
    return report["figures"].get(figure_id, {}).get("value")


def _like(number: float | None, example: Any) -> Any:
    """The history holds every value as a double."""
    if number is not None and isinstance(example, int) and number.is_integer():
        return int(number)
    return number


def add_from(db: Connection, report: Report, project: Path | None = None) -> None:
    """Add last week's values, and the tables `trend` and `before_and_after`, from those marts."""
    week, figures = date.fromisoformat(report["week"]), report["figures"]
    for row in published.rows(db, "from figure_changes where week = $week", week=week):
        entry = figures[row["figure_id"]]
        if row["is_redefined"]:
            entry["is_redefined"] = True
        if row["change"] is not None:
            entry |= {key: _like(row[key], entry["value"]) for key in ("previous", "change")}
            entry |= {key: row[key] for key in ("previous_basis", "change_size")}

    audited = {
        each for (each,) in db.execute("select distinct week from figure_history").fetchall()
    }
    weeks = [week - back * WEEK for back in reversed(range(MOST_WEEKS))]
    weeks = list(dropwhile(lambda each: each not in audited, weeks))
    followed = [each.id for each in view.followed(report, project)]
    query = "from figure_changes where list_contains($ids::varchar[], figure_id)"
    points = {(x["figure_id"], x["week"]): x for x in published.rows(db, query, ids=followed)}
    report["tables"]["trend"] = [
        {
            "figure": name,
            "week": str(each),
            "value": _like(point.get("value"), figures[name]["value"]),
        }
        | ({"is_redefined": True} if point.get("is_redefined") else {})
        for name in followed
        if describes_week(report, name, project)
        for each in weeks
        for point in [points.get((name, each), {})]
    ]
    notable = [each.id for each in layout.figures(project) if each.notable_change]
    _add_marked(db, report, list(dict.fromkeys([*followed, *notable])))


def _add_marked(db: Connection, report: Report, figure_ids: list[str]) -> None:
    week = date.fromisoformat(report["week"])
    rows = published.rows(
        db,
        """with marked as (
            select changed_on, string_agg(distinct note, '; ' order by note) as note
            from audit.changes where changed_on >= $first and changed_on < $until group by all
        )
        select marked.*, compared.* exclude (system, changed_on, note)
        from marked left join before_and_after as compared
            on marked.changed_on = compared.changed_on and weeks_before > 0 and weeks_after > 0
                and list_contains($ids, figure_id)
        order by marked.changed_on desc, list_position($ids, figure_id)""",
        first=week - (MOST_WEEKS - 1) * WEEK,
        until=week + WEEK,
        ids=figure_ids,
    )
    if rows:
        report["tables"]["before_and_after"] = list(map(formatting.jsonable, rows))


def with_gaps(reports: list[Report]) -> list[tuple[date, Report | None]]:
    """Reports by week, oldest first, with None for each missing week between them."""
    weeks: list[tuple[date, Report | None]] = []
    for report in reports:
        week = date.fromisoformat(report["week"])
        while weeks and weeks[-1][0] + 2 * WEEK <= week:
            weeks.append((weeks[-1][0] + WEEK, None))
        weeks.append((week, report))
    return weeks
