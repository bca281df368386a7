"""What every format gives, and how to find a table among a sheet's titles and totals."""

import re
from collections.abc import Generator, Iterable, Sequence
from typing import Any, NamedTuple

from memcensus.readers.json_values import Fault
from memcensus.readers.tables.layout import Layout

HEADER_WITHIN_ROWS = 50
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)([: ]+[\d.,]*)?", re.I)
_UNIT = re.compile(r"\(.{0,20}\)|\[.{0,20}\]")


class Row(NamedTuple):
    place: str
    names: tuple[str, ...]
    cells: Sequence[Any]
    # The file ends inside this row, so its writer may not have finished it.
    is_open: bool = False
    # Its table is one in which 1.234 may well be over a thousand.
    commas_are_likely: bool = False
    delimiter: str | None = None


Rows = Generator[Row | Fault, None, None]


def best_header(layout: Layout, lines: Sequence[Sequence[Sequence[str]]]) -> tuple[int, int]:
    """The line that names the most fields, or else the likeliest, and which way to split it."""
    ranks = {
        (at, way): (layout.score(names), layout.resemblance(names), sum(map(bool, names)))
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


def _non_empty(row: Row) -> list[str]:
    return [text for cell in row.cells if (text := str(cell).strip())]


def without_units_and_totals(rows: Iterable[Row | Fault]) -> Rows:
    """Reject a row of units below the header, and one of totals at the end."""
    last: Row | Fault | None = None
    for row in rows:
        if last is not None:
            yield last
        elif (
            isinstance(row, Row)
            and len(row.cells) > 1
            and all(map(_UNIT.fullmatch, _non_empty(row)))
        ):
            row = Fault(row.place, "is a row of units, not data")
        last = row
    if isinstance(last, Row):
        first, *rest = _non_empty(last)
        # In a bare list of ids, one may well be the word alone.
        is_total = _TOTAL.fullmatch(first) and (len(last.cells) > 1 or ": " in first)
        if is_total and not any(re.search(r"[^\W\d]{2}|\d:\d", x) for x in rest):
            last = Fault(last.place, "is a row of totals, not data")
    if last is not None:
        yield last
