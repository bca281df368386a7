"""JSON objects as rows."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays, sql
from memcensus.readers import lines as text_lines
from memcensus.readers import merge_keys
from memcensus.readers.json_values import (
    MAX_DEPTH,
    Fault,
    Place,
    Value,
    is_document,
    json_line,
    json_values,
)
from memcensus.readers.lines import Lines
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Block, Blocks, Part, Row

# DuckDB takes a comma before a closing bracket, which is not JSON.
_LAST_COMMA = r",\s*[}\]]"
# And these numbers, of which Python refuses some.
_ODD_NUMBER = r"(?i)[:,\[]\s*-?(?:(?:nan|inf|infinity)\s*[,\]}]|\d{40})"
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


def _rows(file: File, lines: Lines, before: int, at: Sequence[int]) -> Iterator[Row | Fault | None]:
    for number, text in zip(at, lines.taken(at), strict=True):
        found = json_line(file, before + number + 1, text)
        yield _row(*found) if isinstance(found, Value) else found


def _column(cells: dict[int, pa.Array], position: int) -> list[Any]:
    return list(json.loads(f"[{','.join(cells[position].fill_null('null').to_pylist())}]"))


def _parts(lines: Lines, start: int, layout: Layout) -> list[Part]:
    """A part for each set of keys that many lines have, from line `start` on."""
    if len(lines) - start < text_lines.FEWEST_FOR_SQL:
        return []
    texts, is_undecoded = lines.texts()
    keys = text_lines.evaluated(texts, "try(json_keys(x))")
    sets = pc.binary_join(keys, "\0").dictionary_encode()
    codes = arrays.integers(sets.indices)
    is_usable = arrays.mask(keys.is_valid()) & ~is_undecoded & ~lines.matching(_LAST_COMMA)
    is_usable[:start] = False
    if layout.shape.reads_every_column:
        # So that Python can read each of a part's cells.
        brackets = sum(arrays.integers(pc.count_substring(texts, x)) for x in "[{")
        is_usable &= (brackets <= MAX_DEPTH) & ~lines.matching(_ODD_NUMBER)
    parts = []
    for code in np.flatnonzero(np.bincount(codes[is_usable]) >= text_lines.FEWEST_FOR_SQL):
        is_alike = is_usable & (codes == code)
        at = np.flatnonzero(is_alike)
        names = tuple(keys[at[0]].as_py())
        used = sorted({x.position for x in layout.likeliest(names).values()})
        if used and layout.shape.reads_every_column:
            used = [at for at, x in enumerate(names) if at in used or not merge_keys.is_vector(x)]
        if used and len(set(names)) == len(names) and all(map(str.isprintable, names)):
            paths = ", ".join(sql.json_path(names[x]) for x in used)
            query = f"json_extract(x, [{paths}])"
            found = text_lines.evaluated(arrays.select(texts, is_alike), query)
            cells = {x: pc.list_element(found, index) for index, x in enumerate(used)}
            parts.append(Part(names, at, cells, partial(_column, cells), is_json=True))
    return parts


def read(file: File, layout: Layout, key: str | None) -> Blocks:
    may_be_wrapped = True

    def unwrapped(found: Value | Fault | None) -> Iterator[Row | Fault]:
        nonlocal may_be_wrapped
        if not isinstance(found, Value):
            yield from filter(None, [found])
            return
        place, record = found
        if may_be_wrapped and isinstance(record, dict):
            if inner := _wrapped(record, layout, key):
                for number, each in enumerate(record[inner], 1):
                    name = f"{place.partition(',')[0]}, entry {number}"
                    yield _row(Place.of(name, json.dumps(each)), each)
                return
            may_be_wrapped = False
        yield _row(place, record)

    if is_document(file):
        for found in json_values(file):
            yield from unwrapped(found)
        return
    before = 0
    for lines in map(Lines, text_lines.chunks(file)):
        start = 0
        while may_be_wrapped and start < len(lines):
            yield from unwrapped(json_line(file, before + start + 1, lines[start]))
            start += 1
        parts, rows = partial(_parts, lines, start, layout), partial(_rows, file, lines, before)
        yield Block(np.arange(start, len(lines)), parts, rows)
        before += len(lines)
