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


def replaced_by(readings: list[Reading]) -> Ranges:
    return ranges.union(*(old for each in readings for old in each.replaces.values()))


def counted(manifest: Manifest, *, with_retracted: bool = False) -> Ranges:
    """The rows that count, and those that would if their file were not lost."""
    every = manifest.readings()
    by_load = [readings_of(load.sources, every) for load in manifest.loads]
    retracted = [at for at, load in enumerate(manifest.loads) if load.is_retracted]
    for at in [] if with_retracted else reversed(retracted):
        # A replacement stands if a later load built on it, since that would have made it too.
        replacing = [each for each in by_load[at] if each.replaces]
        later = [each for readings in by_load[at + 1 :] for each in readings] if replacing else []
        built_on = ranges.union(rows_of(later), replaced_by(later))
        by_load[at] = [each for each in replacing if ranges.common(each.rows, built_on)]
    rows: Ranges = []
    for readings in by_load:
        rows = ranges.union(ranges.minus(rows, replaced_by(readings)), rows_of(readings))
    return rows


def lost(manifest: Manifest) -> Ranges:
    return ranges.union(*(file.numbers for file in manifest.lost_files()))
