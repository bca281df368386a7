"""When the recorder ran, and what it lost. A run is its life in one process."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from memcensus.archive.continuity import instant
from memcensus.archive.manifest import Loss, Uptime
from memcensus.readers import values
from memcensus.readers.jsonl import Fields

# A live run writes a line every five minutes.
_LONGEST_SILENCE = timedelta(minutes=10)
_SUBJECTS = {
    "read": ["search", "searches"],
    "delivery": ["deliveries"],
    "use": ["uses"],
    "outcome": ["outcomes"],
}
_PLURALS = {"read": "reads", "delivery": "deliveries", "use": "uses", "outcome": "outcomes"}
_REASONS = {
    "disk_full": "the disk was full",
    "cannot_write": "the folder could not be written",
    "queue_full": "the disk was too slow",
    "too_large": "a result was too large for one file",
    "unknown_shape": "a result had no ids that the recorder knows how to find",
    "unknown_read": "`of` was not the result of a recorded read",
    "not_a_number": "an outcome was not a number",
    "no_conversation": "an outcome named no conversation",
}


class _Drop(NamedTuple):
    run: str
    reason: str
    events: int
    first_at: datetime
    last_at: datetime


class Runs:
    def __init__(self) -> None:
        self._first_at = datetime.max
        self._last_at: dict[str, datetime] = {}
        self._closed: set[str] = set()
        self._days: set[date] = set()
        self._hours: set[tuple[str, date, int]] = set()
        self._drops: dict[tuple[str, date], set[_Drop]] = defaultdict(set)

    def begin(self, run: str, at: datetime) -> None:
        self._first_at = min(self._first_at, at)
        self._last_at[run] = max(at, self._last_at.get(run, at))
        self._days.add(at.date())

    def mark(self, run: str, at: datetime, *, is_last: bool) -> bool:
        """Note a line, and say whether it is the run's first in its hour."""
        self.begin(run, at)
        if is_last:
            self._closed.add(run)
        hour = run, at.date(), at.hour
        is_new = hour not in self._hours
        self._hours.add(hour)
        return is_new

    def add_drop(self, run: str, at: datetime, line: Fields) -> None:
        kind, reason = line.require(values.text, "of"), line.require(values.text, "reason")
        count, until = (
            line.require(values.whole_number, "count"),
            line.require(values.instant, "until"),
        )
        if kind in _SUBJECTS:
            self._drops[kind, at.date()].add(_Drop(run, reason, count, at, until))

    def uptime(self, deleted_until: datetime | None) -> Uptime:
        return Uptime(
            first_at=self._first_at,
            last_at=max(self._last_at.values()),
            days=sorted(self._days),
            deleted_until=deleted_until,
            losses=[*self._dropped(), *self._killed()],
        )

    def _dropped(self) -> Iterator[Loss]:
        for (kind, _), drops in self._drops.items():
            counts: Counter[str] = Counter()
            for drop in drops:
                counts[drop.reason] += drop.events
            why = "; ".join(_REASONS.get(x, "the reason is unknown") for x in sorted(counts))
            first_at, total = min(x.first_at for x in drops), counts.total()
            yield Loss(
                cause="dropped",
                what=f"lacks {total:,} {kind if total == 1 else _PLURALS[kind]} that the recorder "
                f"dropped from {instant(first_at)} on: {why}",
                subjects=_SUBJECTS[kind],
                first_at=first_at,
                last_at=max(x.last_at for x in drops),
            )

    def _killed(self) -> Iterator[Loss]:
        for at in (at for run, at in self._last_at.items() if run not in self._closed):
            yield Loss(
                cause="killed",
                what=f"may lack the last reads of a process that fell silent at {instant(at)}: it "
                "was killed, or could not write. Call memcensus_recorder.close() at shutdown",
                subjects=[x for each in _SUBJECTS.values() for x in each],
                first_at=at,
                last_at=at + _LONGEST_SILENCE,
            )
