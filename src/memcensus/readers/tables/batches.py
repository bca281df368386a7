"""A log's rows as Arrow tables, in the file's order.

A block is cast by column, and the cells that the casts leave go to the parsers of single values.
A row with a cell that those refuse is read alone by `TableReader.record`, as is every row outside
a block. So only that method rejects, defers or stops the run.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import REALS, TEXTS, TIME, Mask, Positions
from memcensus.readers.columns import completed
from memcensus.readers.json_values import Fault
from memcensus.readers.tables import casts, scores, time_casts
from memcensus.readers.tables.layout import Column, Type
from memcensus.readers.tables.reader import ParsedRow, TableReader
from memcensus.readers.tables.rows import Block, Part, Row, Run
from memcensus.readers.values import Unreadable

# What stands in for a missing value, given the row's columns. With None, the row is rejected.
Default = Callable[[dict[str, Column]], str | None]

_RECORDS_AT_ONCE = 20_000
_REALS: dict[Type, int] = {"real": 1, "milliseconds": 1, "seconds": 1000}
_TYPES: dict[Type, pa.DataType] = {
    "ids": TEXTS,
    "scores": REALS,
    "entry_scores": REALS,
    "time": TIME,
    "whole": pa.int64(),
    "count": pa.int64(),
    "switch": pa.bool_(),
    "share": pa.float64(),
    "outcome": pa.float64(),
    **dict.fromkeys(_REALS, pa.float64()),
}


def _no_list(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def one(value: Any) -> Any:
        if isinstance(found := read(value), list):
            raise Unreadable("is a list")
        return found

    return one


class Batches:
    """Each table has a column for every field. A row's list of ids is in `item_ids`, whichever
    column held it, and `item_id` is then to be ignored."""

    def __init__(
        self,
        reader: TableReader,
        defaults: dict[str, Default] | None = None,
        table_of_lists: str | None = None,
    ) -> None:
        """From the first list that is kept, rejected rows count under `table_of_lists`."""
        self._reader = reader
        self._defaults = defaults or {}
        self._table_of_lists = table_of_lists or reader.table
        fields = [x for x in reader.layout.shape.fields if x.type != "unread"]
        fields += [scores.IN_ENTRIES] if reader.has_scores else []
        types = {x.name: _TYPES.get(x.type, pa.string()) for x in fields}
        self._schema = pa.schema(types | {x: pa.string() for x in self._defaults if x not in types})
        self._block: Block | None = None
        self._learnt = reader.learnt
        # The block's parts, cast. By row of the block: its row there, and whether it is a list.
        self._cast: list[pa.Table] = []
        self._size = 0
        self._row_of: Positions = np.zeros(0, np.int64)
        self._is_list: Mask = np.zeros(0, bool)
        self._unsettled: list[int] = []
        # The rows that were read alone, and the order of all: the cast rows are numbered first.
        self._records: list[ParsedRow] = []
        self._order: list[Positions | list[int]] = []

    def __iter__(self) -> Iterator[pa.Table]:
        reader = self._reader
        for found in reader.scan(in_blocks=True):
            if isinstance(found, Run):
                while found.start < found.stop:
                    if found.block is not self._block or reader.learnt != self._learnt:
                        yield from self._flush()
                        self._begin(found.block)
                    found = found._replace(start=self._read_run(found))
            else:
                self._read_alone(found)
            if len(self._records) >= _RECORDS_AT_ONCE:
                yield from self._flush()
        yield from self._flush()

    def _read_alone(self, row: Row | Fault) -> None:
        reader = self._reader
        if (record := reader.record(row)) is None:
            return
        for name, default in self._defaults.items():
            if name not in record:
                record[name] = default(reader.columns)
                if record[name] is None:
                    reader.reject(f"{name} is missing; set {name} on the source for such rows")
                    return
        reader.keep()
        if isinstance(record.get("item_id"), list):
            record.setdefault("item_ids", record.pop("item_id"))
        if "item_ids" in record:
            reader.table = self._table_of_lists
        if not self._order or not isinstance(self._order[-1], list):
            self._order.append([])
        self._order[-1].append(self._size + len(self._records))  # type: ignore[union-attr]
        self._records.append(record)

    def _read_run(self, run: Run) -> int:
        """Gives where it stopped: at the end, or after a row that puts the casts out of date."""
        first, last = (bisect_left(self._unsettled, x) for x in (run.start, run.stop))
        alone, start = self._unsettled[first:last], run.start
        for at, row in zip(alone, run.block.rows(alone) if alone else (), strict=True):
            self._keep(start, at)
            self._read_alone(row)
            start = at + 1
            if self._reader.learnt != self._learnt:
                return start
        self._keep(start, run.stop)
        return run.stop

    def _keep(self, start: int, stop: int) -> None:
        if start < stop:
            self._order.append(self._row_of[start:stop])
            if self._reader.table != self._table_of_lists and self._is_list[start:stop].any():
                self._reader.table = self._table_of_lists

    def _flush(self) -> Iterator[pa.Table]:
        if not self._order:
            return
        order, tables = np.concatenate(self._order), [*self._cast]
        if records := self._records:
            given = set().union(*records)
            columns = {
                x.name: arrays.from_list([each.get(x.name) for each in records], x.type)
                for x in self._schema
                if x.name in given
            }
            tables.append(self._table(columns, len(records)))
        self._order, self._records = [], []
        table = pa.concat_tables(tables)
        if (np.diff(order) == 1).all():
            yield table.slice(order[0], len(order))
        else:
            yield table.take(arrays.from_numpy(order))

    def _table(self, columns: dict[str, pa.Array], size: int) -> pa.Table:
        every = [
            columns[x.name] if x.name in columns else pa.nulls(size, x.type) for x in self._schema
        ]
        return pa.Table.from_arrays(every, schema=self._schema)

    def _begin(self, block: Block) -> None:
        reader = self._reader
        self._block, self._learnt = block, reader.learnt
        self._cast, self._size = [], 0
        self._row_of, self._is_list = np.full(block.size, -1), np.zeros(block.size, bool)
        for part in block.parts:
            if columns := reader.known_columns(part.names):
                table, is_settled = self._cast_part(part, columns)
                self._row_of[part.at] = np.where(is_settled, self._size + np.arange(len(table)), -1)
                if "item_ids" in table.column_names:
                    self._is_list[part.at] = arrays.mask(table["item_ids"].is_valid())
                self._cast.append(table)
                self._size += len(table)
        self._unsettled = np.flatnonzero(self._row_of < 0).tolist()

    def _cast_part(self, part: Part, columns: dict[str, Column]) -> tuple[pa.Table, Mask]:
        size = len(part.at)
        found: dict[str, pa.Array] = {}
        is_settled = np.ones(size, bool)
        for column in columns.values():
            if column.field.type != "unread":
                is_settled &= ~self._cast_column(part, column, columns.get("date"), found)
        for name, default in self._defaults.items():
            if (value := default(columns)) is not None:
                usual = pa.repeat(arrays.text(value), size)
                found[name] = casts.either(found[name], usual) if name in found else usual
        for group in (*self._reader.row_needs, *([x] for x in self._defaults)):
            has_one = np.zeros(size, bool)
            for name in found.keys() & group:
                has_one |= arrays.mask(found[name].is_valid())
            is_settled &= has_one
        return self._table(found, size), is_settled & ~scores.have_misfits(found, size)

    def _cast_column(
        self, part: Part, column: Column, day: Column | None, found: dict[str, pa.Array]
    ) -> Mask:
        """Add the column's values to `found`, and mark the rows that must be read alone."""
        cells, field, spec = part.cells[column.position], column.field, self._reader.spec
        if (inner := casts.inside(cells, column.inside)) is not None:
            cells, column = inner, column._replace(inside=())
        read = self._reader.read_ahead(column)
        in_doubt = np.zeros(len(cells), bool)
        if field.type == "time" and day:
            cells, in_doubt = time_casts.with_days(cells, part.cells[day.position])
            in_doubt |= bool(column.inside)
            cells = arrays.only(cells, ~in_doubt)
        cast = pa.nulls(len(cells), self._schema.field(field.name).type)
        if field.type == "entry_scores" and not column.inside:
            cells, cast = scores.cast_entries(cells)
        elif not column.inside:
            cast = self._quickly(cells, column, read, cast)
        if field.type == "id_or_ids":
            read = _no_list(read)
            if cast.null_count > cells.null_count and not column.inside:
                lists = casts.lists(cells, spec.list_separator, is_plural=False)
                cells = arrays.only(cells, arrays.mask(lists.is_null()))
                # Where a row has both columns, the plural one counts.
                found["item_ids"] = casts.either(found.get("item_ids", lists), lists)
        cast, failed = completed(cast, cells, read)
        found[field.name] = casts.either(cast, found[field.name]) if field.name in found else cast
        return in_doubt | failed

    def _quickly(
        self, cells: pa.Array, column: Column, read: Callable[[Any], Any], nothing: pa.Array
    ) -> pa.Array:
        kind, spec = column.field.type, self._reader.spec
        if kind in ("id", "id_or_ids", "request", "label"):
            return casts.words(cells, spec.list_separator)
        if kind == "ids":
            return casts.lists(cells, spec.list_separator, is_plural=True)
        if kind == "time":
            return time_casts.times(cells, spec.timezone)
        if kind == "scores":
            return scores.cast(cells, spec.decimal)
        if kind in _REALS or kind == "outcome":
            return casts.reals(cells, read, _REALS.get(kind, 1))
        if kind == "count" and pa.types.is_list(cells.type):
            return pc.list_value_length(cells).cast(pa.int64())
        # The other types have few distinct values.
        return nothing
