"""What every format gives, and how to find a table among a sheet's titles and totals."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from memcensus.core.arrays import Positions
from memcensus.readers.json_values import Fault
from memcensus.readers.tables.layout import Layout

HEADER_WITHIN_ROWS = 50
_ROWS_AT_ONCE = 5000
UNITS, TOTALS = "is a row of units, not data", "is a row of totals, not data"
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)([: ]+[\d.,]*)?", re.I)
_UNIT = re.compile(r"\(.{0,20}\)|\[.{0,20}\]")


class Row(NamedTuple):
    place: str
    names: tuple[str, ...]
    cells: Sequence[Any]
    # The file ends inside this row, so its writer may not have finished it.
    is_open: bool = False
    delimiter: str | None = None


class Part(NamedTuple):
    """Those rows of a block that have the same names, as columns."""

    names: tuple[str, ...]
    at: Positions
    # By position among the names: the columns that hold a field.
    cells: dict[int, pa.Array]
    # Any column's cells by its position, as a row has them.
    values: Callable[[int], Sequence[Any]]
    # Each cell is its value's JSON text.
    is_json: bool = False


class Block(NamedTuple):
    """Many rows at once. Those that are in no part can only be had from `rows`."""

    # The rows' numbers within the block, in ascending order.
    at: Positions
    parts: Callable[[], list[Part]]
    # None stands for a blank line.
    rows: Callable[[Sequence[int]], Iterable[Row | Fault | None]]


Rows = Generator[Row | Fault, None, None]
Blocks = Generator[Row | Fault | Block, None, None]


def one_by_one(found: Iterable[Row | Fault | Block]) -> Rows:
    for each in found:
        if isinstance(each, Block):
            for start in range(0, len(each.at), _ROWS_AT_ONCE):
                yield from filter(None, each.rows(each.at[start : start + _ROWS_AT_ONCE].tolist()))
        else:
            yield each


def _rank(layout: Layout, names: Sequence[str]) -> tuple[int, int, int]:
    resemblance = layout.resemblance(names)
    return resemblance and layout.score(names), resemblance, sum(map(bool, names))


def _evenness(lines: Sequence[Sequence[str]]) -> tuple[int, int]:
    widths = Counter(len(cells) for cells in lines if len(cells) > 1)
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def _is_of_groups(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a line names groups of the columns that the next one names."""
    is_sparse = bool(cells[0].strip()) and sum(not x.strip() for x in cells[: len(below)]) > 1
    return is_sparse and all(x.strip()[:1].isalpha() for x in below)


def _first_header(lines: Sequence[Sequence[str]]) -> int:
    """With no names to go by: the first line that is no title, comment or detail of an export."""
    ends = [max((at for at, x in enumerate(cells, 1) if x.strip()), default=0) for cells in lines]
    filled = [at for at, end in enumerate(ends) if end]
    is_word = len(lines[0]) == 1 and re.fullmatch(r"[a-z_][a-z\d_]*", lines[0][0])
    if 0 not in ends[: max(filled, default=0)] and (is_word or 2 * ends.count(1) > len(filled) + 1):
        return 0  # a single column, perhaps with a stray delimiter in its values
    for at in (at for at in filled if ends[at] >= min(2, max(ends))):
        blank = ends.index(0, at) if 0 in ends[at:] else len(ends)
        below = max(ends[blank:], default=0)
        is_narrow = max(map(len, lines[at:blank])) < below or max(ends[at:blank]) <= 2 < below
        is_dated = below and any(re.match(r"\s*\d+[./-]\d+[./-]\d", x) for x in lines[at][1:2])
        if at + 1 < blank and _is_of_groups(lines[at], lines[at + 1]):
            continue
        if not (is_narrow or (is_dated and ends[at] == 2) or re.match(r"# \w", lines[at][0])):
            return at
    return filled[0] if filled else 0


def best_header(layout: Layout, lines: Sequence[Sequence[Sequence[str]]]) -> tuple[int, int]:
    """The line that names the most fields, or else the likeliest, and which way to split it."""
    if not layout.shape.fields:
        way = max(range(len(lines[0])), key=lambda x: _evenness([ways[x] for ways in lines]))
        at = _first_header([ways[way] for ways in lines])
        layout.lines_above = any("".join(ways[way]).strip() for ways in lines[:at])
        return at, way
    ranks = {
        (at, way): _rank(layout, names)
        for at, ways in enumerate(lines)
        for way, names in enumerate(ways)
    }
    # An export's details may read as a header too, but a blank line sets them off from the table.
    last_header = max((at for (at, _), rank in ranks.items() if rank[0] > 1), default=0)
    ranks = {
        (at, way): rank
        for (at, way), rank in ranks.items()
        if at >= last_header
        or "".join(lines[at + 1][way]).strip()
        or any(lines[at][way] == later[way] for later in lines[at + 1 :])
    }
    # Among lines that name as much as each other, the header is the first.
    best = max(ranks.values())
    return next(key for key, rank in ranks.items() if rank == best or 0 < rank[0] == best[0])


def _non_empty(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def is_totals(cells: Sequence[Any]) -> bool:
    first, *rest = _non_empty(cells) or [""]
    # In a bare list of ids, one may well be the word alone.
    is_total = _TOTAL.fullmatch(first) and (len(cells) > 1 or ": " in first)
    return bool(is_total) and not any(re.search(r"[^\W\d]{2}|\d:\d", x) for x in rest)


def _without_units(row: Row) -> Row | Fault:
    is_units = len(row.cells) > 1 and all(map(_UNIT.fullmatch, _non_empty(row.cells)))
    return Fault(row.place, UNITS) if is_units else row


def without_units_and_totals(rows: Iterable[Row | Fault | Block]) -> Blocks:
    """Reject a row of units below the header, and one of totals at the end."""
    last: Row | Fault | Block | None = None
    for row in rows:
        if last is not None:
            yield last
        last = _without_units(row) if last is None and isinstance(row, Row) else row
    if isinstance(last, Row) and is_totals(last.cells):
        last = Fault(last.place, TOTALS)
    if last is not None:
        yield last
