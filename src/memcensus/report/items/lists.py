"""The whole of each table and of each check's failing rows, as CSV."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from memcensus.config import Config
from memcensus.core import csv_text
from memcensus.core.sql import Connection, identifier
from memcensus.report import layout
from memcensus.report.view import Report
from memcensus.warehouse import failing_rows

FOLDER = "lists"


@dataclass(frozen=True)
class Listing:
    id: str
    title: str
    # Its entry in report.json.
    entry: Report
    # A temporary table, whose rowid gives the list's order.
    table: str
    columns: list[str]

    @property
    def item_column(self) -> str | None:
        return failing_rows.item_column(self.columns)


def write(db: Connection, config: Config, report: Report, draft: Path) -> list[Listing]:
    """Write the files, and name each in its entry of the report."""
    (draft / FOLDER).mkdir()
    listings: list[Listing] = []
    for name, title, entry, query in _lists(db, config, report, draft.parent):
        table = f"list_{len(listings)}"
        db.execute(f"create temp table {table} as {query}")
        described = db.execute(f"describe {table}").fetchall()
        types = {x[0]: x[1] for x in described if config.report.titles or x[0].lower() != "title"}
        if not types:
            continue
        # A project may give a check the id of a table, or a table an id that is no file name.
        if any(each.id == name for each in listings):
            name = f"check_{name}"
        entry["file"] = f"{FOLDER}/{quote(name, safe='').replace('%', '-')}.csv"
        db.execute(csv_text.copy(table, types, draft / entry["file"]))
        listings.append(Listing(name, title, entry, table, list(types)))
    return listings


def _lists(
    db: Connection, config: Config, report: Report, work: Path
) -> Iterator[tuple[str, str, Report, str]]:
    for table in (each for x in layout.sections(config.project) for each in x.tables):
        entry = report["table_info"][table.id]
        # A table without columns only feeds a chart.
        is_cut = (entry["rows"] or 0) > len(report["tables"][table.id])
        if entry["rows"] and (table.columns or is_cut):
            rows = f"{identifier(table.model or table.id)} where {table.where}"
            yield table.id, table.title, entry, f"from {rows} order by {table.order_by}"
    problems = {each["id"]: each["title"] for each in report["findings"]}
    for check in report["checks"]:
        if check["sample"] and (failing := failing_rows.read(work, check)) is not None:
            db.register("failing_rows", failing)
            yield check["id"], problems.get(check["id"], check["title"]), check, "from failing_rows"
