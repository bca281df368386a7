"""The lines of a CSV file that Arrow and the csv module read alike, as a block."""

import csv
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from memcensus.core import arrays
from memcensus.core.arrays import Mask, Positions
from memcensus.readers.json_values import Place
from memcensus.readers.lines import Lines
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Block, Part, Row, Run, worth_a_block

# All that str.strip removes.
_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001))))


def _pattern(delimiter: str, fields: int) -> str:
    mark = rf"\x{ord(delimiter):02x}"
    # Spaces at a cell's start are dropped afterwards, so a quoted cell must have none there.
    quoted = r'"(?:(?:[^" \r\n]|"")(?:[^"\r\n]|"")*)?"'
    field = rf'(?:{quoted}| *(?:[^" {mark}\r\n][^{mark}\r\n]*)?)'
    return mark.join([field] * fields)


def _rows(
    lines: Lines, before: int, names: tuple[str, ...], delimiter: str, at: Sequence[int]
) -> Iterator[Row]:
    for number in at:
        line = lines[number]
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        place = Place.of(f"line {before + number + 1}", line)
        yield Row(place, names, cells, False, delimiter == ";", delimiter)


class PlainLines:
    """A chunk's lines, from `start` on, that are each one row with all its fields."""

    def __init__(
        self,
        lines: Lines,
        start: int,
        before: int,
        layout: Layout,
        names: tuple[str, ...],
        delimiter: str,
        width: int,
    ) -> None:
        self.lines = lines
        self.names = names
        self._delimiter = delimiter
        self._last = width - 1
        self._block: Block | None = None
        is_usual = len(names) > 1 and delimiter.isascii() and delimiter not in ' "\r\n\0'
        if not is_usual or not worth_a_block(len(lines) - start):
            return
        used = {x.position for x in layout.likeliest(names).values()} | {self._last}
        is_plain = lines.ordinary()
        is_plain[:start] = False
        if part := self._part(np.flatnonzero(is_plain), sorted(used)):
            is_plain[:] = False
            is_plain[part.at] = ~self._may_be_blank_or_header(part)
            self._stops = [*np.flatnonzero(~is_plain).tolist(), len(lines)]
            self._block = Block(len(lines), [part], partial(_rows, lines, before, names, delimiter))

    def run_from(self, at: int) -> Run | None:
        if self._block is None:
            return None
        stop = self._stops[bisect_left(self._stops, at)]
        return Run(self._block, at, stop) if at < stop else None

    def last_cells(self, run: Run) -> pa.Array:
        (part,) = run.block.parts
        return part.cells[self._last].slice(part.at.searchsorted(run.start), run.stop - run.start)

    def _part(self, at: Positions, used: list[int]) -> Part | None:
        if b'"' not in self.lines.data:
            # Only the count of fields can then be wrong, and Arrow checks that itself.
            with suppress(pa.ArrowInvalid):
                return self._parse(at, used)
        at = at[self.lines.matching(at, _pattern(self._delimiter, len(self.names)))]
        return self._parse(at, used) if len(at) else None

    def _parse(self, at: Positions, used: list[int]) -> Part:
        data = self.lines.joined(at)
        keys = [str(position) for position in range(len(self.names))]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()),
                include_columns=[keys[position] for position in used],
                check_utf8=False,
            ),
        )
        if len(table) != len(at):
            raise pa.ArrowInvalid("some lines are empty")
        columns = [x.chunk(0) if x.num_chunks == 1 else x.combine_chunks() for x in table.columns]
        if b" " in self.lines.data:
            columns = [pc.ascii_ltrim(each, " ") for each in columns]
        return Part(self.names, at, dict(zip(used, columns, strict=True)))

    def _may_be_blank_or_header(self, part: Part) -> Mask:
        words = arrays.from_list(["", *(name.strip() for name in self.names)], pa.string())
        found = np.ones(len(part.at), bool)
        for cells in part.cells.values():
            if found.any():
                trimmed = pc.utf8_trim(arrays.select(cells, found), _BLANKS)
                found[found.copy()] = arrays.mask(pc.is_in(trimmed, words))
        return found
