"""What is different from last week: checks that changed their result, and figures that moved."""

from datetime import date
from pathlib import Path
from typing import Any, get_args

from memcensus.core.clock import WEEK
from memcensus.project import checks
from memcensus.report import layout, model, trends, view, wording
from memcensus.report.view import Report

_SEVERITY = {"pass": 0, "skipped": 0, "warn": 1, "fail": 2, "error": 2}


def since_last_week(
    report: Report, published: list[Report], project: Path | None = None
) -> dict[str, Any]:
    """report.json's `changes`. The figures must have their `previous` values already."""
    week = str(date.fromisoformat(report["week"]) - WEEK)
    earlier = {each["week"]: each for each in published if each["week"] < report["week"]}
    if report["partial"]:
        return _uncompared("This week is not over, so it is compared with no other.")
    if not earlier:
        return _uncompared("There is no earlier week's report to compare with.")
    if week not in earlier:
        return _uncompared(f"The week of {week} was not audited. The last was {max(earlier)}.")
    if earlier[week]["partial"]:
        return _uncompared(f"The week of {week} was audited before it ended. Run it again.")
    return {
        "compared_with": week,
        "checks": _checks(report, earlier[week], project),
        "figures": _moved(report, project),
        "redefined": [name for name, x in report["figures"].items() if x.get("is_redefined")],
    }


def _uncompared(reason: str) -> dict[str, Any]:
    return {"compared_with": None, "reason": reason, "checks": [], "figures": []}


def transition(before: str, now: str) -> str | None:
    if _SEVERITY[now] == _SEVERITY[before]:
        # Losing its evidence is a change for a check, and never counts as a recovery.
        return "unchecked" if (before, now) == ("pass", "skipped") else None
    if _SEVERITY[now] > _SEVERITY[before]:
        return "worsened" if _SEVERITY[before] else "started"
    return {"pass": "recovered", "skipped": "unchecked"}.get(now, "eased")


def _checks(report: Report, last: Report, project: Path | None) -> list[dict[str, Any]]:
    before = {each["id"]: each for each in last["checks"]}
    catalog = checks.catalog(project)
    lacks_snapshot = not (trends.has_own_snapshot(report) and trends.has_own_snapshot(last))
    found = []
    for result in report["checks"]:
        check, then = catalog.get(result["id"]), before.get(result["id"], {})
        was = then.get("status", "skipped")
        if result["kind"] != "health" or (lacks_snapshot and check and "corpus" in check.needs):
            continue
        if change := transition(was, result["status"]):
            named = {"id": result["id"], "title": result["title"]}
            # Reports of release 0.1.0 name no definition, which is no sign of another one.
            if then.get("definition", result.get("definition")) != result.get("definition"):
                named["is_redefined"] = True
            found.append(named | {"change": change, "before": was, "now": result["status"]})
    return sorted(found, key=lambda each: get_args(model.Transition).index(each["change"]))


def _moved(report: Report, project: Path | None) -> list[str]:
    """Figures that moved by their `notable_change` or more, by the largest multiple first."""
    sizes = {}
    for figure in layout.figures(project):
        entry = report["figures"].get(figure.id, {})
        # Searches reach more of a store every week, by themselves.
        is_news = (
            figure.id != view.REACH or wording.has_briefs(report) or entry.get("change", 0) < 0
        )
        if figure.notable_change and entry.get("change_size") and is_news:
            sizes[figure.id] = round(entry["change_size"] / figure.notable_change, 9)
    return sorted((name for name in sizes if sizes[name] >= 1), key=lambda name: -sizes[name])
