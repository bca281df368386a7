"""A table with every one of its columns, held in memory."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple
from unicodedata import normalize

import pyarrow as pa

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.json_values import Fault
from memcensus.readers.streams import File
from memcensus.readers.tables import labels, parquet, rows
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.inference import Inference
from memcensus.readers.tables.layout import Layout, Shape
from memcensus.readers.tables.numbers import is_number

MAX_ROWS, MAX_CELLS, MAX_MB = 250_000, 5_000_000, 100


class Whole(NamedTuple):
    rows: pa.Table
    # What was left out, or read otherwise than its owner may expect.
    remarks: list[str]


class _AnyColumns(Layout):
    def score(self, names: Sequence[str]) -> int:
        """Any names will do, until a header has been chosen."""
        return int(tuple(names) == self.header if self.header else any(map(str.strip, names)))

    def require(self, names: Sequence[str]) -> None:
        self.header = tuple(names)
        if all(is_number(x) for x in names if x.strip()):
            raise InputError(f"{self.label} has no header; add a row that names its columns")


def _require_small(spec: SourceSpec, length: int, width: int, size: int) -> None:
    for found, most, unit in (
        (length, MAX_ROWS, "rows"),
        (length * width, MAX_CELLS, "cells"),
        (size / 1e6, MAX_MB, "MB"),
    ):
        if found > most:
            raise InputError(
                f"{spec.label} has over {most:,} {unit}, the limit of a table source; "
                "export or query only the rows and columns that your models read"
            )


def _names(spec: SourceSpec, header: Sequence[str]) -> list[str]:
    tidy = (normalize("NFC", " ".join(x.split())).encode(errors="replace").decode() for x in header)
    names = [name or f"column_{at}" for at, name in enumerate(tidy, 1)]
    for name, times in Counter(map(str.lower, names)).items():
        if times > 1:
            raise InputError(f"{spec.label} has {times} columns named {name!r}; rename one")
    for name in (x for x in spec.text_columns if x not in names):
        hint = suggestion(name, names)
        raise InputError(f"{spec.label}: text_columns: there is no column {name!r}; {hint}")
    return names


def read(spec: SourceSpec, intake: Intake) -> Whole:
    if spec.path.is_dir() and not spec.url:
        raise InputError(f"{spec.path} is a folder, and a table source reads one file")
    file = File.of(spec, intake, is_log=False)
    head = b"" if spec.url else file.head(16)
    if head and head != sqlite.MAGIC:
        _require_small(spec, 0, 0, spec.path.stat().st_size)
    if head.startswith(parquet.MAGIC) and not spec.query:
        return Whole(_from_parquet(spec, file), [])
    return _from_rows(spec, file, intake)


def _from_parquet(spec: SourceSpec, file: File) -> pa.Table:
    with parquet.opened(file) as opened:
        size = parquet.unpacked_size(opened)
        _require_small(spec, opened.metadata.num_rows, len(opened.schema_arrow), size)
        table = opened.read()
    columns = {}
    for name, cells in zip(_names(spec, table.column_names), table.columns, strict=True):
        if Inference.is_text(spec, name):
            cells = Inference(spec, {name: cells.to_pylist()}, lambda x: f"row {x + 1}").array(name)
        elif pa.types.is_timestamp(cells.type):
            has_zone, cells = cells.type.tz, cells.cast(pa.timestamp("us"), safe=False)
            if spec.timezone and not has_zone:
                local = Inference(spec, {name: cells.to_pylist()}, lambda x: f"row {x + 1}")
                cells = local.array(name)
        columns[name] = cells
    return pa.table(columns)


def _from_rows(spec: SourceSpec, file: File, intake: Intake) -> Whole:
    layout = _AnyColumns(Shape(spec.name or "", (), (), is_log=False), {}, spec.label)
    found: list[rows.Row] = []
    remarks, size = [], 0
    # JSON's rows need not have the same keys.
    keys: dict[str, None] = {}
    with closing(open_rows(spec, layout, intake.folder, file)) as every:
        for row in every:
            if isinstance(row, Fault):
                if row.reason not in (rows.UNITS, rows.TOTALS):
                    raise InputError(f"{spec.label}, {row.place}: {row.reason}")
                remarks.append(f"{row.place} {row.reason}, and is left out")
                continue
            if not found or row.names != found[-1].names:
                keys |= dict.fromkeys(row.names)
            found.append(row._replace(place=str(row.place)))
            size += sum(len(str(x)) for x in row.cells)
            _require_small(spec, len(found), len(keys), size)
    if layout.lines_above:
        remarks.append("the text above the header is left out")
    header = layout.header or tuple(keys)
    if not header:
        raise InputError(f"{spec.label} has no rows, and so no columns")
    delimiter = found[0].delimiter if found else None
    listed = [
        x.cells
        if x.names == header
        else [*map(dict(zip(x.names, x.cells, strict=True)).get, header)]
        for x in found
    ]
    columns: dict[str, list[Any]] = {}
    for at, name in enumerate(_names(spec, header)):
        cells = [each[at] for each in listed]
        if delimiter:
            cells = [None if x.strip() in labels.NULLS else x.strip() for x in cells]
        elif found and found[0].place.startswith("sheet "):
            cells = [x.strip() or None if isinstance(x, str) else x for x in cells]
        if header[at].strip() or any(x is not None for x in cells):
            columns[name] = cells
    inference = Inference(spec, columns, lambda at: found[at].place, delimiter)
    table = pa.table({name: inference.array(name) for name in columns})
    return Whole(table, [*remarks, *inference.remarks()])
