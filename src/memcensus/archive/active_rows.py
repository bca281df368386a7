"""Which of the stored log rows count. A row counts while a load that saw it does."""

from collections.abc import Iterable, Iterator

from memcensus.archive import ranges
from memcensus.archive.manifest import Load, Manifest, Reading, Source
from memcensus.archive.ranges import Ranges


def readings_of(sources: Iterable[Source], every: list[Reading]) -> list[Reading]:
    return [each for source in sources for a, b in source.readings for each in every[a:b]]


def fullest(readings: Iterable[Reading]) -> list[Reading]:
    """Each once, without those whose rows another of them is known to have."""
    distinct = {id(each): each for each in readings}.values()
    followed = {each.follows for each in distinct}
    return [each for each in distinct if each.number not in followed]


def last_seen(by_load: Iterable[list[Reading]]) -> Iterator[list[Reading]]:
    """Of each load's readings, from the latest load back, those that no later load has in full."""
    seen: set[int | None] = set()
    for readings in by_load:
        yield [each for each in readings if each.number not in seen]
        seen.update(x for each in readings for x in (each.number, each.follows))


def rows_of(readings: Iterable[Reading]) -> Ranges:
    return ranges.union(*(each.rows for each in fullest(readings)))


def share_rows(some: list[Reading], others: list[Reading]) -> bool:
    return any(ranges.overlap(one.rows, other.rows) for one in some for other in others)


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
        by_load[at] = [each for each in replacing if ranges.overlap(each.rows, built_on)]
    by_load.reverse()
    rows: list[Ranges] = []
    replaced: Ranges = []
    for readings, unseen in zip(by_load, last_seen(by_load), strict=True):
        rows += [ranges.minus(each.rows, replaced) for each in unseen]
        if any(each.replaces for each in readings):
            replaced = ranges.union(replaced, replaced_by(readings))
    return ranges.union(*rows)


def lost(manifest: Manifest) -> Ranges:
    return ranges.union(*(file.numbers for file in manifest.lost_files()))
