"""report.json shaped for reading: what leads, what is shown, and what folds away."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus import formats
from memcensus.evidence import NOT_MEASURABLE
from memcensus.report import layout

Report = dict[str, Any]

HEADLINES = 6
PAGE_ROWS = 25
_QUALIFIERS = {"lower_bound": "at least ", "upper_bound": "at most ", "estimate": "about "}
# Sentences are written for many, and sometimes there is one.
_ONE_OF_MANY = re.compile(
    r"((?<![\d.,])1 (?:different |distinct )?(?:item|brief|slot|id|record|link|search))e?s\b"
    r"( have| were| are)?"
)
_SINGULAR = {" have": " has", " were": " was", " are": " is"}
_PLACEHOLDER = re.compile(r"\{([\w.]+)\}")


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
    # From last week, where that was audited and compares.
    change: str | None


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    total: int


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
    # Why some figures are not exact. Each reason stands once, and figures point to its number.
    reasons: list[str]


def figure(report: Report, figure_id: str) -> Figure | None:
    entry = report["figures"].get(figure_id)
    if entry is None or entry["basis"] == NOT_MEASURABLE:
        return None
    parts = [entry.get("numerator"), entry.get("denominator")]
    return Figure(
        id=figure_id,
        label=entry["label"],
        number=formats.in_unit(entry["value"], entry["unit"]),
        qualifier=_QUALIFIERS.get(entry["basis"], ""),
        basis=entry["basis"].replace("_", " "),
        universe=entry["universe"],
        reason=entry.get("reason"),
        fraction=" / ".join(map(formats.count, parts)) if None not in parts else None,
        change=formats.change(entry["change"], entry["unit"]) if "change" in entry else None,
    )


def headline_ids(project: Path | None = None) -> list[str]:
    leading = [each for each in layout.figures(project) if each.headline]
    return [each.id for each in sorted(leading, key=lambda each: each.headline or 0)]


def headlines(report: Report, project: Path | None = None) -> list[Figure]:
    return list(filter(None, (figure(report, each) for each in headline_ids(project))))[:HEADLINES]


def trends(
    report: Report, project: Path | None = None
) -> list[tuple[Figure, list[dict[str, Any]]]]:
    """Headline figures that have a value in two weeks or more, with their weeks."""
    found = []
    for each in headlines(report, project):
        weeks = [row for row in report["tables"].get("trend", []) if row["figure"] == each.id]
        if sum(row["value"] is not None for row in weeks) > 1:
            found.append((each, weeks))
    return found


def not_measurable(report: Report) -> dict[str, list[str]]:
    """Ids of figures and tables, by the reason that they share."""
    groups = defaultdict(list)
    for name, entry in (*report["figures"].items(), *report["table_info"].items()):
        if entry["basis"] == NOT_MEASURABLE:
            groups[entry["reason"]].append(name)
    return dict(groups)


def findings(report: Report) -> list[dict[str, Any]]:
    return [check for check in report["checks"] if check["status"] in ("fail", "error", "warn")]


def verdict(report: Report) -> str:
    statuses = [check["status"] for check in report["checks"] if check["kind"] == "health"]
    failed, warned = statuses.count("fail") + statuses.count("error"), statuses.count("warn")
    parts = [f"{formats.things(failed, 'check')} failed"] if failed else []
    parts += [formats.things(warned, "warning")] if warned else []
    skipped = statuses.count("skipped")
    unmade = f"; {skipped} of {len(statuses)} health checks could not be made" if skipped else ""
    return (", ".join(parts) or "No check failed") + unmade


def grid(
    rows: list[dict[str, Any]], columns: dict[str, str] | None, total: int, in_full: bool = False
) -> Grid:
    """The first rows as text. A column that is empty throughout is left out."""
    rows = rows if in_full else rows[:PAGE_ROWS]
    headings = columns or {name: name.replace("_", " ").capitalize() for name in rows[0]}
    names = [name for name in headings if any(row.get(name) is not None for row in rows)]
    return Grid(
        headings=[headings[name] for name in names],
        is_numeric=[any(type(row[name]) in (int, float) for row in rows) for name in names],
        rows=[[formats.cell(row[name], name) for name in names] for row in rows],
        total=total,
    )


def sentence(report: Report, template: str) -> str | None:
    shown = {name: figure(report, name) for name in _PLACEHOLDER.findall(template)}
    texts = {name: each.qualifier + each.number for name, each in shown.items() if each}
    if len(texts) < len(shown):
        return None
    text = _PLACEHOLDER.sub(lambda match: texts[match[1]], template)
    text = _ONE_OF_MANY.sub(lambda match: match[1] + _SINGULAR.get(match[2], ""), text)
    return text[0].upper() + text[1:]


def sections(report: Report, project: Path | None = None) -> list[Section]:
    """The sections that have something to show."""
    shown = []
    for spec in layout.sections(project):
        figures = list(filter(None, (figure(report, each.id) for each in spec.figures)))
        tables = [
            Table(
                table,
                grid(rows, table.columns, about["rows"], table.in_full),
                about["basis"].replace("_", " "),
                about.get("reason"),
            )
            for table in spec.tables
            if table.columns and (rows := report["tables"].get(table.id))
            for about in [report["table_info"][table.id]]
        ]
        if figures or tables:
            lead = list(filter(None, (sentence(report, each) for each in spec.lead)))
            charts = [chart for chart in spec.charts if report["tables"].get(chart.table)]
            reasons = list(dict.fromkeys(each.reason for each in figures if each.reason))
            shown.append(Section(spec, lead, figures, charts, tables, reasons))
    return shown
