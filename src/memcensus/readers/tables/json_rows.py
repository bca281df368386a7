"""JSON objects as rows."""

import json
from collections.abc import Iterator
from typing import Any

from memcensus.readers.json_values import Fault, Place, Value, is_document, json_values
from memcensus.readers.streams import File
from memcensus.readers.tables import json_blocks
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Row, Run, Runs

_WRAPPERS = ("items", "memories", "results", "data", "rows", "records", "events")


def _wrapped(record: dict[str, Any], layout: Layout, key: str | None) -> str | None:
    """The key under which an export such as {"count": 2, "results": [...]} has its rows."""
    if key:
        return key if isinstance(record.get(key), list) else None
    lists = {name: value for name, value in record.items() if isinstance(value, list)}
    if not lists:
        return None
    if not layout.shape.fields:
        # Any other key could be a column, and the list one of its row's values.
        (name, rows), *_ = lists.items()
        is_alone = set(record) <= {name, "count", "total"}
        return name if is_alone and all(isinstance(x, dict) for x in rows) else None
    own_score = layout.score(tuple(record))
    if not own_score and len(lists) == 1 and set(record) <= {*_WRAPPERS, "count", "total"}:
        return next(iter(lists))
    scores = {
        name: layout.score(tuple(rows[0]))
        for name, rows in lists.items()
        if rows and isinstance(rows[0], dict)
        if not own_score or (name in _WRAPPERS and not layout.shape.is_log)
    }
    fitting = [name for name, score in scores.items() if score and score >= own_score]
    named = [name for name in fitting if name in (layout.shape.kind, *_WRAPPERS)]
    return (named or fitting)[0] if len(named or fitting) == 1 else None


def _row(place: str, record: Any) -> Row | Fault:
    if not isinstance(record, dict):
        return Fault(place, "not a JSON object")
    return Row(place, tuple(record), tuple(record.values()))


def read(file: File, layout: Layout, key: str | None, *, in_blocks: bool = False) -> Runs:
    may_be_wrapped = True
    found_in_file: Iterator[Value | Fault | Run]
    if in_blocks and not is_document(file):
        found_in_file = json_blocks.read(file, layout, are_rows=lambda: not may_be_wrapped)
    else:
        found_in_file = json_values(file)
    for found in found_in_file:
        if not isinstance(found, Value):
            yield found
            continue
        place, record = found
        if may_be_wrapped and isinstance(record, dict):
            if inner := _wrapped(record, layout, key):
                for number, each in enumerate(record[inner], 1):
                    name = f"{place.partition(',')[0]}, entry {number}"
                    yield _row(Place.of(name, json.dumps(each)), each)
                continue
            may_be_wrapped = False
        yield _row(place, record)
