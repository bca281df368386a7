"""Which of the stored log rows count. A row counts while a load that saw it does."""

from collections.abc import Iterable

from memcensus.archive import ranges
from memcensus.archive.manifest import Load, Manifest, Reading, Source
from memcensus.archive.ranges import Ranges


def readings_of(sources: Iterable[Source], every: list[Reading]) -> list[Reading]:
    return [each for source in sources for a, b in source.readings for each in every[a:b]]


def rows_of(readings: Iterable[Reading]) -> Ranges:
    return ranges.union(*(each.rows for each in readings))


def seen_by(loads: Iterable[Load], every: list[Reading]) -> Ranges:
    return rows_of(readings_of((source for load in loads for source in load.sources), every))


def counted(manifest: Manifest, *, with_retracted: bool = False) -> Ranges:
    """The rows that count, and those that would if their file were not lost."""
    every = manifest.readings()
    rows: Ranges = []
    for load in manifest.loads:
        readings = readings_of(load.sources, every)
        if load.is_retracted and not with_retracted:
            # A later load that kept the new settings would have made the same replacement.
            readings = [each for each in readings if each.replaces]
            later = [x for x in manifest.active if readings and x.load_id > load.load_id]
            kept = seen_by(later, every)
            readings = [each for each in readings if ranges.common(each.rows, kept)]
        replaced = ranges.union(*(old for each in readings for old in each.replaces.values()))
        rows = ranges.union(ranges.minus(rows, replaced), rows_of(readings))
    return rows


def lost(manifest: Manifest) -> Ranges:
    return ranges.union(*(file.numbers for file in manifest.lost_files()))
