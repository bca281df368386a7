"""Whole columns of loosely typed values as Arrow arrays.

Each reader tries Arrow on the clean case, and otherwise goes value by value.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.readers import values

_NOT_CLEAN = (pa.ArrowException, TypeError, OverflowError, UnicodeError)


class Column(NamedTuple):
    array: pa.Array
    # Why a value is unreadable, by row. Those rows are NULL in the array.
    faults: dict[int, str]


def _one_by_one(raw: Sequence[object], read: Callable[[object], object], to: pa.DataType) -> Column:
    found: list[object] = []
    faults = {}
    for row, value in enumerate(raw):
        try:
            found.append(None if value is None else read(value))
        except values.Unreadable as error:
            found.append(None)
            faults[row] = str(error)
    return Column(pa.array(found, to), faults)


def texts(raw: Sequence[object]) -> Column:
    with suppress(*_NOT_CLEAN):
        return Column(pa.array(raw, pa.binary()).cast(pa.string()), {})
    return _one_by_one(raw, values.text, pa.string())


def labels(raw: Sequence[object]) -> Column:
    """Text in which empty means absent."""
    array, faults = texts(raw)
    return Column(without_empty(array), faults)


def without_empty(array: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(array, ""), None, array)


def numbers(raw: Sequence[object]) -> Column:
    with suppress(*_NOT_CLEAN):
        array = pa.array(raw, pa.float64())
        if pc.all(pc.is_finite(array), min_count=0).as_py():
            return Column(array, {})
    return _one_by_one(raw, values.number, pa.float64())


def whole_numbers(raw: Sequence[object]) -> Column:
    with suppress(*_NOT_CLEAN):
        # Asked for int64 outright, Arrow would turn 1.5 into 1.
        array = pa.array(raw)
        if array.type == pa.int64():
            return Column(array, {})
    return _one_by_one(raw, values.whole_number, pa.int64())


def plain_instants(text: pa.Array) -> pa.Array | None:
    """ISO 8601 times that all have a zone or all lack one; otherwise None."""
    if not pc.any(pc.starts_with(text, "0000")).as_py():
        for zone in (None, "UTC"):
            with suppress(*_NOT_CLEAN):
                return text.cast(pa.timestamp("us", zone)).cast(pa.timestamp("us"))
    return None


def instants(raw: Sequence[object]) -> Column:
    with suppress(*_NOT_CLEAN):
        if (array := plain_instants(pa.array(raw, pa.binary()).cast(pa.string()))) is not None:
            return Column(array, {})
    return _one_by_one(raw, values.instant, pa.timestamp("us"))


def required(column: Column) -> Column:
    if column.array.null_count == len(column.faults):
        return column
    missing = pc.indices_nonzero(column.array.is_null()).to_pylist()
    return Column(column.array, dict.fromkeys(missing, "is missing") | column.faults)
