"""The gaps that a file shows of itself, for as long as no other reading fills them."""

from collections.abc import Iterator

from memcensus.archive import active_rows, ranges
from memcensus.archive.gap_detection import hull
from memcensus.archive.manifest import Gap, Manifest, Reading, Source
from memcensus.archive.ranges import Ranges


def find(manifest: Manifest, rows: Ranges) -> Iterator[Gap]:
    every = manifest.readings()
    if not any(each.gaps for each in every):
        return
    found: dict[int, tuple[int, Source, Reading]] = {}
    for load, source in ((x, each) for x in manifest.active for each in x.sources):
        for reading in active_rows.readings_of([source], every):
            if not reading.rows or ranges.overlap(reading.rows, rows):
                found.setdefault(reading.number, (load.load_id, source, reading))
    for load_id, source, reading in found.values():
        for gap in reading.gaps:
            others = [(x > load_id, y, z) for x, y, z in found.values() if y.kind == source.kind]
            if any(_fills(gap, reading, each, is_later=x) for x, _, each in others):
                continue
            # One with no start goes back to where the source's earlier files end.
            spans = filter(None, (hull([x]) for _, y, x in others if y.place == source.place))
            ends = (last for _, last in spans if gap.last_at and last < gap.last_at)
            yield gap.model_copy(update={"first_at": gap.first_at or max(ends, default=None)})


def _fills(gap: Gap, own: Reading, other: Reading, *, is_later: bool) -> bool:
    """Whether the other reading is of the same log and time. What it lacks, it declares itself."""
    span, start = hull([other]), (hull([own]) or [None])[0]
    if not span or (own.rows and not ranges.overlap(own.rows, other.rows)):
        return False
    if is_later:
        return span[0] <= max(filter(None, [start, gap.first_at or gap.last_at]))
    return bool(start and not gap.first_at and span[0] < start)
