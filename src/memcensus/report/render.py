"""The report's files."""

import json
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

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
    terms,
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
# In the project's YAML backticks mark code. Other sentences may quote users' text.
_ANY_CODE = re.compile("`([^`]*)`")
_OWN_CODE = re.compile(r"`(memcensus [^`]*|[\w.]+)`")
# Where a page has no link to a fleet page, for a server that has one.
FLEET_LINK = "<!--fleet-->"


def _with_code(text: str, code: re.Pattern[str] = _ANY_CODE) -> Markup:
    parts = enumerate(code.split(formatting.plain(text)))
    return Markup().join(Markup("<code>{}</code>").format(x) if at % 2 else x for at, x in parts)


def _markdown_with_code(text: str, code: re.Pattern[str] = _ANY_CODE) -> str:
    parts = enumerate(code.split(formatting.plain(text)))
    return "".join(f"`{part}`" if at % 2 else formatting.markdown(part) for at, part in parts)


def _contents(
    report: Report, project: Path | None, sections: list[view.Section]
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The id and title of each section of the details, and of each part inside one."""
    followed, marked = view.trends(report, project), annotations.changes(report)
    top = [("evidence", "Evidence")] * bool(report["findings"])
    top += [("trends", "Trends")] * bool(followed or marked)
    top += [(each.spec.id, each.spec.title) for each in sections]
    top += [("not-measurable", "Not measurable")] * bool(
        view.missing_sections(report, sections, project)
    )
    inner = [(f"trend-{each.id}", each.label) for each, _ in followed]
    inner += [(f"change-{each.day}", f"Change {each.number}") for each in marked]
    inner += [(f"chart-{x.id}", x.title) for each in sections for x in each.charts]
    inner += [(x.spec.id, x.spec.title) for each in sections for x in each.tables]
    inner += [("edits", "Your edits")] * bool(annotations.edited(report))
    return [*top, ("checks", "Checks"), ("method", "Method")], inner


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
    linked=_linked,
    md_linked=_markdown_linked,
    with_code=_with_code,
    sentences=lambda text: _with_code(formatting.prose(text), _OWN_CODE),
    md_sentences=lambda text: _markdown_with_code(formatting.prose(text), _OWN_CODE),
    md_with_code=_markdown_with_code,
)
_TEMPLATES.globals.update(
    view=view,
    contents=_contents,
    health_of=health.of,
    paragraph=sentences.paragraph,
    spark=charts.spark,
    describes_week=trends.describes_week,
    annotations=annotations,
    trend_value=trends.value,
    LEVELS=overview.LEVELS,
    DETAILS=overview.DETAILS,
    FLEET_LINK=Markup(FLEET_LINK),
    figure_text=formatting.figure,
)


def _page(name: str, report: Report, project: Path | None, home: Home | None, **more: Any) -> str:
    for room in _ROOMS:
        sections = view.sections(report, project, room)
        given = {"sections": sections, "room": room, "explained": terms.Glossary(report)}
        page = _TEMPLATES.get_template(name).render(report=report, project=project, **given, **more)
        if len(page.encode()) <= MOST_BYTES:
            break
    if name == overview.DETAILS:
        return page
    weeks = paging.published(home, name) if home else []
    return paging.linked(page, name, date.fromisoformat(report["week"]), weeks)


def week_files(
    report: Report, project: Path | None = None, home: Home | None = None
) -> dict[str, str]:
    """Each file of a week, by name. The home's other pages are linked."""
    data = json.dumps(report, indent=1, allow_nan=False) + "\n"
    shared: dict[str, Any] = {
        "lead": overview.of(report, project),
        "words": view.words(report),
        "definitions": _definitions(home, project),
    }
    shared |= {"drawn": charts.draw_all(report, project), "lineage": _lineage(home)}
    pages = ("report.html", overview.DETAILS, "report.md")
    return {name: _page(name, report, project, home, **shared) for name in pages} | {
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
