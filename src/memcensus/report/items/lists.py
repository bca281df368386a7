"""The whole of each table, each finding's list and each check's failing rows, as CSV."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memcensus.config import Config
from memcensus.core import csv_text
from memcensus.core.sql import Connection, identifier
from memcensus.report import layout, links, wording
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
    # Of the columns that pages show.
    headings: dict[str, str]
    is_of_finding: bool

    @property
    def item_column(self) -> str | None:
        return failing_rows.item_column(self.columns)


class _Due(NamedTuple):
    kind: str
    id: str
    title: str
    entry: Report
    query: str
    headings: dict[str, str] | None = None


def write(db: Connection, config: Config, report: Report, draft: Path) -> list[Listing]:
    """Write the files, and name each in its entry of the report."""
    (draft / FOLDER).mkdir()
    listings: list[Listing] = []
    evidence = {each.get("table") for each in report["findings"] if "list" not in each}
    for kind, name, title, entry, query, given in _lists(db, config, report, draft.parent):
        table = f"list_{len(listings)}"
        db.execute(f"create temp table {table} as {query}")
        described = db.execute(f"describe {table}").fetchall()
        types = {x[0]: x[1] for x in described if config.report.titles or x[0].lower() != "title"}
        if not types:
            continue
        is_of_finding = kind != "table" or name in evidence
        # A table, a finding and a check may share an id, and that may be no file name.
        if any(each.id == name for each in listings):
            name = f"{kind}_{name}"
        entry["file"] = f"{FOLDER}/{quote(name, safe='').replace('%', '-')}.csv"
        db.execute(csv_text.copy(table, types, draft / entry["file"]))
        headings = given or {x: links.of(report).heading(x) for x in types}
        headings = {x: heading for x, heading in headings.items() if x in types}
        listings.append(Listing(name, title, entry, table, list(types), headings, is_of_finding))
    return listings


def _lists(db: Connection, config: Config, report: Report, work: Path) -> Iterator[_Due]:
    for table in (each for x in wording.sections(report, config.project) for each in x.tables):
        entry = report["table_info"][table.id]
        # A table without columns only feeds a chart.
        is_cut = (entry["rows"] or 0) > len(report["tables"][table.id])
        if entry["rows"] and (table.columns or is_cut):
            rows = f"{identifier(table.model or table.id)} where {table.where}"
            query = f"from {rows} order by {table.order_by}"
            yield _Due("table", table.id, table.title, entry, query, table.columns)
    for each in report["findings"]:
        if listed := each.get("list"):
            query = layout.query_of(layout.lists(config.project)[each["id"]])
            yield _Due("finding", each["id"], each["title"], listed, query, listed["columns"])
    problems = {each["id"]: each["title"] for each in report["findings"]}
    for check in report["checks"]:
        if check["sample"] and (failing := failing_rows.read(work, check)) is not None:
            db.register("failing_rows", failing)
            title = problems.get(check["id"], check["title"])
            yield _Due("check", check["id"], title, check, "from failing_rows")
