"""Phoenix's exports: the dataframe of spans as Parquet or CSV, and the REST API's two forms."""

import ast
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.errors import InputError
from memcensus.readers.json_values import Fault, Value
from memcensus.readers.streams import File
from memcensus.readers.tables import delimited
from memcensus.readers.tables.layout import Field, Layout, Shape
from memcensus.readers.tables.rows import one_by_one
from memcensus.readers.values import Unreadable
from memcensus.sources.otlp.files import Spans, converted, values_in
from memcensus.sources.otlp.spans import Span
from memcensus.sources.phoenix import annotations
from memcensus.sources.phoenix.limits import with_limit
from memcensus.sources.phoenix.records import span_from, with_losses

_PARQUET = b"PAR1"
_COLUMNS = ("context.span_id", "context.trace_id", "start_time")
_ATTRIBUTE = "attributes."
# Prompts and embeddings are most of an export.
_UNUSED = ("events", "attributes.llm.", "attributes.embedding.", "attributes.input.")
# The columns whose cells CSV has as Python writes a list or a dict.
_NESTED = re.compile(r"attributes\.((retrieval|reranker)\.\w*documents|gen_ai|agent|error|enduser)")
_HEADER = re.compile(r'^(?=.*context\.trace_id).*?context\.span_id"?([,;\t|])', re.M)
_SPAN_FIELD = re.compile(r'"(span_kind|start_time_unix_nano)"\s*:')
_PAGE = re.compile(r'\s*(\[|\{\s*"(data|next_cursor|id|name|attributes)")')
_EMPTY_PAGE = re.compile(r'\s*\{\s*"data":\s*\[\],\s*"next_cursor":\s*null\s*\}\s*')
_BATCH_ROWS = 500


def _parquet(file: File) -> pq.ParquetFile:
    with file.binary() as stream:
        source = file.path if stream.seekable() else io.BytesIO(stream.read())
    return pq.ParquetFile(source)


def is_export(file: File) -> bool:
    if file.head(len(_PARQUET)) == _PARQUET:
        try:
            with _parquet(file) as table:
                return set(_COLUMNS) <= set(table.schema_arrow.names)
        except (pa.ArrowException, OSError):
            return False
    head = file.head_text(1_000_000)
    if _EMPTY_PAGE.fullmatch(head):
        return True
    if _PAGE.match(head):
        return bool(_SPAN_FIELD.search(head)) and '"span_id"' in head and '"attributes"' in head
    return bool(_HEADER.search(head[:65_536]))


def has_annotations(file: File) -> bool:
    """Whether it is a table of document annotations, and not of spans."""
    if file.head(len(_PARQUET)) == _PARQUET:
        try:
            with _parquet(file) as table:
                head = " ".join(table.schema_arrow.names)
        except (pa.ArrowException, OSError):
            return False
    else:
        head = file.head_text()[:2000]
    return annotations.are_named_in(head) and not is_export(file)


def _parquet_rows(file: File) -> Iterator[Value]:
    try:
        with _parquet(file) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            file.check_size(size, size)
            used = [name for name in table.schema_arrow.names if not name.startswith(_UNUSED)]
            _require_columns(file, used)
            batches = table.iter_batches(_BATCH_ROWS, columns=used)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Value(f"row {number}", row) for number, row in enumerate(rows, 1))
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{file.path} is not a readable Parquet file: {cause}") from None


def _require_columns(file: File, names: list[str]) -> None:
    if missing := [name for name in _COLUMNS if name not in names]:
        raise InputError(
            f"{file.path} has no column {missing[0]}, as Phoenix's export of spans has"
        )


class _Spans(Layout):
    def __init__(self, file: File) -> None:
        fields = tuple(Field(name, "unread") for name in _COLUMNS)
        super().__init__(Shape("spans", fields, ()), {}, str(file.path))
        self._file = file

    def require(self, names: Sequence[str]) -> None:
        _require_columns(self._file, [name.strip() for name in names])


def _cell(name: str, text: str) -> Any:
    if name in ("attributes.user.id", "attributes.session.id"):
        # pandas turns a column of integers with gaps into floats.
        return text.removesuffix(".0") if re.fullmatch(r"\d+\.0", text) else text
    if not _NESTED.fullmatch(name):
        return text
    try:
        # A dataframe that was read from Parquet has arrays, which print with no commas.
        return ast.literal_eval(re.sub(r"\}\r?\n \{", "}, {", text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise Unreadable(f"{name} is not a list as pandas writes one") from None


def _csv_rows(file: File, delimiter: str) -> Iterator[Value | Fault]:
    for row in one_by_one(delimited.read(file, _Spans(file), delimiter)):
        if isinstance(row, Fault):
            yield row
            continue
        pairs = zip(map(str.strip, row.names), map(str.strip, row.cells), strict=False)
        try:
            yield Value(row.place, {name: _cell(name, text) for name, text in pairs if text})
        except Unreadable as error:
            yield Fault(row.place, str(error), row.is_open)


def _of_row(row: dict[str, Any]) -> list[Span]:
    context = {name: row.get(f"context.{name}") for name in ("trace_id", "span_id")}
    attributes = {x.removeprefix(_ATTRIBUTE): row[x] for x in row if x.startswith(_ATTRIBUTE)}
    return [span_from(row | {"context": context, "attributes": attributes})]


def _of_json(value: Any) -> list[Span]:
    if not isinstance(value, dict):
        raise Unreadable("not a JSON object")
    if isinstance(page := value.get("data"), list):
        return [span for each in page for span in _of_json(each)]
    if "context" in value:
        span = span_from(value)
        span.row_id = value["id"] if isinstance(value.get("id"), str) else None
        return [span]
    if "span_id" not in value:
        raise Unreadable("is not a span as Phoenix exports one")
    return [with_losses(Span(value, {}))]


def read(file: File) -> Spans:
    if has_annotations(file):
        return iter(())
    if file.head(len(_PARQUET)) == _PARQUET:
        return with_limit(converted(_parquet_rows(file), _of_row))
    head = file.head_text()
    if header := not _PAGE.match(head) and _HEADER.search(head):
        return with_limit(converted(_csv_rows(file, header[1]), _of_row))
    if head.strip() and not re.search(r"^\s*[\[{]", head, re.M):
        _require_columns(file, [])
    return with_limit(converted(values_in(file), _of_json), file)
