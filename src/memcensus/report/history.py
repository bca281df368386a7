"""Giving dbt every week's figures, for the marts figure_history and figure_changes."""

from datetime import date, datetime
from pathlib import Path

from memcensus import warehouse
from memcensus.config import Config
from memcensus.core import clock
from memcensus.core.sql import Connection
from memcensus.report import summaries, trends
from memcensus.report.view import Report
from memcensus.storage.home import Home
from memcensus.warehouse import portable


def restore(db: Connection, config: Config) -> None:
    """Give the published weeks to a warehouse that was built without a report."""
    record(db, summaries.read(Home(config.home)), config.project)
    portable.store_views(db, late=True)


def record(db: Connection, weeks: list[Report], project: Path | None) -> None:
    """`weeks` are reports or their summaries. Of two for one week, the later counts."""
    rows = (
        (
            weeks[-1]["system"],
            date.fromisoformat(week["week"]),
            name,
            figure.get("label"),
            figure.get("unit"),
            None if figure["value"] is None else float(figure["value"]),
            figure["basis"],
            clock.to_utc(datetime.fromisoformat(week["as_of"])),
            trends.describes_week(week, name, project),
            figure.get("definition"),
        )
        for week in {each["week"]: each for each in weeks}.values()
        for name, figure in week["figures"].items()
    )
    warehouse.add_figures(db, rows)
