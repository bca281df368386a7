"""Many systems at a glance, each from the summary of its latest week."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from multiprocessing import TimeoutError as NoAnswer
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple
from urllib.parse import quote

from memcensus.core import clock, formatting
from memcensus.errors import MemcensusError, describe
from memcensus.report import freshness, health, latest, sentences, view
from memcensus.report.view import Report
from memcensus.warehouse.evidence import NOT_MEASURABLE

GRACE = timedelta(hours=24)
TIMEOUT_SECONDS = 20


class State(NamedTuple):
    # Its words in the totals.
    counted: str
    tone: str
    # For a system whose present health is unknown: what is shown in its place.
    silence: str | None = None


# Worst first.
STATES = {
    "overdue": State("stopped reporting", "fail", "Stopped reporting"),
    "unreachable": State("unreachable", "fail", "Home unreachable"),
    "damaged": State("damaged", "fail", "Home damaged"),
    "missing": State("missing", "fail", "Home missing"),
    "empty": State("with no report", "fail", "No report"),
    "fail": State("failing", "fail"),
    "warn": State("with warnings", "warn"),
    "unchecked": State("mostly unchecked", "skipped"),
    "pass": State("passing", "pass"),
}


class Member(NamedTuple):
    home: str
    # For a home that cannot give its system's name.
    name: str
    # The address of its reports folder, as a browser opens it. {system} stands for the name.
    link: str | None = None


@dataclass(frozen=True)
class Week:
    start: date
    as_of: datetime
    made_at: datetime | None
    next_due: datetime
    labels: list[str]
    health: health.Health
    reach: view.Figure | None
    reach_value: float | None
    finding: dict[str, str] | None
    # Since the week before, or else why nothing is listed.
    changes: list[str]


@dataclass(frozen=True)
class Row:
    system: str
    home: str
    state: str
    problem: str | None = None
    week: Week | None = None
    reports: str | None = None

    @property
    def tone(self) -> str:
        return STATES[self.state].tone

    @property
    def is_silent(self) -> bool:
        return STATES[self.state].silence is not None

    @property
    def headline(self) -> str:
        return STATES[self.state].silence or (self.week.health.headline if self.week else "")

    @property
    def report(self) -> str | None:
        if not (self.reports and self.week):
            return None
        return f"{self.reports}/{self.week.start}/report.html"


@dataclass(frozen=True)
class Fleet:
    at: datetime
    rows: list[Row]

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(row.state for row in self.rows))

    @property
    def totals(self) -> list[tuple[str, State]]:
        return [(f"{n:,} {STATES[x].counted}", STATES[x]) for x, n in self.counts.items()]

    @property
    def needs_attention(self) -> bool:
        return any(row.tone == "fail" for row in self.rows)

    def last_run(self, week: Week) -> str:
        if week.made_at is None:
            return f"as of {week.as_of.date()}"
        if week.made_at > self.at:
            return f"{week.made_at:%Y-%m-%d %H:%M}"
        return f"{_span(self.at - week.made_at)} ago"


def _span(length: timedelta) -> str:
    hours = length // timedelta(hours=1)
    if hours >= 48:
        return f"{length.days:,} days"
    minutes = length // timedelta(minutes=1)
    return formatting.things(hours, "hour") if hours else formatting.things(minutes, "minute")


def _week(summary: Report) -> Week:
    reach = view.figure(summary, view.REACH)
    if reach and summary["figures"][view.REACH]["basis"] not in ("exact", *sentences.QUALIFIERS):
        raise ValueError("a number of an unknown basis would look exact")
    first = next(iter(summary["findings"]), None)
    return Week(
        start=date.fromisoformat(summary["week"]),
        as_of=freshness.instant(summary["as_of"]),
        made_at=freshness.made_at(summary),
        next_due=freshness.next_due(summary),
        labels=[label for label in ("partial", "simulated") if summary[label]],
        health=health.of(summary),
        reach=reach,
        reach_value=summary["figures"][view.REACH]["value"] if reach else None,
        finding=first and {key: str(first[key]) for key in ("id", "title")},
        changes=[*map(str, summary.get("changed", []))],
    )


def _row(member: Member, now: datetime, grace: timedelta) -> Row:
    try:
        summary = latest.summary(member.home)
    except latest.NoSummary as error:
        return Row(member.name, member.home, error.state, str(error))
    except Exception as error:  # whatever it is, the other homes are shown
        cause = getattr(error, "strerror", None) or describe(error)
        return Row(member.name, member.home, "unreachable", f"{cause[:1].upper()}{cause[1:]}.")
    try:
        system, week = str(summary["system"]), _week(summary)
        link = member.link and member.link.replace("{system}", quote(system, safe=""))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        problem = "The latest summary.json is not a report's summary. Run that week again."
        return Row(member.name, member.home, "damaged", problem)
    if now - week.next_due > grace:
        ago = _span(now - week.next_due)
        problem = f"A newer week was due on {week.next_due.date()}, {ago} ago."
        return Row(system, member.home, "overdue", problem, week, link)
    state = {"skipped": "unchecked"}.get(week.health.tone, week.health.tone)
    return Row(system, member.home, state, None, week, link)


def _rank(row: Row) -> tuple[Any, ...]:
    worse: tuple[Any, ...] = ()
    if week := row.week:
        worse = (week.next_due,) if row.is_silent else (-week.health.failed, -week.health.warned)
    return list(STATES).index(row.state), worse, row.system.casefold(), row.home


def _rows(members: Sequence[Member], now: datetime, grace: timedelta) -> list[Row]:
    rows: dict[str, Row] = {}
    # A thread each, so that a hung mount delays no other. This pool does not wait for one at exit.
    with ThreadPool(min(len(members), 1000) or 1) as pool, suppress(NoAnswer):
        answers = pool.imap_unordered(lambda each: _row(each, now, grace), members)
        for _ in members:
            # The wait begins anew with each answer, so a large fleet is not taken for a hung one.
            row = answers.next(TIMEOUT_SECONDS)
            rows[row.home] = row
    problem = f"It did not answer within {TIMEOUT_SECONDS} s."
    return [rows.get(x.home) or Row(x.name, x.home, "unreachable", problem) for x in members]


def of(members: Sequence[Member], now: datetime, grace: timedelta = GRACE) -> Fleet:
    return Fleet(now, sorted(_rows(members, now, grace), key=_rank))


def found_in(
    places: Sequence[str], member: Callable[[str], Member], now: datetime, grace: timedelta
) -> Fleet:
    """Each place is a home, a folder of homes, or a pattern."""
    rows: dict[str, Row] = {}
    for row in _rows([member(each) for each in places], now, grace):
        inner: list[Row] = []
        if row.state in ("empty", "missing"):
            with suppress(OSError, MemcensusError):
                inner = _rows([member(each) for each in latest.inside(row.home)], now, grace)
        inner = [each for each in inner if each.state != "missing"]  # files
        # A home that has not published yet has folders too, but none of them has reports.
        is_home = row.state == "empty" and all(each.state == "empty" for each in inner)
        rows |= {each.home: each for each in ([row] if is_home else inner or [row])}
    return Fleet(now, sorted(rows.values(), key=_rank))


def _entry(row: Row) -> dict[str, Any]:
    week = row.week
    return {
        "system": row.system,
        "home": row.home,
        "state": row.state,
        "problem": row.problem,
        "week": week and week.start.isoformat(),
        "as_of": week and clock.iso(week.as_of),
        "last_run": week and week.made_at and clock.iso(week.made_at),
        "next_due": week and clock.iso(week.next_due),
        "partial": week and "partial" in week.labels,
        "simulated": week and "simulated" in week.labels,
        "checks": week
        and {
            "failed": week.health.failed,
            "warned": week.health.warned,
            "passed": week.health.passed,
            "skipped": week.health.unmade,
        },
        "reach": {
            "value": week and week.reach_value,
            "basis": week.reach.basis.replace(" ", "_") if week and week.reach else NOT_MEASURABLE,
        },
        "top_finding": week and week.finding,
        "changes": week and week.changes,
        "report": row.report,
    }


def as_json(fleet: Fleet) -> dict[str, Any]:
    return {
        "schema": 1,
        "at": clock.iso(fleet.at),
        "counts": dict.fromkeys(STATES, 0) | fleet.counts,
        "systems": [_entry(row) for row in fleet.rows],
    }
