"""Parquet files."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memcensus.core import arrays
from memcensus.errors import InputError, full_disk
from memcensus.readers import merge_keys
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Block, Blocks, Part, Row

MAGIC = b"PAR1"
# A log's rows are short.
_LOG_ROWS, _CORPUS_ROWS = 100_000, 10_000


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    if pa.types.is_float32(column.type):
        # Widened directly, 0.7 would fall just below a floor of 0.7.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if column.type in (pa.list_(pa.string_view()), pa.large_list(pa.string_view())):
        return column.cast(arrays.TEXTS)  # of which Arrow can select rows
    is_text = column.type in (pa.large_string(), pa.string_view())
    return column.cast(pa.string()) if is_text else column


def _comparable(column: pa.Array, before: int) -> pa.Array:
    """Cells that are only compared. If Python cannot hold them, no two rows count as equal."""
    try:
        if pa.types.is_temporal(column.type) and column.type.bit_width <= 64:
            return column.view(pa.int64() if column.type.bit_width == 64 else pa.int32())
        _require_readable(cells := _cells(column))
    except (pa.ArrowException, OverflowError, ValueError):
        return pa.array(np.arange(before, before + len(column)))
    return cells


def _values(column: pa.Array) -> list[object]:
    if pa.types.is_timestamp(column.type) and column.type.tz:
        # Merge keys hold the spelling of this zone.
        return [x and x.replace(tzinfo=UTC) for x in column.view(arrays.TIME).to_pylist()]
    return list(column.to_pylist(maps_as_pydicts="lossy"))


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


def _column(cells: dict[int, pa.Array], size: int, position: int) -> list[object]:
    return _values(cells.get(position, pa.nulls(size)))


def _rows(part: Part, before: int, at: Sequence[int]) -> Iterator[Row]:
    columns: list[Sequence[object]] = [[None] * len(at)] * len(part.names)
    for position, cells in part.cells.items():
        is_range = at[-1] - at[0] + 1 == len(at)
        columns[position] = _values(cells.slice(at[0], len(at)) if is_range else cells.take(at))
    for number, row in zip(at, zip(*columns, strict=True), strict=True):
        yield Row(f"row {before + number + 1}", part.names, row)


@contextmanager
def opened(file: File) -> Iterator[pq.ParquetFile]:
    """Damage that the block meets is named too."""
    with file.binary() as raw:
        stream = raw if raw.seekable() else io.BytesIO(raw.read())
        try:
            table = pq.ParquetFile(stream)
            size = unpacked_size(table)
            file.check_size(size, size)  # no ratio is too good for a column of equal values
            yield table
        except (pa.ArrowException, OSError, OverflowError) as error:
            if full_disk(error):  # the caller's write
                raise
            cause = " ".join(str(error).split())[:200]
            stream.seek(-4, io.SEEK_END)
            if stream.read(4) not in (MAGIC, b"PARE"):
                cause = "it has no footer, as if it was cut short"
            raise InputError(f"{file.path} is not a readable Parquet file: {cause}") from None


def unpacked_size(table: pq.ParquetFile) -> int:
    return sum(table.metadata.row_group(x).total_byte_size for x in range(table.num_row_groups))


def read(file: File, layout: Layout) -> Blocks:
    """Arrow unpacks the file, since DuckDB would give a duration without its unit."""
    with opened(file) as table:
        names = tuple(table.schema_arrow.names)
        layout.require(names)
        # Other columns, such as embeddings, are never unpacked.
        used = {column.position for column in layout.columns(names).values()}
        compared = {
            at
            for at, name in enumerate(names if layout.shape.reads_every_column else ())
            if at not in used and not merge_keys.is_vector(name) and names.count(name) == 1
        }
        most, before = _LOG_ROWS if file.is_log else _CORPUS_ROWS, 0
        for batch in table.iter_batches(most, columns=[names[at] for at in used | compared]):
            cells = {x: _cells(batch[names[x]]) for x in used}
            for each in cells.values():
                _require_readable(each)
            cells |= {at: _comparable(batch[names[at]], before) for at in compared}
            part = Part(names, np.arange(len(batch)), cells, partial(_column, cells, len(batch)))
            yield Block(part.at, [part].copy, partial(_rows, part, before))
            before += len(batch)
