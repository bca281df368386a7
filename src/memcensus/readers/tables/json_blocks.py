"""The lines of a JSON Lines file that Arrow and the json module read alike, as a block.

Arrow cannot tell a missing key from null, or 1 from 1.0, and one odd line fails its whole batch.
So a sample line gives a pattern of keys and types, and Arrow gets only the lines that match it.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from memcensus.core.arrays import Positions
from memcensus.readers.json_values import Fault, Value, json_line
from memcensus.readers.lines import Lines, chunks
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Block, Part, Row, Run, worth_a_block

_SAMPLES = 16
_DEEPEST = 3
_MOST_KEYS = 100
_HEX = "[0-9a-fA-F]"
# A surrogate must be one of a pair.
_UNICODE = (
    rf"\\u(?:[0-9a-cefA-CEF]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}"
    rf"|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})"
)
_STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|{_UNICODE})*"'
_INTEGER = r"-?(?:0|[1-9]\d{0,17}|[1-8]\d{18})"
_FLOAT = rf"{_INTEGER}(?:\.\d+|(?:\.\d+)?[eE][+-]?\d\d?)"
_SCALARS = {
    str: (_STRING, pa.string()),
    int: (_INTEGER, pa.int64()),
    float: (_FLOAT, pa.float64()),
    bool: ("true|false", pa.bool_()),
}


def _list_of(entry: str) -> str:
    return rf"\[ *(?:(?:{entry}) *(?:, *(?:{entry}) *)*)?\]"


def _object_of(members: dict[str, str]) -> str:
    pairs = []
    for key, pattern in members.items():
        name = json.dumps(key, ensure_ascii=False).encode(errors="surrogatepass")
        pairs.append("".join(rf"\x{byte:02x}" for byte in name) + f" *: *(?:{pattern}|null)")
    return rf"\{{ *{' *, *'.join(pairs)} *\}}"


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _anything(depth: int) -> str:
    scalar = f"{_STRING}|{_INTEGER}|{_FLOAT}|true|false|null"
    if not depth:
        return scalar
    inner = _anything(depth - 1)
    pair = f"{_STRING} *: *(?:{inner}) *"
    return rf"{scalar}|{_list_of(inner)}|\{{ *(?:{pair}(?:, *{pair})*)?\}}"


def _like(value: Any) -> tuple[str, pa.DataType]:
    """The pattern and the type of values like this one. Where it shows no type, text is assumed."""
    if isinstance(value, list):
        pattern, kind = _like(value[0] if value else "")
        return _list_of(pattern), pa.list_(kind)
    if isinstance(value, dict) and value and all(map(str.isprintable, value)):
        members = {key: _like(each) for key, each in value.items()}
        pattern = _object_of({key: each[0] for key, each in members.items()})
        return pattern, pa.struct({key: each[1] for key, each in members.items()})
    return _SCALARS.get(type(value), _SCALARS[str])


def _part(lines: Lines, at: Positions, sample: dict[str, Any], layout: Layout) -> Part | None:
    """Those of the lines that are like the sample."""
    names = tuple(sample)
    used = {names[x.position]: x.position for x in layout.likeliest(names).values()}
    if not used or len(names) > _MOST_KEYS or _depth(sample) > _DEEPEST + 1:
        return None
    if not all(map(str.isprintable, used)):
        return None
    kinds = {key: _like(sample[key]) for key in used}
    members = {x: kinds[x][0] if x in used else _anything(_depth(sample[x])) for x in names}
    try:
        at = at[lines.matching(at, f" *{_object_of(members)} *")]
        if not worth_a_block(len(at)):
            return Part(names, at, {})
        data = lines.joined(at)
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(block_size=len(data) + 1, use_threads=False),
            pyarrow.json.ParseOptions(
                explicit_schema=pa.schema({key: each[1] for key, each in kinds.items()}),
                unexpected_field_behavior="ignore",
            ),
        )
    except pa.ArrowInvalid:  # such as a pattern that is too large
        return None
    return Part(
        names, at, {position: table[key].combine_chunks() for key, position in used.items()}
    )


def _parts(file: File, lines: Lines, layout: Layout) -> Iterator[Part]:
    is_left = lines.ordinary()
    for _ in range(_SAMPLES):
        left = np.flatnonzero(is_left)
        if not worth_a_block(len(left)):
            return
        middle = int(left[len(left) // 2])
        sample = json_line(file, 0, lines[middle])
        is_left[middle] = False
        if not isinstance(sample, Value) or not isinstance(sample.value, dict):
            continue
        if part := _part(lines, left, sample.value, layout):
            is_left[part.at] = False
            if part.cells:
                yield part


def _rows(file: File, lines: Lines, before: int, at: Sequence[int]) -> Iterator[Row]:
    for number in at:
        found = json_line(file, before + number + 1, lines[number])
        assert isinstance(found, Value)
        yield Row(found.place, tuple(found.value), tuple(found.value.values()))


def read(file: File, layout: Layout, are_rows: Callable[[], bool]) -> Iterator[Value | Fault | Run]:
    """Lines come one by one until `are_rows` says that they wrap no lists of rows."""
    before = 0
    for lines in chunks(file):
        start = 0
        while start < len(lines) and not are_rows():
            if found := json_line(file, before + start + 1, lines[start]):
                yield found
            start += 1
        parts = list(_parts(file, lines, layout)) if start < len(lines) else []
        block = Block(len(lines), parts, partial(_rows, file, lines, before))
        is_apart = np.arange(len(lines)) >= start
        for part in parts:
            is_apart[part.at] = False
        for at in np.flatnonzero(is_apart).tolist():
            if start < at:
                yield Run(block, start, at)
            if found := json_line(file, before + at + 1, lines[at]):
                yield found
            start = at + 1
        if start < len(lines):
            yield Run(block, start, len(lines))
        before += len(lines)
