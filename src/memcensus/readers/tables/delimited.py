"""CSV and its relatives. DuckDB finds the rows below the header, and their cells."""

import csv
import io
import itertools
import re
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import Mask
from memcensus.errors import InputError
from memcensus.readers import lines as text_lines
from memcensus.readers.json_values import Fault, Place
from memcensus.readers.lines import Lines
from memcensus.readers.streams import MAX_LINE_CHARACTERS, File, is_ended
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import (
    HEADER_WITHIN_ROWS,
    Block,
    Blocks,
    Part,
    Row,
    best_header,
    is_totals,
)

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 100_000
# For rows that end in more separators than the header does.
_SPARE_COLUMNS = 8
_GROWING_SECONDS = 300
# Characters of earlier chunks, with which a last line that may be half written is compared.
_RECALLED = 1_000_000
_IF_WHOLE = "if the file is whole, add a line end"


def _loosely(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    if '"' not in line and " " not in line:
        return line.split(delimiter) if line else []
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    # Tab-separated files are often written with no quoting at all.
    return line.split("\t") if delimiter == "\t" else []


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line. It has none if a quote stays open."""
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    return _loosely(line, delimiter)


def _read_csv(data: bytes | pa.Buffer, delimiter: str, columns: int) -> list[pa.Array]:
    """Columns of text. NULL is a cell that a short row lacks."""
    found = text_lines.connection().read_csv(
        io.BytesIO(data),
        columns={f"c{at}": "varchar" for at in range(columns)},
        auto_detect=False,
        header=False,
        sep=delimiter,
        quotechar='"',
        escapechar='"',
        na_values=["\r"],
        null_padding=True,
        ignore_errors=True,
        parallel=False,
        max_line_size=len(data) + 1,
        buffer_size=len(data) + 2,
    )
    return text_lines.columns_of(found)


def read(file: File, layout: Layout, delimiter: str | None) -> Blocks:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    opening = list(itertools.islice(file.lines(), HEADER_WITHIN_ROWS))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', opening[0], re.I):
        delimiter = delimiter or declared[1]
    # The marks that occur nowhere all split alike, so one of them is enough to try.
    absent = [mark for mark in _DELIMITERS if mark not in "".join(opening)]
    marks = delimiter or [mark for mark in _DELIMITERS if mark not in absent[1:]]
    headers = [[_loosely(line[:_LONGEST_HEADER], mark) for mark in marks] for line in opening]
    at, way = best_header(layout, headers)
    names = tuple(headers[at][way])
    if layout.shape.default_header and layout.resemblance(names) < 2:
        names, at = layout.shape.default_header, 0 if declared else -1
        way = max(range(len(marks)), key=lambda x: sum(len(y[x]) >= len(names) for y in headers))
    if len(names) < 2 and not layout.resemblance(names) and file.is_log:
        raise InputError(f"{layout.label}, line {at + 1}: not valid JSON, nor a table's header")
    layout.require(names)
    held, above, before = "", "", at + 1
    for text in itertools.chain(text_lines.chunks(file, before, (names, marks[way])), [""]):
        held += text
        may_go_on = is_ended(text) and len(held) <= file.max_line_characters
        while held:
            chunk = _Chunk(file, layout, Lines(held), before, names, marks[way], above)
            done = yield from chunk.read(may_go_on)
            rest, before, names = chunk.lines[done:], before + done, chunk.next_names
            above, held = (above + held.removesuffix(rest)[-_RECALLED:])[-_RECALLED:], rest
            if chunk.needs_more:
                break


class _Chunk:
    """Lines that begin with a row. Each is in a row or a fault, unless it is blank or a header."""

    def __init__(
        self,
        file: File,
        layout: Layout,
        lines: Lines,
        before: int,
        names: tuple[str, ...],
        delimiter: str,
        above: str,
    ) -> None:
        self.lines, self.next_names, self.needs_more = lines, names, False
        self._file, self._layout, self._before = file, layout, before
        self._names, self._delimiter, self._above = names, delimiter, above
        self._width = max(at for at, name in enumerate(names, 1) if name.strip())
        # DuckDB's cells, with a row for each line, and the lines that need nothing more.
        self._cells = [pa.nulls(len(lines), pa.string())] * len(names)
        self._is_plain = np.zeros(len(lines), bool)
        self._last_start = -1
        if len(lines) >= text_lines.FEWEST_FOR_SQL or b'"' in lines.data:
            self._scan()

    def _scan(self) -> None:
        texts, is_undecoded = self.lines.texts()
        size, data = len(self._names), self.lines.data
        is_start = np.ones(len(texts) + 1, bool)
        is_simple = b'"' not in data and b"\r" not in data
        cells = _read_csv(data, self._delimiter, size) if is_simple else []
        if not cells or len(cells[0]) < len(texts):
            size += _SPARE_COLUMNS * (not is_simple)
            starts, *cells = _read_csv(self._numbered(texts), self._delimiter, size + 1)
            is_start[:-1] = False
            is_start[arrays.integers(starts)] = True
        self._last_start = int(np.flatnonzero(is_start[:-1]).max(initial=0))
        self._cells = [arrays.spread(each, is_start[:-1]) for each in cells]
        is_whole = arrays.mask(self._cells[self._width - 1].is_valid())
        for spare in self._cells[len(self._names) :]:
            is_whole &= ~arrays.mask(pc.not_equal(spare, ""))
        self._is_plain = is_start[1:] & is_whole & ~is_undecoded & ~self._may_be_other()
        self._is_plain[-1] = False

    def _numbered(self, texts: pa.Array) -> pa.Buffer:
        """DuckDB counts neither blank lines nor those inside a cell, so each is given its number.

        A row that it refuses then shows as numbers that are missing. Line ends are made alike,
        since it takes only one kind.
        """
        if b"\r" in self.lines.data:
            texts = pc.binary_join_element_wise(pc.ascii_rtrim(texts, "\r\n"), "", "\n")
        numbers = pa.array(np.arange(len(texts))).cast(pa.string())
        numbered = pc.binary_join_element_wise(numbers, texts, self._delimiter)
        return numbered.buffers()[2][: pc.sum(pc.binary_length(numbered)).as_py()]

    def _may_be_other(self) -> Mask:
        """The lines that may be blank, a header or a fence, or have spaces beside a quote."""
        words = pa.array(["", *(name.strip() for name in self._names)])
        found = arrays.mask(self._cells[0].is_valid())
        for cells in self._cells[: self._width]:
            trimmed = pc.utf8_trim_whitespace(arrays.select(cells, found))
            found[found.copy()] = arrays.mask(pc.is_in(trimmed, words))
        if any(each in self.lines.data for each in b'"`\x1a'):
            mark = re.escape(self._delimiter)
            found |= self.lines.matching(rf'^```|\x1a|  "|(^|{mark}) ?" |" +({mark}|\r|\n)')
        return found | (self._delimiter == " ")

    def read(self, may_go_on: bool) -> Generator[Row | Fault | Block, None, int]:
        """Gives the number of lines that it has read. The rest must be scanned again."""
        others, stop = self._others(may_go_on)
        is_row = self._is_plain & (np.arange(len(self.lines)) < stop)
        if not is_row.any():
            yield from others.values()
            return stop
        is_row[[*others]] = True
        cells = self._cells[: len(self._names)]
        if b" " in self.lines.data:
            cells = [pc.ascii_ltrim(each, " ") for each in cells]

        def rows(at: Sequence[int]) -> Iterator[Row | Fault]:
            taken = zip(*(each.take(at).fill_null("").to_pylist() for each in cells), strict=True)
            first, names, delimiter = self._before + 1, self._names, self._delimiter
            for number, row, text in zip(at, taken, self.lines.taken(at), strict=True):
                place = Place.of(f"line {first + number}", text)
                yield others.get(number) or Row(place, names, row, False, delimiter)

        # A row of units or totals can only be at either end, so those come alone.
        at = np.flatnonzero(is_row)
        yield from rows(at[:1].tolist())
        if len(at) > 2:
            is_inner = is_row & self._is_plain
            is_inner[at[[0, -1]]] = False
            used = {x.position for x in self._layout.likeliest(self._names).values()}
            inner = {x: arrays.select(cells[x], is_inner) for x in used}
            part = Part(
                self._names,
                np.flatnonzero(is_inner),
                inner,
                lambda x: arrays.select(cells[x], is_inner).fill_null("").to_pylist(),
            )
            yield Block(at[1:-1], [part].copy, rows)
        yield from rows(at[-1:].tolist()) if len(at) > 1 else ()
        return stop

    def _others(self, may_go_on: bool) -> tuple[dict[int, Row | Fault], int]:
        """What the lines that are not plain hold, and up to which line the scan holds good."""
        found: dict[int, Row | Fault] = {}
        at, stop = np.flatnonzero(~self._is_plain), 0
        scanned = zip(*(each.take(at).to_pylist() for each in self._cells), strict=True)
        for start, given in zip(at.tolist(), scanned, strict=True):
            if start < stop:
                continue
            line, is_stray = self.lines[start], False
            stop = start + 1 + sum(x.count("\n") for x in given if x)
            cells = [self._as_written(x, start, stop) for x in given if x is not None]
            if stop == start + 1 or not self._fits(cells):
                stop, cells = start + 1, split(line, self._delimiter)
                is_stray = '"' in line and self._leaves_a_quote_open(line)
            if is_stray and start >= self._last_start:
                if may_go_on:
                    self.needs_more = True
                    return found, start
                if self._is_cut_in_cell(start):
                    stop, cells = len(self.lines), []
            if (row := self._judged(self._place(start, stop), cells, start)) is not None:
                found[start] = row
            if is_stray or self.next_names != self._names:
                if self._file.bookmark:
                    self._file.bookmark.is_spoilt = True
                return found, stop
        return found, len(self.lines)

    def _as_written(self, cell: str, start: int, stop: int) -> str:
        """A cell of a row that has several lines, with their own line ends for their numbers."""

        def line_end(number: re.Match[str]) -> str:
            line = self.lines[int(number[1]) - 1]
            return line[len(line.rstrip("\r\n")) :]

        cell = re.sub(r"\n(\d+).", line_end, cell) if "\n" in cell else cell
        if cell.startswith(" ") and '"' + cell.replace('"', '""') not in self.lines[start:stop]:
            return cell.lstrip(" ")
        return cell

    def _leaves_a_quote_open(self, line: str) -> bool:
        parser = csv.reader([line, ""], delimiter=self._delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            next(parser)
        return parser.line_num > 1

    def _is_cut_in_cell(self, start: int) -> bool:
        """As against a stray quote, which whole rows follow."""
        later = (self.lines[at] for at in range(start + 1, len(self.lines)))
        is_unended = not is_ended(self.lines[len(self.lines) - 1])
        return is_unended and not any(self._fits(split(x, self._delimiter)) for x in later)

    def _place(self, start: int, stop: int) -> Place:
        return Place.of(f"line {self._before + start + 1}", self.lines[start:stop])

    def _row(self, place: Place, cells: Sequence[str], is_open: bool = False) -> Row:
        return Row(place, self._names, cells, is_open, self._delimiter)

    def _fits(self, cells: list[str]) -> bool:
        return self._width <= len(cells) and not "".join(cells[len(self._names) :]).strip()

    def _judged(self, place: Place, cells: list[str], start: int) -> Row | Fault | None:
        file, names, line = self._file, self._names, place.text
        is_blank = not "".join(cells).strip() if cells else not line.strip()
        if is_blank or line.startswith("```") or line.strip() == "\x1a":
            return None
        if cells and cells[0] in names and sorted(cells) == sorted(names):
            self.next_names = tuple(cells)  # exports joined end to end repeat their header
            return None
        is_open = not is_ended(line)
        if not cells and not file.is_log:
            return Fault(place, "a quote never closes; if the file is whole, close it", True)
        if reason := file.decoding_failure(line):
            return Fault(place, reason, is_open)
        if self._fits(cells):
            if is_open and file.is_log and self._is_being_written(line):
                return Fault(place, "is half written", is_open=True)
            cells += [""] * (len(names) - len(cells))
            return self._row(place, cells, is_open and file.is_log)
        if len(cells) > 1 and self._layout.score(cells) >= self._layout.score(names):
            raise InputError(f"{file.path}, {place}: a second table begins; give each a file")
        if is_open and not file.is_log and self._is_short_row(cells, start):
            return Fault(place, f"it has {len(cells)} of {self._width} fields; {_IF_WHOLE}", True)
        cause = f"has {len(cells)} fields, not {self._width}" if cells else "has an unclosed quote"
        return Fault(place, cause, is_open and file.is_log)

    def _is_short_row(self, cells: list[str], start: int) -> bool:
        """As against totals, or a remark: a phrase or a word, where the row above has neither."""
        above = split(self.lines[start - 1], self._delimiter) if start else []
        first, usual = cells[0].strip(), above[0].strip() if len(above) > 1 else " "
        is_remark = (" " in first and " " not in usual) or (first.isalpha() and usual.isdigit())
        return len(cells) < self._width and not is_remark and not is_totals(cells)

    def _is_being_written(self, line: str) -> bool:
        """Many whole files lack a last line end, so the value must begin like a longer one."""
        last_cell = line.rpartition(self._delimiter)[2]
        if not last_cell or time.time() - self._file.path.stat().st_mtime > _GROWING_SECONDS:
            return False
        begun, mark = re.escape(last_cell), re.escape(self._delimiter)
        if len(last_cell) >= len("2026-01-05"):  # a time begins like others, whatever its digits
            begun = re.sub(r"\d", r"\\d", begun)
        rests = re.findall(rf"{mark}{begun}([^{mark}\r\n]*)[\r\n]", self._above + self.lines[:])
        return bool(rests) and all(rests)
