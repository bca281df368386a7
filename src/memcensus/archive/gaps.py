"""Where the archive cannot vouch for a log. Figures that reach into such a time are bounds."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from memcensus.archive import active_rows, continuity, declared_gaps, ranges, retention, uptime
from memcensus.archive.gap_detection import hull, subjects
from memcensus.archive.manifest import Gap, Load, Manifest, Reading, Source
from memcensus.archive.ranges import Ranges
from memcensus.archive.tables import SURFACE_LOGS, SURFACES


def find(manifest: Manifest, as_of: datetime) -> list[Gap]:
    rows = active_rows.counted(manifest)
    found = [
        gap
        for load in manifest.loads
        for gap in load.gaps
        if (ranges.overlap(gap.rows, rows) if gap.rows else not load.is_retracted)
    ]
    found += _lost_files(manifest, rows)
    found += _cut_files(manifest, rows)
    found += declared_gaps.find(manifest, rows)
    found += _unopened_files(manifest)
    found += _rewritten_files(manifest, rows)
    found += _retracted_from_format_1(manifest)
    found += retention.gaps(manifest)
    found += uptime.gaps(manifest, as_of)
    for surface in SURFACES:
        found += continuity.breaks(manifest, surface, rows, as_of)
    # A copy of a log counts only where the log itself is absent.
    logs = [x for x in manifest.observations() if x.evidence == "events"]
    mains = {x.subject for x in logs if not x.is_copy}
    copies = {(x.source, x.subject) for x in logs if x.is_copy and x.subject in mains}
    unique = {(x.reason, x.subject, x.first_at, x.last_at): x for x in found}
    return [gap for gap in unique.values() if (gap.source, gap.subject) not in copies]


def _for_each(readings: list[Reading], kind: str | None, **fields: object) -> Iterator[Gap]:
    for subject in dict.fromkeys(x for each in readings for x in subjects(each)):
        yield Gap.model_validate({"source": kind, "subject": subject, **fields})


def _lost_files(manifest: Manifest, rows: Ranges) -> Iterator[Gap]:
    every = manifest.readings()
    for file in (each for each in manifest.lost_files() if not each.follows_serves):
        restored = ranges.union(*(x.restored.get(file.path, []) for x in manifest.loads))
        restored = ranges.common(restored, active_rows.seen_by(manifest.active, every))
        missing = ranges.size(ranges.common(file.numbers, rows)) - ranges.size(restored)
        if missing <= 0:
            continue
        own = [x for x in every if ranges.overlap(x.rows, file.numbers)]
        named = {x for each in own for x in subjects(each)}
        surfaces = [x for x in SURFACES if x in named]
        for subject in surfaces if file.table in SURFACE_LOGS else [file.table]:
            yield Gap(
                cause="damaged",
                reason=f"The archive's file {file.path} was damaged, and {missing:,} of its rows "
                "have not been read again.",
                source=file.source,
                subject=subject,
                first_at=file.first_at,
                last_at=file.last_at,
            )


class _Found(NamedTuple):
    """A reading as one load had it, with those of its source's other files."""

    load: Load
    kind: str
    reading: Reading
    beside: list[Reading]

    @property
    def next_start(self) -> datetime | None:
        """When the file that follows it in its log begins."""
        own = hull([self.reading])
        starts = (span[0] for x in self.beside if x is not self.reading and (span := hull([x])))
        return min((start for start in starts if own and start >= own[1]), default=None)

    @property
    def is_cut(self) -> bool:
        # A half-written line is lost once the log has moved on to another file.
        return self.reading.is_cut_short or (self.reading.is_open and bool(self.next_start))

    def makes_up_for(self, cut: "_Found") -> bool:
        """Whether this is the whole of that file, or a longer export of its log."""
        own, other = self.reading, cut.reading
        if not ranges.overlap(own.rows, other.rows):
            return False
        if not (whole := hull([own])) or not (part := hull([other])):
            return False
        # A busy log is cut at every reading, each time further on.
        if self.is_cut and (self.load.load_id <= cut.load.load_id or whole[1] <= cut.load.as_of):
            return False
        has_more = ranges.minus(own.rows, other.rows) or own.name == other.name
        end = part[1] if whole[0] == part[0] else cut.next_start or part[1]
        # A file that was still being written may have grown before it was cut.
        is_final = self.load.load_id >= cut.load.load_id or self.next_start
        return bool(has_more and is_final and whole[1] >= end)


def _cut_files(manifest: Manifest, rows: Ranges) -> Iterator[Gap]:
    every, found = manifest.readings(), []
    for load, source in ((x, each) for x in manifest.active for each in x.sources):
        readings = active_rows.readings_of([source], every)
        found += [_Found(load, source.kind, each, readings) for each in readings]
    for cut in {each.reading.number: each for each in reversed(found) if each.is_cut}.values():
        span = hull([cut.reading])
        is_replaced = span and not ranges.overlap(cut.reading.rows, rows)
        if not is_replaced and not any(each.makes_up_for(cut) for each in found):
            yield from _for_each(
                cut.beside,
                cut.kind,
                cause="cut",
                reason=f"{cut.reading.name} is cut short. The rows before the cut were read.",
                first_at=span and span[1],
                last_at=cut.next_start or cut.load.as_of,
            )


def _unopened_files(manifest: Manifest) -> Iterator[Gap]:
    for source in (each for load in manifest.active[-1:] for each in load.sources):
        if source.unopened:
            reason = f"{source.unopened[0]} in {source.label} was not read, and may hold rows."
            readings = active_rows.readings_of([source], manifest.readings())
            yield from _for_each(readings, source.kind, cause="unopened", reason=reason)


def _is_other_content(old: Reading, new: Reading, seen: Ranges) -> bool:
    """Whether the two are of one time, and yet next to none of the old rows was seen again."""
    if not (before := hull([old])) or not (now := hull([new])):
        return False
    overlap = min(before[1], now[1]) - max(before[0], now[0])
    is_same_time = overlap > min(before[1] - before[0], now[1] - now[0]) / 2
    kept = ranges.size(ranges.common(old.rows, seen))
    return is_same_time and kept < min(ranges.size(old.rows), ranges.size(new.rows)) / 10


def _successive(manifest: Manifest) -> Iterator[tuple[Load, Reading, Load, Source, Reading]]:
    """Each reading, after the one before it of the same file."""
    every = manifest.readings()
    last: dict[tuple[str, str], tuple[Load, Reading]] = {}
    # Format 1 has no file names, so its loads go before each file of the first load that has.
    unnamed: list[tuple[Load, Reading]] = []
    for load in manifest.active:
        for source in load.sources:
            for new in active_rows.readings_of([source], every):
                if not source.id:
                    unnamed.append((load, new))
                    continue
                for before, old in () if new.is_numbered else unnamed:
                    if old.name == source.kind and {*subjects(old)} == {*subjects(new)}:
                        yield before, old, load, source, new
                if (earlier := last.get((source.id, new.name))) and earlier[1] is not new:
                    yield *earlier, load, source, new
                last[source.id, new.name] = load, new
        unnamed = [] if any(x.id for x in load.sources) else unnamed


def _rewritten_files(manifest: Manifest, rows: Ranges) -> Iterator[Gap]:
    every, lost = manifest.readings(), active_rows.lost(manifest)
    seen: dict[int, Ranges] = {}
    for before, old, load, source, new in _successive(manifest):
        # A log that tells of its own deletions may keep an idle writer's old lines, and no others.
        if new.follows == old.number or new.uptime:
            continue
        if not ranges.overlap(old.rows, rows) or ranges.overlap(old.rows, lost):
            continue
        if load.load_id not in seen:
            replaced = active_rows.replaced_by(load.readings)
            seen = {load.load_id: ranges.union(active_rows.seen_by([load], every), replaced)}
        if _is_other_content(old, new, seen[load.load_id]):
            first_at, last_at = hull([old, new]) or (None, None)
            yield from _for_each(
                [new],
                source.kind,
                cause="rewritten",
                reason=f"{new.name} holds other rows than load {before.load_id} read for the same "
                "time, and both count. If those were wrong, run "
                f"`memcensus retract {before.load_id}`.",
                first_at=first_at,
                last_at=last_at,
                may_overcount=True,
            )


def _retracted_from_format_1(manifest: Manifest) -> Iterator[Gap]:
    """Format 1 did not record which of a load's rows the later ones saw again."""
    every = manifest.readings()
    for load in (x for x in manifest.loads if x.is_retracted):
        for source in (x for x in load.sources if not x.id):
            own = active_rows.readings_of([source], every)
            later = [x for x in manifest.active if x.load_id > load.load_id]
            is_relied_on = any(
                line.source == source.kind and (line.skipped or (line.held and not x.sources[0].id))
                for x in later
                for line in x.ledger
                if line.table == "serves"
            )
            newer = [
                each for x in later for each in x.sources if each.id and each.kind == source.kind
            ]
            span, again = hull(own), hull(active_rows.readings_of(newer, every))
            if is_relied_on and span and not (again and again[0] <= span[0]):
                reason = (
                    f"Load {load.load_id} is retracted, and later loads may have seen its rows. "
                    "The next run reads those that the source still has."
                )
                yield from _for_each(
                    own,
                    source.kind,
                    cause="retracted",
                    reason=reason,
                    first_at=span[0],
                    last_at=span[1],
                )
