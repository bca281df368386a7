"""The gaps in logs whose writers mark when they ran, and what they dropped or deleted."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from memcensus.archive import active_rows, ranges
from memcensus.archive.continuity import instant
from memcensus.archive.gap_detection import subjects
from memcensus.archive.manifest import Gap, Loss, Manifest, Reading, Source, Uptime
from memcensus.core.clock import midnight

_DAY, _TICK = timedelta(days=1), timedelta(microseconds=1)


class _Seen(NamedTuple):
    source: Source
    reading: Reading
    uptime: Uptime
    as_of: datetime

    def is_same_log(self, other: "_Seen") -> bool:
        is_in_place = self.source.place == other.source.place
        return is_in_place or ranges.overlap(self.reading.rows, other.reading.rows)

    def still_has(self, time: datetime) -> bool:
        return self.uptime.first_at <= time and (self.uptime.deleted_until or datetime.min) < time


class _Found(NamedTuple):
    cause: str
    what: str
    first_at: datetime | None
    last_at: datetime
    # None is all that the log holds.
    subjects: list[str] | None = None


def gaps(manifest: Manifest, as_of: datetime) -> Iterator[Gap]:
    for log in _logs(manifest):
        source = log[-1].source
        held = [*dict.fromkeys(x for each in log for x in subjects(each.reading))]
        for found in (*_deleted(log), *_days_off(log, as_of), *_losses(log)):
            for subject in (x for x in held if x in (found.subjects or held)):
                yield Gap(
                    cause=found.cause,
                    reason=f"{source.label} {found.what}.",
                    source=source.kind,
                    subject=subject,
                    first_at=found.first_at,
                    last_at=found.last_at,
                )


def _logs(manifest: Manifest) -> list[list[_Seen]]:
    """Each log's readings, oldest first."""
    every = manifest.readings()
    logs: list[list[_Seen]] = []
    for load, source in ((x, each) for x in manifest.active for each in x.sources):
        for reading in active_rows.readings_of([source], every):
            if reading.uptime:
                seen = _Seen(source, reading, reading.uptime, load.as_of)
                likeliest = sorted(logs, key=lambda x: x[-1].source.place != source.place)
                if own := next((x for x in likeliest if seen.is_same_log(x[-1])), None):
                    own.append(seen)
                else:
                    logs.append([seen])
    return logs


def _deleted(log: list[_Seen]) -> Iterator[_Found]:
    read_until = None
    for each in log:
        until = each.uptime.deleted_until
        if until and not (read_until and until <= read_until):
            what = (
                f"had lost its oldest files, up to {instant(until)}, before they were read. "
                "Read it more often, or raise its size limit"
            )
            yield _Found("skipped", what, read_until, until)
        read_until = max(each.uptime.last_at, read_until or datetime.min)


def _days_off(log: list[_Seen], as_of: datetime) -> Iterator[_Found]:
    end = min(as_of, max(each.as_of for each in log)).date()
    ran = (x for run in ranges.union(*(each.uptime.days for each in log)) for x in range(*run))
    days = [*(day for day in map(date.fromordinal, ran) if day < end), end]
    deleted = list(_deleted(log))
    for before, after in pairwise(days):
        first, last = before + _DAY, after - _DAY
        first_at, last_at = midnight(first), midnight(after) - _TICK
        # The marks of those days may have been in the deleted files.
        is_deleted = any((x.first_at or first_at) <= first_at <= x.last_at for x in deleted)
        if first <= last:
            when = f"on {first}" if first == last else f"from {first} to {last}"
            what = f"has no lines {when}" if is_deleted else f"shows no recorder running {when}"
            yield _Found("stopped", what, first_at, last_at)


def _losses(log: list[_Seen]) -> Iterator[_Found]:
    latest: dict[tuple[object, ...], Loss] = {}
    for at, each in enumerate(log):
        for loss in each.uptime.losses:
            # A silent writer may yet go on, so the last reading that has its lines decides.
            if loss.cause == "killed" and (
                any(log[x].still_has(loss.first_at) for x in range(at + 1, len(log)))
                or (each is log[-1] and each.as_of < loss.last_at)
            ):
                continue
            latest[loss.cause, loss.first_at, *loss.subjects] = loss
    for loss in latest.values():
        yield _Found(loss.cause, loss.what, loss.first_at, loss.last_at, loss.subjects)
