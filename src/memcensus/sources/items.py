"""The corpus from anyone's table. Of an item's text, at most the first line is kept."""

from datetime import datetime

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.jsonl import add_row
from memcensus.readers.tables.reader import HINTS, KEYS, ParsedRow, TableReader
from memcensus.readers.tables.shapes import ITEMS

# Stands in for the time of a deletion that has none. `unreadable` then names deleted_at.
LONG_AGO = datetime(1970, 1, 1)
_COLUMNS = {
    "owner": "owner_id",
    "superseded_by": "superseded_by_id",
    "supersedes": "supersedes_ids",
}
# With one of these columns, no marked item is a measured zero.
_MARKS = {
    "supersession": {"superseded_by", "supersedes"},
    "expiry": {"expires_at"},
    "tombstones": {"deleted_at", "is_deleted"},
}


def archived(record: ParsedRow, unreadable: list[str]) -> ParsedRow:
    """A row's fields as the archive's columns."""
    record = record.pop("content", {}) | {_COLUMNS.get(x, x): each for x, each in record.items()}
    is_deleted = record.pop("is_deleted", None)
    if is_deleted is False:
        record.pop("deleted_at", None)
    elif (is_deleted or "deleted_at" in unreadable) and "deleted_at" not in record:
        record["deleted_at"] = record.get("updated_at") or record.get("created_at") or LONG_AGO
        unreadable = [*dict.fromkeys([*unreadable, "deleted_at"])]
    return record | {"unreadable": unreadable or None}


def observe(
    intake: Intake, fields_seen: set[str], *, counts_all: bool = False, is_copy: bool = False
) -> None:
    """Declare what a corpus with these fields can show."""
    intake.observe("corpus", "snapshot", is_copy=is_copy)
    for evidence, fields in _MARKS.items():
        if fields & fields_seen:
            intake.observe("corpus", evidence)
    if "access_count" in fields_seen:
        intake.observe("search", "counter", is_complete=counts_all)


def read(spec: SourceSpec, intake: Intake) -> None:
    table = TableReader(spec, intake, ITEMS)
    seen: set[str] = set()
    for record in table.records():
        # Only a table with no id column at all knows its items by something else.
        key = next(name for name in ITEMS.needs[0] if name in table.fields_seen)
        if key not in record:
            table.reject(f"{table.columns[key].name if key in table.columns else key} is missing")
        elif record[key] in seen:
            table.reject(f"repeats the id {record[key]!r:.80}; the first row with it is kept")
        else:
            seen.add(record[key])
            table.keep()
            add_row(
                intake, "items", **archived(record | {"item_id": record[key]}, [*table.unreadable])
            )
    observe(intake, table.fields_seen, counts_all=spec.complete)


SOURCE = SourceKind(
    read,
    keys=(*KEYS, "complete"),
    hints=HINTS | {"complete: true": "if access_count counts every return, for good"},
    reads="files",
    capabilities=(Capability.HAS_CORPUS,),
)
