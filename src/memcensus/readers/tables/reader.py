"""A table's rows as typed values, with each row that cannot be read accounted for."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import cache, lru_cache, partial
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import leave_out
from memcensus.readers.streams import File
from memcensus.readers.tables import ids, labels
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.layout import Column, Layout, Shape, Type, column_key
from memcensus.readers.tables.numbers import Numbers
from memcensus.readers.tables.rows import Row, Rows
from memcensus.readers.tables.times import Times
from memcensus.readers.values import Unreadable

Convert = Callable[[Any], Any]
ParsedRow = dict[str, Any]

# The config keys that the reader obeys, and those of them that a new config offers.
KEYS = (
    *("url", "query", "table", "sheet", "columns", "delimiter", "list_separator", "decimal"),
    *("date_order", "timezone", "encoding", "max_decompressed_mb"),
)
HINTS = {
    "date_order: dmy": "or mdy, where dates look like 01/02/2026",
    "timezone: Europe/Lisbon": "for times with no offset; default UTC",
    'decimal: ","': "where numbers look like 1,234",
}

_NO_VALUE = {"", "null", "\\n", "none", "nan", "nat", "n/a", "na", "-", "never"}
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")
_NUMBER_TYPES: tuple[Type, ...] = ("real", "whole", "count", "milliseconds", "seconds")
_CACHED_VALUES = 4096
_CACHED_HEADERS = 1000


def _nullable(convert: Convert) -> Convert:
    def read(value: Any) -> Any:
        is_null = value.strip().lower() in _NO_VALUE if type(value) is str else value != value
        return None if is_null else convert(value)

    return read


def _inside(cell: Any, keys: tuple[str, ...]) -> Any:
    if isinstance(cell, str) and cell.strip() not in labels.NULLS:
        try:
            cell = values.from_json(cell)
        except Unreadable:
            raise Unreadable("is inside a value that is not valid JSON") from None
    for key in keys:
        if isinstance(cell, list):
            cell = [each.get(key) if isinstance(each, dict) else None for each in cell]
        else:
            cell = cell.get(key) if isinstance(cell, dict) else None
    return cell


def _cell(row: Row, column: Column, day: Column | None) -> Any:
    value = row.cells[column.position]
    if type(value) is bytes and (column.inside or column.field.type != "content"):
        value = values.blob(value)
    if column.inside:
        value = _inside(value, column.inside)
    if day and (isinstance(value, time) or _TIME_OF_DAY.match(str(value))):
        date = row.cells[day.position]
        return f"{date.date() if isinstance(date, datetime) else date} {value}"
    return value


class TableReader:
    def __init__(self, spec: SourceSpec, intake: Intake, shape: Shape) -> None:
        # The archive table under which rejected rows are counted.
        self.table = shape.kind
        # Where the row that was yielded last is.
        self.place = ""
        self.columns: dict[str, Column] = {}
        self.unreadable: dict[str, str] = {}
        self.fields_seen: set[str] = set()
        self._spec = spec
        self._intake = intake
        self._file = File.of(spec, intake, is_log=shape.is_log)
        self._layout = Layout(shape, spec.columns, spec.label)
        self._columns_of = lru_cache(_CACHED_HEADERS)(self._find_columns)
        self._has_lists = cache(self._find_lists)
        self._numbers = Numbers(spec.decimal, partial(self._texts, *_NUMBER_TYPES))
        times = Times(spec.date_order, spec.timezone, partial(self._texts, "time"))
        self._converters: dict[Type, Convert] = {
            "id": values.identifier,
            "id_or_ids": partial(ids.one_or_many, separator=spec.list_separator),
            "ids": partial(ids.many, separator=spec.list_separator),
            "request": lambda x: None if str(x).strip() in labels.NULLS else values.identifier(x),
            "time": _nullable(times),
            "real": _nullable(self._numbers.real),
            "milliseconds": _nullable(partial(self._numbers.duration_ms, unit="ms")),
            "seconds": _nullable(partial(self._numbers.duration_ms, unit="s")),
            "whole": _nullable(self._numbers.whole),
            "count": _nullable(self._count),
            "label": labels.label,
            "keyword": labels.keyword,
            "switch": labels.switch,
            "surface": labels.surface,
            "content": partial(labels.digest, with_first_line=intake.keeps_one_liners),
            "error": labels.error_class,
        }

    def records(self) -> Iterator[ParsedRow]:
        """The rows that have what their kind needs. A field with no value has no key."""
        self._intake.expect(self.table, 0)
        names: tuple[str, ...] | None = None
        unfit: tuple[str, ...] | None = None
        has_fit = False
        for row in self._rows():
            if isinstance(row, Fault):
                leave_out(self._intake, self.table, row)
                continue
            if row.names != names:
                names = row.names
                self.columns = self._columns_of(names)
                steps = self._steps()
                self._numbers.commas_are_likely = row.commas_are_likely
                if self._layout.lacking(self.columns):
                    unfit = unfit or names
                else:
                    has_fit = True
            self.place = row.place
            try:
                yield self._record(row, steps)
            except Unreadable as error:
                leave_out(self._intake, self.table, Fault(row.place, str(error), row.is_open))
        # JSON has no header, so only its end shows that a column is nowhere.
        if unfit is not None and not has_fit:
            self._layout.require(unfit)
        if names is not None and self._layout.mapped.keys() - self.fields_seen:
            self._layout.require(names)

    def reject(self, reason: str) -> None:
        """Reject the row that was yielded last."""
        leave_out(self._intake, self.table, Fault(self.place, reason))

    def keep(self) -> None:
        """Keep the row that was yielded last, and list its unreadable values as rejects."""
        for reason in self.unreadable.values():
            self._intake.reject(self.table, self.place, reason, row_kept=True)

    def _rows(self) -> Rows:
        return open_rows(self._spec, self._layout, self._intake.folder, self._file)

    def _find_columns(self, names: tuple[str, ...]) -> dict[str, Column]:
        columns = self._layout.columns(names)
        main_time = next(x for x in self._layout.shape.fields if x.type == "time")
        if "date" in columns and main_time.name not in columns:
            columns[main_time.name] = columns["date"]._replace(field=main_time)
        self.fields_seen |= columns.keys()
        return columns

    def _steps(self) -> list[tuple[str, Column, Column | None, Convert, dict[str, Any]]]:
        day = self.columns.get("date")
        return [
            (name, column, day if kind == "time" else None, self._converter(column), {})
            for name, column in self.columns.items()
            if (kind := column.field.type) != "unread"
        ]

    def _converter(self, column: Column) -> Convert:
        convert, kind = self._converters[column.field.type], column.field.type
        if column.is_mapped or self._spec.list_separator:
            return convert
        if kind == "id_or_ids":
            return partial(ids.one_if_unambiguous, column=column.name.strip())
        if kind == "ids" and not column_key(column.name).endswith("ids"):
            return partial(
                ids.many_if_unambiguous, column=column.name.strip(), has_lists=self._has_lists
            )
        return convert

    def _find_lists(self) -> bool:
        return any(text.strip() and not text.strip().isdigit() for text in self._texts("ids"))

    def _record(
        self, row: Row, steps: list[tuple[str, Column, Column | None, Convert, dict[str, Any]]]
    ) -> ParsedRow:
        record: ParsedRow = {}
        self.unreadable = {}
        for name, column, day, convert, cached in steps:
            try:
                value = row.cells[column.position]
                if day or column.inside or type(value) is bytes:
                    value = _cell(row, column, day)
                if type(value) is str and len(value) < 100:
                    # Logs repeat themselves: one time, one agent and one id to many rows.
                    if value not in cached:
                        if len(cached) > _CACHED_VALUES:
                            cached.clear()
                        cached[value] = convert(value) if value or name == "item_ids" else None
                    value = cached[value]
                elif value is not None:
                    value = convert(value)
            except Unreadable as error:
                reason = f"{column.name.strip()} {error}"
                if column.field.is_vital or row.is_open:
                    raise Unreadable(reason) from None
                self.unreadable[name] = reason
            except Ambiguous as error:
                where = f"{self._spec.label}, {row.place}"
                raise InputError(f"{where}: {column.name.strip()} {error}") from None
            else:
                if value is not None:
                    record[name] = value
        for group in self._layout.shape.needs:
            if record.keys().isdisjoint(group):
                present = (self.columns[x].name.strip() for x in group if x in self.columns)
                raise Unreadable(f"{next(present, group[0])} is missing")
        return record

    def _count(self, value: Any) -> int:
        column = self.columns["result_count"].name.lower()
        if isinstance(value, list) or str(value).startswith("[") or column.endswith("ids"):
            return len(value if isinstance(value, list) else ids.many(value))
        return self._numbers.whole(value)

    def _texts(self, *types: Type) -> Iterator[str]:
        """Every text in the table's columns of these types, from a separate pass."""
        for row in self._rows():
            if isinstance(row, Row):
                columns = self._columns_of(row.names)
                for column in columns.values():
                    if column.field.type in types:
                        try:
                            value = _cell(row, column, columns.get("date"))
                        except Unreadable:
                            continue
                        if isinstance(value, str):
                            yield value
