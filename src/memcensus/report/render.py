"""The report's files."""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from memcensus.core import files, formatting
from memcensus.report import (
    annotations,
    charts,
    fleet,
    health,
    layout,
    links,
    overview,
    paging,
    sentences,
    summaries,
    trends,
    view,
)
from memcensus.report.view import Report
from memcensus.storage.home import Home
from memcensus.warehouse import lineage

MOST_BYTES = 1_900_000
# A page that is too large is rendered again with smaller tables. report.json keeps every row.
_ROOMS = (
    view.PageLimits(),
    view.PageLimits(25, 500, 80),
    view.PageLimits(10, 100, 60),
    view.PageLimits(3, 3, 40),
)


def _with_code(text: str) -> Markup:
    """Text from the project's YAML, where backticks mark a command."""
    parts = enumerate(map(escape, formatting.plain(text).split("`")))
    return Markup().join(Markup("<code>{}</code>").format(x) if at % 2 else x for at, x in parts)


def _markdown_with_code(text: str) -> str:
    parts = enumerate(formatting.plain(text).split("`"))
    return "".join(f"`{part}`" if at % 2 else formatting.markdown(part) for at, part in parts)


def _parts(text: str) -> list[links.Part]:
    return text.parts if isinstance(text, links.Linked) else [links.Part(text)]


def _linked(text: str) -> Markup:
    link = Markup('<a href="{0.address}">{0.text}</a>')
    return Markup().join(link.format(x) if x.address else x.text for x in _parts(text))


def _markdown_linked(text: str) -> str:
    escaped = ((formatting.markdown(each.text), each.address) for each in _parts(text))
    return "".join(f"[{shown}]({address})" if address else shown for shown, address in escaped)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("memcensus.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    formatting.FILTERS,
    md=formatting.markdown,
    prose=formatting.prose,
    day=formatting.day,
    in_unit=formatting.in_unit,
    linked=_linked,
    md_linked=_markdown_linked,
    with_code=_with_code,
    md_with_code=_markdown_with_code,
)
_TEMPLATES.globals.update(
    view=view,
    health_of=health.of,
    paragraph=sentences.paragraph,
    spark=charts.spark,
    describes_week=trends.describes_week,
    annotations=annotations,
    trend_value=trends.value,
    LEVELS=overview.LEVELS,
)


def _page(name: str, report: Report, project: Path | None, home: Home | None, **more: Any) -> str:
    for room in _ROOMS:
        sections = view.sections(report, project, room)
        page = _TEMPLATES.get_template(name).render(
            report=report, project=project, sections=sections, room=room, **more
        )
        if len(page.encode()) <= MOST_BYTES:
            break
    weeks = paging.published(home, name) if home else []
    return paging.linked(page, name, date.fromisoformat(report["week"]), weeks)


def week_files(
    report: Report, project: Path | None = None, home: Home | None = None
) -> dict[str, str]:
    """Each file of a week, by name. The home's other pages are linked."""
    data = json.dumps(report, indent=1, allow_nan=False) + "\n"
    shared = {
        "lead": overview.of(report, project),
        "words": view.words(report),
        "definitions": _definitions(home, project),
    }
    drawn = charts.draw_all(report, project)
    return {
        "report.html": _page(
            "report.html", report, project, home, drawn=drawn, lineage=_lineage(home), **shared
        ),
        "report.md": _page("report.md", report, project, home, **shared),
        "report.json": data,
        summaries.NAME: summaries.text(summaries.of(report, len(data.encode()))),
    }


def _lineage(home: Home | None) -> str | None:
    return lineage.PAGE if home and (home.reports / lineage.PAGE).is_file() else None


def _definitions(home: Home | None, project: Path | None) -> dict[str, dict[str, str]]:
    """By id, the address in the lineage page of the model behind each figure and each table."""
    known = lineage.addresses(home.reports) if home else {}
    tables = (table for section in layout.sections(project) for table in section.tables)
    models = {
        "figures": {each.id: each.value.split(".")[0] for each in layout.figures(project)},
        "tables": {each.id: each.model or each.id for each in tables},
    }
    return {
        kind: {name: f"../{known[model]}" for name, model in named.items() if model in known}
        for kind, named in models.items()
    }


def published(home: Home) -> list[Report]:
    """The whole reports in a home, oldest week first. `summaries.read` is far cheaper."""
    reports = []
    for file in home.in_each_week("report.json"):
        # Reports can be rebuilt, so a damaged old one must not stop this week's.
        with suppress(ValueError):
            reports.append(json.loads(home.fetch(file).read_bytes()))
    return reports


def index_page(home: Home, project: Path | None = None, weeks: list[Report] | None = None) -> str:
    weeks = weeks or summaries.read(home)
    weeks = weeks[: len(paging.plausible([date.fromisoformat(each["week"]) for each in weeks]))]
    return _TEMPLATES.get_template("index.html").render(
        latest=weeks[-1],
        project=project,
        weeks=trends.with_gaps(weeks)[::-1],
        redefined=annotations.redefined(weeks),
        lineage=_lineage(home),
    )


def fleet_page(systems: fleet.Fleet) -> str:
    return _TEMPLATES.get_template("fleet.html").render(fleet=systems)


def write_navigation(home: Home, project: Path | None = None) -> None:
    """Make the index and the links between weeks match the home. Hold its lock."""
    if weeks := summaries.read(home, mend=True):
        files.write_atomically(home.reports / "index.html", index_page(home, project, weeks))
    else:
        (home.reports / "index.html").unlink(missing_ok=True)
    paging.relink(home)
