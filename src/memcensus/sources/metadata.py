"""The items of a store in which an application keeps keys of its own beside each one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError
from memcensus.readers import merge_keys, values
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import leave_out
from memcensus.readers.streams import File
from memcensus.readers.tables import casts, labels
from memcensus.readers.tables.reader import ParsedRow, TableReader
from memcensus.readers.tables.rows import Blocks, Row
from memcensus.readers.tables.shapes import METADATA, ONLY_IF_MAPPED
from memcensus.sources import item_rows, items

KEYS = ("columns", "date_order", "timezone", "decimal", "list_separator")
HINTS = {"columns: {kind: topic}": "your own metadata keys for owner, kind, content and others"}
_SUGGESTED_KEYS = 50
_BATCH_ROWS = 5000  # each may have vectors
_FIELDS = pa.struct({"item_id": pa.string()} | casts.types_of(METADATA.fields) | item_rows.ADDED)


class Stored(NamedTuple):
    place: str
    item_id: object
    metadata: dict[str, Any]
    # What the store itself says, by field. It counts where the metadata says nothing.
    own: dict[str, Any]
    # All that the application wrote, as the store has it.
    written: dict[str, Any]
    # Where a search finds it, and what its key says, if `written` does not have those.
    scope: tuple[str, ...] = ()
    # Spells an id in the metadata, such as that of a superseded item, as the source does.
    qualify: Callable[[str], str] = str
    vectors: Sequence[Vector] = ()


def is_read(spec: SourceSpec, collection: str, others: Collection[str]) -> bool:
    """A memory library keeps its own books, and its entities, beside the memories."""
    is_helper = collection.endswith("_entities") and collection.removesuffix("_entities") in others
    is_helper |= collection.endswith("migrations")
    return collection == spec.collection if spec.collection else not is_helper


def require_collection(spec: SourceSpec, names: Collection[str]) -> None:
    if spec.collection and spec.collection not in names:
        hint = suggestion(spec.collection, sorted({*names})) if names else "it has none"
        raise InputError(f"{spec.label} has no collection {spec.collection!r}; {hint}")


def clash(spec: SourceSpec, item_id: str, one: str, other: str) -> InputError:
    if one == other:
        return InputError(
            f"{spec.label}: the id {item_id!r:.80} is in a collection {one} of two tenants or "
            "databases. Read one of them with an items source and a query"
        )
    return InputError(
        f"{spec.label}: the id {item_id!r:.80} is in the collections {one} and {other}. On the "
        f"source, set collection: {one} to read one, or qualify_ids: true for ids like {one}/ID"
    )


def _row(stored: Stored) -> Row:
    keys = stored.metadata
    if isinstance(nested := keys.get("metadata"), dict):
        keys = nested | {name: x for name, x in keys.items() if x is not None or name not in nested}
    return Row(stored.place, tuple(keys), tuple(keys.values()))


class MetadataReader(TableReader):
    """Reads each item's keys as a table's columns, so names, `columns` and values work alike."""

    def __init__(
        self,
        spec: SourceSpec,
        intake: Intake,
        stored: Callable[[], Iterable[Stored | Fault]],
        *,
        only_if_mapped: Collection[str] = (),
    ) -> None:
        columns = dict.fromkeys([*ONLY_IF_MAPPED, *only_if_mapped]) | spec.columns
        super().__init__(spec.model_copy(update={"columns": columns}), intake, METADATA)
        self._stored = stored
        self._left_out = {field for field, key in spec.columns.items() if key is None}
        self._own_fields: set[str] = set()
        self._own_readers = {
            "content": self._converters["content"],
            "owner": labels.label,
            "superseded_by": self._converters["request"],
        }
        self._place = items.place(spec, intake)
        # A time among an application's keys may be a part of the fact, unless the config names it.
        self._bookkeeping = {spec.columns.get(field) for field in items.BOOKKEEPING}

    def batches(self, *, is_copy: bool = False) -> Iterator[item_rows.Batch]:
        """Rows for the archive, each id once. The caller adds them.

        `is_copy` marks an export, which lacks the tombstones that its store keeps.
        """
        found = self._items(is_copy)
        while held := list(islice(found, _BATCH_ROWS)):
            records, vectors = zip(*held, strict=True)
            rows = pa.Table.from_struct_array(pa.array(records, _FIELDS))
            yield item_rows.Batch(item_rows.archived(rows, self.intake), vectors)

    def add_all(self) -> None:
        for batch in self.batches():
            batch.add_to(self.intake)

    def _items(self, is_copy: bool) -> Iterator[tuple[ParsedRow, Sequence[Vector]]]:
        self.intake.expect("items", 0)
        seen: set[str] = set()
        keys: set[str] = set()
        for stored in self._stored():
            if isinstance(stored, Fault):
                self.record(stored)
                continue
            row = _row(stored)
            if len(keys) < _SUGGESTED_KEYS:
                keys.update(row.names)
            try:
                item_id = values.identifier(stored.item_id)
                if item_id in seen:
                    raise values.Unreadable(f"{item_id!r:.80} repeats; the first with it is kept")
            except values.Unreadable as error:
                leave_out(self.intake, "items", Fault(stored.place, f"the id {error}"))
                continue
            seen.add(item_id)
            record = self.record(row) or {}
            declared = {*self.layout.mapped, *self._complete(record, stored)}
            self.keep()
            own = [Vector(record.pop("vector"))] if "vector" in record else []
            record["unreadable"] = [name for name in self.unreadable if name not in record] or None
            record["item_id"], record["merge_key"] = item_id, self._merge_key(stored)
            record["declared"] = item_rows.declaring(declared)
            yield record, stored.vectors or own
        for field, key in self.layout.mapped.items():
            if seen and field not in self.fields_seen:
                hint = suggestion(key, sorted(keys)) if keys else "none has any metadata"
                raise InputError(
                    f"{self.spec.label}: no item has a key {key!r} for {field}; {hint}"
                )
        items.observe(self.intake, self.fields_seen | self._own_fields, is_copy=is_copy)

    def _merge_key(self, stored: Stored) -> str:
        written = {x: each for x, each in stored.written.items() if x not in self._bookkeeping}
        return merge_keys.of_json(self._place, stored.scope, written)

    def _complete(self, record: ParsedRow, stored: Stored) -> list[str]:
        """Add the store's own fields to the record, and name them."""
        added = []
        for field, value in stored.own.items():
            if field in self._left_out:
                continue
            self._own_fields.add(field)
            is_guess = field in item_rows.RETIRING and field not in self.layout.mapped
            if (field not in record or is_guess) and value is not None:
                try:
                    if (found := self._own_readers.get(field, values.instant)(value)) is not None:
                        record[field] = found
                        added.append(field)
                except values.Unreadable as error:
                    self.unreadable[field] = f"{field} {error}"
        if "supersedes" in record:
            record["supersedes"] = [*map(stored.qualify, record["supersedes"])]
        if "superseded_by" in record:
            record["superseded_by"] = stored.qualify(record["superseded_by"])
        return added

    def _open(self, file: File) -> Blocks:
        """For the pass that finds the order of dates, or the decimal mark."""
        yield from (_row(each) for each in self._stored() if isinstance(each, Stored))
