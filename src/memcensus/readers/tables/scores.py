"""The scores of a row's items, always as a list. No score stops a run or loses a row."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import Mask
from memcensus.readers import values
from memcensus.readers.tables import casts, ids
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.tables.layout import Field
from memcensus.readers.tables.numbers import Numbers
from memcensus.readers.values import Unreadable

KEY = "score"
# Read from the column of ids, where its entries are objects.
IN_ENTRIES = Field("entry_scores", "entry_scores")
# Of those that a row has, the first counts.
FIELDS = ("scores", KEY, IN_ENTRIES.name)
_NO_SCORE = ("", "null", "none", "nan")


class Scores:
    def __init__(self, decimal: str | None, separator: str | None) -> None:
        # Apart from the table's other numbers, whose decimal mark a score must not decide.
        self._numbers = Numbers(decimal)
        self._separator = separator

    def _one(self, value: Any) -> float | None:
        if str(value).strip().lower() in _NO_SCORE:
            return None
        try:
            return self._numbers.real(value)
        except Ambiguous as error:
            raise Unreadable(str(error)) from None

    def listed(self, value: Any) -> list[float | None]:
        if isinstance(value, str):
            with suppress(Unreadable):
                return [self._one(value)]
            parts = ids.split(value.strip(), self._separator)
            # 1,234 is one number that is in doubt, and not two.
            is_one = len(parts) == 2 and f"{parts[0]},{parts[1]}" == value.strip()
            value = [value] if is_one and value.strip(" -").replace(",", "").isdigit() else parts
        return [self._one(each) for each in (value if isinstance(value, list) else [value])]

    def in_entries(self, value: Any) -> list[float | None] | None:
        if isinstance(value, str) and KEY in value:
            with suppress(Unreadable):
                value = values.from_json(value)
        if not isinstance(value, list):
            return None
        found = [each.get(KEY) if isinstance(each, dict) else None for each in value]
        if found.count(None) == len(found):
            return None
        try:
            return self.listed(found)
        except Unreadable as error:
            raise Unreadable(f"has a score that {error}") from None


def misfits(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The fields that do not hold a score for each of the row's ids, and why."""
    for name in FIELDS:
        if name in record:
            listed = record.get("item_ids", record.get("item_id"))
            has, wanted = len(record[name]), len(listed) if isinstance(listed, list) else 1
            # One `score` beside a list is the request's own, and no fault.
            if has != wanted and (name, has) != (KEY, 1):
                yield name, f"has a length of {has:,}, and the ids one of {wanted:,}"


def lengths(lists: pa.Array | pa.ChunkedArray) -> arrays.Positions:
    return arrays.integers(pc.list_value_length(lists))


def have_misfits(columns: dict[str, pa.Array], size: int) -> Mask:
    """The rows for which `misfits` gives something."""
    found, wanted = np.zeros(size, bool), np.ones(size, np.int64)
    for name in columns.keys() & FIELDS:
        if (listed := columns.get("item_ids")) is not None:
            wanted = np.where(arrays.mask(listed.is_valid()), lengths(listed), 1)
        has = lengths(columns[name])
        is_fit = (has == wanted) | ((has == 1) & (name == KEY))
        found |= arrays.mask(columns[name].is_valid()) & ~is_fit
    return found


def _finite(cells: pa.Array) -> pa.Array:
    if not pa.types.is_integer(cells.type) and cells.type not in (pa.float32(), pa.float64()):
        return pa.nulls(len(cells), pa.float64())
    numbers = cells.cast(pa.float64(), safe=False)
    return arrays.only(numbers, arrays.mask(pc.is_finite(numbers)))


def _is_list(cells: pa.Array) -> bool:
    return bool(pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type))


def cast(cells: pa.Array, decimal: str | None) -> pa.Array:
    """What `Scores.listed` is sure to give, and otherwise NULL."""
    if _is_list(cells):
        return arrays.with_entries(cells, _finite(cells.flatten()))
    if cells.type == pa.string() and decimal != ",":
        fits = casts.matching(cells, r"-?\d{1,15}(?:\.\d{1,20})?")
        cells = arrays.only(cells, fits).cast(pa.float64())
    numbers = _finite(cells)
    offsets = arrays.from_numpy(np.arange(len(cells) + 1, dtype=np.int32))
    return arrays.only(pa.ListArray.from_arrays(offsets, numbers), arrays.mask(numbers.is_valid()))


def cast_entries(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The same for `Scores.in_entries`, after the cells without those that can hold no score."""
    nothing = pa.nulls(len(cells), arrays.REALS)
    if cells.type == pa.string():
        return arrays.only(cells, arrays.mask(pc.match_substring(cells, KEY))), nothing
    entries = cells.flatten() if _is_list(cells) else cells
    if _is_list(cells) and (inner := casts.inside(entries, [KEY])) is not None:
        cells = arrays.only(cells, lengths(cells) > 0)
        return cells, arrays.with_entries(cells, _finite(inner))
    is_plain = pa.types.is_primitive(entries.type) or pa.types.is_struct(entries.type)
    return (nothing if is_plain or entries.type == pa.string() else cells), nothing
