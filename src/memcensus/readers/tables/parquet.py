"""Parquet files."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memcensus.core import arrays
from memcensus.errors import InputError, full_disk
from memcensus.readers import merge_keys
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Block, Part, Row, Run, Runs, worth_a_block

_BATCH_ROWS = 10_000
# Blocks are of logs, whose rows are short.
_BLOCK_ROWS = 50_000
_CONVERTED_ROWS = 1000


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    if pa.types.is_float32(column.type):
        # Widened directly, 0.7 would fall just below a floor of 0.7.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    is_text = column.type in (pa.large_string(), pa.string_view())
    return column.cast(pa.string()) if is_text else column


def _comparable(column: pa.Array, before: int) -> pa.Array:
    """Cells that are only compared. If Python cannot hold them, no two rows count as equal."""
    try:
        if pa.types.is_temporal(column.type) and column.type.bit_width <= 64:
            return column.view(pa.int64() if column.type.bit_width == 64 else pa.int32())
        _require_readable(cells := _cells(column))
    except (pa.ArrowException, OverflowError, ValueError):
        return arrays.from_numpy(np.arange(before, before + len(column)))
    return cells


def _values(column: pa.Array) -> list[object]:
    if pa.types.is_timestamp(column.type) and column.type.tz:
        # For a time with a zone, Arrow would import pandas.
        return [x and x.replace(tzinfo=UTC) for x in column.view(arrays.TIME).to_pylist()]
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def _can_select(column: pa.Array) -> bool:
    try:
        column.take(arrays.from_numpy(np.zeros(1, np.int64)))
    except pa.ArrowNotImplementedError:  # as for a list of string views
        return False
    return True


def _require_readable(column: pa.Array) -> None:
    """Raise now what making Python values of these cells would raise later."""
    kind = column.type
    if pa.types.is_temporal(kind) and not pa.types.is_duration(kind):
        for end in pc.min_max(column).values():
            _values(pa.repeat(end, 1))
    elif kind in (pa.string(), arrays.TEXTS, pa.list_(pa.int64())):
        column.validate(full=True)
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()):
        _values(column)


def _rows(part: Part, before: int, at: Sequence[int]) -> Iterator[Row]:
    for start in range(0, len(at), _CONVERTED_ROWS):
        numbers = at[start : start + _CONVERTED_ROWS]
        wanted = arrays.from_numpy(np.array(numbers, np.int64))
        columns: list[Sequence[object]] = [[None] * len(numbers)] * len(part.names)
        for position, cells in part.cells.items():
            is_range = numbers[-1] - numbers[0] + 1 == len(numbers)
            taken = cells.slice(numbers[0], len(numbers)) if is_range else cells.take(wanted)
            columns[position] = _values(taken)
        for number, row in zip(numbers, zip(*columns, strict=True), strict=True):
            yield Row(f"row {before + number + 1}", part.names, row)


def _lacks_its_end(stream: BinaryIO) -> bool:
    stream.seek(-4, io.SEEK_END)
    return stream.read(4) not in (b"PAR1", b"PARE")


@contextmanager
def naming_damage(file: File, stream: BinaryIO) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, OverflowError) as error:
        if full_disk(error):  # the caller's write
            raise
        cause = " ".join(str(error).split())[:200]
        if _lacks_its_end(stream):
            cause = "it has no footer, as if it was cut short"
        raise InputError(f"{file.path} is not a readable Parquet file: {cause}") from None


def read(file: File, stream: BinaryIO, layout: Layout, *, in_blocks: bool = False) -> Runs:
    with naming_damage(file, stream):
        table = pq.ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        file.check_size(size, size)  # no ratio is too good for a column of equal values
        names = tuple(table.schema_arrow.names)
        layout.require(names)
        # Other columns, such as embeddings, are never unpacked.
        used = {column.position for column in layout.columns(names).values()}
        compared = {
            at
            for at, name in enumerate(names if layout.shape.reads_every_column else ())
            if at not in used and not merge_keys.is_vector(name) and names.count(name) == 1
        }
        most = _BLOCK_ROWS if in_blocks else _BATCH_ROWS
        before = 0
        for batch in table.iter_batches(most, columns=[names[at] for at in used | compared]):
            size = len(batch)
            part = Part(names, np.arange(size), {at: _cells(batch[names[at]]) for at in used})
            part.cells.update({at: _comparable(batch[names[at]], before) for at in compared})
            if in_blocks and worth_a_block(size) and all(map(_can_select, part.cells.values())):
                for cells in part.cells.values():
                    _require_readable(cells)
                yield Run(Block(size, [part], partial(_rows, part, before)), 0, size)
            else:
                yield from _rows(part, before, range(size))
            before += size
