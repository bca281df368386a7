"""An alert's title, body and link."""

from collections import Counter
from urllib.parse import urlencode

from memcensus.alerts.outbox import Notice
from memcensus.config import Config
from memcensus.core import commands, formatting
from memcensus.storage.home import Home

_LONGEST_TEXT = 600
_COUNTED = {"CRASH": "crashed step", "FAIL": "failed check", "WARN": "warning"}


def _label(notice: Notice) -> str:
    return {"crash": "CRASH", "recovery": "RECOVERED"}.get(notice.kind, notice.severity.upper())


def worst_first(notices: list[Notice]) -> list[Notice]:
    """A recovery is dropped if its problem came back, or it would read as the latest news."""
    last = {notice.problem: notice for notice in notices}
    current = [x for x in notices if x.kind != "recovery" or last[x.problem] is x]
    return sorted(current, key=lambda notice: [*_COUNTED, "RECOVERED"].index(_label(notice)))


def title(system: str, notices: list[Notice]) -> str:
    labels = Counter(map(_label, notices))
    parts = [
        formatting.things(labels[name], noun) for name, noun in _COUNTED.items() if labels[name]
    ]
    parts += [f"{labels['RECOVERED']} recovered"] if labels["RECOVERED"] else []
    return f"memcensus {system}: {', '.join(parts)}"


def lines(notices: list[Notice], *, with_details: bool = False) -> list[str]:
    """One paragraph per notice. Details hold users' text, such as ids and paths."""
    paragraphs = []
    for notice in notices:
        since = "week of" if notice.is_published else "since"
        week = f" ({since} {notice.week})" if notice.week else ""
        text = formatting.plain((with_details and notice.details) or notice.text)
        text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
        advice = f"\n{commands.short(notice.advice)}" if notice.advice else ""
        paragraphs.append(f"{_label(notice)} {notice.name}{week}: {text}{advice}")
    return paragraphs


def link(config: Config, notices: list[Notice]) -> str | None:
    week = max((x.week for x in notices if x.week and x.is_published), default=None)
    return _address(config, f"{week}/report.html" if week else "index.html")


def item_links(config: Config, notices: list[Notice]) -> list[str]:
    """A line for each failed check that names items."""
    lines = []
    for notice in notices:
        if notice.has_items and (page := _address(config, f"{notice.week}/items.html")):
            lines.append(f"Items: {page}#{urlencode({'list': notice.name})}")
    return lines


def _address(config: Config, page: str) -> str | None:
    home = Home(config.home)
    return address(config, page) if home.has(home.reports / page) else None


def address(config: Config, page: str, served_at: str | None = None) -> str:
    """Where a page of the reports folder is read. The config's `report_url` comes first."""
    if base := config.alerts.report_url or served_at:
        return f"{base.rstrip('/')}/{page}"
    if url := Home(config.home).url:
        return f"{url._replace(connection=None)}/reports/{page}"
    return (Home(config.home).reports / page).as_uri()
