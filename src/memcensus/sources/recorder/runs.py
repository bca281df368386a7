"""When the recorder ran, and what it lost. A run is its life in one process."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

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
    kind: str
    reason: str
    events: int
    first_at: datetime
    last_at: datetime


class _Run(BaseModel):
    first_at: datetime
    last_at: datetime
    is_closed: bool = False
    days: set[date] = set()
    # The latest hour in which it has a line.
    hour: datetime | None = None
    drops: set[_Drop] = set()


class Runs:
    def __init__(self, saved: Mapping[str, object]) -> None:
        self._runs = {name: _Run.model_validate(each) for name, each in saved.items()}
        self._hours = {(name, each.hour) for name, each in self._runs.items()}

    def saved(self) -> dict[str, object]:
        found = {name: each.model_dump(mode="json") for name, each in self._runs.items()}
        return {name: x | {y: sorted(x[y]) for y in ("days", "drops")} for name, x in found.items()}

    def begin(self, name: str, at: datetime) -> _Run:
        if not (run := self._runs.get(name)):
            run = self._runs[name] = _Run(first_at=at, last_at=at)
        if at > run.last_at:
            run.last_at = at
        elif at < run.first_at:
            run.first_at = at
        run.days.add(at.date())
        return run

    def mark(self, name: str, at: datetime, *, is_last: bool) -> bool:
        """Note a line, and say whether it is the run's first in its hour."""
        run, hour = self.begin(name, at), at.replace(minute=0, second=0, microsecond=0)
        if is_last:
            run.is_closed = True
        if is_new := (name, hour) not in self._hours:
            self._hours.add((name, hour))
            run.hour = max(hour, run.hour or hour)
        return is_new

    def add_drop(self, run: str, at: datetime, line: Fields) -> None:
        kind, reason = line.require(values.text, "of"), line.require(values.text, "reason")
        count, until = (
            line.require(values.whole_number, "count"),
            line.require(values.instant, "until"),
        )
        if kind in _SUBJECTS:
            self._runs[run].drops.add(_Drop(kind, reason, count, at, until))

    def uptime(self, deleted_until: datetime | None) -> Uptime:
        runs = self._runs.values()
        return Uptime(
            first_at=min(x.first_at for x in runs),
            last_at=max(x.last_at for x in runs),
            days=sorted({day for x in runs for day in x.days}),
            deleted_until=deleted_until,
            losses=[*self._dropped(), *self._killed()],
        )

    def _dropped(self) -> Iterator[Loss]:
        by_day = defaultdict(list)
        for drop in sorted(x for run in self._runs.values() for x in run.drops):
            by_day[drop.kind, drop.first_at.date()].append(drop)
        for (kind, _), drops in by_day.items():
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
        for at in (x.last_at for x in self._runs.values() if not x.is_closed):
            yield Loss(
                cause="killed",
                what=f"may lack the last reads of a process that fell silent at {instant(at)}: it "
                "was killed, or could not write. Call memcensus_recorder.close() at shutdown",
                subjects=[x for each in _SUBJECTS.values() for x in each],
                first_at=at,
                last_at=at + _LONGEST_SILENCE,
            )
