"""The corpus from anyone's table. Of an item's text, at most the first line is kept."""

import json
from collections.abc import Callable, Collection
from datetime import datetime
from functools import cache, lru_cache

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.readers import merge_keys
from memcensus.readers.tables.layout import Column, column_key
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
# The marks on which an item may be retired, if they are no guess.
RETIRING = ("expires_at", "superseded_by", "supersedes")
# What a store keeps about an item, and in which its copies differ.
BOOKKEEPING = ("created_at", "updated_at", "access_count", "last_accessed_at")
# Names that are read as one of those, and may as well be the date of what is remembered.
_LOOSE_TIMES = {"ts", "timestamp", "date", "datetime"}


def place(spec: SourceSpec, intake: Intake) -> object:
    """What sets a file or table apart from others of its kind, which may be other tenants'."""
    if all(each is spec or each.kind != spec.kind for each in intake.beside):
        return None
    server = spec.url and spec in intake.beside and intake.beside.index(spec)
    return str(spec.path), server, spec.table, spec.query, spec.sheet


@cache
def _as_attributes(*marks: str) -> str:
    return json.dumps({"declared": marks})


def archived(
    record: ParsedRow,
    unreadable: list[str],
    *,
    declared: Collection[str],
    merge_key: Callable[[], str],
) -> ParsedRow:
    """A row's fields as the archive's columns, in place. `declared` are those that are no guess."""
    text = record.pop("content", None)
    if text and "content_hash" not in declared:
        # Such a column is often the hash of the file that a chunk came from.
        record.pop("content_hash", None)
    is_known = "content_hash" in declared and "content_hash" in record
    is_stand_in = text["is_stand_in"] if text else not is_known
    if not is_stand_in:
        record["merge_key"] = merge_key()
    if marks := [name for name in RETIRING if name in record and name in declared]:
        record["attributes"] = _as_attributes(*marks)
    for name in _COLUMNS.keys() & record.keys():
        record[_COLUMNS[name]] = record.pop(name)
    record = text | record if text else record
    record.pop("is_stand_in", None)
    if (vector := record.pop("vector", None)) is not None:
        record["vectors"] = [Vector(vector)]
    is_deleted = record.pop("is_deleted", None)
    if is_deleted is False:
        record.pop("deleted_at", None)
    elif (is_deleted or "deleted_at" in unreadable) and "deleted_at" not in record:
        record["deleted_at"] = record.get("updated_at") or record.get("created_at") or LONG_AGO
        unreadable = [*dict.fromkeys([*unreadable, "deleted_at"])]
    record["unreadable"] = unreadable or None
    return record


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


def _may_differ(column: Column) -> bool:
    is_loose = not column.is_mapped and column_key(column.name) in _LOOSE_TIMES
    return column.field.name in ("item_id", *BOOKKEEPING) and not is_loose and not column.inside


def _is_id(column: Column) -> bool:
    """As against a key, by which an application asks for a value."""
    return column.field.name == "item_id" and not column_key(column.name).endswith("key")


class _Items(TableReader):
    def __init__(self, spec: SourceSpec, intake: Intake) -> None:
        super().__init__(spec, intake, ITEMS)
        self._place = place(spec, intake)
        self._roles = lru_cache(1000)(self._find_roles)

    def item(self, record: ParsedRow) -> ParsedRow:
        """The row that was yielded last, for the archive."""
        declared, header, written, has_id = self._roles(self.row.names)

        def merge_key() -> str:
            item_id, cells = record["item_id"], self.row.cells
            meaning = (merge_keys.id_meaning if has_id else merge_keys.key_meaning)(item_id)
            return merge_keys.of(header, meaning, [cells[at] for at in written])

        return archived(record, [*self.unreadable], declared=declared, merge_key=merge_key)

    def _find_roles(self, names: tuple[str, ...]) -> tuple[set[str], str, list[int], bool]:
        """The declared fields, a hash of the header, what the application wrote, and `_is_id`."""
        columns = self.columns.values()
        declared = {x.field.name for x in columns if x.is_mapped}
        declared |= {x.field.name for x in columns if x.is_declared and x.field.name in RETIRING}
        free = {x.position for x in columns} - {x.position for x in columns if not _may_differ(x)}
        written = sorted(
            (at for at, x in enumerate(names) if at not in free and not merge_keys.is_vector(x)),
            key=names.__getitem__,
        )
        header = merge_keys.of(self._place, [names[at] for at in written])
        return declared, header, written, any(map(_is_id, columns))


def read(spec: SourceSpec, intake: Intake) -> None:
    table = _Items(spec, intake)
    seen: set[str] = set()
    key = ""
    for record in table.records():
        # Only a table with no id column at all knows its items by something else.
        if key != "item_id":
            key = next(name for name in ITEMS.needs[0] if name in table.fields_seen)
        if key not in record:
            table.reject(f"{table.columns[key].name if key in table.columns else key} is missing")
        elif record[key] in seen:
            table.reject(f"repeats the id {record[key]!r:.80}; the first row with it is kept")
        else:
            seen.add(record[key])
            table.keep()
            record["item_id"] = record[key]
            intake.expect("items", 1)
            intake.append("items", table.item(record))
    observe(intake, table.fields_seen, counts_all=spec.complete)


SOURCE = SourceKind(
    read,
    keys=(*KEYS, "complete"),
    hints=HINTS | {"complete: true": "if access_count counts every return, for good"},
    reads="files",
    capabilities=(Capability.HAS_CORPUS, Capability.GUESSES_MARKS),
)
