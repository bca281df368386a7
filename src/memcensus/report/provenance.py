"""Which project and config made a report, and which of the user's edits each number rests on."""

from pathlib import Path
from typing import Any

from memcensus.config import Config
from memcensus.core.sql import Connection
from memcensus.project import assembly, checks, overlay, suites
from memcensus.report import inherited, layout
from memcensus.report.view import Report
from memcensus.warehouse import models, own_tests
from memcensus.warehouse.evidence import Evidence
from memcensus.warehouse.models import Model, fingerprint

SHIPPED = "shipped"
# These may hold secrets, or say only where things are.
_NO_SETTINGS = {"name", "home", "sources", "project", "alerts", "canary", "changes"}
_NO_MODEL = Model(name="")


def add_to(report: Report, db: Connection, config: Config) -> None:
    known = models.read(db)
    if config.project:
        inherited.add_to(report, Evidence(db), known, config.project)
    _define_figures(report, known, config.project)
    _define_checks(report, known, db, config)
    for table in (each for x in layout.sections(config.project) for each in x.tables):
        _add_units(report["table_info"][table.id], [known.get(table.model or table.id, _NO_MODEL)])
    settings = config.model_dump(mode="json", exclude_defaults=True, exclude=_NO_SETTINGS)
    report["provenance"] |= {
        "project": _project(config.project),
        "config": {
            "file": config.flags().get("--config"),
            "keys": sorted(settings),
            "fingerprint": fingerprint(settings) or SHIPPED,
        },
    }


def _add_units(entry: dict[str, Any], read: list[Model]) -> None:
    if units := {column: unit for model in read for column, unit in model.units.items()}:
        entry["units"] = units


def _define_figures(report: Report, known: dict[str, Model], project: Path | None) -> None:
    shipped = {each.id: each.value for each in layout.figures(None)}
    for figure in layout.figures(project):
        model = known.get(figure.value.partition(".")[0], _NO_MODEL)
        own_column = figure.value if figure.value != shipped.get(figure.id) else ""
        entry = report["figures"][figure.id]
        entry["definition"] = fingerprint(model.definition, own_column) or SHIPPED
        if model.edits:
            entry["edits"] = model.edits


def _define_checks(report: Report, known: dict[str, Model], db: Connection, config: Config) -> None:
    judged = suites.load(config.project)
    shipped = suites.load(None) if config.project else judged
    tests = {each.id: each.definition for each in own_tests.read(db)}
    for entry in report["checks"]:
        name, tables = entry["id"], judged.get(entry["id"], {})
        read = [known.get(table, _NO_MODEL) for table in tables]
        check, usual = checks.catalog(config.project).get(name), checks.catalog(None).get(name)
        is_own = check and (not usual or _bar(check) != _bar(usual) or tables != shipped[name])
        override = config.checks.get(name, checks.Override())
        entry["definition"] = (
            fingerprint(
                tests.get(name),
                [each.definition for each in read if each.definition],
                [_bar(check), tables] if check and is_own else None,
                override.model_dump(exclude_defaults=True, exclude={"exceptions"}),
                sorted(each.subject for each in override.exceptions),
            )
            or SHIPPED
        )
        if entry["sample"]:
            _add_units(entry, read)


def _bar(check: checks.Check) -> tuple[object, ...]:
    return check.severity, check.threshold


def _project(project: Path | None) -> dict[str, Any] | None:
    if project is None:
        return None
    shipped, used = overlay.installed(), overlay.read(assembly.assemble(project))
    own = {name: text for name, text in used.items() if text != shipped.get(name)}
    own = {name: text for name, text in own.items() if name not in assembly.GENERATED}
    return {
        "folder": str(assembly.origin(project)),
        "files": sorted(own),
        "fingerprint": overlay.digest(own)[:12],
    }
