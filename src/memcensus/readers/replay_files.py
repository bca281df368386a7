"""The two files that replay reads: candidates for the bonus, and a ranker's own lists."""

import csv
import heapq
import json
import math
import re
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memcensus.config.replay import Replay
from memcensus.core import clock
from memcensus.errors import InputError, TooLarge
from memcensus.readers import values
from memcensus.readers.streams import File
from memcensus.readers.tables import ids

_HEADER_WITHIN_LINES = 20
_UNDECODED = re.compile("[\udc80-\udcff]")
_SEVERITIES = {"S1": 0.25, "S2": 0.5, "S3": 0.75, "S4": 1.0}
_ALIASES = {"id": "item_id", "chunk_id": "item_id", "brief_id": "request_id", "last_served": "key"}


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


def _name(heading: str) -> str:
    name = "_".join(heading.lower().replace("-", " ").split())
    return _ALIASES.get(name, name)


def _lines(path: Path) -> Iterator[str]:
    for line in File(path, is_log=False).lines():
        if _UNDECODED.search(line):
            raise InputError(f"{path} is not UTF-8 text")
        yield line.rstrip("\r\n")


def _is_header(cells: list[str], names: list[str]) -> bool:
    return {_name(cell.strip('" \n')) for cell in cells} >= set(names)


def _records(path: Path, names: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Rows of a CSV or JSON Lines file. A CSV with no header has its columns in this order."""
    header, delimiter = None, None
    # Rows above a header are its titles.
    top = enumerate(islice(_lines(path), _HEADER_WITHIN_LINES), 1)
    first = next((n for n, line in top if _is_header(re.split("[,;\t]", line), names)), 1)
    for number, line in islice(enumerate(_lines(path), 1), first - 1, None):
        where = f"{path}, line {number}"
        if not line.strip(" \t\n,;") or line.startswith(("#", "sep=")):
            continue
        try:
            if line.lstrip().startswith("{"):
                record = {_name(key): value for key, value in json.loads(line).items()}
            else:
                delimiter = delimiter or max(",;\t", key=line.count)
                cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
                if _is_header(cells, names):
                    header = list(map(_name, cells))
                    continue
                if any(cells[len(header or names) :]):
                    raise InputError(f"{where} has more than the columns {', '.join(names)}")
                record = dict(zip(header or names, cells, strict=False))
                if delimiter != "," and "score" in record:
                    record["score"] = record["score"].replace(",", ".")
        except (ValueError, RecursionError, csv.Error):
            raise InputError(f"{where} is neither a row of CSV nor a JSON object") from None
        if missing := [name for name in names if name not in record and name != "key"]:
            raise InputError(f"{where} has no {missing[0]}; the columns are {', '.join(names)}")
        yield where, record


def _field(where: str, record: dict[str, Any], name: str, read: Any) -> Any:
    try:
        return read(record.get(name))
    except values.Unreadable as error:
        raise InputError(f"{where}: {name} {error}") from None


def _severity(value: object) -> float:
    if (name := str(value).upper()) not in _SEVERITIES:
        raise values.Unreadable(f"is not S1, S2, S3 or S4: {value!r:.40}")
    return _SEVERITIES[name]


def _key(value: object) -> float | datetime | None:
    if value is None or str(value).lower() in ("", "null", "none"):
        return None
    return clock.from_iso(str(value)) or values.number(value)


def read_candidates(path: Path) -> list[Candidate]:
    found = [
        Candidate(
            _field(where, record, "group", values.identifier),
            _field(where, record, "severity", _severity),
            _field(where, record, "item_id", ids.one),
        )
        for where, record in _records(path, ["group", "severity", "item_id"])
    ]
    if not found:
        raise InputError(f"{path} lists no candidate")
    return found


def _ranked(path: Path) -> Iterator[tuple[str, str, int, Ranked]]:
    for where, record in _records(path, ["request_id", "item_id", "key", "score", "slots"]):
        yield (
            where,
            _field(where, record, "request_id", ids.one),
            _field(where, record, "slots", values.whole_number),
            Ranked(
                _field(where, record, "item_id", ids.one),
                _field(where, record, "key", _key),
                _field(where, record, "score", values.number),
            ),
        )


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
