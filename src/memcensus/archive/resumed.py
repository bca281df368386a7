"""Joining the reading of a log's new rows to the one before it, as if the log was read whole."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from memcensus.archive import ranges
from memcensus.archive.manifest import Reading, Span
from memcensus.archive.requests import LONGEST_SECONDS
from memcensus.archive.source_files import Part, reading_of, staged
from memcensus.archive.tables import SURFACES, TABLES
from memcensus.archive.uncommitted import Drafts
from memcensus.core.sql import literal

_RECENT, _MARGIN = timedelta(days=28), timedelta(seconds=2 * LONGEST_SECONDS)


def span_of(first_at: datetime, last_at: datetime, pauses: Mapping[date, timedelta]) -> Span:
    """`pauses` has the longest that began on each day."""
    kept: dict[date, timedelta] = {}
    longest = timedelta()
    for day in sorted((x for x in pauses if x >= (last_at - _RECENT).date()), reverse=True):
        if pauses[day] > longest:
            kept[day] = longest = pauses[day]
    return Span(first_at=first_at, last_at=last_at, pause=longest, later_pauses=kept)


def _joined(old: Span, new: Span) -> Span:
    pauses: dict[date, timedelta] = {}
    between = old.last_at.date(), new.first_at - old.last_at
    own = (x.later_pauses or {x.last_at.date(): x.pause} for x in (old, new))
    for day, pause in (between, *(pair for each in own for pair in each.items())):
        pauses[day] = max(pause, pauses.get(day, pause))
    return span_of(min(old.first_at, new.first_at), max(old.last_at, new.last_at), pauses)


def inherit(reading: Reading, before: Reading) -> None:
    reading.rows = ranges.union(reading.rows, before.rows)
    for name, old in before.spans.items():
        new = reading.spans.get(name)
        if new and name not in (*SURFACES, "sessions"):  # such a log's span has no pauses
            times = old.first_at, old.last_at, new.first_at, new.last_at
            reading.spans[name] = Span(first_at=min(times), last_at=max(times))
        else:
            reading.spans[name] = _joined(old, new) if new else old.model_copy()


def settle(drafts: Drafts, part: Part) -> None:
    """Read the file whole after all, if a request's rows lie on both sides of where it was left."""
    if part.follows and _splits_a_request(drafts, part):
        part.intake, part.follows = part.parse(), None
        part.reading = reading_of(part.intake)
    elif before := part.follows:
        reading = part.reading
        reading.observations = [*dict.fromkeys(before.observations + reading.observations)]
        reading.log, reading.lacks_request_ids = before.log, before.lacks_request_ids


def _splits_a_request(drafts: Drafts, part: Part) -> bool:
    intake, table = part.intake, TABLES["requests"]
    if not intake or intake.may_repeat or not intake.times:
        return False
    since = min(intake.times) - _MARGIN
    listed = drafts.files(table, (since, max(intake.times) + _MARGIN))
    if not (listed := [x for x in listed if x.source == intake.kind]):
        return False
    until = max(x.last_at or datetime.max - _MARGIN for x in listed) + _MARGIN
    new = " union all ".join(
        f"select request_id, {x.time} as seen_at from {staged([intake], x, drafts.scratch)}"
        for x in (table, TABLES["serves"])
    )
    shared = drafts.db.execute(
        f"""
        from (from ({new}) where seen_at <= {literal(until)}) as new
        semi join (from {drafts.rows(table, listed)} where requested_at >= {literal(since)}) as old
            on old.request_id = new.request_id
            and seen_at between requested_at - $1 and requested_at + $1
        limit 1
    """,
        [_MARGIN],
    )
    return shared.fetchone() is not None
