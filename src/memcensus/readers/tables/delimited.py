"""CSV and its relatives."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from memcensus.errors import InputError
from memcensus.readers.json_values import Fault, Place
from memcensus.readers.lines import Lines, chunks
from memcensus.readers.streams import MAX_LINE_CHARACTERS, File, is_ended
from memcensus.readers.tables.csv_blocks import PlainLines
from memcensus.readers.tables.cut_export import CutExport
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.open_end import OpenEnd
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row, Runs, best_header

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 100_000


class _Feed:
    """Lines for the parser. After a stray quote has swallowed some, they can be given again."""

    def __init__(self, source: Iterator[Lines | list[str]]) -> None:
        # How many lines of the file, and of the current chunk, have been given.
        self.number = self.at = 0
        self.chunk: Lines | list[str] = []
        self.taken: list[str] = []
        self.is_exhausted = False
        self._source = source
        self._size = 0
        self._left: list[Lines | list[str]] = []
        self._again: deque[Lines | list[str]] = deque()

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self.at == self._size and not self.has_more():
            self.is_exhausted = True
            raise StopIteration
        self.taken.append(line := self.chunk[self.at])
        self.at += 1
        self.number += 1
        return line

    def has_more(self) -> bool:
        if self.at == self._size:
            chunk = self._again.popleft() if self._again else next(self._source, None)
            if chunk is None:
                return False
            self._left.append(self.chunk)
            self.chunk, self.at, self._size = chunk, 0, len(chunk)
        return True

    def skip(self, lines: int) -> None:
        self.at += lines
        self.number += lines

    def begin_row(self) -> None:
        self.taken.clear()
        self._left.clear()
        self.is_exhausted = False

    def keep_only(self, lines: int) -> None:
        self.skip(lines - len(self.taken))
        del self.taken[lines:]
        while self.at < 0:
            self._again.appendleft(self.chunk)
            self.chunk = self._left.pop()
            self._size = len(self.chunk)
            self.at += self._size


def _in_lists(lines: Iterator[str]) -> Iterator[list[str]]:
    while chunk := list(itertools.islice(lines, HEADER_WITHIN_ROWS)):
        yield chunk


def _leniently(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    if '"' not in line and " " not in line:
        return line.split(delimiter) if line else []
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    # Tab-separated files are often written with no quoting at all.
    return line.split("\t") if delimiter == "\t" else []


def read(file: File, layout: Layout, delimiter: str | None, *, in_blocks: bool = False) -> Runs:
    ending = OpenEnd(file.path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    feed = _Feed(chunks(file) if in_blocks else _in_lists(file.lines()))
    opening = list(itertools.islice(feed, HEADER_WITHIN_ROWS))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', opening[0], re.I):
        delimiter = delimiter or declared[1]
    # The marks that occur nowhere all split alike, so one of them is enough to try.
    absent = [mark for mark in _DELIMITERS if mark not in "".join(opening)]
    marks = delimiter or [mark for mark in _DELIMITERS if mark not in absent[1:]]
    headers = [[_leniently(line[:_LONGEST_HEADER], mark) for mark in marks] for line in opening]
    at, way = best_header(layout, headers)
    names = tuple(headers[at][way])
    if layout.shape.default_header and layout.resemblance(names) < 2:
        names, at = layout.shape.default_header, 0 if declared else -1
        way = max(range(len(marks)), key=lambda x: sum(len(y[x]) >= len(names) for y in headers))
    if len(names) < 2 and not layout.resemblance(names) and file.is_log:
        raise InputError(f"{layout.label}, line {at + 1}: not valid JSON, nor a table's header")
    layout.require(names)
    feed.keep_only(at + 1)
    yield from _rows(file, layout, feed, names, marks[way], ending)


def _rows(
    file: File, layout: Layout, feed: _Feed, names: tuple[str, ...], delimiter: str, ending: OpenEnd
) -> Runs:
    parser = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = max(at for at, name in enumerate(names, 1) if name.strip())
    export = None if file.is_log else CutExport(file.path, layout, names, delimiter)
    plain: PlainLines | None = None

    def fits(cells: list[str]) -> bool:
        return width <= len(cells) and not "".join(cells[len(names) :]).strip()

    while feed.has_more():
        feed.begin_row()
        if isinstance(feed.chunk, Lines) and not export:
            if not plain or plain.lines is not feed.chunk or plain.names != names:
                before = feed.number - feed.at
                plain = PlainLines(feed.chunk, feed.at, before, layout, names, delimiter, width)
            if run := plain.run_from(feed.at):
                ending.note_all(plain.last_cells(run))
                feed.skip(run.stop - run.start)
                yield run
                continue
        name = f"line {feed.number + 1}"
        try:
            cells = next(parser)
        except csv.Error:
            cells = []
        if export and (sign := export.sign(feed.taken, cells, is_in_quote=feed.is_exhausted)):
            yield Fault(name, sign, is_open=True)
            return
        is_well_formed = fits(cells)
        if not is_well_formed:
            feed.keep_only(1)
            cells = _leniently(feed.taken[0], delimiter)
        place = Place.of(name, "".join(feed.taken))
        line = feed.taken[-1]
        is_blank = not "".join(cells).strip() if cells else not line.strip()
        if is_blank or line.startswith("```") or line.strip() == "\x1a":
            continue
        is_open = file.is_log and not is_ended(line)
        if cells and cells[0] in names and sorted(cells) == sorted(names):
            # Exports joined end to end repeat their header.
            names = tuple(cells)
        elif reason := file.decoding_failure(place.text):
            yield Fault(place, reason, is_open)
        elif not fits(cells):
            if len(cells) > 1 and layout.score(cells) >= layout.score(names):
                raise InputError(f"{file.path}, {place}: a second table begins; give each a file")
            cause = f"has {len(cells)} fields, not {width}" if cells else "has an unclosed quote"
            yield Fault(place, cause, is_open)
        elif is_open and ending.looks_cut(cells[width - 1]):
            yield Fault(place, "is half written", is_open=True)
        else:
            if export:
                export.note(feed.taken, cells, is_well_formed=is_well_formed)
            else:
                ending.note(cells[width - 1])
            cells += [""] * (len(names) - len(cells))
            yield Row(place, names, cells, is_open, delimiter == ";", delimiter)
