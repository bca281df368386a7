"""When a system's next report is due."""

from datetime import date, datetime, timedelta

from croniter import croniter

from memcensus.core import clock
from memcensus.report.view import Report


def instant(text: str) -> datetime:
    return clock.to_utc(datetime.fromisoformat(text))


def made_at(report: Report) -> datetime | None:
    """None for the summaries of releases that did not keep it."""
    text = report["provenance"].get("generated_at")
    return instant(text) if text else None


def next_due(report: Report) -> datetime:
    """From the week that it describes, so that building an old week again postpones nothing."""
    week_end = clock.midnight(date.fromisoformat(report["week"])) + clock.WEEK
    due: datetime = week_end if report["partial"] else week_end + clock.WEEK
    if schedule := report["provenance"].get("schedule"):
        due = croniter(schedule, due - timedelta(seconds=1)).get_next(datetime)
    elif not report["late"]:
        due = instant(report["as_of"]) + clock.WEEK
    # A week that was mistyped into the future must not look fresh for ever.
    made = made_at(report)
    return min(due, made + 2 * clock.WEEK) if made else due
