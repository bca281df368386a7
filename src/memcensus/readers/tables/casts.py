"""Whole columns as a field's values.

SQL casts the plain forms, where the parser of single values is sure to give the same. Every other
distinct cell goes to that parser, and only it refuses one.
"""

import json
import re
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.config.sources import SourceSpec
from memcensus.core import arrays, sql
from memcensus.core.arrays import REALS, TEXTS, TIME, Mask
from memcensus.readers import lines, values
from memcensus.readers.tables import scores
from memcensus.readers.tables.ids import ID_KEYS
from memcensus.readers.tables.layout import Column, Field, Type
from memcensus.readers.tables.rows import Part
from memcensus.readers.values import MAX_ID_CHARACTERS, Unreadable

Read = Callable[[Any], Any]

_WORDS: tuple[Type, ...] = ("id", "id_or_ids", "request", "label")
_SCALES: dict[Type, int] = {"real": 1, "outcome": 1, "milliseconds": 1, "seconds": 1000}
_TYPES: dict[Type, pa.DataType] = {
    "content": pa.large_binary(),
    "vector": pa.list_(pa.float32()),
    "ids": TEXTS,
    "scores": REALS,
    "entry_scores": REALS,
    "time": TIME,
    "whole": pa.int64(),
    "count": pa.int64(),
    "switch": pa.bool_(),
    "share": pa.float64(),
    **dict.fromkeys(_SCALES, pa.float64()),
}
_UTC_TIME = pa.timestamp("us", "UTC")
# No parser trims, splits at or refuses any of these.
_IN_WORDS = string.ascii_letters + string.digits + "_.:/@=~-"
_INTEGER = r"(?:0|[1-9]\d*)"
_WHOLE = r"\d{1,15}"
_POINT = rf"{_WHOLE}(?:\.\d{{1,20}})?"
_MAY_BE_THOUSANDS = r'^"?[1-9]\d{0,2}\.\d{3}"?$'
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][+-]?\d\d?)?"
_DAY = r"20\d\d-\d\d-\d\d"
_CLOCK = r"[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?"
_ZONE = r"(?:Z| UTC|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)"
# Seconds to nanoseconds. Their first sixteen digits are microseconds.
_EPOCH = r"[1-9]\d{9}(?:\d{3}){0,3}(?:\.\d+)?"


class _Form(NamedTuple):
    """Patterns for a text, and for JSON other than a string, with SQL that casts either as `t`."""

    text: str | None
    bare: str | None
    cast: str


def types_of(fields: Iterable[Field]) -> dict[str, pa.DataType]:
    return {x.name: _TYPES.get(x.type, pa.string()) for x in fields if x.type != "unread"}


def _list_of(entry: str) -> str:
    return rf"\[(?:{entry})(?:, ?(?:{entry}))*\]"


def _id_lists(separator: str | None, *, is_plural: bool) -> list[_Form]:
    """In a column that is not plural, only brackets or a set separator make a list."""
    word = f"[{_IN_WORDS}]+"
    as_json = _list_of(f'{_INTEGER}|"{word}"')
    written = [_list_of(rf"'\w(?:{word})?'")]
    marks = [x for x in ",;| " if x == separator or (is_plural and not separator and x != " ")]
    written += [f"{word}(?:[{mark}]{word})+" for mark in marks]
    if is_plural:
        written.append(rf"\{{{word}(?:,{word})*\}}")
    if is_plural and not separator:
        numbered = rf"(?:{word})?\d(?:{word})?"
        written.append(f"{numbered}(?: {numbered})+")
    return [
        _Form(as_json, as_json, """from_json(t, '["varchar"]')"""),
        _Form("|".join(written), None, f"regexp_extract_all(t, {sql.literal(word)})"),
    ]


def _is_point(read: Read, text: str) -> bool:
    with suppress(Unreadable):
        return bool(read(text) == read(float(text)))
    return False


def _forms(column: Column, spec: SourceSpec, cells: pa.Array, read: Read) -> list[_Form]:
    kind, has_point = column.field.type, spec.decimal != ","
    if kind == "ids":
        return _id_lists(spec.list_separator, is_plural=column.field.name != "item_id")
    if kind == "time":
        zone = _ZONE if spec.timezone else f"{_ZONE}?"
        microseconds = "rpad(replace(t, '.', ''), 16, '0')[:16]::bigint"
        return [
            _Form(
                _DAY + _CLOCK + zone, None, "make_timestamp(epoch_us(try_cast(t as timestamptz)))"
            ),
            _Form(_EPOCH, _EPOCH, f"make_timestamp({microseconds})"),
        ]
    if kind in _SCALES:
        if has_point and not spec.decimal and cells.type == pa.string():
            is_in_doubt = column.inside or _matching(cells, _MAY_BE_THOUSANDS).any()
            has_point = not is_in_doubt or (not column.inside and _is_point(read, "1.234"))
        return [_Form(_POINT if has_point else _WHOLE, _POINT, f"t::double * {_SCALES[kind]}")]
    if kind in ("scores", "entry_scores", "vector"):
        many = _Form(_list_of(_NUMBER), _list_of(_NUMBER), """from_json(t, '["double"]')""")
        one = _Form(f"-?{_POINT if has_point else _WHOLE}", _NUMBER, "[t::double]")
        return [many, one] if kind == "scores" else [many]
    if kind == "count":
        return [_Form(None, r"\[.*", "json_array_length(t)::bigint")]
    # The other types have few distinct values.
    return []


def _matching(cells: pa.Array, pattern: str) -> Mask:
    return arrays.mask(pc.match_substring_regex(cells, pattern))


def _words(cells: pa.Array, is_json: bool, separator: str | None) -> pa.Array:
    """Ids and labels that are read as they are written. NULL for the others."""
    is_plain = np.ones(len(cells), bool)
    if is_json and not (is_plain := arrays.mask(pc.starts_with(cells, '"'))).all():
        is_plain |= arrays.mask(pc.ascii_is_decimal(cells))
    cells = pc.ascii_trim(cells, '"') if is_json else cells.cast(pa.string())
    rest = pc.ascii_ltrim(cells, _IN_WORDS.replace(separator or " ", ""))
    sizes = arrays.integers(pc.binary_length(cells))
    is_plain &= (sizes > 0) & (sizes <= MAX_ID_CHARACTERS)
    is_plain &= arrays.integers(pc.binary_length(rest)) == 0
    if (sizes == len("NULL")).any():
        is_plain &= ~arrays.mask(pc.equal(cells, "NULL"))
    return arrays.only(cells, is_plain)


def _inside(key: str) -> str:
    """What an object holds under the key, or a list of what each of a list's objects holds."""
    each = f"json_extract(x, {sql.literal(f'$[*].{json.dumps(key)}')})"
    return f"""try(case when not starts_with(x, '[') then json_extract(x, {sql.json_path(key)})
        when len({each}) = json_array_length(x) then to_json({each}) end)::varchar as x"""


def _plain(cells: pa.Array, is_json: bool, column: Column, forms: list[_Form]) -> pa.Array:
    """NULL for a cell that has none of the forms."""
    steps = [] if cells.type == pa.string() else ["to_json(x)::varchar as x"]
    steps += map(_inside, column.inside)
    if column.field.type == "entry_scores":
        steps.append(_inside(scores.KEY))
    elif column.field.type == "ids" and not column.inside:
        # With no other key that names an id, the first cell's key is every entry's.
        first = str(cells.drop_null()[0].as_py())
        named = set(re.findall(r"""(\w*(?:id|path))["'] ?:""", first, re.I))
        if len(named) == 1 and (key := named.pop()) in ID_KEYS:
            before = "|".join(x.replace("_", "_?") for x in ID_KEYS[: ID_KEYS.index(key)])
            rival = sql.literal(f'(?i)"(?:{before})" *:')
            steps += [f"if(regexp_matches(x, {rival}), null, x) as x", _inside(key)]
    is_json = is_json or bool(steps)
    cases = f"when strlen(x) > {MAX_ID_CHARACTERS} then null" * (column.field.type != "vector")
    for form in forms:
        patterns = [form.text and f'"(?:{form.text})"', form.bare] if is_json else [form.text]
        if pattern := "|".join(filter(None, patterns)):
            cases += f" when regexp_full_match(x, {sql.literal(pattern)}) then {form.cast}"
    text = """if(starts_with(x, '"'), x[2:-2], x)""" if is_json else "x"
    return lines.evaluated(cells, *steps, f"x, {text} as t", f"case {cases} end")


def _can_cast(kind: pa.DataType) -> bool:
    """Whether SQL's JSON for a value of this type means what Python's value does."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _can_cast(kind.value_type)
    if pa.types.is_struct(kind):
        return all(_can_cast(each.type) for each in kind)
    is_number = pa.types.is_integer(kind) or kind == pa.float64()
    return is_number or kind in (pa.string(), pa.large_string(), pa.bool_(), TIME, _UTC_TIME)


def _is_of_floats(kind: pa.DataType) -> bool:
    is_list = isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    return is_list and pa.types.is_floating(kind.value_type)


def _from_local(cells: pa.Array, is_json: bool, column: Column, read: Read) -> pa.Array:
    """Times with no offset. The parser gives each hour's, since SQL has other tables of zones."""
    form = _Form(_DAY + _CLOCK, None, "try_cast(t as timestamp)")
    local = _plain(cells, is_json, column, [form])
    hours = pc.floor_temporal(local, unit="hour").dictionary_encode()

    def offset(hour: datetime) -> timedelta | None:
        with suppress(Unreadable):
            first, last = (x - read(x) for x in (hour, hour + timedelta(minutes=59, seconds=59)))
            return first if first == last else None
        return None

    offsets = pa.array(map(offset, hours.dictionary.to_pylist()), pa.duration("us"))
    return pc.subtract(local, offsets.take(hours.indices))


def _completed(cast: pa.Array, cells: pa.Array, is_json: bool, read: Read) -> tuple[pa.Array, Mask]:
    """`cast` with what `read` makes of the cells that it lacks, and where that failed."""
    is_left = arrays.mask(cells.is_valid()) & arrays.mask(cast.is_null())
    found, failed = [], np.zeros(len(cells), bool)
    left = arrays.select(cells, is_left).to_pylist(maps_as_pydicts="lossy")
    for at, value in zip(np.flatnonzero(is_left).tolist(), left, strict=True):
        try:
            found.append(read(values.from_json(value) if is_json else value))
        except Unreadable:
            found.append(None)
            failed[at] = True
    return arrays.either(cast, arrays.spread(pa.array(found, cast.type), is_left)), failed


def converted(
    cells: pa.Array, is_json: bool, column: Column, spec: SourceSpec, read: Read
) -> tuple[pa.Array, Mask]:
    """A column's values, and where `read` refused a cell."""
    kind, is_text = column.field.type, cells.type == pa.string()
    found = pa.nulls(len(cells), _TYPES.get(kind, pa.string()))
    if kind in _WORDS and not column.inside and (is_text or pa.types.is_integer(cells.type)):
        found = _words(cells, is_json, spec.list_separator)
        cells = arrays.only(cells, arrays.mask(found.is_null()))
    elif kind == "content" and is_text and not (is_json or column.inside):
        is_given = arrays.mask(pc.not_equal(cells, ""))
        found, cells = arrays.only(cells, is_given).cast(found.type), found
    elif kind == "vector" and _is_of_floats(cells.type) and not column.inside:
        found, cells = cells.cast(found.type), found
    elif kind == "entry_scores" and is_text:
        cells = arrays.only(cells, _matching(cells, scores.KEY))
    elif kind == "entry_scores" and _can_cast(cells.type) and scores.KEY not in str(cells.type):
        cells = found
    if cells.null_count == len(cells):
        return found, np.zeros(len(cells), bool)
    codes = np.arange(len(cells))
    with suppress(pa.ArrowNotImplementedError):  # for lists and objects
        encoded = cells.dictionary_encode()
        cells, codes = encoded.dictionary, encoded.indices
    cast = pa.nulls(len(cells), found.type)
    is_worth_it = len(cells) >= lines.FEWEST_FOR_SQL and _can_cast(cells.type)
    if is_worth_it and (forms := _forms(column, spec, cells, read)):
        cast = _plain(cells, is_json, column, forms).cast(found.type)
        if kind == "time" and spec.timezone and cast.null_count and not column.inside:
            cast = arrays.either(cast, _from_local(cells, is_json, column, read))
    cast, failed = _completed(cast, cells, is_json, read)
    failed = (
        arrays.mask(pa.array(failed).take(codes)) if failed.any() else np.zeros(len(found), bool)
    )
    return arrays.either(found, cast.take(codes)), failed


def cells_of(part: Part, column: Column, day: Column | None) -> pa.Array | None:
    """With the day before each time of day. None where that can only be done row by row."""
    cells = part.cells[column.position]
    if day is None or pa.types.is_timestamp(cells.type) or pa.types.is_integer(cells.type):
        return cells
    if column.inside or cells.type != pa.string():
        return None
    is_clock = _matching(cells, r'^"?\s*\d\d?:\d\d')
    if not is_clock.any():
        return cells
    days = part.cells[day.position]
    if days.type != pa.string() or days.null_count:
        return None
    joined = pc.binary_join_element_wise(days, cells, " ")
    joined = pc.replace_substring(joined, '" "', " ") if part.is_json else joined
    return pc.if_else(is_clock, joined, cells)


def look_like_lists(cells: pa.Array, separator: str | None) -> Mask:
    if cells.type != pa.string():
        return np.full(len(cells), "list" in str(cells.type))
    is_list = arrays.mask(pc.or_(pc.starts_with(cells, "["), pc.starts_with(cells, '"[')))
    return is_list | arrays.mask(pc.match_substring(cells, separator)) if separator else is_list


def distinct_texts(cells: pa.Array, is_json: bool) -> Iterator[str]:
    if cells.type == pa.string():
        for text in cells.drop_null().unique().to_pylist():
            if not is_json or text.startswith('"'):
                yield json.loads(text) if is_json else text
