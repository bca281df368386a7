"""The brief log, read from where the last load stopped."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from memcensus.archive.intake import Intake
from memcensus.readers import columns
from memcensus.readers.sqlite import Database
from memcensus.sources.nox_mem import packed_log
from memcensus.sources.requests import with_request_ids

TABLE = "brief_log"
COLUMNS = ["id", "chunk_id", "scope", "agent", "served_at"]
_LABELS = ("brief_id", "agent", "scope")
_BEGINNING = -(2**63)


def _fingerprint(db: Database, row_id: int) -> str | None:
    row = db.row("select chunk_id, served_at, scope, agent from brief_log where id = ?", row_id)
    return _hashed(repr(row)) if row else None


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _count(db: Database, comparison: str, row_id: int) -> int:
    return int(db.row(f"select count(*) from brief_log where id {comparison} ?", row_id)[0])


def _serves(db: Database, intake: Intake, start: int) -> Iterator[pa.Table]:
    brief_id = "brief_id" if "brief_id" in db.columns(TABLE) else "null"
    for batch in packed_log.batches(db, start, brief_id):
        if batch.serves is None:
            yield from _row_by_row(db, intake, batch, brief_id)
        else:
            yield batch.serves


def _row_by_row(
    db: Database, intake: Intake, batch: packed_log.Batch, brief_id: str
) -> Iterator[pa.Table]:
    query = f"""
        select {", ".join(COLUMNS)}, {brief_id} as brief_id from brief_log
        where id between ? and ? order by id
    """
    for raw in db.batches(query, batch.first_id, batch.last_id):
        parsed = {
            "chunk_id": columns.required(columns.whole_numbers(raw["chunk_id"])),
            "served_at": columns.required(columns.instants(raw["served_at"])),
            **{name: columns.labels(raw[name]) for name in _LABELS},
        }
        faults = {
            row: f"{name} {reason}"
            for name, column in parsed.items()
            for row, reason in column.faults.items()
        }
        for row, reason in sorted(faults.items()):
            intake.reject("serves", f"brief_log id {raw['id'][row]}", reason)
        serves = packed_log.table(
            parsed["chunk_id"].array.cast(pa.string()),
            parsed["served_at"].array,
            columns.whole_numbers(raw["id"]).array,
            *(parsed[name].array for name in _LABELS),
        )
        yield serves.filter([row not in faults for row in range(len(serves))]) if faults else serves


def _between(db: Database, start: int, end: int) -> list[int]:
    """The count and a cheap checksum of the rows that a cursor passes over."""
    checksum = "coalesce(sum((cast(chunk_id as integer) % 1000003) * (id % 8191 + 1)), 0)"
    query = f"select count(*), {checksum} from brief_log where id >= ? and id < ?"
    return list(db.row(query, start, end))


def read(db: Database, intake: Intake) -> None:
    cursor: dict[str, Any] = intake.cursor.get(TABLE, {})
    last_seen = cursor.get("last_id", 0)
    # Format 1 kept the row itself.
    last_row = _hashed(x) if (x := cursor.get("last_row")) and x.startswith("(") else x
    continues = bool(cursor) and _fingerprint(db, last_seen) == last_row
    start, skipped, checksum, is_edited = _BEGINNING, 0, 0, False
    if continues and not intake.must_reread:
        rows, total = _between(db, _BEGINNING, cursor["resume_id"])
        # A log that was reset, restored or filled in is read whole; the archive drops duplicates.
        if rows <= cursor["rows_before"]:
            start, skipped, checksum = cursor["resume_id"], rows, total
            is_edited = rows == cursor["rows_before"] and total != cursor["checksum"]
    intake.continuity["serves"] = {}
    if cursor and not intake.must_reread:
        intake.continuity["serves"] = {
            "had": cursor["rows"],
            "skipped": skipped,
            "is_edited": is_edited,
        }

    unread = _count(db, ">=", start)
    intake.expect("serves", unread)
    resume_id = start
    for serves, resume_id in with_request_ids(_serves(db, intake, start)):  # noqa: B007
        intake.write("serves", serves)

    # nox-mem numbers rows from 1 and never prunes them, so a skipped number is a lost row.
    last_id = db.row("select max(id) from brief_log")[0] or 0
    is_complete = _count(db, ">", last_seen) == last_id - last_seen
    if cursor:
        pruned_up_to_cursor = not continues and _count(db, "<=", last_seen) == 0
        is_complete = is_complete and cursor["is_complete"] and (continues or pruned_up_to_cursor)
    intake.observe("brief", "events", is_complete=is_complete)
    passed, added = _between(db, start, resume_id)
    intake.cursor[TABLE] = {
        "resume_id": resume_id,
        "rows": skipped + unread,
        "rows_before": skipped + passed,
        "checksum": checksum + added,
        "last_id": last_id,
        "last_row": _fingerprint(db, last_id),
        "is_complete": is_complete,
    }
