"""A table's rows as typed values, with each row that cannot be read accounted for."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from copy import copy
from datetime import datetime, time
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from memcensus.archive.intake import Intake
from memcensus.archive.manifest import Resume
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.bookmark import Bookmark
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import leave_out, reject
from memcensus.readers.streams import File
from memcensus.readers.tables import casts, ids, labels, scores
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.tables.formats import open_blocks
from memcensus.readers.tables.layout import Column, Layout, Shape, Type, column_key
from memcensus.readers.tables.numbers import Numbers
from memcensus.readers.tables.rows import Block, Blocks, Row, one_by_one
from memcensus.readers.tables.times import Times
from memcensus.readers.values import Unreadable

Convert = Callable[[Any], Any]
ParsedRow = dict[str, Any]
_Step = tuple[str, Column, Column | None, Convert, dict[str, Any]]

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

_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")
_NUMBER_TYPES: tuple[Type, ...] = ("real", "whole", "count", "milliseconds", "seconds")
_NUMBER_TYPES += ("share", "outcome")
_CACHED_VALUES = 4096
_CACHED_HEADERS = 1000


def _nullable(convert: Convert) -> Convert:
    return lambda value: None if values.is_absent(value) else convert(value)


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


def _unpacked(value: Any, column: Column) -> Any:
    if type(value) is bytes and (column.inside or column.field.type not in ("content", "vector")):
        value = values.blob(value)
    return _inside(value, column.inside) if column.inside else value


def _cell(row: Row, column: Column, day: Column | None) -> Any:
    value = _unpacked(row.cells[column.position], column)
    if day and (isinstance(value, time) or _TIME_OF_DAY.match(str(value))):
        date = row.cells[day.position]
        return f"{date.date() if isinstance(date, datetime) else date} {value}"
    return value


class TableReader:
    def __init__(self, spec: SourceSpec, intake: Intake, shape: Shape) -> None:
        # The archive table under which rejected rows are counted.
        self.table = shape.kind
        # The row that was yielded last, and where it is.
        self.row = Row("", (), ())
        self.place = ""
        self.columns: dict[str, Column] = {}
        self.unreadable: dict[str, str] = {}
        self.fields_seen: set[str] = set()
        self.spec = spec
        self.layout = Layout(shape, spec.columns, spec.label)
        self.row_needs = shape.row_needs or shape.needs
        self._names: tuple[str, ...] | None = None
        self._unfit: tuple[str, ...] | None = None
        self._has_fit = False
        self._current_steps: list[_Step] = []
        self.intake = intake
        self._file = File.of(spec, intake, is_log=shape.is_log)
        self.columns_of = lru_cache(_CACHED_HEADERS)(self._find_columns)
        self._has_lists = cache(self._find_lists)
        self._numbers = Numbers(spec.decimal, partial(self._texts, *_NUMBER_TYPES))
        self._times = Times(spec.date_order, spec.timezone, partial(self._texts, "time"))
        self.has_scores = any(x.type == "scores" for x in shape.fields)
        of_items = scores.Scores(spec.decimal, spec.list_separator)
        self._converters: dict[Type, Convert] = {
            "id": values.identifier,
            "id_or_ids": partial(ids.one_or_many, separator=spec.list_separator),
            "ids": partial(ids.many, separator=spec.list_separator),
            "request": lambda x: None if str(x).strip() in labels.NULLS else values.identifier(x),
            "time": _nullable(self._times),
            "real": _nullable(self._numbers.real),
            "milliseconds": _nullable(partial(self._numbers.duration_ms, unit="ms")),
            "seconds": _nullable(partial(self._numbers.duration_ms, unit="s")),
            "whole": _nullable(self._numbers.whole),
            "share": _nullable(self._numbers.share),
            "outcome": _nullable(partial(labels.outcome, number=self._numbers.real)),
            "scores": _nullable(of_items.listed),
            "entry_scores": of_items.in_entries,
            "label": labels.label,
            "keyword": labels.keyword,
            "switch": labels.switch,
            "surface": labels.surface,
            "content": labels.body,
            "vector": _nullable(values.vector) if intake.vectors else lambda _: None,
            "error": labels.error_class,
        }

    def records(self) -> Iterator[ParsedRow]:
        """The rows that have what their kind needs. A field with no value has no key."""
        for row in one_by_one(self.scan()):
            if (record := self.record(row)) is not None:
                yield record

    def scan_unread(self) -> Blocks:
        """Like `scan`, but of a log that has grown it gives only the new rows."""
        intake, earlier = self.intake, self.intake.earlier
        self._file.bookmark = mark = Bookmark(earlier.files[""] if earlier else None)
        if earlier:
            self.fields_seen, self.table = set(earlier.state["fields"]), earlier.state["table"]
        yield from self.scan()
        # A last line with no end is read again, so it must not have been kept.
        if mark.reached and not mark.is_spoilt and mark.is_in_mid_line == any(intake.deferred):
            state = {"fields": sorted(self.fields_seen), "table": self.table}
            intake.resume = Resume(files={"": mark.reached}, state=state)

    def scan(self) -> Blocks:
        """The table as its format gives it. Pass each row and fault to `record`, in order."""
        self.intake.expect(self.table, 0)
        yield from self._open(self._file)
        # JSON has no header, so only its end shows that a column is nowhere.
        if self._unfit is not None and not self._has_fit:
            self.layout.require(self._unfit)
        if self._names is not None and self.layout.mapped.keys() - self.fields_seen:
            self.layout.require(self._names)

    def record(self, row: Row | Fault) -> ParsedRow | None:
        """None for a row that is left out."""
        if isinstance(row, Fault):
            if row.is_open and not self.layout.shape.is_log:
                raise InputError(
                    f"{self.spec.label} was cut short: {row.place} ends in mid-row "
                    f"({row.reason}); export or copy it again"
                )
            leave_out(self.intake, self.table, row)
            return None
        if row.names != self._names:
            self._names = row.names
            self.columns = self.columns_of(row.names)
            self.fields_seen |= self.columns.keys()
            self._current_steps = self._steps()
            self.intake.columns |= {field: x.name.strip() for field, x in self.columns.items()}
            self._numbers.commas_are_likely = row.delimiter == ";"
            if self.layout.lacking(self.columns):
                self._unfit = self._unfit or row.names
            else:
                self._has_fit = True
        self.row, self.place = row, row.place
        try:
            return self._record(row, self._current_steps)
        except Unreadable as error:
            leave_out(self.intake, self.table, Fault(row.place, str(error), row.is_open))
            return None

    def known_columns(self, names: tuple[str, ...]) -> dict[str, Column] | None:
        """The columns of a row with these names, if the names would teach `record` nothing."""
        with suppress(InputError):
            columns = self.columns_of(names)
            if self._has_fit and columns.keys() <= self.fields_seen:
                return columns
        return None

    def read_ahead(self, column: Column) -> Convert:
        """Reads a cell as `record` will. One that would stop the run is Unreadable here."""
        convert = self._converter(column)

        def read(value: Any) -> Any:
            value = _unpacked(value, column)
            is_empty = value is None or (value == "" and column.field.name != "item_ids")
            try:
                return None if is_empty else convert(value)
            except Ambiguous as error:
                raise Unreadable(str(error)) from None

        return read

    def reject(self, reason: str) -> None:
        """Reject the row that was yielded last."""
        leave_out(self.intake, self.table, Fault(self.place, reason))

    def keep(self) -> None:
        """Keep the row that was yielded last, and list its unreadable values as rejects."""
        for reason in self.unreadable.values():
            reject(self.intake, self.table, self.place, reason, row_kept=True)

    def _open(self, file: File) -> Blocks:
        return open_blocks(self.spec, self.layout, self.intake.folder, file)

    def _find_columns(self, names: tuple[str, ...]) -> dict[str, Column]:
        columns = self.layout.columns(names)
        if "date" in columns:
            main_time = next(x for x in self.layout.shape.fields if x.type == "time")
            columns.setdefault(main_time.name, columns["date"]._replace(field=main_time))
        listed = columns.get("item_ids") or columns.get("item_id")
        # `columns: {score: null}` leaves these out too.
        if self.has_scores and listed and self.spec.columns.keys().isdisjoint(scores.FIELDS):
            columns[scores.IN_ENTRIES.name] = listed._replace(field=scores.IN_ENTRIES)
        return columns

    def _steps(self) -> list[_Step]:
        day = self.columns.get("date")
        return [
            (name, column, day if kind == "time" else None, self._converter(column), {})
            for name, column in self.columns.items()
            if (kind := column.field.type) != "unread"
        ]

    def _converter(self, column: Column) -> Convert:
        if column.field.type == "count":
            return _nullable(partial(self._count, column.name.lower()))
        convert, kind = self._converters[column.field.type], column.field.type
        if kind == "ids" and not column.field.is_vital:
            return _nullable(convert)
        if column.is_mapped or self.spec.list_separator:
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

    def _record(self, row: Row, steps: list[_Step]) -> ParsedRow:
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
                if column.field.is_vital or (row.is_open and name not in scores.FIELDS):
                    raise Unreadable(reason) from None
                self.unreadable[name] = reason
            except Ambiguous as error:
                where = f"{self.spec.label}, {row.place}"
                raise InputError(f"{where}: {column.name.strip()} {error}") from None
            else:
                if value is not None:
                    record[name] = value
        for group in self.row_needs:
            if record.keys().isdisjoint(group):
                present = (self.columns[x].name.strip() for x in group if x in self.columns)
                raise Unreadable(f"{next(present, group[0])} is missing")
        for name, reason in scores.misfits(record) if self.has_scores else ():
            del record[name]
            self.unreadable[name] = f"{self.columns[name].name.strip()} {reason}"
        return record

    def _count(self, column: str, value: Any) -> int:
        if isinstance(value, list) or str(value).startswith("[") or column.endswith("ids"):
            return len(value if isinstance(value, list) else ids.many(value))
        return self._numbers.whole(value)

    def _texts(self, *types: Type) -> Iterator[str]:
        """Every text in the table's columns of these types, from a separate pass."""
        whole = copy(self._file)
        whole.bookmark = None
        for found in self._open(whole):
            if isinstance(found, Block):
                found = yield from self._texts_of_parts(found, types)
            for row in one_by_one([found]):
                if isinstance(row, Row):
                    for column, day in self._surveyed(row.names, types):
                        with suppress(Unreadable):
                            if isinstance(value := _cell(row, column, day), str):
                                yield value

    def _texts_of_parts(self, block: Block, types: tuple[Type, ...]) -> Generator[str, None, Block]:
        """Each distinct text once. Gives the rows that are left."""
        for part in block.parts():
            wanted = self._surveyed(part.names, types)
            columns = [None if x.inside else casts.cells_of(part, x, day) for x, day in wanted]
            if all(x is not None and not pa.types.is_binary(x.type) for x in columns):
                for cells in columns:
                    yield from casts.distinct_texts(cells, part.is_json)
                block = block._replace(at=np.setdiff1d(block.at, part.at, assume_unique=True))
        return block

    def _surveyed(
        self, names: tuple[str, ...], types: tuple[Type, ...]
    ) -> list[tuple[Column, Column | None]]:
        columns = self.columns_of(names)
        self.fields_seen |= columns.keys()
        return [(x, columns.get("date")) for x in columns.values() if x.field.type in types]
