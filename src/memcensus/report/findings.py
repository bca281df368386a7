"""Ranked findings: checks that did not pass, and rules in the YAML whose conditions hold."""

from pathlib import Path
from typing import Any

from memcensus.project import checks
from memcensus.report import conditions, layout, sentences, view
from memcensus.report.view import Report
from memcensus.warehouse.evidence import NOT_MEASURABLE

Finding = dict[str, Any]


def ranked(report: Report, project: Path | None = None) -> list[Finding]:
    """Failures, new warnings, old ones, a check's blind spot, and the rest. Then by priority."""
    changed = report.get("changes", {}).get("checks", [])
    new = {each["id"] for each in changed if each["change"] == "started"}
    catalog = checks.catalog(project)
    found = [_of_check(x, catalog.get(x["id"]), new) for x in view.findings(report)]
    found += [
        _of_blind_spot(report, each, catalog[each["id"]])
        for each in report["checks"]
        if "blind_spot" in each and each["id"] in catalog
    ]
    matched = [
        (rule, finding)
        for section in layout.sections(project)
        for rule in section.findings
        if (finding := _of_census(report, rule, section.id))
    ]
    present = {each["id"] for each in found} | {rule.id for rule, _ in matched}
    found += [finding for rule, finding in matched if present.isdisjoint(rule.unless)]
    found.sort(
        key=lambda each: (
            each["level"] not in ("fail", "error"),
            each["level"] != "warn",
            not (each["is_new"] and each["level"] == "warn"),
            each["source"] != "check",
            each["priority"],
            each["id"],
        )
    )
    return [{"rank": rank} | each for rank, each in enumerate(found, 1)]


def _of_check(result: dict[str, Any], check: checks.Check | None, new: set[str]) -> Finding:
    title = result.get("problem") or f"Not met: {result['title']}"
    next_step = result["advice"]
    # A check that could not run observed nothing, so do not report its usual problem.
    if result["status"] == "error":
        title = f"A check could not run: {result['title']}"
        next_step = "Fix the check's suite or the mart that it reads, and run the week again."
    return {
        "id": result["id"],
        "source": "check",
        "level": result["status"],
        "priority": check.priority if check else checks.USUAL_PRIORITY,
        "is_new": result["id"] in new,
        "title": title,
        "says": result.get("observed") or result["reason"],
        "why": result["why"],
        "next_step": next_step,
    }


def _of_blind_spot(report: Report, result: dict[str, Any], check: checks.Check) -> Finding:
    assert check.blind_spot
    return {
        "id": check.blind_spot.id,
        "source": "check",
        "level": "gap",
        "priority": check.priority,
        "is_new": False,
        "title": sentences.fixed(report, check.blind_spot.title),
        "says": sentences.fixed(report, check.blind_spot.says),
        "why": sentences.fixed(report, check.blind_spot.why),
        "next_step": result["reason"],
    }


def _of_census(report: Report, rule: layout.Finding, section_id: str) -> Finding | None:
    if not all(conditions.parse(each).holds(report["figures"]) for each in rule.when):
        return None
    if sentences.fill(report, rule.says[0]) is None:
        return None
    said = [each for each in rule.says if sentences.fill(report, each)]
    names = conditions.figures_in(rule.when)
    names += [name for each in said for name in sentences.figures_in(each)]
    entries = {name: report["figures"][name] for name in names}
    unknown = [each for each in entries.values() if each["basis"] == NOT_MEASURABLE]
    if view.has_only_outcomes(report) and not all(x.get("applies", True) for x in unknown):
        return None
    inexact = [each for each in entries.values() if each["basis"] in sentences.QUALIFIERS]
    return {
        "id": rule.id,
        "source": "census",
        "level": "gap" if unknown else "info",
        "priority": rule.priority,
        "is_new": False,
        "title": sentences.fixed(report, rule.title),
        "says": sentences.paragraph(report, said),
        "why": sentences.fixed(report, rule.why),
        "next_step": sentences.fixed(report, rule.next_step),
        "figures": list(entries),
        "caveats": list(dict.fromkeys(each["reason"] for each in inexact if each.get("reason"))),
        "section": section_id,
        "table": rule.table,
    }
