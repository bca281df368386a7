"""Arrow arrays, selected and spread by NumPy masks."""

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


def mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """NULL counts as false."""
    return np.array(flags.fill_null(False) if flags.null_count else flags, bool)


def integers(array: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    """Whole numbers, or the ticks of times. NULL counts as 0."""
    array = array.cast(pa.int64())
    return np.asarray(array.fill_null(0) if array.null_count else array)


def lengths(lists: pa.Array | pa.ChunkedArray) -> Positions:
    return integers(pc.list_value_length(lists))


def select(array: Any, where: Mask) -> Any:
    """The marked rows of an array or a table."""
    return array if where.all() else array.filter(where)


def spread(array: pa.Array, where: Mask) -> pa.Array:
    """The reverse of `select`, with NULL in the other rows."""
    if not where.any():
        return pa.nulls(len(where), array.type)
    return array if where.all() else array.take(pa.array(np.cumsum(where) - 1, mask=~where))


def either(first: pa.Array, second: pa.Array) -> pa.Array:
    """As `coalesce`, with no copy where one is all NULL."""
    if first.null_count == len(first):
        return second
    return first if second.null_count == len(second) else pc.coalesce(first, second)


def only(array: pa.Array, where: Mask) -> pa.Array:
    """With NULL in the rows that are not marked."""
    return spread(select(array, where), where)
