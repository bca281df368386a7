"""The report's sections, as written in the dbt project's report/ folder."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from memcensus import resources
from memcensus.yaml_files import Strict, read_mapping, validated

SURFACES = ("brief", "search")


class Figure(Strict):
    id: str
    label: str
    # model.column, of a mart with one row, or with one for each surface.
    value: str = Field(pattern=r"^\w+\.\w+$")
    unit: Literal["count", "share", "ratio", "number"] = "count"
    # What was counted. `{column}` inserts a value from the same row.
    universe: str
    needs: list[str] = Field(default_factory=list)
    numerator: str | None = None
    denominator: str | None = None
    # Why the value can be NULL although its evidence is there.
    undefined: str = "It is not defined for these data."
    # The lowest numbers that are measurable lead the report.
    headline: int | None = None
    surface: str | None = None


class Table(Strict):
    id: str
    title: str
    model: str | None = None
    where: str = "true"
    order_by: str = "all"
    needs: list[str] = Field(default_factory=list)
    note: str | None = None
    # Headings of the columns that pages show. report.json has every column.
    columns: dict[str, str] = Field(default_factory=dict)
    folded: bool = False
    # Pages show every row that report.json has, not only the first few.
    in_full: bool = False


class Chart(Strict):
    id: str
    title: str
    table: str
    alt: str
    spec: dict[str, Any]


class Section(Strict):
    id: str
    title: str
    # Sentences with `{figure.id}` in them. One is left out unless all its figures are measurable.
    lead: list[str] = Field(default_factory=list)
    caveat: str | None = None
    figures: list[Figure] = Field(default_factory=list)
    charts: list[Chart] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_figure_per_surface(self) -> "Section":
        each = [figure for figure in self.figures if "{surface}" in figure.id]
        self.figures[:] = [figure for figure in self.figures if figure not in each] + [
            _for_surface(figure, surface) for surface in SURFACES for figure in each
        ]
        return self


def _for_surface(figure: Figure, surface: str) -> Figure:
    text = figure.model_dump_json().replace("{surface}", surface)
    named = Figure.model_validate_json(text.replace("{Surface}", surface.title()))
    # The same figure of a later surface leads only where there is room.
    headline = figure.headline and figure.headline + 100 * SURFACES.index(surface)
    return named.model_copy(update={"surface": surface, "headline": headline})


@cache
def sections(project: Path | None = None) -> list[Section]:
    files = sorted((resources.folder("dbt_project", project) / "report").glob("*.yml"))
    return [validated(Section, read_mapping(file), file) for file in files]


def figures(project: Path | None = None) -> list[Figure]:
    return [figure for section in sections(project) for figure in section.figures]
