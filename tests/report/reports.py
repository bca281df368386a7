"""Reports made by hand, with no pipeline run. What a test does not give is not measurable."""

import json
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from jsonschema import Draft202012Validator

from memcensus import publish, warehouse
from memcensus.core import sql
from memcensus.project import checks
from memcensus.report import layout, render, summaries
from memcensus.storage.home import Home
from memcensus.warehouse import published
from tests.support import models

FIRST = date(2026, 1, 5)
UNKNOWN = {"basis": "not_measurable", "reason": "Nothing logs it."}
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_text())


def schema_errors(report):
    """The path of each fault that the published schema finds."""
    validator = Draft202012Validator(SCHEMA, format_checker=Draft202012Validator.FORMAT_CHECKER)
    return [error.json_path for error in validator.iter_errors(report)]


def _figure(spec, given):
    entry = {"label": spec.label, "unit": spec.unit, "universe": "Live items"}
    if given is None:
        return entry | UNKNOWN | {"value": None}
    value, basis = given if isinstance(given, tuple) else (given, "exact")
    reason = {} if basis == "exact" else {"reason": "A counter stands in for a log."}
    return entry | {"value": value, "basis": basis} | reason


def _check(name, given):
    spec = checks.catalog()[name]
    result = {"status": given} if isinstance(given, str) else given
    words = {"observed": f"{name} saw it.", "why": spec.why, "advice": spec.advice}
    words["problem"] = spec.problem if "{" not in (spec.problem or "") else f"{name} went wrong"
    if result["status"] in ("pass", "skipped"):
        words = {"reason": "Nothing logs it."} if result["status"] == "skipped" else {}
    made = checks.Result(id=name, kind=spec.kind, title=spec.title, **(words | result))
    return made.model_dump(exclude_none=True) | {"applies": True}


def draft(figures=None, results=None, tables=None, week=0, project=None, **more):
    """A report before `publish.complete`. A figure is a value or (value, basis)."""
    start, tables = FIRST + timedelta(weeks=week), tables or {}
    as_of = f"{start + timedelta(weeks=1)}T00:00:00Z"
    names = [table.id for section in layout.sections(project) for table in section.tables]
    return {
        "schema": 1,
        "system": "acme",
        "week": str(start),
        "as_of": as_of,
        "partial": False,
        "late": False,
        "simulated": False,
        "status": "pass",
        "notes": [],
        "figures": {x.id: _figure(x, (figures or {}).get(x.id)) for x in layout.figures(project)},
        "checks": [_check(name, given) for name, given in (results or {}).items()],
        "tables": {name: tables.get(name, []) for name in names},
        "table_info": {
            name: {"rows": len(tables[name]), "basis": "exact"}
            if name in tables
            else {"rows": None} | UNKNOWN
            for name in names
        },
        "provenance": {
            "generated_at": as_of,
            "versions": {"memcensus": "0"},
            "archive_format": 1,
            "load_id": 1,
            "snapshot_id": 1,
            "snapshot_as_of": as_of,
            "sources": [],
            "ledger": [],
            "probes": {},
        },
    } | more


def completed(report, *earlier, project=None):
    with closing(sql.connect()) as db:
        db.execute("create schema audit; create table audit.changes (changed_on date, note text)")
        warehouse.add_figures(db, [])
        for name in published.HISTORY:
            db.execute(f"create view {name} as {models.render(name)[0]}")
        publish.compare(db, report, [summaries.of(each, 0) for each in earlier], project)
    return report


class Reports(Home):
    """A home of which a test has only the reports folder."""

    @property
    def reports(self):
        return self.root


def write(folder, report, project=None):
    """Write the week's files and the index into a reports folder, and give the page's path."""
    week = folder / report["week"]
    week.mkdir(parents=True, exist_ok=True)
    for name, text in render.week_files(report, project, Reports(folder)).items():
        (week / name).write_text(text, encoding="utf-8")
    render.write_navigation(Reports(folder), project)
    return week / "report.html"


def reach(live, reached, is_bound=False):
    """The figures of a corpus that briefs reach in part."""
    most, least = ("upper_bound", "lower_bound") if is_bound else ("exact", "exact")
    return {
        "corpus.live": live,
        "brief.distinct_live": (reached, most),
        "exposure.live_union": (reached, most),
        "exposure.reached_share": (reached / live, most),
        "exposure.no_record": (live - reached, least),
        "exposure.no_record_share": (1 - reached / live, least),
        "corpus.established": live,
        "exposure.established_no_record": (live - reached, least),
        "exposure.established_no_record_share": (1 - reached / live, least),
    }
