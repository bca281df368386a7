"""Released functions that compare weeks without a warehouse. They run the shipped models."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import jinja2

from memcensus import publish
from memcensus.core.sql import Connection
from memcensus.project import folders
from memcensus.report import history, trends
from memcensus.report.view import Report
from memcensus.warehouse import add_figures, published


@contextmanager
def _models() -> Iterator[Connection]:
    folder = folders.folder("dbt_project", None) / "models/marts/history"
    calls = {"config": lambda **_: "", "ref": str, "source": "{}.{}".format}
    with closing(duckdb.connect()) as db:
        db.execute("create schema audit; create table audit.changes (changed_on date, note text)")
        add_figures(db, [])
        for name in published.HISTORY:
            text = (folder / f"{name}.sql").read_text(encoding="utf-8")
            db.execute(f"create view {name} as {jinja2.Template(text).render(calls)}")
        yield db


def add_to(report: Report, published: list[Report], project: Path | None = None) -> None:
    with _models() as db:
        history.record(db, [*published, report], project)
        trends.add_from(db, report, project)


def complete(report: Report, weeks: list[Report], project: Path | None) -> None:
    with _models() as db:
        publish.compare(db, report, weeks, project)
