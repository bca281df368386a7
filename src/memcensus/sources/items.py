"""The corpus from anyone's table. Of an item's text, at most the first line is kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.core.arrays import Mask
from memcensus.errors import InputError
from memcensus.readers import merge_keys
from memcensus.readers.json_values import Fault
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.layout import Column, column_key
from memcensus.readers.tables.reader import HINTS, KEYS, ParsedRow, TableReader
from memcensus.readers.tables.rows import Part, Row
from memcensus.readers.tables.shapes import ITEMS
from memcensus.readers.values import Unreadable
from memcensus.sources import item_rows
from memcensus.sources.item_rows import RETIRING

# With one of these columns, no marked item is a measured zero.
_MARKS = {
    "supersession": {"superseded_by", "supersedes"},
    "expiry": {"expires_at"},
    "tombstones": {"deleted_at", "is_deleted"},
}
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


class _Roles(NamedTuple):
    declared: int
    # The positions of what the application wrote, and a hash of their names.
    written: list[int]
    header: str
    has_id: bool

    def merge_key(self, item_id: str, written: Sequence[Any]) -> str:
        meaning = (merge_keys.id_meaning if self.has_id else merge_keys.key_meaning)(item_id)
        return merge_keys.of(self.header, meaning, [*written])


class _Items(Batches):
    """Of the rows with one id, the first is kept."""

    def __init__(self, reader: TableReader) -> None:
        super().__init__(reader, added=item_rows.ADDED)
        self._place = place(reader.spec, reader.intake)
        self._roles = lru_cache(1000)(self._find_roles)
        self._seen: set[str] = set()

    def _completed(self, record: ParsedRow) -> ParsedRow | None:
        reader = self._reader
        # Only a table with no id column at all knows its items by something else.
        key = next(name for name in ITEMS.needs[0] if name in reader.fields_seen)
        if key not in record:
            name = reader.columns[key].name if key in reader.columns else key
            reader.reject(f"{name} is missing")
            return None
        if (item_id := record[key]) in self._seen:
            reader.reject(f"repeats the id {item_id!r:.80}; the first row with it is kept")
            return None
        self._seen.add(item_id)
        roles, cells = self._roles(reader.row.names), reader.row.cells
        return record | {
            "item_id": item_id,
            "merge_key": roles.merge_key(item_id, [cells[at] for at in roles.written]),
            "declared": roles.declared,
            "unreadable": [*reader.unreadable] or None,
        }

    def _complete(self, part: Part, found: dict[str, pa.Array]) -> Mask:
        roles, ids = self._roles(part.names), found["item_id"].to_pylist()
        rows = zip(ids, *map(part.values, roles.written), strict=True)
        keys = [item_id and roles.merge_key(item_id, written) for item_id, *written in rows]
        found["merge_key"] = pa.array(keys, pa.string())
        found["declared"] = pa.repeat(roles.declared, len(ids))
        return np.array([x is not None for x in ids], bool)

    def _unrivalled(self, rows: pa.Table, others: Iterable[Row | Fault | None]) -> Mask:
        ids = rows["item_id"].to_pylist()
        times = Counter([*ids, *(self._id_of(x) for x in others if isinstance(x, Row))])
        is_new = [times[x] == 1 and x not in self._seen for x in ids]
        self._seen.update(compress(ids, is_new))
        return np.array(is_new, bool)

    def _id_of(self, row: Row) -> str | None:
        with suppress(KeyError, Unreadable, InputError):
            column = self._reader.columns_of(row.names)["item_id"]
            return str(self._reader.read_ahead(column)(row.cells[column.position]))
        return None

    def _find_roles(self, names: tuple[str, ...]) -> _Roles:
        columns = self._reader.columns_of(names).values()
        declared = {x.field.name for x in columns if x.is_mapped}
        declared |= {x.field.name for x in columns if x.is_declared and x.field.name in RETIRING}
        free = {x.position for x in columns} - {x.position for x in columns if not _may_differ(x)}
        written = sorted(
            (at for at, x in enumerate(names) if at not in free and not merge_keys.is_vector(x)),
            key=names.__getitem__,
        )
        header = merge_keys.of(self._place, [names[at] for at in written])
        return _Roles(item_rows.declaring(declared), written, header, any(map(_is_id, columns)))


def read(spec: SourceSpec, intake: Intake) -> None:
    reader = TableReader(spec, intake, ITEMS)
    for rows in _Items(reader):
        vectors = [
            [Vector(x.values.to_numpy(zero_copy_only=False))] if x.is_valid else []
            for x in (rows["vector"] if rows["vector"].null_count < len(rows) else ())
        ]
        item_rows.Batch(item_rows.archived(rows, intake), vectors).add_to(intake)
    observe(intake, reader.fields_seen, counts_all=spec.complete)


SOURCE = SourceKind(
    read,
    keys=(*KEYS, "complete"),
    hints=HINTS | {"complete: true": "if access_count counts every return, for good"},
    reads="files",
    capabilities=(Capability.HAS_CORPUS, Capability.GUESSES_MARKS),
)
