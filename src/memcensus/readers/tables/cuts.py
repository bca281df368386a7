"""Where a log's file can be cut, so that each piece is likely to begin and end between rows."""

import codecs
import io
import re
from bisect import bisect_left
from contextlib import suppress
from itertools import islice
from typing import BinaryIO, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.archive.pieces import Cut
from memcensus.readers import compression, sqlite
from memcensus.readers.json_values import is_document
from memcensus.readers.streams import File
from memcensus.readers.tables.formats import is_json

# A `whole` file is read by one process, and a database by the load itself.
Form = Literal["csv", "json", "parquet", "whole", "database"]

# The load reads a text file's first lines and last bytes itself, since those have rules of
# their own: a header, a row of units, a row of totals, a line that is half written.
HEAD_LINES, TAIL_BYTES = 200, 4096
WINDOW_BYTES = 1 << 20
# In these, a line feed's byte is always a line feed.
_BYTEWISE = re.compile(r"utf-8|ascii|cp125|iso8859")
# Inside a quoted cell quotes are doubled, so this one opens a cell.
_OPENING_QUOTE = re.compile(rb'[,;\t|\n]"(?=[^",;\t|\r\n])')
_REST_OF_ROW = re.compile(rb'[^"]*+"(?:[^"\n]++|"[^"]*+")*+\n')


def form_of(file: File) -> Form:
    with file.path.open("rb") as stream:
        head = stream.read(65_536)
    if head.startswith(sqlite.MAGIC):
        return "database"
    if compression.format_of(file.path, head[:8]) or head.startswith(b"PK\x03\x04"):
        return "whole"
    if head.startswith(b"PAR1"):
        return "parquet"
    if b"\0" in head or b"\n" not in head or not _BYTEWISE.match(file.encoding or "utf-8"):
        return "whole"
    if not is_json(file):
        return "csv"
    return "whole" if is_document(file) else "json"


def _row_start(stream: BinaryIO, offset: int, size: int, form: Form) -> int | None:
    """The first after the offset. It is a guess, and the load checks it."""
    stream.seek(offset)
    window = stream.read(max(0, min(WINDOW_BYTES, size - offset)))
    quote = form == "csv" and _OPENING_QUOTE.search(window)
    if quote and (row := _REST_OF_ROW.match(window, quote.end())):
        return offset + row.end()
    return offset + end if (end := window.find(b"\n") + 1) else None


def _of_text(stream: BinaryIO, start: int, stop: int, size: int, form: Form) -> Cut | None:
    stream.seek(0)
    lines = islice(iter(lambda: stream.readline(WINDOW_BYTES), b""), HEAD_LINES)
    head = _row_start(stream, sum(map(len, lines)), size, form)
    if head is None:
        return None
    edges = (min(x, size - TAIL_BYTES) for x in (start, stop))
    first, last = (_row_start(stream, x, size, form) if head < x else head for x in edges)
    if first is None or last is None or not head <= first < last:
        return None
    for edge in (head, first, last):
        # A decoder would drop a byte-order mark where it began to read.
        stream.seek(edge)
        if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            return None
    # With the line end before it, which shows that it begins a line.
    return Cut(unit="bytes", start=first, stop=last, spans=[(0, head), (first - 1, last)])


def _group_starts(stream: BinaryIO) -> list[int]:
    facts = pq.read_metadata(stream)
    groups = (facts.row_group(at) for at in range(facts.num_row_groups))
    return [
        min(
            (x.has_dictionary_page and x.dictionary_page_offset) or x.data_page_offset
            for x in map(group.column, range(group.num_columns))
        )
        for group in groups
    ]


def _of_parquet(stream: BinaryIO, start: int, stop: int, size: int) -> Cut | None:
    """The row groups that begin in this range."""
    starts = _group_starts(stream)
    first, last = bisect_left(starts, start), bisect_left(starts, stop)
    if first == last or starts != sorted(starts):
        return None
    stream.seek(size - 8)
    footer = size - 8 - int.from_bytes(stream.read(4), "little")
    spans = [(starts[first], [*starts, footer][last]), (footer, size)]
    return Cut(unit="row_groups", start=first, stop=last, spans=spans)


def whole(stream: BinaryIO) -> Cut:
    size = stream.seek(0, io.SEEK_END)
    return Cut(unit="file", start=0, stop=size, spans=[(0, size)])


def near(stream: BinaryIO, start: int, stop: int, size: int, form: Form) -> Cut | None:
    """The piece for a range of a file that had `size` bytes. Neighbouring ranges' pieces meet."""
    if form != "parquet":
        return _of_text(stream, start, stop, size, form)
    with suppress(pa.ArrowException, OSError, ValueError):
        return _of_parquet(stream, start, stop, size)
    return None


def most_pieces(stream: BinaryIO, form: Form) -> int | None:
    """None if there is no limit."""
    if form == "parquet":
        with suppress(pa.ArrowException, OSError):
            return int(pq.read_metadata(stream).num_row_groups) or 1
    return None if form in ("csv", "json") else 1
