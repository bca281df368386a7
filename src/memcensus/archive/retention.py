"""Deleting the log rows that are older than the retention period.

Readings name rows by their position, so an expired row keeps its place, with nothing in it.
"""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from pathlib import Path

from memcensus.archive import ranges
from memcensus.archive.gap_detection import subjects
from memcensus.archive.manifest import Gap, Manifest
from memcensus.archive.matching import runs
from memcensus.archive.store import PARQUET, Archive
from memcensus.archive.tables import TABLES
from memcensus.core import clock, sql
from memcensus.core.sql import literal, read_parquet


def limit(manifest: Manifest, days: int | None, as_of: datetime) -> datetime | None:
    """It never goes back, and a mistyped as-of cannot move it past the clock's."""
    today = datetime.combine(min(as_of, clock.now()).date(), time())
    limits = manifest.expired_before, today - timedelta(days=days) if days else None
    return max(filter(None, limits), default=None)


def expire(archive: Archive, manifest: Manifest, before: datetime, scratch: Path) -> None:
    """List emptied copies in the manifest, for the caller to save."""
    manifest.expired_before = before
    with closing(sql.connect()) as db:
        for file in manifest.files():
            is_due = file.first_at and file.last_at and file.first_at < before
            if not is_due or not ranges.minus(file.numbers, manifest.expired):
                continue
            assert file.last_at
            rows = read_parquet(archive.paths([file]))
            is_old = f"{TABLES[file.table].time} < {literal(before)}"
            numbers = f"select 0, {file.first_row} + file_row_number from {rows} where {is_old}"
            if old := [(start, end) for _, start, end in runs(db, numbers)]:
                held = set(db.sql(f"from {rows}").columns) - {"source", "load_id"}
                emptied = ", ".join(f"if({is_old}, null, {name}) as {name}" for name in held)
                query = f"select * replace ({emptied}) from {rows}"
                db.execute(f"copy ({query}) to {literal(scratch / 'kept')} ({PARQUET})")
                archive.replace(file, scratch / "kept")
                manifest.expired = ranges.union(manifest.expired, old)
            file.first_at = min(before, file.last_at)


def gaps(manifest: Manifest) -> Iterator[Gap]:
    if not (before := manifest.expired_before):
        return
    has_lost = manifest.expired or any(load.expired_rows for load in manifest.loads)
    for subject in sorted({x for each in manifest.readings() for x in subjects(each) if has_lost}):
        yield Gap(
            cause="expired",
            reason=f"Rows from before {before:%Y-%m-%d} are deleted, by privacy.retention_days.",
            source=None,
            subject=subject,
            last_at=before - timedelta(microseconds=1),
        )
