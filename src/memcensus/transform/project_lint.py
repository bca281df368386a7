"""Mistakes in a user's project, found in transform and named by file."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from string import Formatter
from typing import Any, NotRequired

import duckdb
import jinja2
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from memcensus.core import formatting, sql
from memcensus.core.sql import Connection, identifier
from memcensus.core.yaml_models import read_mapping, suggestion, validated
from memcensus.errors import InputError, StepError
from memcensus.project import assembly, checks, overlay, suites
from memcensus.report import layout, sentences
from memcensus.warehouse.evidence import Evidence


class _Expectation(TypedDict):
    type: str
    kwargs: NotRequired[dict[str, Any]]
    meta: dict[str, Any]


class _Suite(BaseModel):
    name: str | None = None
    expectations: list[_Expectation] = Field(min_length=1)


@contextmanager
def _about(place: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, jinja2.TemplateError, StepError, ValueError) as error:
        raise InputError(f"{place}: {str(error).splitlines()[0]}") from None


def _sections(folder: Path) -> Iterator[tuple[Path, layout.Section]]:
    files = sorted(folder.glob("dbt_project/report/*.yml"))
    return zip(files, layout.sections(folder), strict=True)


def _suites(folder: Path) -> Iterator[tuple[Path, _Suite]]:
    for file in sorted(folder.glob("expectations/*.yml")):
        yield file, validated(_Suite, read_mapping(file), file)


def check_files(project: Path | None) -> None:
    """What can be told from the YAML alone, before any time is spent in dbt."""
    if project is None:
        return
    with assembly.reading(project) as folder:
        for place in ("dbt_project/report", "expectations"):
            for file in (folder / place).rglob("*.yaml"):
                raise InputError(f"{file} would not be read; end its name in .yml")
        list(_suites(folder))
        suites.load(folder)
        templates = jinja2.Environment()
        templates.filters.update(formatting.FILTERS)
        for name, check in checks.catalog(folder).items():
            for key in ("seen", "problem"):
                with _about(f"{folder}/expectations/checks/{name}.yml: {key}"):
                    templates.from_string(getattr(check, key) or "")
        _check_ids(folder)


def _check_ids(folder: Path) -> None:
    homes: dict[tuple[str, str], Path] = {}
    for file, section in _sections(folder):
        ids = [("section", section.id)]
        ids += [("figure", each.id) for each in section.figures]
        ids += [("table", each.id) for each in section.tables]
        for kind, name in ids:
            if other := homes.get((kind, name)):
                raise InputError(f"{file}: the {kind} id {name!r} is taken, in {other.name}")
            homes[kind, name] = file
    tables = [name for kind, name in homes if kind == "table"]
    figures = [name for kind, name in homes if kind == "figure"]
    shipped = overlay.installed()
    for file, section in _sections(folder):
        # A shipped sentence is just left out when the user has deleted its figure.
        if file.read_bytes() != shipped.get(str(file.relative_to(folder))):
            with _about(f"{file}: lead"):
                for name in sentences.figures_in(" ".join(section.lead)):
                    _require("figure", name, figures)
        for chart in section.charts:
            with _about(f"{file}: chart {chart.id}"):
                _require("table", chart.table, tables)


def check_marts(project: Path | None, warehouse: Path) -> None:
    """That the report and the suites name only what dbt has built."""
    if project is None:
        return
    with (
        assembly.reading(project) as folder,
        closing(sql.connect(warehouse, read_only=True)) as db,
    ):
        with _about("a mart that is tagged evidence needs evidence_id, basis and reason"):
            evidence = Evidence(db)
        marts = [name for (name,) in db.execute("show tables").fetchall()]
        for file, section in _sections(folder):
            for figure in section.figures:
                with _about(f"{file}: figure {figure.id}"):
                    evidence.weakest(figure.needs)
                    _check_figure(db, marts, figure)
            for table in section.tables:
                with _about(f"{file}: table {table.id}"):
                    evidence.weakest(table.needs)
                    mart = table.model or table.id
                    _require("mart", mart, marts)
                    db.sql(f"from {identifier(mart)} where {table.where} order by {table.order_by}")
        for name, listed in layout.lists(folder).items():
            with _about(f"{folder}: the list of {name}"):
                _require("mart", listed.model, marts)
                db.sql(layout.query_of(listed))
        for file, suite in _suites(folder):
            with _about(str(file)):
                _require("mart", suite.name or file.stem, marts)
        judged = suites.load(folder)
        for name, check in checks.catalog(folder).items():
            with _about(f"{folder}/expectations/checks/{name}.yml"):
                evidence.weakest(check.needs)
                for mart in judged[name]:
                    if not mart.startswith("archive."):
                        _require("mart", mart, marts)
                for each in check.applies_with:
                    evidence.weakest([each])


def _check_figure(db: Connection, marts: list[str], figure: layout.Figure) -> None:
    mart, value = figure.value.split(".")
    _require("mart", mart, marts)
    rows = db.sql(f"from {identifier(mart)} limit 2")
    for column in filter(None, (value, figure.numerator, figure.denominator)):
        _require("column", column, rows.columns)
    list(Formatter().parse(figure.universe))  # which refuses a stray brace
    if not figure.surface and len(rows) > 1:
        raise ValueError(f"{mart} has several rows, and a figure's mart must have one")


def _require(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise ValueError(f"there is no {kind} {name!r}; {suggestion(name, known)}")
