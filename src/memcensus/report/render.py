"""The report's files."""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from memcensus.archive.manifest import FAR_AHEAD
from memcensus.core import clock, formatting
from memcensus.report import charts, health, overview, sentences, summaries, trends, view
from memcensus.report.view import Report
from memcensus.warehouse import lineage

MOST_BYTES = 1_900_000
# A page that is too large is rendered again with smaller tables. report.json keeps every row.
_ROOMS = (view.Room(), view.Room(25, 500, 80), view.Room(10, 100, 60), view.Room(3, 3, 40))


def _with_code(text: str) -> Markup:
    """Text from the project's YAML, where backticks mark a command."""
    parts = enumerate(map(escape, formatting.plain(text).split("`")))
    return Markup().join(Markup("<code>{}</code>").format(x) if at % 2 else x for at, x in parts)


def _markdown_with_code(text: str) -> str:
    parts = enumerate(formatting.plain(text).split("`"))
    return "".join(f"`{part}`" if at % 2 else formatting.markdown(part) for at, part in parts)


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
    with_code=_with_code,
    md_with_code=_markdown_with_code,
)
_TEMPLATES.globals.update(
    view=view,
    health_of=health.of,
    paragraph=sentences.paragraph,
    spark=charts.spark,
    describes_week=trends.describes_week,
    trend_value=trends.value,
    LEVELS=overview.LEVELS,
)


def _page(name: str, report: Report, project: Path | None, **more: Any) -> str:
    for room in _ROOMS:
        sections = view.sections(report, project, room)
        page = _TEMPLATES.get_template(name).render(
            report=report, project=project, sections=sections, room=room, **more
        )
        if len(page.encode()) <= MOST_BYTES:
            break
    return page


def week_files(
    report: Report, project: Path | None = None, folder: Path | None = None
) -> dict[str, str]:
    """Each file of a week, by name. `folder` is the home's reports folder, for links."""
    data = json.dumps(report, indent=1, allow_nan=False) + "\n"
    lead, drawn = overview.of(report, project), charts.draw_all(report, project)
    return {
        "report.html": _page(
            "report.html", report, project, lead=lead, drawn=drawn, lineage=_lineage(folder)
        ),
        "report.md": _page("report.md", report, project, lead=lead),
        "report.json": data,
        summaries.NAME: summaries.text(summaries.of(report, len(data.encode()))),
    }


def _lineage(folder: Path | None) -> str | None:
    return lineage.PAGE if folder and (folder / lineage.PAGE).is_file() else None


def published(folder: Path) -> list[Report]:
    """The whole reports in a home, oldest week first. `summaries.read` is far cheaper."""
    reports = []
    for file in sorted(folder.glob("????-??-??/report.json")):
        # Reports can be rebuilt, so a damaged old one must not stop this week's.
        with suppress(ValueError):
            reports.append(json.loads(file.read_bytes()))
    return reports


def _is_far(earlier: Report, later: Report) -> bool:
    return date.fromisoformat(later["week"]) - date.fromisoformat(earlier["week"]) > 4 * clock.WEEK


def index_page(folder: Path, project: Path | None = None, weeks: list[Report] | None = None) -> str:
    weeks = weeks or summaries.read(folder)
    # A mistyped week must not stay the latest for years.
    ahead = str((clock.now() + FAR_AHEAD).date())
    gaps = (
        at
        for at in range(1, len(weeks))
        if weeks[at]["week"] > ahead and _is_far(*weeks[at - 1 : at + 1])
    )
    weeks = weeks[: next(gaps, None)]
    return _TEMPLATES.get_template("index.html").render(
        latest=weeks[-1],
        project=project,
        weeks=trends.with_gaps(weeks)[::-1],
        lineage=_lineage(folder),
    )
