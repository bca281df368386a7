"""A type for each column of a table whose columns are not known beforehand."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any
from unicodedata import normalize

import pyarrow as pa

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.tables import labels
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.tables.numbers import Numbers, is_number
from memcensus.readers.tables.times import Times, is_time
from memcensus.readers.values import is_absent

_AN_ID = re.compile(r"(?i:(^|[_ .-])id|^owner)$|[a-z]I[dD]$")
# As a number it would lose a leading zero or plus, its last digits, or its spelling.
_A_CODE = re.compile(r"-?0\d.*|\+\d+|-?\d{16,}|.*e\d+", re.I)
_A_FRACTION = re.compile(r"[.,](\d{0,2}|\d{4,})$")
# 1.2.10 is more often a version than a day.
_A_DATE = re.compile(r"\d{4}|/|[a-z]{3}", re.I)


def _text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = values.text(values.blob(value) if isinstance(value, bytes) else str(value))
    return normalize("NFC", text)


def _id(value: Any) -> str | None:
    if value != value:  # pandas writes a missing id as NaN
        return None
    return None if isinstance(value, str) and not value.strip() else values.identifier(value)


class Inference:
    def __init__(
        self,
        spec: SourceSpec,
        columns: Mapping[str, Sequence[Any]],
        place: Callable[[int], str],
        delimiter: str | None = None,
    ) -> None:
        self._spec, self._columns, self._place = spec, columns, place
        self._is_all_text = delimiter is not None
        self._kinds = {name: self._kind(name) for name in columns}
        # Among typed numbers, 1.500 would not be text if its point were the decimal mark.
        self._numbers = Numbers(
            spec.decimal, lambda: self._texts("number"), commas_are_likely=delimiter in (";", None)
        )
        self._times = Times(spec.date_order, spec.timezone, lambda: self._texts("time"))

    @staticmethod
    def is_text(spec: SourceSpec, name: str) -> bool:
        """Whether a column is text whatever it holds."""
        return name in spec.text_columns or bool(_AN_ID.search(name))

    def array(self, name: str) -> pa.Array:
        """A column with no value has no type, unless its name gives one."""
        kind = self._kinds[name]
        if kind == "empty":
            return pa.nulls(len(self._columns[name]))
        if kind == "text":
            is_id = _AN_ID.search(name) and name not in self._spec.text_columns
            return pa.array(self._read(name, _id if is_id else _text), pa.string())
        if kind == "number":
            return self._as_numbers(name)
        if kind == "time":
            return self._as_times(name)
        if kind == "switch":
            return pa.array(self._read(name, labels.switch))
        return pa.array(self._columns[name])

    def remarks(self) -> Iterator[str]:
        """Where a stray value has made text of a column of numbers or dates."""
        for name, cells in self._columns.items():
            if self._kinds[name] != "text" or self.is_text(self._spec, name):
                continue
            filled = {at: str(x) for at, x in enumerate(cells) if not is_absent(x)}
            fits = cache(lambda text: is_number(text) or is_time(text))
            strays = [at for at, text in filled.items() if not fits(text)]
            if strays and 2 * len(strays) < len(filled):
                place = self._place(strays[0])
                yield f"{name} is read as text, since {place} has no number or date"

    def _texts(self, kind: str) -> set[str]:
        own = (cells for name, cells in self._columns.items() if self._kinds[name] == kind)
        return {x for cells in own for x in cells if isinstance(x, str) and not is_absent(x)}

    def _kind(self, name: str) -> str:
        cells = self._columns[name]
        if self.is_text(self._spec, name):
            return "text"
        if all(x is None for x in cells):
            return "empty"
        types = {type(x) for x in cells if not is_absent(x)}
        texts = {x.strip() for x in cells if isinstance(x, str) and not is_absent(x)}
        typed = types - {str}
        # Where a format has numbers, a column with none of them was meant as text.
        may_be_any = bool(typed or (texts and self._is_all_text))
        if may_be_any and typed <= {bool} and {x.lower() for x in texts} <= {"true", "false"}:
            return "switch"
        if may_be_any and typed <= {int, float, Decimal}:
            fits = all(abs(x) < 2**63 for x in cells if type(x) is int)
            if fits and all(is_number(x) and not _A_CODE.fullmatch(x) for x in texts):
                return "number"
        is_dated = (is_time(x) and (self._spec.date_order or _A_DATE.search(x)) for x in texts)
        if types and typed <= {date, datetime} and all(is_dated):
            return "time"
        return "other" if types in ({time}, {timedelta}, {bytes}) else "text"

    def _read(self, name: str, convert: Callable[[Any], Any]) -> list[Any]:
        is_text, of_text = self._kinds[name] == "text", cache(convert)
        found: list[Any] = []
        try:
            for cell in self._columns[name]:
                is_null = cell is None if is_text else is_absent(cell)
                found.append(None if is_null else (of_text if type(cell) is str else convert)(cell))
        except (values.Unreadable, Ambiguous) as error:
            where = f"{self._spec.label}, {self._place(len(found))}"
            is_guessed = not is_text or convert is _id
            hint = f". To keep it as written, add {name} to text_columns" * is_guessed
            raise InputError(f"{where}: {name} {error}{hint}") from None
        return found

    def _number(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        try:
            found = self._numbers.real(cell)
        except values.Unreadable as error:
            mark = self._spec.decimal
            raise values.Unreadable(f"{error}{f', as decimal is {mark!r}' * bool(mark)}") from None
        is_whole = found.is_integer() and abs(found) < 2**53
        return int(found) if is_whole and not _A_FRACTION.search(cell.strip()) else found

    def _as_numbers(self, name: str) -> pa.Array:
        found = self._read(name, self._number)
        types = {type(x) for x in found if x is not None}
        if types == {Decimal} and all(x is None or x.is_finite() for x in found):
            places = max(0, *(-x.as_tuple().exponent for x in found if x is not None))
            if places + max(1, *(x.adjusted() + 1 for x in found if x is not None)) <= 38:
                return pa.array(found, pa.decimal128(38, places))
        if types == {int}:
            return pa.array(found, pa.int64())
        return pa.array([None if x is None else float(x) for x in found], pa.float64())

    def _as_times(self, name: str) -> pa.Array:
        def has_clock(cell: Any) -> bool:
            # A workbook's dates come as midnights.
            return cell.time() != time() if isinstance(cell, datetime) else ":" in str(cell)

        if any(map(has_clock, self._columns[name])):
            return pa.array(self._read(name, self._times), pa.timestamp("us"))
        days = Times(self._spec.date_order, None, lambda: self._texts("time"))
        return pa.array([x and x.date() for x in self._read(name, days)], pa.date32())
