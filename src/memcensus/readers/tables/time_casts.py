"""Whole columns of times, read by Arrow. As in `casts`, a cell that is in doubt gives NULL."""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import EPOCH, TIME
from memcensus.readers.tables.casts import either, matching

# Only real days and times, since one that is not would fail the cast of all.
_DAY = (
    r"(?:20\d\d-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    r"|(?:0[13578]|1[02])-31)|20(?:[02468][048]|[13579][26])-02-29)"
)
_LOCAL = rf"{_DAY}[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{{1,9}})?)?"
_ZONED = rf"{_LOCAL}(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)"
_HOUR = 3_600_000_000
_YEAR_2100 = 4_102_444_800_000_000


@lru_cache(maxsize=50_000)
def _offset(zone: str, hour: int) -> int | None:
    """A zone's offset in microseconds, if it has just one throughout this local hour."""
    start, tick = EPOCH + timedelta(hours=hour), timedelta(microseconds=1)
    ends = (start, start + timedelta(hours=1) - tick)
    first, *others = {ZoneInfo(zone).utcoffset(x.replace(fold=y)) for x in ends for y in (0, 1)}
    return None if others or first is None else first // tick


def _from_local(times: pa.Array, zone: str | None) -> pa.Array:
    # Arrow's own zones may come from another database than Python's.
    if not zone:
        return times
    ticks = arrays.integers(times)
    hours = arrays.from_numpy(ticks // _HOUR).dictionary_encode()
    offsets = arrays.from_list([_offset(zone, x) for x in hours.dictionary.to_pylist()], pa.int64())
    return pc.subtract(times.view(pa.int64()), offsets.take(hours.indices)).view(TIME)


def _from_iso(texts: pa.Array, zone: str | None = None) -> pa.Array:
    nanoseconds = arrays.integers(texts.cast(pa.timestamp("ns", zone)))
    return arrays.from_numpy(nanoseconds // 1000).view(TIME)


def _from_epoch(cells: pa.Array) -> pa.Array:
    numbers = arrays.integers(cells)
    ticks = np.where(numbers >= 10**18, numbers // 1000, 0)
    for per_second in (1, 10**3, 10**6):
        fits = (numbers >= 10**9 * per_second) & (numbers < 10**10 * per_second)
        ticks[fits] = numbers[fits] * (10**6 // per_second)
    return arrays.from_numpy(ticks, ticks > 0).view(TIME)


def _from_seconds(texts: pa.Array) -> pa.Array:
    """Ten digits, a point and a fraction."""
    digits = pc.ascii_rpad(pc.replace_substring(texts, ".", ""), 16, "0")
    microseconds = pc.binary_slice(digits.view(pa.binary()), 0, 16).view(pa.string())
    return microseconds.cast(pa.int64()).view(TIME)


def _from_texts(cells: pa.Array, zone: str | None) -> pa.Array:
    found = pa.nulls(len(cells), TIME)
    forms: list[tuple[str, Callable[[pa.Array], pa.Array]]] = [
        (_ZONED, lambda x: _from_iso(x, "UTC")),
        (f"{_LOCAL}|{_DAY}", lambda x: _from_local(_from_iso(x), zone)),
        (r"[1-9]\d{9}(?:\d{3}){0,2}|[1-8]\d{18}", _from_epoch),
        (r"[1-9]\d{9}\.\d{1,9}", _from_seconds),
        (f"{_LOCAL} UTC", lambda x: _from_iso(pc.ascii_rtrim(x, " UTC"))),
    ]
    # A column mostly has one form, and then the others need not be tried.
    forms.sort(key=lambda form: not re.fullmatch(form[0], cells[len(cells) // 2].as_py() or ""))
    is_left = arrays.mask(cells.is_valid())
    for pattern, cast in forms:
        if not is_left.any():
            break
        fits = is_left.copy()
        fits[is_left] = matching(arrays.select(cells, is_left), pattern)
        if fits.any():
            found = either(found, arrays.spread(cast(arrays.select(cells, fits)), fits))
            is_left &= ~fits
    return found


def times(cells: pa.Array, zone: str | None) -> pa.Array:
    kind = cells.type
    if kind == pa.string():
        return _from_texts(cells, zone)
    if pa.types.is_signed_integer(kind):
        return _from_epoch(cells)
    if kind == pa.float64():
        # The parser, too, goes by a float's shortest spelling.
        return _from_texts(cells.cast(pa.string()), zone)
    if pa.types.is_timestamp(kind) and kind.unit == "us":
        ticks = arrays.integers(cells)
        found = arrays.only(cells.view(TIME), (ticks > 0) & (ticks < _YEAR_2100))
        return found if kind.tz else _from_local(found, zone)
    return pa.nulls(len(cells), TIME)


def with_days(cells: pa.Array, days: pa.Array) -> tuple[pa.Array, arrays.Mask]:
    """Times of day joined to their days, and the rows for which that is in doubt."""
    if cells.type != pa.string():
        kind = cells.type
        is_whole = pa.types.is_primitive(kind) and not pa.types.is_time(kind)
        return cells, np.full(len(cells), not is_whole or pa.types.is_duration(kind))
    is_whole = matching(cells, r"(?s)|(?:\d{3}|\d\d?[-/. ]|[A-Za-z]).*") | arrays.mask(
        cells.is_null()
    )
    if days.type != pa.string() or is_whole.all():
        return cells, ~is_whole
    is_clock = matching(cells, r"\d\d?:\d\d.*") & arrays.mask(days.is_valid())
    joined = pc.binary_join_element_wise(days, cells, arrays.text(" "))
    return pc.if_else(arrays.from_numpy(is_clock), joined, cells), ~(is_whole | is_clock)
