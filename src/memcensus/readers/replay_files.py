"""The two files that replay reads: candidates for the bonus, and a ranker's own lists."""

import heapq
import io
import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from memcensus.config.replay import Replay
from memcensus.config.sources import SourceSpec
from memcensus.core import clock
from memcensus.errors import InputError, TooLarge
from memcensus.readers import values
from memcensus.readers.json_values import Fault, opening_lines
from memcensus.readers.streams import File
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.layout import Field, Layout, Shape

_SEVERITIES = {"S1": 0.25, "S2": 0.5, "S3": 0.75, "S4": 1.0}
# The table reader's errors end by naming a key of the source, and these files have no keys.
_ADVICE = re.compile(r"[.;] [^.;]* on the source.*")
_COMMENT = re.compile("(?<![^\r\n])\ufeff?#[^\r\n]*")
_ITEM = Field("item_id", "id", "id chunk_id")


def _shape(kind: str, *fields: Field) -> Shape:
    names = tuple(field.name for field in fields)
    return Shape(kind, fields, tuple((name,) for name in names), is_log=False, default_header=names)


_CANDIDATES = _shape("candidates", Field("group", "id"), Field("severity", "keyword"), _ITEM)
_RANKINGS = _shape(
    "rankings",
    Field("request_id", "id", "brief_id"),
    _ITEM,
    Field("key", "real", "last_served"),
    Field("score", "real"),
    Field("slots", "whole"),
)


class Candidate(NamedTuple):
    group: str
    severity: float
    item_id: str


class Ranked(NamedTuple):
    item_id: str
    key: float | datetime | None
    score: float


class Ranking(NamedTuple):
    slots: int
    entries: list[Ranked]


class _WithComments(File):
    @contextmanager
    def text(self) -> Iterator[TextIO]:
        with super().text() as stream:
            yield io.StringIO(_COMMENT.sub("", stream.read()), newline="")


def _rows(path: Path, shape: Shape, *readers: Callable[[Any], Any]) -> Iterator[list[Any]]:
    """Each row's place, and then its values. The first unreadable row stops the run."""
    layout, file = Layout(shape, {}, str(path)), _WithComments(path, is_log=False)
    columns_of = cache(layout.columns)
    try:
        for row in (
            open_rows(SourceSpec(path=path), layout, file=file) if opening_lines(file) else ()
        ):
            found: list[Any] = [f"{path}, {row.place}"]
            if isinstance(row, Fault):
                raise InputError(f"{found[0]}: {row.reason}")
            for field, read in zip(shape.fields, readers, strict=True):
                column = columns_of(row.names).get(field.name)
                cell = column and row.cells[column.position]
                if field.type == "real" and row.delimiter in (";", "\t") and isinstance(cell, str):
                    cell = cell.replace(",", ".")
                try:
                    found.append(read(cell.strip() if isinstance(cell, str) else cell))
                except values.Unreadable as error:
                    raise InputError(f"{found[0]}: {field.name} {error}") from None
            yield found
    except InputError as error:
        raise InputError(_ADVICE.sub("", str(error))) from None


def _severity(value: object) -> float:
    if (name := str(value).upper()) not in _SEVERITIES:
        raise values.Unreadable(f"is not S1, S2, S3 or S4: {value!r:.40}")
    return _SEVERITIES[name]


def _key(value: object) -> float | datetime | None:
    if value is None or str(value).lower() in ("", "null", "none"):
        return None
    return clock.from_iso(str(value)) or values.number(value)


def read_candidates(path: Path) -> list[Candidate]:
    rows = _rows(path, _CANDIDATES, values.identifier, _severity, values.identifier)
    found = [Candidate(*fields) for _, *fields in rows]
    if not found:
        raise InputError(f"{path} lists no candidate")
    return found


def _ranked(path: Path) -> Iterator[tuple[str, str, int, Ranked]]:
    readers = values.identifier, values.identifier, _key, values.number, values.whole_number
    for where, request_id, *entry, slots in _rows(path, _RANKINGS, *readers):
        yield where, request_id, slots, Ranked(*entry)


def read_rankings(
    path: Path, wanted: Collection[str], most: float = math.inf, most_rows: float = math.inf
) -> dict[str, Ranking]:
    """The lists of the last `wanted` requests that the limits leave room for."""
    places = {request_id: place for place, request_id in enumerate(wanted)}
    found: dict[str, Ranking] = {}
    held: list[tuple[int, str]] = []
    rows, dropped = 0, -1
    key_types = set()
    for where, request_id, slots, entry in _ranked(path):
        key_types.add(type(entry.key))
        if {float, datetime} <= key_types:
            raise InputError(f"{where}: keys must be all numbers or all times")
        if places.get(request_id, -1) > dropped:
            if request_id not in found:
                heapq.heappush(held, (places[request_id], request_id))
            ranking = found.setdefault(request_id, Ranking(slots, []))
            if slots != ranking.slots or slots < 0:
                raise InputError(f"{where}: slots must be one count for all of a request's rows")
            ranking.entries.append(entry)
            rows += 1
            if len(found) > most or rows > most_rows:
                dropped, earliest = heapq.heappop(held)
                rows -= len(found.pop(earliest).entries)
    if dropped >= 0 and not found:
        raise TooLarge
    return found


def check(settings: Replay) -> None:
    """Refuse a bad file before anything is archived. A long rankings file is only sampled."""
    if settings.candidates:
        read_candidates(settings.candidates)
    if settings.rankings:
        next(_ranked(settings.rankings), None)
