"""The report's sections, as written in the dbt project's report/ folder."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from memcensus.core.sql import identifier
from memcensus.core.words import PLURALS
from memcensus.core.yaml_models import Strict, read_mapping, suggestion, validated
from memcensus.errors import InputError
from memcensus.project import folders
from memcensus.project.checks import USUAL_PRIORITY, Listed, catalog
from memcensus.report import conditions, sentences
from memcensus.report.model import Unit

SURFACES = ("brief", "search")


def _checked_condition(text: str) -> str:
    conditions.parse(text)
    return text


_Condition = Annotated[str, AfterValidator(_checked_condition)]
_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Figure(Strict):
    id: str
    label: str
    # model.column, of a mart with one row, or with one for each surface.
    value: str = Field(pattern=r"^\w+\.\w+$")
    unit: Unit = "count"
    # What was counted. `{column}` inserts a value from the same row.
    universe: str
    needs: list[str] = Field(default_factory=list)
    numerator: str | None = None
    denominator: str | None = None
    # Why the value can be NULL although its evidence is there.
    undefined: str = "It is not defined for these data."
    # The measurable figures with the lowest numbers are the key figures.
    headline: int | None = None
    # The smallest weekly change to list: absolute for a share, else relative to last week's value.
    notable_change: float | None = Field(None, gt=0)
    # It counts only the week's events, so a late audit has it right. By default, its id tells.
    weekly: bool | None = None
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
    # It is shown in a short box that scrolls.
    folded: bool = False
    # The main page shows its first rows.
    main: bool = False
    # Unless one of these holds, pages leave it out.
    when_any: list[_Condition] = Field(default_factory=list)
    # Pages show every row that report.json has, not only the first few.
    in_full: bool = False


class Chart(Strict):
    id: str
    title: str
    table: str
    # Sentences as in a section's lead, which say what the chart shows.
    alt: str | list[str]
    spec: dict[str, Any]
    # The chart is drawn only with this many rows, and if one of the conditions holds.
    least_rows: int = Field(1, ge=1)
    when_any: list[_Condition] = Field(default_factory=list)

    @property
    def alt_sentences(self) -> list[str]:
        return [self.alt] if isinstance(self.alt, str) else self.alt


class Finding(Strict):
    id: str = Field(pattern=r"^\w+$")
    title: str
    # Conditions on figures, all of which must hold.
    when: Annotated[list[_Condition], _ONE_OR_MANY] = Field(min_length=1)
    # Sentences as in a section's lead. Without its first, there is no finding.
    says: Annotated[list[str], _ONE_OR_MANY] = Field(min_length=1)
    why: str
    next_step: str
    priority: int = USUAL_PRIORITY
    # A table to show as evidence.
    table: str | None = None
    # The rows that it counts, where they are not all of `table`.
    listed: Listed | None = Field(None, alias="list")
    # Findings or checks that replace this one when they are present.
    unless: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_placeholders(self) -> "Finding":
        for text in (self.title, self.why, self.next_step):
            if sentences.figures_in(text) or sentences.cells_in(text):
                raise ValueError("only `says` can quote a figure or a table")
        if any(column == "title" for x in self.says for _, column in sentences.cells_in(x)):
            raise ValueError(
                "a finding cannot quote a title, which `forget` must be able to remove"
            )
        return self


class Section(Strict):
    id: str
    title: str
    # Sentences with `{figure.id}` in them. One is left out unless all its figures are measurable.
    lead: list[str] = Field(default_factory=list)
    caveat: str | None = None
    # The main page leaves out its lead.
    details_only: bool = False
    # Unless one of these holds, pages leave out the section.
    when_any: list[_Condition] = Field(default_factory=list)
    figures: list[Figure] = Field(default_factory=list)
    charts: list[Chart] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_figure_per_surface(self) -> "Section":
        each = [figure for figure in self.figures if "{surface}" in figure.id]
        self.figures[:] = [figure for figure in self.figures if figure not in each] + [
            _for_surface(figure, surface) for surface in SURFACES for figure in each
        ]
        return self


def _for_surface(figure: Figure, surface: str) -> Figure:
    text = figure.model_dump_json().replace("{surface}", surface)
    text = text.replace("{surface_plural}", PLURALS[surface])
    text = text.replace("{Surface_plural}", PLURALS[surface].title())
    named = Figure.model_validate_json(text.replace("{Surface}", surface.title()))
    # A search figure is a key figure only if there is room after all the others.
    headline = figure.headline and figure.headline + 100 * SURFACES.index(surface)
    return named.model_copy(update={"surface": surface, "headline": headline})


@cache
def sections(project: Path | None = None) -> list[Section]:
    files = sorted((folders.folder("dbt_project", project) / "report").glob("*.yml"))
    read = {file: validated(Section, read_mapping(file), file) for file in files}
    _check_names(read, project)
    return list(read.values())


def _check_names(read: dict[Path, Section], project: Path | None) -> None:
    """Refuse unknown ids, which would otherwise hide a finding or a chart with no error."""
    rules = [(file, rule) for file, section in read.items() for rule in section.findings]
    ids = [*catalog(project), *(rule.id for _, rule in rules)]
    known = {
        "figure": [each.id for section in read.values() for each in section.figures],
        "table": [each.id for section in read.values() for each in section.tables],
    }

    def require(file: Path, owner: str, kind: str, names: list[str]) -> None:
        for name in names:
            if name not in known[kind]:
                hint = suggestion(name, known[kind])
                raise InputError(f"{file}: {owner}: unknown {kind} {name!r}; {hint}")

    for file, rule in rules:
        if ids.count(rule.id) > 1:
            raise InputError(f"{file}: another finding or check is called {rule.id!r}")
        says, owner = " ".join(rule.says), f"finding {rule.id}"
        tables = [name for name, _ in sentences.cells_in(says)]
        require(
            file, owner, "figure", conditions.figures_in(rule.when) + sentences.figures_in(says)
        )
        require(file, owner, "table", [*tables, rule.table] if rule.table else tables)
    for file, section in read.items():
        require(file, f"section {section.id}", "figure", conditions.figures_in(section.when_any))
        for kind, parts in (("chart", section.charts), ("table", section.tables)):
            for each in parts:
                require(file, f"{kind} {each.id}", "figure", conditions.figures_in(each.when_any))


def figures(project: Path | None = None) -> list[Figure]:
    return [figure for section in sections(project) for figure in section.figures]


def lists(project: Path | None = None) -> dict[str, Listed]:
    """By the id of their finding or check."""
    found = {rule.id: rule.listed for section in sections(project) for rule in section.findings}
    found |= {name: check.listed for name, check in catalog(project).items()}
    return {name: listed for name, listed in found.items() if listed}


def query_of(listed: Listed) -> str:
    columns, model = ", ".join(map(identifier, listed.columns)), identifier(listed.model)
    return f"select {columns} from {model} where {listed.where} order by {listed.order_by}"
