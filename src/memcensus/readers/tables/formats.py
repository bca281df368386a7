"""Opening a table in whatever format it has. Its content decides, not its name."""

import io
from contextlib import closing
from pathlib import Path

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.json_values import opening_lines
from memcensus.readers.streams import File
from memcensus.readers.tables import databases, delimited, json_rows, parquet
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Blocks, Rows, one_by_one, without_units_and_totals

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as xlsx or CSV",
}


def _is_json(file: File, lines: list[str]) -> bool:
    suffixes = {suffix.lower() for suffix in file.path.suffixes}
    if lines[0].lstrip().startswith(("{", "[")):
        return lines[0].lstrip().startswith(("{", "[{")) or not suffixes & {".csv", ".tsv"}
    # A log that was trimmed by size begins in the middle of a line.
    return bool(suffixes & {".jsonl", ".ndjson"}) or any(x.startswith('{"') for x in lines[1:2])


def is_json(file: File) -> bool:
    lines = opening_lines(file)
    return bool(lines) and _is_json(file, lines)


def open_rows(
    spec: SourceSpec, layout: Layout, scratch: Path | None = None, file: File | None = None
) -> Rows:
    """Pass the same `file` to read a table again without detecting its encoding again."""
    with closing(open_blocks(spec, layout, scratch, file)) as found:
        yield from one_by_one(found)


def open_blocks(
    spec: SourceSpec, layout: Layout, scratch: Path | None, file: File | None
) -> Blocks:
    """Most rows of CSV, JSON Lines and Parquet come in blocks."""
    if spec.url:
        yield from databases.read_postgres(spec, spec.url.get_secret_value(), layout)
        return
    file = file or File.of(spec, is_log=layout.shape.is_log)
    head = file.head(16)
    if head == sqlite.MAGIC:
        yield from databases.read_sqlite(spec, layout, scratch)
        return
    if spec.query:
        raise InputError(f"{spec.path} is not a SQLite database, so it takes no query")
    for magic, what in _UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(f"{spec.path} is {what}")
    if head.startswith(parquet.MAGIC):
        yield from parquet.read(file, layout)
        return
    if head.startswith(b"PK\x03\x04"):
        from memcensus.readers.tables import workbook  # openpyxl is slow to import

        with file.binary() as raw:
            stream = raw if raw.seekable() else io.BytesIO(raw.read())
            yield from without_units_and_totals(workbook.read(file, stream, layout, spec.sheet))
        return
    lines = opening_lines(file)
    if not lines and not any(line.strip() and not line.startswith("#") for line in file.lines()):
        if not file.is_log:
            raise InputError(f"{spec.path} is empty, which is what a failed export leaves")
    elif lines and _is_json(file, lines):
        yield from json_rows.read(file, layout, spec.table)
    else:
        yield from without_units_and_totals(delimited.read(file, layout, spec.delimiter))
