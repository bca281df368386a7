"""The corpus. A chunk's text is hashed and measured. At most its first line is kept."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.content.vectors import Vector
from memcensus.core import arrays
from memcensus.core.sql import identifier
from memcensus.readers import columns, merge_keys, sqlite_vec, texts
from memcensus.readers.first_line import AROUND_TITLE
from memcensus.readers.sqlite import Database

TABLE = "chunks"
_VECTOR_MAP = "vec_chunk_map"
_FIELDS = {
    "source_file": ("path", columns.texts),
    "chunk_type": ("kind", columns.texts),
    "source_date": ("content_at", columns.instants),
    "created_at": ("created_at", columns.instants),
    "updated_at": ("updated_at", columns.instants),
    "access_count": ("access_count", columns.whole_numbers),
    "last_accessed_at": ("last_accessed_at", columns.instants),
    "importance": ("importance", columns.numbers),
    "pain": ("pain", columns.numbers),
    "retention_days": ("retention_days", columns.numbers),
}
COLUMNS = ["id", "chunk_text", *_FIELDS]
# The columns in which two copies of a chunk differ, and its text.
_NOT_IN_KEY = {"id", "chunk_text", "created_at", "updated_at", "access_count", "last_accessed_at"}
_BATCH_ROWS = 10_000  # rows carry their text


def read(db: Database, intake: Intake) -> None:
    intake.observe("corpus", "snapshot")
    # Each sub-search counts all it keeps, before the final cut, and the count is never reset.
    intake.observe("search", "counter", is_complete=True)
    intake.expect("items", db.row("select count(*) from chunks")[0])
    names = sorted(x for x in db.columns(TABLE) - _NOT_IN_KEY if not merge_keys.is_vector(x))
    # One cell is fetched much sooner than many.
    written = f"printf('{'%Q,' * len(names)}', {', '.join(map(identifier, names))})"
    query = f"""
        select id, cast(chunk_text as blob) as body, {written} as written, {", ".join(_FIELDS)}
        from chunks
    """
    # Arrow's share of the work needs no Python lock, so it runs while the next rows are fetched.
    with ThreadPoolExecutor(1) as worker:
        pending = worker.submit(lambda: None)
        for raw in db.batches(query, rows=_BATCH_ROWS):
            bodies = pa.array(raw["body"], pa.large_binary())
            item, is_stand_in = texts.described(bodies, with_first_lines=intake.keeps_one_liners)
            item["merge_key"] = arrays.only(_merge_keys(raw["written"]), ~is_stand_in)
            pending.result()
            pending = worker.submit(_write, raw, item, intake)
        pending.result()
    if intake.vectors and db.columns(_VECTOR_MAP) >= {"vec_rowid", "chunk_id"}:
        stored = sqlite_vec.Table(db, "vec_chunks")
        joined = f"{_VECTOR_MAP} inner join chunks on chunk_id = chunks.id order by vec_rowid"
        for row in db.rows(f"select vec_rowid, chunk_id, chunk_text from {joined}"):
            text = (row["chunk_text"] or b"").decode(errors="replace")
            intake.vectors.add(str(row["chunk_id"]), None, Vector(stored[row["vec_rowid"]], text))


def _merge_keys(rows: Sequence[bytes]) -> pa.Array:
    """A file's chunks mostly agree in all but their text, so the key leaves that to its hash."""
    keys = {row: merge_keys.of(row) for row in set(rows)}
    return pa.array(map(keys.get, rows), pa.string())


def _write(raw: dict[str, Sequence[Any]], item: dict[str, pa.Array], intake: Intake) -> None:
    ids = columns.required(columns.whole_numbers(raw["id"]))
    for reason in ids.faults.values():
        intake.reject("items", "chunks", f"id {reason}")
    item["item_id"] = ids.array.cast(pa.string())

    # A chunk with a bad value is still in the corpus; leaving it out would read as a deletion.
    unreadable: dict[int, list[str]] = defaultdict(list)
    for name, (field, convert) in _FIELDS.items():
        item[field], faults = convert(raw[name])
        for row, reason in faults.items():
            unreadable[row].append(field)
            where = f"chunks id {ids.array[row]}"
            intake.reject("items", where, f"{name} {reason}", row_kept=True)
    item["title"] = pc.replace_substring_regex(item["path"], AROUND_TITLE, "")
    if unreadable:
        fields = map(unreadable.get, range(len(ids.array)))
        item["unreadable"] = pa.array(fields, pa.list_(pa.string()))
    intake.write("items", pa.table(item).filter(ids.array.is_valid()))
