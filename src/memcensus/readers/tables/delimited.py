"""CSV and its relatives."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from memcensus.errors import InputError
from memcensus.readers.json_values import Fault
from memcensus.readers.streams import MAX_LINE_CHARACTERS, File, is_ended
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.open_end import OpenEnd
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row, Rows, best_header

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 100_000


class _Feed:
    """Lines for the parser. After a stray quote has swallowed some, they can be given again."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self.number = number
        self.taken: list[str] = []
        self._lines = lines
        self._again: deque[str] = deque()

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.taken.append(line)
        self.number += 1
        return line

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        self.number -= len(self.taken) - 1
        del self.taken[1:]


def _leniently(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    # Tab-separated files are often written with no quoting at all.
    return line.split("\t") if delimiter == "\t" else []


def read(file: File, layout: Layout, delimiter: str | None) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = file.lines()
    opening = list(itertools.islice(lines, HEADER_WITHIN_ROWS))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', opening[0], re.I):
        delimiter = delimiter or declared[1]
    marks = delimiter or _DELIMITERS
    headers = [[_leniently(line[:_LONGEST_HEADER], mark) for mark in marks] for line in opening]
    at, way = best_header(layout, headers)
    names = tuple(headers[at][way])
    if layout.shape.default_header and layout.resemblance(names) < 2:
        names, at = layout.shape.default_header, 0 if declared else -1
        way = max(range(len(marks)), key=lambda x: sum(len(y[x]) >= len(names) for y in headers))
    if len(names) < 2 and not layout.resemblance(names) and file.is_log:
        raise InputError(f"{layout.label}, line {at + 1}: not valid JSON, nor a table's header")
    layout.require(names)
    feed = _Feed(itertools.chain(opening[at + 1 :], lines), at + 1)
    yield from _rows(file, layout, feed, names, marks[way])


def _rows(file: File, layout: Layout, feed: _Feed, names: tuple[str, ...], delimiter: str) -> Rows:
    parser = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = max(at for at, name in enumerate(names, 1) if name.strip())
    ending = OpenEnd(file.path)

    def fits(cells: list[str]) -> bool:
        return width <= len(cells) and not "".join(cells[len(names) :]).strip()

    while True:
        feed.taken.clear()
        place = f"line {feed.number + 1}"
        try:
            cells = next(parser)
        except StopIteration:
            return
        except csv.Error:
            cells = []
        if not fits(cells):
            feed.keep_only_first()
            cells = _leniently(feed.taken[0], delimiter)
        line = feed.taken[-1]
        is_blank = not "".join(cells).strip() if cells else not line.strip()
        if is_blank or line.startswith("```") or line.strip() == "\x1a":
            continue
        is_open = file.is_log and not is_ended(line)
        if cells and cells[0] in names and sorted(cells) == sorted(names):
            # Exports joined end to end repeat their header.
            names = tuple(cells)
        elif reason := file.decoding_failure("".join(feed.taken)):
            yield Fault(place, reason, is_open)
        elif not fits(cells):
            if len(cells) > 1 and layout.score(cells) >= layout.score(names):
                raise InputError(f"{file.path}, {place}: a second table begins; give each a file")
            cause = f"has {len(cells)} fields, not {width}" if cells else "has an unclosed quote"
            yield Fault(place, cause, is_open)
        elif is_open and ending.looks_cut(cells[width - 1]):
            yield Fault(place, "is half written", is_open=True)
        else:
            ending.note(cells[width - 1])
            cells += [""] * (len(names) - len(cells))
            yield Row(place, names, cells, is_open, delimiter == ";", delimiter)
