"""What pages show of the user's doing: changes to the system, and edits of the audit."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

from memcensus.core import formatting
from memcensus.core.clock import WEEK
from memcensus.report import sentences, view
from memcensus.report.view import Report

_HEADINGS = ["Figure", "Mean before", "Mean after", "Difference"]


@dataclass(frozen=True)
class Marked:
    number: int
    day: str
    note: str
    grid: view.Grid | None


def changes(report: Report) -> list[Marked]:
    """The latest first, numbered from the earliest."""
    rows = report["tables"].get("before_and_after", [])
    days = [(day, list(same)) for day, same in groupby(rows, itemgetter("changed_on"))]
    return [
        Marked(len(days) - at, day, same[0]["note"], _grid(report, same))
        for at, (day, same) in enumerate(days)
    ]


def _grid(report: Report, rows: list[dict[str, Any]]) -> view.Grid | None:
    cells = [_cells(report["figures"][x["figure_id"]], x) for x in rows if x["figure_id"]]
    return view.Grid(_HEADINGS, [False, True, True, True], cells, len(cells)) if cells else None


def _cells(figure: dict[str, Any], row: dict[str, Any]) -> list[str]:
    def side(name: str) -> str:
        mean = formatting.in_unit(row[f"mean_{name}"], figure["unit"])
        weeks = formatting.things(row[f"weeks_{name}"], "week")
        return f"{sentences.QUALIFIERS.get(row['basis'], '')}{mean} ({weeks})"

    if row["difference"] is None:
        moved = "redefined" if row["is_redefined"] else "bases differ"
    else:
        moved = (
            formatting.change(row["difference"], figure["unit"]) if row["difference"] else "none"
        )
    return [figure["label"], side("before"), side("after"), moved]


def on(report: Report, weeks: list[dict[str, Any]]) -> list[dict[str, str]]:
    """The marks of one figure's trend: each week that has any, with its label."""
    marked = changes(report)[::-1]
    found = []
    for row in weeks:
        end = str(date.fromisoformat(row["week"]) + WEEK)
        labels = [str(each.number) for each in marked if row["week"] <= each.day < end]
        labels += ["redefined"] if row.get("is_redefined") else []
        found += [{"week": row["week"], "label": ", ".join(labels)}] if labels else []
    return found


def since_redefined(report: Report, figure_id: str) -> list[float | None]:
    """A figure's weekly values under its present definition."""
    weeks = [row for row in report["tables"].get("trend", []) if row["figure"] == figure_id]
    first = max((at for at, row in enumerate(weeks) if row.get("is_redefined")), default=0)
    return [row["value"] for row in weeks[first:]]


def made_by(report: Report) -> str:
    """Which config and project made the report."""
    config, project = (report["provenance"].get(key) for key in ("config", "project"))
    if not config:
        return ""
    text = f"Config: {config['file'] or 'no file'}"
    if config["keys"]:
        text += f", with its own {', '.join(config['keys'])} (version {config['fingerprint']})"
    if not project:
        return f"{text}. Project: as shipped."
    files = f"{formatting.things(len(project['files']), 'file')} added or edited"
    return f"{text}. Project: {project['folder']}, with {files} (version {project['fingerprint']})."


def edited(report: Report) -> view.Grid | None:
    """The figures that rest on the project's own files, or that were redefined this week."""
    rows = [
        {
            "figure": each["label"],
            "id": name,
            "rests_on": ", ".join(each.get("edits", [])) or None,
            "redefined_this_week": each.get("is_redefined", False),
        }
        for name, each in report["figures"].items()
        if each["value"] is not None and (each.get("edits") or each.get("is_redefined"))
    ]
    return view.grid(rows, None, len(rows), in_full=True) if rows else None


def redefined(weeks: list[Report]) -> set[tuple[date, str]]:
    """For the index, which is written without a warehouse: each week and figure to mark."""
    last: dict[str, str] = {}
    found = set()
    for week in weeks:
        for name, figure in week["figures"].items():
            if figure["value"] is not None and (now := figure.get("definition")):
                if last.get(name, now) != now:
                    found.add((date.fromisoformat(week["week"]), name))
                last[name] = now
    return found
