"""What every format gives, and how to find a table among a sheet's titles and totals."""

import re
from collections.abc import Generator, Iterable, Sequence
from typing import Any, NamedTuple

from memcensus.sources.json_values import Fault
from memcensus.sources.tables.layout import Layout

HEADER_WITHIN_ROWS = 50
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)\b[\W\d]*", re.I)
_UNIT = re.compile(r"\(.{0,20}\)|\[.{0,20}\]")


class Row(NamedTuple):
    place: str
    names: tuple[str, ...]
    cells: Sequence[Any]
    # The file ends inside this row, so its writer may not have finished it.
    is_open: bool = False
    # Its table is one in which 1.234 may well be over a thousand.
    commas_are_likely: bool = False


Rows = Generator[Row | Fault, None, None]


def best_header(layout: Layout, candidates: Sequence[Sequence[str]]) -> int:
    """The position of the candidate that names the most fields, or else of the likeliest."""
    ranks = [
        (layout.score(names), layout.resemblance(names), sum(map(bool, names)))
        for names in candidates
    ]
    # Among rows that name as much as each other, the header is the first.
    best = max(ranks)
    return next(at for at, rank in enumerate(ranks) if rank == best or 0 < rank[0] == best[0])


def _filled(row: Row) -> list[str]:
    return [text for cell in row.cells if (text := str(cell).strip())]


def without_trimmings(rows: Iterable[Row | Fault]) -> Rows:
    """Set aside a row of units below the header, and one of totals at the end."""
    last: Row | Fault | None = None
    for row in rows:
        if last is not None:
            yield last
        elif (
            isinstance(row, Row) and len(row.cells) > 1 and all(map(_UNIT.fullmatch, _filled(row)))
        ):
            row = Fault(row.place, "is a row of units, not data")
        last = row
    if isinstance(last, Row) and len(last.cells) > 1:
        first, *rest = _filled(last)
        if _TOTAL.fullmatch(first) and not any(re.search(r"[^\W\d]{2}|\d:\d", x) for x in rest):
            last = Fault(last.place, "is a row of totals, not data")
    if last is not None:
        yield last
