"""The report's files."""

import json
from contextlib import suppress
from pathlib import Path

import jinja2

from memcensus import formats
from memcensus.report import charts, trends, view
from memcensus.report.view import Report

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("memcensus.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(formats.FILTERS, md=formats.markdown, plain=formats.plain)
_TEMPLATES.globals.update(
    view=view, svg=charts.svg, trend_chart=trends.chart, describes_week=trends.describes_week
)


def week_files(report: Report, project: Path | None = None) -> dict[str, str]:
    pages = {
        name: _TEMPLATES.get_template(name).render(
            report=report, project=project, sections=view.sections(report, project)
        )
        for name in ("report.html", "report.md")
    }
    return pages | {"report.json": json.dumps(report, indent=1, allow_nan=False) + "\n"}


def published(folder: Path) -> list[Report]:
    """The reports in a home, oldest week first."""
    reports = []
    for file in sorted(folder.glob("????-??-??/report.json")):
        # Reports can be rebuilt, so a damaged old one must not stop this week's.
        with suppress(ValueError):
            reports.append(json.loads(file.read_bytes()))
    return reports


def index_page(folder: Path, project: Path | None = None) -> str:
    reports = published(folder)
    page = _TEMPLATES.get_template("index.html")
    return page.render(latest=reports[-1], project=project, weeks=trends.with_gaps(reports)[::-1])
