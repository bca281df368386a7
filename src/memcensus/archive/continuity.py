"""Following each log from load to load, to find where it was not read or fell silent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memcensus.archive import active_rows, ranges
from memcensus.archive.gap_detection import subjects
from memcensus.archive.manifest import FAR_AHEAD, Gap, Manifest, Reading, Source, Span
from memcensus.archive.ranges import Ranges

_MINUTE, _DAY, _WEEK = timedelta(minutes=1), timedelta(days=1), timedelta(days=7)


def instant(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def longest_pause(spans: list[Span]) -> timedelta:
    """In the last four weeks, within the files or between them."""
    longest, reached = timedelta(), None
    recent = max((each.last_at for each in spans), default=datetime.max) - 4 * _WEEK
    for span in sorted((x for x in spans if x.last_at > recent), key=lambda x: x.first_at):
        longest = max(longest, span.pause, span.first_at - (reached or span.first_at))
        reached = max(reached or span.last_at, span.last_at)
    return longest


def _span(reading: Reading, surface: str) -> Span | None:
    """When the log was alive. Sessions that go on show that it is, even with no request."""
    own, sessions = reading.spans.get(surface), reading.spans.get("sessions")
    if not (own and sessions):
        return own or sessions
    first, last = min(own.first_at, sessions.first_at), max(own.last_at, sessions.last_at)
    return Span(first_at=first, last_at=last, pause=sessions.pause)


@dataclass
class _Log:
    """One log of a surface, under whatever names it has had."""

    source: Source
    surface: str
    # The latest as-of at which it was read, and that at which its newest request was first seen.
    read_at: datetime = datetime.min
    grew_at: datetime | None = None
    readings: list[Reading] = field(default_factory=list)
    # The spans of its files, at the last load that found any and at every load.
    latest: list[Span] = field(default_factory=list)
    spans: dict[int, Span] = field(default_factory=dict)
    skips: list[Gap] = field(default_factory=list)

    def gap(self, cause: str, reason: str, first: datetime, last: datetime | None = None) -> Gap:
        return Gap(
            cause=cause,
            reason=f"{self.source.label} {reason}.",
            source=self.source.kind,
            subject=self.surface,
            first_at=first,
            last_at=last,
        )

    def read(
        self, source: Source, readings: list[Reading], as_of: datetime, beside: list[Reading]
    ) -> None:
        """`beside` has the readings of the load's other sources, which may be its older files."""
        self.source, self.read_at = source, max(self.read_at, as_of)
        found = {x.number: span for x in readings if (span := _span(x, self.surface))}
        if not source.id:
            self.grew_at = as_of
        if not (spans := list(found.values())):
            return
        first, last = min(x.first_at for x in spans), max(x.last_at for x in spans)
        older = [
            x for x in beside if self.surface in x.spans and x.spans[self.surface].last_at <= first
        ]
        first = min([first, *(x.spans[self.surface].first_at for x in older)])
        self.skips = [
            x
            for x in self.skips
            if not (x.first_at and x.last_at and first <= x.first_at and x.last_at <= last)
        ]
        is_numbered = any(x.is_numbered for x in readings + older)
        is_joined = is_numbered or active_rows.share_rows(readings + older, self.readings)
        pause = max(longest_pause(self.latest), longest_pause(spans))
        if self.grew_at and not is_joined and first - self.grew_at > pause:
            reason = (
                f"was read at {instant(self.grew_at)}, and when it was next read it began at "
                f"{instant(first)}. Keep its rows until they have been read"
            )
            self.skips.append(self.gap("skipped", reason, self.grew_at, first))
        if all(last > x.last_at for x in self.latest):
            self.grew_at = max(as_of, last)
        self.read_at = max(self.read_at, last)
        self.readings, self.latest = readings, spans
        self.spans |= found

    @property
    def last_at(self) -> datetime:
        return max((x.last_at for x in self.spans.values()), default=datetime.min)

    def is_silent_until(self, time: datetime) -> bool:
        spans = list(self.spans.values())
        if not spans:
            return False
        # Until a log has seen a weekend, its pauses do not show what is usual.
        least = _DAY if self.last_at - min(x.first_at for x in spans) >= _WEEK else _WEEK
        return time - self.last_at >= least and time - self.last_at > 2 * longest_pause(spans)

    def goes_on_in(self, other: "_Log") -> bool:
        """Each file of one log may be a source of its own."""
        if not other.latest or other.last_at < self.last_at:
            return False
        begins = min(x.first_at for x in other.latest)
        if active_rows.share_rows(self.readings, other.readings):
            return (other.last_at, other.read_at) > (self.last_at, self.read_at)
        is_next = self.last_at <= begins and self.last_at < other.last_at
        return bool(self.spans) and is_next and not self.is_silent_until(begins)

    def end(self, as_of: datetime) -> Iterator[Gap]:
        if self.read_at < as_of:
            yield self.gap(
                "removed", f"has not been read since {instant(self.read_at)}", self.read_at
            )
        elif self.is_silent_until(as_of):
            reason = f"has logged no {self.surface} since {instant(self.last_at)}"
            yield self.gap("stopped", reason, self.last_at)


def breaks(manifest: Manifest, surface: str, rows: Ranges, as_of: datetime) -> Iterator[Gap]:
    every = manifest.readings()
    counting = {x.number for x in every if not x.spans or ranges.overlap(x.rows, rows)}
    logs: dict[str, _Log] = {}
    for load in manifest.active:
        # A load that is far ahead of this audit was mistyped, and shows nothing of it.
        seen_until = manifest.seen_until(load) if load.as_of > as_of + FAR_AHEAD else load.as_of
        present: dict[str, tuple[Source, list[Reading]]] = {}
        for source in load.sources:
            readings = [x for x in active_rows.readings_of([source], every) if x.number in counting]
            own = [x for x in readings if surface in subjects(x)]
            place = source.place or source.kind
            if own or (place in logs and place not in present):
                present[place] = source, present.get(place, (source, []))[1] + own
        gone = [place for place in logs if place not in present]
        for place, (source, readings) in present.items():
            # It takes over from the logs whose rows it has. If new, then from any that is gone.
            heirs = [x for x in gone if active_rows.share_rows(readings, logs[x].readings)]
            heirs = heirs or (gone[-1:] if place not in logs else [])
            earlier = [logs.pop(x) for x in heirs]
            gone = [x for x in gone if x in logs]
            log = logs.setdefault(place, earlier[0] if earlier else _Log(source, surface))
            log.skips += [gap for x in earlier if x is not log for gap in x.skips]
            beside = [x for at, (_, own) in present.items() if at != place for x in own]
            log.read(source, readings, seen_until, beside)
        if any(source.id for source, _ in present.values()):
            # Format 1 named a log by its kind alone.
            kinds = {source.kind for source, _ in present.values()}
            logs = {x: log for x, log in logs.items() if log.source.id or x not in kinds}
    for place, log in logs.items():
        yield from log.skips
        if not any(map(log.goes_on_in, logs.values())):
            yield from log.end(as_of)
        yield from _retracted_start(manifest, place, log, rows)


def _retracted_start(manifest: Manifest, place: str, log: _Log, rows: Ranges) -> Iterator[Gap]:
    """The log's oldest rows may be in retracted loads alone."""
    begins = min((x.first_at for x in log.spans.values()), default=None)
    for load in (x for x in manifest.loads if x.is_retracted and begins):
        own = active_rows.readings_of(
            [x for x in load.sources if x.place == place], manifest.readings()
        )
        spans = [x.spans[log.surface] for x in own if log.surface in x.spans]
        # An export may have cut its times to the minute.
        if begins and spans and (first := min(x.first_at for x in spans)) < begins - _MINUTE:
            is_earlier = max(x.last_at for x in spans) < begins
            if is_earlier or ranges.overlap(active_rows.rows_of(own), rows):
                reason = f"has rows before {instant(begins)} only in retracted load {load.load_id}"
                yield log.gap("retracted", reason, first, begins)
