"""The brief log a column at a time.

Making a Python object of every value is most of the cost of reading a long log. So SQLite joins
a batch's values into one text per column, and Arrow splits that. A batch that is not plain in
every value is left to the reader that names each fault.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import BATCH_ROWS
from memcensus.readers import columns
from memcensus.readers.sqlite import Database

_SEPARATOR = "\x1f"
_LAST_ID = 2**63 - 1
_AFTER_ALL = b"\xff"  # SQLite sorts a blob after any number or text


class Batch(NamedTuple):
    first_id: int
    last_id: int | bytes
    # None where the rows have to be read one by one.
    serves: pa.Table | None


def batches(db: Database, start: int, request_id: str) -> Iterator[Batch]:
    """The rows from id `start` on. `request_id` is the SQL for that column."""
    key = "select group_concat(name || ' ' || type) from pragma_table_info('brief_log') where pk"
    if (db.row(key)[0] or b"").lower() != b"id integer":  # else each batch would scan the table
        yield Batch(start, _AFTER_ALL, None)
        return
    names = ("id", "chunk_id", "served_at", request_id, "agent", "scope")
    joined = (f"group_concat(ifnull({name}, ''), ?3)" for name in names)
    query = f"select count(*), {', '.join(joined)} from brief_log where id between ?1 and ?2"

    def fetch(first: int) -> tuple[int, Any]:
        end = "select id from brief_log where id >= ? order by id limit 1 offset ?"
        (last,) = db.row(end, first, BATCH_ROWS - 1) or (_LAST_ID,)
        return last, db.row(query, first, last, _SEPARATOR)

    # SQLite works without Python's lock, so it can be one batch ahead.
    with ThreadPoolExecutor(1) as worker:
        pending = worker.submit(fetch, start)
        while True:
            last, (rows, *texts) = pending.result()
            if last < _LAST_ID:
                pending = worker.submit(fetch, last + 1)
            if rows:
                yield Batch(start, last, _unpacked(rows, texts))
            if last == _LAST_ID:
                return
            start = last + 1


def _unpacked(rows: int, texts: list[bytes | None]) -> pa.Table | None:
    parts = [
        pc.split_pattern(pa.array([text], pa.binary()), _SEPARATOR).flatten() for text in texts
    ]
    if any(len(part) != rows for part in parts):  # a value holds the separator
        return None
    try:
        row_id, item_id, served_at, *labels = (part.cast(pa.string()) for part in parts)
        log_order = row_id.cast(pa.int64())
        is_plain = item_id.cast(pa.int64()).cast(pa.string()).equals(item_id)
    except pa.ArrowInvalid:
        return None
    # SQLite does not promise the order in which it joins values.
    in_order = pc.all(pc.less(log_order[:-1], log_order[1:]), min_count=0).as_py()
    instants = columns.plain_instants(served_at)
    if not (is_plain and in_order) or instants is None:
        return None
    return table(item_id, instants, log_order, *map(columns.without_empty, labels))


def table(*arrays: pa.Array) -> pa.Table:
    names = ["item_id", "served_at", "log_order", "request_id", "agent", "scope"]
    return pa.table(arrays, names).append_column("surface", pa.repeat("brief", len(arrays[0])))
