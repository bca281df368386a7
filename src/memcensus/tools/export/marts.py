"""Which marts a warehouse has, what they hold, and how far each can be trusted."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from memcensus.core.sql import Connection
from memcensus.core.yaml_models import read_mapping
from memcensus.errors import InputError
from memcensus.project import checks, folders, suites
from memcensus.report import layout
from memcensus.warehouse import models
from memcensus.warehouse.evidence import Basis, Evidence

_BOUNDS = {
    "lower_bound": "a lower bound",
    "upper_bound": "an upper bound",
    "estimate": "an estimate",
}


def names(db: Connection) -> list[str]:
    tables = {row[0] for row in db.execute("show tables").fetchall()}
    return sorted(tables - {name for name, each in models.read(db).items() if each.is_internal})


def declared(project: Path | None, only: str = "") -> dict[str, dict[str, Any]]:
    """The YAML entries of the dbt project's models, and of the tables that replay fills."""
    found: dict[str, dict[str, Any]] = {}
    for file in sorted((folders.folder("dbt_project", project) / "models").rglob("*.y*ml")):
        # An invalid file loses only its own descriptions.
        with suppress(InputError, KeyError, TypeError, AttributeError):
            if only.encode() in file.read_bytes():
                data = read_mapping(file)
                own = (each for each in data.get("sources", []) if each.get("schema") == "main")
                tables = [table for source in own for table in source["tables"]]
                found |= {each["name"]: each for each in data.get("models", []) + tables}
    return found


def caveats(db: Connection, mart: str, project: Path | None) -> list[str]:
    """Notes on the mart's inexact parts. Raises if none of it is measurable."""
    evidence = Evidence(db)
    parts = [(part, evidence.weakest(needs)) for part, needs in _parts(mart, project)]
    if parts and not any(basis.is_measurable for _, basis in parts):
        raise InputError(f"{mart} is not measurable. {parts[0][1].reason}")
    inexact: dict[Basis, dict[str, None]] = {}
    for part, basis in parts:
        if basis.basis != "exact":
            inexact.setdefault(basis, {})[part] = None
    return [
        f"{', '.join(of)}: {_BOUNDS.get(basis.basis, 'not measurable')}. {basis.reason}"
        for basis, of in inexact.items()
    ]


def unseen_surfaces(db: Connection) -> list[str]:
    evidence = Evidence(db)
    return [
        f"an item may have been served by a {surface} unseen. {basis.reason}"
        for surface in layout.SURFACES
        if not (basis := evidence.weakest([f"{surface}.reach"])).is_measurable
    ]


def _parts(mart: str, project: Path | None) -> list[tuple[str, list[str]]]:
    """The evidence that the mart needs: from its `meta`, or else from what the report uses."""
    entry = declared(project, mart).get(mart, {})
    meta = (entry.get("config") or {}).get("meta") or entry.get("meta") or {}
    if needs := meta.get("needs"):
        return [(mart, [needs] if isinstance(needs, str) else needs)]
    parts = []
    for section in layout.sections(project):
        parts += [(x.id, x.needs) for x in section.tables if (x.model or x.id) == mart]
        for figure in section.figures:
            model, _, column = figure.value.partition(".")
            if model == mart:
                where = f" of {figure.surface}" if figure.surface else ""
                parts.append((column + where, figure.needs))
    judging = [check for check, tables in suites.load(project).items() if mart in tables]
    if not parts and len(judging) == 1:
        parts.append((mart, checks.catalog(project)[judging[0]].needs))
    parts = [(part, needs) for part, needs in parts if needs]
    if not parts and meta.get("by_surface"):
        parts = [(f"rows of {each}", [f"{each}.events"]) for each in layout.SURFACES]
    return parts
