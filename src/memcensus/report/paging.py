"""Links from a week's pages to the previous and the next published week.

A page has no script, so its links are in its text. When its neighbours change, only those links are
replaced. The rest stays as the release that made it wrote it.
"""

import re
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from memcensus.archive.manifest import FAR_AHEAD
from memcensus.core import clock, files
from memcensus.storage.home import Home


class _Form(NamedTuple):
    # Every release's page has the `middle`. Users' text is escaped, and cannot imitate it.
    place: re.Pattern[str]
    order: str
    earlier: str
    later: str


_FORMS = {
    "report.html": _Form(
        re.compile(
            r'(?:<a rel="prev" [^<]*</a>)?(?P<middle><a href="\.\./index\.html">All weeks</a>)'
            r'(?:<a rel="next" [^<]*</a>)?'
        ),
        "{earlier}{middle}{later}",
        '<a rel="prev" href="../{0}/report.html" aria-label="Previous week, {1}">←&nbsp;{2}</a>',
        '<a rel="next" href="../{0}/report.html" aria-label="Next week, {1}">{2}&nbsp;→</a>',
    ),
    "report.md": _Form(
        re.compile(r"^(?P<middle>Week of \d{4}-[^\[\n]*\.)(?: \[.*)?$", re.MULTILINE),
        "{middle}{earlier}{later}",
        " [Previous week, {0}](../{0}/report.md).",
        " [Next week, {0}](../{0}/report.md).",
    ),
}


def plausible(weeks: list[date]) -> list[date]:
    """The sorted weeks up to a long jump into the future, which is a mistyped week."""
    ahead = (clock.now() + FAR_AHEAD).date()
    for at, (earlier, later) in enumerate(pairwise(weeks), 1):
        if later > ahead and later - earlier > 4 * clock.WEEK:
            return weeks[:at]
    return weeks


def published(home: Home, name: str) -> list[date]:
    """The weeks that have this page."""
    weeks = []
    for file in home.in_each_week(name):
        with suppress(ValueError):
            weeks.append(date.fromisoformat(file.parent.name))
    return weeks


def _link(form: str, week: date | None) -> str:
    if week is None:
        return ""
    short = f"{week.day} {week:%b}"
    return form.format(week, f"{short} {week.year}", short.replace(" ", "&nbsp;"))


def linked(text: str, name: str, week: date, weeks: list[date]) -> str:
    """A page, or a line of it, with links to its neighbours among the weeks."""
    form, others = _FORMS[name], plausible(sorted({*weeks, week}))
    earlier = _link(form.earlier, max((x for x in others if x < week), default=None))
    later = _link(form.later, min((x for x in others if x > week), default=None))
    around = partial(form.order.format, earlier=earlier, later=later)
    return form.place.sub(lambda found: around(middle=found["middle"]), text, 1)


def fetch_neighbours(home: Home, week: date) -> None:
    """Theirs are the pages that `relink` must change when this week is new."""
    for name in _FORMS:
        weeks = published(home, name)
        earlier, later = [x for x in weeks if x < week], [x for x in weeks if x > week]
        for other in (*earlier[-1:], *later[:1]):
            home.fetch(home.reports / str(other) / name)


def relink(home: Home) -> None:
    """Rewrite the pages whose neighbours have changed. Of the others, only the top is read."""
    for name, form in _FORMS.items():
        weeks = published(home, name)
        for week in weeks:
            file = home.reports / str(week) / name
            # An old page that is damaged, read-only or not fetched must not stop this week's.
            with suppress(OSError, ValueError):
                with file.open(encoding="utf-8") as lines:
                    line = next(filter(form.place.search, lines), "")
                if linked(line, name, week, weeks) != line:
                    text = file.read_text(encoding="utf-8")
                    files.write_atomically(file, linked(text, name, week, weeks))
