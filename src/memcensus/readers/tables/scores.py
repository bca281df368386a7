"""The scores of a row's items, always as a list. No score stops a run or loses a row."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from memcensus.core import arrays
from memcensus.core.arrays import Mask
from memcensus.readers import values
from memcensus.readers.tables import ids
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


def have_misfits(columns: dict[str, pa.Array], size: int) -> Mask:
    """The rows for which `misfits` gives something."""
    found, wanted = np.zeros(size, bool), np.ones(size, np.int64)
    for name in columns.keys() & FIELDS:
        if (listed := columns.get("item_ids")) is not None:
            wanted = np.where(arrays.mask(listed.is_valid()), arrays.lengths(listed), 1)
        has = arrays.lengths(columns[name])
        is_fit = (has == wanted) | ((has == 1) & (name == KEY))
        found |= arrays.mask(columns[name].is_valid()) & ~is_fit
    return found
