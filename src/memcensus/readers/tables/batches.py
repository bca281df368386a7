"""A table's rows as Arrow tables, in the file's order.

A block is converted by column. A row with a cell that is refused there is read alone by
`TableReader.record`, so only that method rejects, defers or stops the run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa

from memcensus.core import arrays
from memcensus.core.arrays import Mask, Positions
from memcensus.readers.json_values import Fault
from memcensus.readers.tables import casts, scores
from memcensus.readers.tables.layout import Column
from memcensus.readers.tables.reader import ParsedRow, TableReader
from memcensus.readers.tables.rows import Block, Part, Row, one_by_one
from memcensus.readers.values import Unreadable

# What stands in for a missing value, given the row's columns. With None, the row is rejected.
Default = Callable[[dict[str, Column]], str | None]

_RECORDS_AT_ONCE = 20_000


def _expecting(read: casts.Read, *, is_list: bool) -> casts.Read:
    def checked(value: Any) -> Any:
        if isinstance(found := read(value), list) != is_list and found is not None:
            raise Unreadable("has another form")
        return found

    return checked


class Batches:
    """Each table has a column for every field. A row's list of ids is in `item_ids`, whichever
    column held it, and `item_id` is then to be ignored."""

    def __init__(
        self,
        reader: TableReader,
        defaults: dict[str, Default] | None = None,
        table_of_lists: str | None = None,
        added: Mapping[str, pa.DataType] = {},
    ) -> None:
        """From the first list that is kept, rejected rows count under `table_of_lists`.

        `added` are the columns that a subclass fills.
        """
        self._reader = reader
        self._defaults = defaults or {}
        self._table_of_lists = table_of_lists or reader.table
        fields = [*reader.layout.shape.fields, *[scores.IN_ENTRIES] * reader.has_scores]
        types = casts.types_of(fields)
        self._schema = pa.schema(dict.fromkeys(self._defaults, pa.string()) | types | {**added})

    def __iter__(self) -> Iterator[pa.Table]:
        scan = self._reader.scan_unread if self._reader.layout.shape.is_log else self._reader.scan
        for is_block, found in groupby(scan(), lambda x: isinstance(x, Block)):
            if is_block:
                yield from filter(None, chain.from_iterable(map(self._of_block, found)))
            else:
                yield from self._of_rows(one_by_one(found))

    def _of_rows(self, rows: Iterator[Row | Fault]) -> Iterator[pa.Table]:
        records = (x for x in map(self._record, rows) if x is not None)
        while held := list(islice(records, _RECORDS_AT_ONCE)):
            yield pa.Table.from_pylist(held, self._schema)

    def _record(self, row: Row | Fault | None) -> ParsedRow | None:
        reader = self._reader
        if row is None or (record := reader.record(row)) is None:
            return None
        if (record := self._completed(record)) is not None:
            reader.keep()
        return record

    def _completed(self, record: ParsedRow) -> ParsedRow | None:
        """A row that was read alone. None if it is rejected after all."""
        reader = self._reader
        for name, default in self._defaults.items():
            if name not in record:
                record[name] = default(reader.columns)
                if record[name] is None:
                    reader.reject(f"{name} is missing; set {name} on the source for such rows")
                    return None
        if isinstance(record.get("item_id"), list):
            record.setdefault("item_ids", record.pop("item_id"))
        if "item_ids" in record:
            reader.table = self._table_of_lists
        return record

    def _of_block(self, block: Any) -> Iterator[pa.Table]:
        reader, parts = self._reader, block.parts()
        # A field that is new bears on how the rows after it are read.
        new = [x.at[0] for x in parts if len(x.at) and not reader.known_columns(x.names)]
        is_early = block.at <= max(new, default=-1)
        yield from self._of_rows(one_by_one([block._replace(at=block.at[is_early])]))
        left = block.at[~is_early]
        tables, order = [], [left[:0]]
        first_list = np.inf
        for part in parts:
            if columns := reader.known_columns(part.names):
                table, is_settled = self._of_part(part, columns)
                is_settled &= part.at > max(new, default=-1)
                tables.append(arrays.select(table, is_settled))
                order.append(part.at[is_settled])
                if "item_ids" in table.column_names:
                    is_list = is_settled & arrays.mask(table["item_ids"].is_valid())
                    first_list = min([first_list, *part.at[is_list][:1]])
        if len(settled := np.concatenate(order)):
            table, others = pa.concat_tables(tables), one_by_one([_without(block, left, settled)])
            is_kept = self._unrivalled(table, others)
            tables, order = [arrays.select(table, is_kept)], [settled[is_kept]]
        alone = _without(block, left, np.concatenate(order)).at.tolist()
        records = {}
        for at, row in zip(alone, block.rows(alone) if alone else (), strict=True):
            if at > first_list:
                reader.table = self._table_of_lists
            if (record := self._record(row)) is not None:
                records[at] = record
        if first_list < np.inf:
            reader.table = self._table_of_lists
        if records:
            tables.append(pa.Table.from_pylist([*records.values()], self._schema))
            order.append(np.array([*records]))
        if tables:
            yield _sorted(pa.concat_tables(tables), np.concatenate(order))

    def _of_part(self, part: Part, columns: dict[str, Column]) -> tuple[pa.Table, Mask]:
        """Its rows, and which of them need not be read alone."""
        size = len(part.at)
        found = {x.name: pa.nulls(size, x.type) for x in self._schema}
        is_settled = np.ones(size, bool)
        # Where a row has both columns of ids, the plural one counts.
        for column in sorted(columns.values(), key=lambda x: x.field.type == "id_or_ids"):
            for name, cast, failed in self._converted(part, column, columns.get("date")):
                found[name] = arrays.either(found[name], cast)
                is_settled &= ~failed
        is_settled &= self._complete(part, found)
        for group in self._reader.row_needs:
            filled = [arrays.mask(found[x].is_valid()) for x in group if x in found]
            is_settled &= np.any(filled, axis=0)
        return pa.table(found, self._schema), is_settled & ~scores.have_misfits(found, size)

    def _complete(self, part: Part, found: dict[str, pa.Array]) -> Mask:
        """As `_completed`, in place, of a part's columns. Gives the rows that it could complete."""
        is_whole = np.ones(len(part.at), bool)
        for name, default in self._defaults.items():
            if (value := default(self._reader.columns_of(part.names))) is not None:
                found[name] = arrays.either(found[name], pa.repeat(value, len(part.at)))
            is_whole &= arrays.mask(found[name].is_valid())
        return is_whole

    def _unrivalled(self, rows: pa.Table, others: Iterable[Row | Fault | None]) -> Mask:
        """Those of a block's settled rows that no other row bears on. They are then kept."""
        return np.ones(len(rows), bool)

    def _converted(
        self, part: Part, column: Column, day: Column | None
    ) -> Iterator[tuple[str, pa.Array, Mask]]:
        field, spec, size = column.field, self._reader.spec, len(part.at)
        if field.type == "unread" or (field.type == "vector" and not self._reader.intake.vectors):
            return
        cells = casts.cells_of(part, column, day if field.type == "time" else None)
        if cells is None:
            yield field.name, pa.nulls(size, arrays.TIME), np.ones(size, bool)
            return
        read = self._reader.read_ahead(column)
        if field.type == "id_or_ids":
            if (is_list := casts.look_like_lists(cells, spec.list_separator)).any():
                lists, plural = arrays.only(cells, is_list), replace(field, type="ids")
                of_lists = column._replace(field=plural), spec, _expecting(read, is_list=True)
                yield "item_ids", *casts.converted(lists, part.is_json, *of_lists)
            cells, read = arrays.only(cells, ~is_list), _expecting(read, is_list=False)
        yield field.name, *casts.converted(cells, part.is_json, column, spec, read)


def _without(block: Block, at: Positions, settled: Positions) -> Block:
    return block._replace(at=np.setdiff1d(at, settled, assume_unique=True))


def _sorted(table: pa.Table, order: Positions) -> pa.Table:
    return table if (np.diff(order) > 0).all() else table.take(np.argsort(order))
