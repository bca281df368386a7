"""Parquet files."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.errors import InputError
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Row, Rows

_BATCH_ROWS = 10_000


def _cells(column: pa.Array) -> list[object]:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    elif pa.types.is_float32(column.type):
        # Widened directly, 0.7 would fall just below a floor of 0.7.
        column = column.cast(pa.string()).cast(pa.float64())
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def read(file: File, stream: BinaryIO, layout: Layout) -> Rows:
    try:
        table = pq.ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        file.check_size(size, size)  # no ratio is too good for a column of equal values
        names = tuple(table.schema_arrow.names)
        layout.require(names)
        # Other columns, such as embeddings, are never unpacked.
        used = {column.position for column in layout.columns(names).values()}
        number = 0
        for batch in table.iter_batches(_BATCH_ROWS, columns=[names[at] for at in used]):
            unread = [None] * len(batch)
            columns = [_cells(batch[x]) if at in used else unread for at, x in enumerate(names)]
            for cells in zip(*columns, strict=True):
                number += 1
                yield Row(f"row {number}", names, cells)
    except (pa.ArrowException, OSError, OverflowError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{file.path} is not a readable Parquet file: {cause}") from None
