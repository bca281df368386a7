"""The snapshots that replay may use, and their rows."""

from bisect import bisect_left
from datetime import datetime

import pyarrow as pa

from memcensus.core import sql
from memcensus.core.sql import Connection

_BATCH = 200_000
_NUMBERS = """kind, importance, pain, access_count, retention_days, dated_at, created_at,
    updated_at, last_accessed_at, is_last_access_unreadable"""
# Items created since the snapshot are taken from the next one, as they could be served.
# Most items never change, so only those that did are grouped.
_ROWS = """
    with changed as (
        select item_id,
            coalesce(max(snapshot_id) filter (snapshot_id <= {own}), max(snapshot_id)) as version
        from stg_item_changes
        semi join (select item_id from stg_item_changes where snapshot_id > {first}) using (item_id)
        where snapshot_id <= {next} group by item_id
    ),
    rows as (
        select changes.* from stg_item_changes as changes left join changed using (item_id)
        where snapshot_id = coalesce(version, {first}) and change <> 'removed'
            and coalesce(deleted_at > timestamp {as_of}, true)
    )
"""


class Snapshots:
    def __init__(self, db: Connection) -> None:
        self._db = db
        # None later than the run's own, so that a rerun gives the same figures.
        self._taken: list[tuple[int, datetime]] = db.execute("""
            select arg_max(loads.load_id, (loads.load_id = snapshot_id, loads.load_id)), loads.as_of
            from audit.loads as loads, audit.run as run
            where snapshot_items is not null and loads.as_of <= snapshot_as_of
                and loads.load_id <= snapshot_id
            group by loads.as_of order by loads.as_of
        """).fetchall()
        self.newest = max(load_id for load_id, _ in self._taken)
        ((self._first,),) = db.execute("select min(snapshot_id) from stg_item_changes").fetchall()

    def nearest(self, at: datetime) -> int:
        after = bisect_left(self._taken, at, key=lambda each: each[1])
        around = self._taken[max(0, after - 1) : after + 1]
        return min(reversed(around), key=lambda each: abs(each[1] - at))[0]

    def items_ever_added(self) -> int:
        added = f"stg_item_changes where change = 'added' and snapshot_id <= {self.newest}"
        return sql.count(self._db, added)

    def number(self, held: pa.Table | None, *relations: str) -> None:
        """Make replay_ids: one numbering for all snapshots, in the system's order of ids."""
        if held is not None:
            self._db.register("replay_held", held)
            relations += ("replay_held",)
        ids = " union ".join(f"select item_id from {each}" for each in relations)
        self._db.execute(f"""
            create or replace temp table replay_ids as
            select item_id,
                row_number() over (order by try_cast(item_id as hugeint), item_id) - 1 as item
            from (select distinct item_id from ({ids}))
        """)

    def numbered(self, snapshot_id: int) -> pa.Table:
        """A row for each of replay_ids, in their order."""
        query = f"""{self._rows(snapshot_id)}
            select path, title, one_liner, {_NUMBERS}, rows.item_id is not null as is_present
            from replay_ids left join rows using (item_id) order by item
        """
        return self._db.sql(query).to_arrow_table()

    def batches(self, snapshot_id: int) -> pa.RecordBatchReader:
        """Every item, without its text. The connection is busy until the reader is closed."""
        query = f"""{self._rows(snapshot_id)}
            select item_id, path, {_NUMBERS},
                try_cast(try_cast(item_id as hugeint) as decimal(38, 0)) as number,
                null::varchar as title, null::varchar as one_liner, true as is_present
            from rows
        """
        return self._db.sql(query).to_arrow_reader(_BATCH)

    def _rows(self, snapshot_id: int) -> str:
        at = [load_id for load_id, _ in self._taken].index(snapshot_id)
        later = self._taken[min(at + 1, len(self._taken) - 1)][0]
        return _ROWS.format(
            own=snapshot_id,
            next=max(snapshot_id, later),
            first=self._first or 0,
            as_of=sql.literal(self._taken[at][1]),
        )
