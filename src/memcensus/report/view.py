"""View models: report.json's figures, tables and sections, formatted for the templates."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from memcensus.core import formatting
from memcensus.core.words import USUAL
from memcensus.project.checks import catalog
from memcensus.report import conditions, health, layout, links, sentences, wording
from memcensus.report.model import Row
from memcensus.warehouse.evidence import NOT_MEASURABLE

Report = dict[str, Any]

HEADLINES = 6
REACH = "exposure.reached_share"


class PageLimits(NamedTuple):
    """How much of a table a page shows."""

    rows: int = 25
    rows_in_full: int = 2000
    characters: int = 200


USUAL_ROOM = PageLimits()


@dataclass(frozen=True)
class Figure:
    id: str
    label: str
    number: str
    qualifier: str
    basis: str
    universe: str
    reason: str | None
    fraction: str | None
    # The change since last week, if the weeks are comparable.
    change: str | None
    # The project's own files that it rests on.
    edits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    total: int
    whole: links.FullListLinks = links.NOWHERE

    def first(self, rows: int) -> "Grid":
        return replace(self, rows=self.rows[:rows])


@dataclass(frozen=True)
class Table:
    spec: layout.Table
    grid: Grid
    basis: str
    reason: str | None


@dataclass(frozen=True)
class Section:
    spec: layout.Section
    lead: list[str]
    figures: list[Figure]
    charts: list[layout.Chart]
    tables: list[Table]
    # Why some figures are not exact, as numbered footnotes without duplicates.
    reasons: list[str]
    # The labels of its figures that are not measurable, by reason.
    unknown: dict[str, list[str]]


def words(report: Report) -> dict[str, str]:
    """The audited system's own words. A capitalised key gives the form that starts a sentence."""
    own = USUAL | (report.get("words") or {})
    return own | {key.capitalize(): word[:1].upper() + word[1:] for key, word in own.items()}


def links_of(report: Report, room: PageLimits = USUAL_ROOM) -> links.Links:
    return links.of(report, longest=10 * room.characters)


def figure(report: Report, figure_id: str) -> Figure | None:
    entry = report["figures"].get(figure_id)
    if entry is None or entry["basis"] == NOT_MEASURABLE:
        return None
    parts = [entry.get("numerator"), entry.get("denominator")]
    return Figure(
        id=figure_id,
        label=entry["label"],
        number=formatting.figure(entry),
        qualifier=sentences.qualifier(entry),
        basis=entry["basis"].replace("_", " "),
        universe=entry.get("universe", ""),
        reason=entry.get("reason"),
        fraction=" / ".join(map(formatting.count, parts)) if None not in parts else None,
        change=_change(entry),
        edits=tuple(entry.get("edits", ())),
    )


def _change(entry: dict[str, Any]) -> str | None:
    if "change" not in entry:
        return "redefined" if entry.get("is_redefined") else None
    # Do not subtract values with different bases.
    if (basis := entry["previous_basis"]) != entry["basis"]:
        before = formatting.figure(entry, entry["previous"])
        return f"was {sentences.QUALIFIERS.get(basis, '')}{before}"
    return formatting.change(entry["change"], entry["unit"])


def has_only_outcomes(report: Report) -> bool:
    """Any other system has a corpus, even if no source shows it."""
    return not report["figures"].get("corpus.live", {}).get("applies", True)


def headline_ids(project: Path | None = None) -> list[str]:
    leading = [each for each in layout.figures(project) if each.headline]
    return [each.id for each in sorted(leading, key=lambda each: each.headline or 0)]


def headlines(report: Report, project: Path | None = None) -> list[Figure]:
    # With briefs the reach has a place of its own. Without, it is the searches' coverage.
    repeated = REACH if wording.has_briefs(report) else "search.coverage"
    found = (figure(report, each) for each in headline_ids(project) if each != repeated)
    return list(filter(None, found))[:HEADLINES]


def followed(report: Report, project: Path | None = None) -> list[Figure]:
    """The figures that are followed from week to week: the reach, then the key figures."""
    others = [each for each in headlines(report, project) if each.id != REACH]
    return [*filter(None, [figure(report, REACH)]), *others]


def trends(
    report: Report, project: Path | None = None
) -> list[tuple[Figure, list[dict[str, Any]]]]:
    """Followed figures that have a value in two weeks or more, with their weeks."""
    found = []
    for each in followed(report, project):
        weeks = [row for row in report["tables"].get("trend", []) if row["figure"] == each.id]
        if sum(row["value"] is not None for row in weeks) > 1:
            found.append((each, weeks))
    return found


def _any_holds(report: Report, when_any: list[str]) -> bool:
    return not when_any or any(conditions.parse(each).holds(report["figures"]) for each in when_any)


def _applicable(report: Report, project: Path | None) -> list[layout.Section]:
    return [x for x in wording.sections(report, project) if _any_holds(report, x.when_any)]


def checks(report: Report, project: Path | None = None) -> list[dict[str, Any]]:
    """The checks to list: those that apply to this system."""
    return [each for each in report["checks"] if each.get("applies", True)]


def _scope(exception: dict[str, str]) -> str:
    limits = ", ".join(f"{key} {exception[key]}" for key in ("owner", "until") if key in exception)
    return limits and f"({limits}) "


def exceptions(
    report: Report, check: dict[str, Any], project: Path | None, room: PageLimits
) -> list[tuple[str, str]]:
    """The subject and reason of a check's first exceptions."""
    spec, linker = catalog(project).get(check["id"]), links_of(report, room)
    column = (spec and spec.subject) or ""
    return [
        (linker.cell(each["subject"], column, room.characters), _scope(each) + each["reason"])
        for each in check["exceptions"][: room.rows]
    ]


def _unknown(report: Report, spec: layout.Section) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for each in spec.figures:
        entry = report["figures"].get(each.id)
        if entry and entry["basis"] == NOT_MEASURABLE:
            groups[entry["reason"]].append(entry["label"])
    for table in spec.tables:
        about = report["table_info"].get(table.id)
        if table.columns and not table.when_any and about and about["basis"] == NOT_MEASURABLE:
            groups[about["reason"]].append(table.title)
    return dict(groups)


def missing_sections(
    report: Report, shown: list[Section], project: Path | None = None
) -> dict[str, list[str]]:
    """Titles of the sections that have nothing to show, by the reason of most of their figures."""
    groups, present = defaultdict(list), {each.spec.id for each in shown}
    for spec in _applicable(report, project):
        if spec.id not in present and (unknown := _unknown(report, spec)):
            groups[max(unknown.items(), key=lambda each: len(each[1]))[0]].append(spec.title)
    return dict(groups)


def findings(report: Report) -> list[dict[str, Any]]:
    """The checks that did not pass."""
    return [check for check in report["checks"] if check["status"] in ("fail", "error", "warn")]


def verdict(report: Report) -> str:
    counted = health.of(report)
    return f"{counted.headline}; {counted.detail}"


def grid(
    rows: list[dict[str, Any]],
    columns: dict[str, str] | None,
    total: int,
    in_full: bool = False,
    room: PageLimits = USUAL_ROOM,
    linker: links.Links = links.NONE,
    whole: links.FullListLinks = links.NOWHERE,
    units: dict[str, str] | None = None,
) -> Grid:
    """The first rows as text. A column that is empty throughout is left out."""
    rows = rows[: room.rows_in_full if in_full else room.rows]
    headings = columns or {name: linker.heading(name) for name in rows[0]}
    names = [name for name in headings if any(row.get(name) is not None for row in rows)]
    return Grid(
        headings=[headings[name] for name in names],
        is_numeric=[any(type(row.get(name)) in (int, float) for row in rows) for name in names],
        rows=[
            [linker.cell(row.get(x), x, room.characters, (units or {}).get(x)) for x in names]
            for row in rows
        ],
        total=total,
        whole=whole,
    )


def _list_of(report: Report, finding: dict[str, Any]) -> tuple[str, dict[str, Any], list[Row]]:
    """The id, the entry and the first rows of a finding's own list, or of its check or table."""
    if listed := finding.get("list"):
        return Path(listed.get("file", finding["id"])).stem, listed, listed["sample"]
    if finding["source"] == "check":
        check: Row = next((each for each in report["checks"] if each["id"] == finding["id"]), {})
        return finding["id"], check, check.get("sample", [])
    name = finding["table"]
    return name, report["table_info"].get(name, {}), report["tables"].get(name, [])


def says(report: Report, finding: dict[str, Any], room: PageLimits = USUAL_ROOM) -> str:
    """What a finding observed, with links on the ids that it quotes."""
    return links_of(report, room).sentence(finding["says"], _list_of(report, finding)[2])


def evidence(
    report: Report, finding: dict[str, Any], shown: list[Section], room: PageLimits = USUAL_ROOM
) -> Grid | None:
    """The rows behind a finding."""
    if finding["source"] == "check" or "list" in finding:
        name, entry, rows = _list_of(report, finding)
        linker, total = links_of(report, room), entry.get("rows", entry.get("failing_rows", 0))
        whole, columns = linker.whole(name, entry, rows), entry.get("columns")
        units = entry.get("units")
        return grid(rows, columns, total, False, room, linker, whole, units) if rows else None
    tables = (table for section in shown for table in section.tables)
    return next((table.grid for table in tables if table.spec.id == finding["table"]), None)


def _is_worth_drawing(report: Report, chart: layout.Chart) -> bool:
    rows = report["tables"].get(chart.table, [])
    return len(rows) >= chart.least_rows and _any_holds(report, chart.when_any)


def sections(
    report: Report, project: Path | None = None, room: PageLimits = USUAL_ROOM
) -> list[Section]:
    """The sections that have something to show."""
    shown, linker = [], links_of(report, room)
    for spec in _applicable(report, project):
        figures = list(filter(None, (figure(report, each.id) for each in spec.figures)))
        tables = [
            Table(
                table,
                grid(rows, table.columns, about["rows"], table.in_full, room, linker, whole, units),
                about["basis"].replace("_", " "),
                about.get("reason"),
            )
            for table in spec.tables
            if table.columns and (rows := report["tables"].get(table.id))
            if _any_holds(report, table.when_any)
            for about in [report["table_info"][table.id]]
            for whole, units in [(linker.whole(table.id, about, rows), about.get("units"))]
        ]
        charts = [chart for chart in spec.charts if _is_worth_drawing(report, chart)]
        if figures or tables or charts:
            lead = list(filter(None, (sentences.fill(report, each) for each in spec.lead)))
            reasons = list(dict.fromkeys(each.reason for each in figures if each.reason))
            unknown = _unknown(report, spec)
            shown.append(Section(spec, lead, figures, charts, tables, reasons, unknown))
    return shown
