"""Arrow arrays built from their buffers, and read from them.

`pa.array`, `pa.scalar` and `to_numpy` import pandas, and so does a Python or NumPy argument to a
compute function. That takes as long as reading a million rows.
"""

import itertools
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Positions = NDArray[np.int64]

TIME = pa.timestamp("us")
TEXTS = pa.list_(pa.string())
REALS = pa.list_(pa.float64())
EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def _bits(flags: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def from_numpy(values: NDArray[Any], is_valid: Mask | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    buffers = [None if is_valid is None else _bits(is_valid), data]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_list(values: Sequence[Any], to: pa.DataType) -> pa.Array:
    """Of text, naive times, int64, float64, booleans or lists of one. None is NULL."""
    is_valid = np.array([each is not None for each in values], bool)
    if to == TIME:
        ticks = [0 if each is None else (each - EPOCH) // _MICROSECOND for each in values]
        return from_numpy(np.array(ticks, np.int64), is_valid).view(TIME)
    if to not in (pa.string(), TEXTS, REALS):
        kind = {pa.int64(): np.int64, pa.float64(): np.float64, pa.bool_(): np.bool_}[to]
        filled = [0 if each is None else each for each in values]
        return from_numpy(np.array(filled, kind), is_valid)
    parts = [(x or "").encode() if to == pa.string() else (x or ()) for x in values]
    offsets = np.array([0, *itertools.accumulate(map(len, parts))], np.int32)
    buffers = [_bits(is_valid), pa.py_buffer(offsets)]
    if to != pa.string():
        entries = from_list([*itertools.chain.from_iterable(parts)], to.value_type)
        return pa.Array.from_buffers(to, len(values), buffers, children=[entries])
    return pa.Array.from_buffers(to, len(values), [*buffers, pa.py_buffer(b"".join(parts))])  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def text(value: str) -> pa.Scalar:
    return from_list([value], pa.string())[0]


def _numpy(array: pa.Array | pa.ChunkedArray, kind: type[Any]) -> NDArray[Any]:
    """A read-only view, or a copy with 0 for NULL."""
    if not len(array):
        return np.zeros(0, kind)
    array = array.cast(pa.from_numpy_dtype(kind))
    if array.null_count:
        array = array.fill_null(from_numpy(np.zeros(1, kind))[0])
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return np.frombuffer(array.buffers()[1], kind, array.offset + len(array))[array.offset :]


def mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """NULL counts as false."""
    return _numpy(flags, np.uint8).astype(bool)


def integers(array: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    """Whole numbers, or the ticks of times. NULL counts as 0."""
    return _numpy(array, np.int64)


def floats(array: pa.Array) -> NDArray[np.float64]:
    """NULL counts as 0."""
    return _numpy(array, np.float64)


def select(array: Any, where: Mask) -> Any:
    """The marked rows of an array or a table."""
    return array if where.all() else array.filter(from_numpy(where))


def spread(array: pa.Array, where: Mask) -> pa.Array:
    """The reverse of `select`, with NULL in the other rows."""
    return array if where.all() else array.take(from_numpy(np.cumsum(where) - 1, where))


def only(array: pa.Array, where: Mask) -> pa.Array:
    """With NULL in the rows that are not marked."""
    return array if where.all() else array.take(from_numpy(np.arange(len(array)), where))


def with_entries(lists: pa.Array, entries: pa.Array) -> pa.Array:
    """The lists with other entries. A list is NULL if one of its entries is."""
    lengths = integers(pc.list_value_length(lists))
    is_valid = mask(lists.is_valid())
    if entries.null_count:
        is_valid[np.repeat(np.arange(len(lists)), lengths)[mask(entries.is_null())]] = False
    offsets = from_numpy(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32))
    return only(pa.ListArray.from_arrays(offsets, entries), is_valid)
