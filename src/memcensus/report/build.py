"""Read the marts into report.json, whose keys model.py describes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from memcensus import __version__
from memcensus.archive.manifest import Manifest
from memcensus.config import Config
from memcensus.core import clock, formatting, sql
from memcensus.core.sql import Connection, identifier
from memcensus.core.words import reword
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.project.checks import Result, catalog
from memcensus.report import advice, layout, provenance, sentences, wording
from memcensus.report.applicability import Parts
from memcensus.storage import urls
from memcensus.warehouse import models, own_tables
from memcensus.warehouse.evidence import NOT_MEASURABLE, Evidence
from memcensus.warehouse.system import System

SCHEMA = 1
MOST_TABLE_ROWS = 2000
_LISTED_ROWS = 100
_CURSOR_KEYS = {"had", "skipped", "is_edited"}
_WORST_FIRST = ("fail", "error", "warn", "pass", "skipped")


def build_report(
    db: Connection, config: Config, plan: Plan, manifest: Manifest, results: Sequence[Result]
) -> dict[str, Any]:
    evidence = Evidence(db)
    results = sorted(results, key=lambda each: _WORST_FIRST.index(each.status))
    worst = results[0].status if results else "pass"
    tables = [table for section in layout.sections(config.project) for table in section.tables]
    system = System(db)
    parts, words = Parts(system, evidence, manifest), system.words()
    about = {table.id: _about_table(db, evidence, parts, table) for table in tables}
    shipped = layout.figures(None)
    read = cache(partial(_rows, db))  # most marts hold many figures
    report: dict[str, Any] = {
        "schema": SCHEMA,
        "system": plan.system,
        "week": plan.week.isoformat(),
        "as_of": clock.iso(plan.as_of),
        "partial": plan.is_partial,
        "late": plan.is_late,
        "simulated": config.simulated,
        "status": {"error": "fail", "skipped": "pass"}.get(worst, worst),
        "words": words,
        "notes": plan.notes
        + own_tables.notes(db)
        + [row["note"] for row in _rows(db, "from audit_notes order by all")],
        "figures": {
            figure.id: _figure(read, evidence, parts, figure, words if figure in shipped else {})
            for figure in layout.figures(config.project)
        },
        "checks": [
            result.model_dump(exclude_none=True, include=set(Result.model_fields))
            | {"applies": _applies(result, config, evidence, parts)}
            for result in results
        ],
        "tables": {
            table.id: _table(db, table, config.report.titles) if about[table.id]["rows"] else []
            for table in tables
        },
        "table_info": about,
        "provenance": _provenance(config, plan, manifest) | {"folders": _folders(config, system)},
    }
    provenance.add_to(report, db, config)
    advice.fit(db, report, catalog(config.project))
    wording.put_into(report)
    return report


def add_lists(db: Connection, config: Config, report: dict[str, Any]) -> None:
    """Give each finding that has a list of its own the first rows of it."""
    lists, known = layout.lists(config.project), models.read(db)
    for finding in report["findings"]:
        if (listed := lists.get(finding["id"])) and finding["level"] != "error":
            query = layout.query_of(listed)
            shown = [x for x in listed.columns if config.report.titles or x != "title"]
            rows = _rows(db, f"{query} limit {_LISTED_ROWS}")
            finding["list"] = {
                "rows": sql.count(db, f"({query})"),
                "columns": {x: sentences.fixed(report, listed.columns[x]) for x in shown},
                "sample": [{x: row[x] for x in shown} for row in rows],
                "units": known[listed.model].units if listed.model in known else {},
            }


def _applies(result: Result, config: Config, evidence: Evidence, parts: Parts) -> bool:
    """False for a check that is turned off, or is about a part that this system does not have."""
    if result.status != "skipped" or result.blind_spot:
        return True
    check, override = catalog(config.project).get(result.id), config.checks.get(result.id)
    if override and override.severity in ("off", False):
        return False
    if check is None:  # a dbt test
        return True
    if result.reason == check.when_empty and not check.applies_if_empty:
        return False
    shown = [evidence.weakest([each]).is_measurable for each in check.applies_with]
    return (any(shown) or not shown) and parts.apply_to(result.id, check.needs)


def _rows(db: Connection, query: str) -> list[dict[str, Any]]:
    return [formatting.jsonable(row) for row in db.sql(query).to_arrow_table().to_pylist()]


def _figure(
    read: Callable[[str], list[dict[str, Any]]],
    evidence: Evidence,
    parts: Parts,
    figure: layout.Figure,
    words: dict[str, str],
) -> dict[str, Any]:
    model, column = figure.value.split(".")
    where = f"surface = {sql.literal(figure.surface)}" if figure.surface else "true"
    rows = read(f"from {identifier(model)} where {where} limit 2")
    if len(rows) > 1 or (rows and column not in rows[0]):
        raise StepError(f"figure {figure.id}: {model} must have one row, with a column {column}")
    row = rows[0] if rows else {}
    basis, reason = evidence.weakest(figure.needs)
    if basis != NOT_MEASURABLE and row.get(column) is None:
        basis, reason = NOT_MEASURABLE, reword(figure.undefined, words)
    is_measured = basis != NOT_MEASURABLE
    known = {name: value for name, value in row.items() if value is not None}
    if "surfaces" in known:
        known["surfaces"] = reword(str(known["surfaces"]), words)
    entry = {
        "value": row[column] if is_measured else None,
        "basis": basis,
        "label": reword(figure.label, words),
        "unit": figure.unit,
        "universe": reword(figure.universe, words).format_map(defaultdict(lambda: "none", known)),
    }
    if reason:
        entry["reason"] = reason
    if not is_measured and not parts.apply_to(figure.id, figure.needs):
        entry["applies"] = False
    if is_measured and figure.numerator and figure.denominator:
        entry |= {"numerator": row[figure.numerator], "denominator": row[figure.denominator]}
    return entry


def _relation(table: layout.Table) -> str:
    return f"{identifier(table.model or table.id)} where {table.where}"


def _about_table(
    db: Connection, evidence: Evidence, parts: Parts, table: layout.Table
) -> dict[str, Any]:
    basis = evidence.weakest(table.needs)
    rows = sql.count(db, _relation(table)) if basis.is_measurable else None
    about: dict[str, Any] = {"rows": rows, "basis": basis.basis}
    if basis.reason:
        about["reason"] = basis.reason
    if rows is None and not parts.apply_to(table.id, table.needs):
        about["applies"] = False
    return about


def _table(db: Connection, table: layout.Table, with_titles: bool) -> list[dict[str, Any]]:
    rows = _rows(db, f"from {_relation(table)} order by {table.order_by} limit {MOST_TABLE_ROWS}")
    return rows if with_titles else [{k: v for k, v in r.items() if k != "title"} for r in rows]


def _provenance(config: Config, plan: Plan, manifest: Manifest) -> dict[str, Any]:
    snapshot = next((each for each in manifest.loads if each.load_id == plan.snapshot_id), None)
    return {
        "generated_at": clock.iso(clock.now().replace(microsecond=0)),
        "versions": {"memcensus": __version__}
        | {name: version(name) for name in ("dbt-core", "duckdb", "great-expectations")},
        "archive_format": manifest.format_version,
        "load_id": plan.load_id,
        "snapshot_id": plan.snapshot_id,
        "snapshot_as_of": clock.iso(snapshot.as_of) if snapshot else None,
        "sources": [{"kind": kind, "file": label} for kind, label in plan.sources],
        "ledger": [line.model_dump(exclude=_CURSOR_KEYS) for line in manifest.loads[-1].ledger],
        "probes": config.probes.model_dump(),
        "flags": config.flags(),
        "fleet_url": config.report.fleet_url,
        "schedule": config.schedule if "schedule" in config.model_fields_set else None,
    }


def _folders(config: Config, system: System) -> list[str]:
    """Where a store of files is, since its findings say to edit them."""
    below = system.records_folders()
    places = [x.path for x in config.sources if below and not x.url and x.path.is_dir()]
    found = (next((x / y for y in below if (x / y).is_dir()), x) for x in places)
    return [urls.shown(each) for each in found]
