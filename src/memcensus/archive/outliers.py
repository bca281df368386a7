"""Finding where a system's logs begin, past the few rows with a date that cannot be right."""

from contextlib import closing
from datetime import date, timedelta
from itertools import accumulate

from memcensus.archive import active_rows, ranges
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.core import sql

# Rows are outliers if they are few, and a long silence parts them from the rest.
_SILENCE, _LONG_SILENCE = timedelta(weeks=8), timedelta(days=365)
_SHARE, _SHARE_AFTER_LONG_SILENCE = 0.02, 0.25


def first_day(archive: Archive, manifest: Manifest) -> tuple[date | None, list[tuple[date, int]]]:
    """The first day with a real event, and the days before it with their numbers of rows."""
    counting, days = active_rows.counted(manifest), []
    for table in (x for x in TABLES.values() if x.starts_history):
        listed = [file for file in manifest.files(table.name) if not file.follows_serves]
        unwanted = ranges.minus(ranges.union(*(file.numbers for file in listed)), counting)
        days.append(f"""
            select {table.time}::date as day, count(*) as rows
            from {archive.rows(table, listed, with_numbers=True)}
            where number not in ({ranges.as_sql(unwanted)}) and day is not null group by day
        """)
    with closing(sql.connect()) as db:
        query = f"select day, max(rows) from ({' union all '.join(days)}) group by day order by day"
        found: list[tuple[date, int]] = db.execute(query).fetchall()
    if limit := manifest.expired_before:
        # Only a week that begins after the limit is whole.
        found = [each for each in found if each[0] >= limit.date() + timedelta(days=6)]
    before, start = [*accumulate(rows for _, rows in found)], 0
    for at in range(1, len(found)):
        silence = found[at][0] - found[at - 1][0]
        most = _SHARE_AFTER_LONG_SILENCE if silence > _LONG_SILENCE else _SHARE
        if silence > _SILENCE and before[at - 1] <= most * before[-1]:
            start = at
    return (found[start][0] if found else None), found[:start]
