"""Whole columns of ids and numbers, read by Arrow.

A cast gives a value only where the parser of single values is sure to give the same, and
otherwise NULL. It never refuses a cell: that, and the reason, is left to the parser.
"""

import string
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import Mask
from memcensus.readers.tables.ids import ID_KEYS
from memcensus.readers.values import MAX_ID_CHARACTERS, Unreadable

# No parser trims, splits at or refuses any of these.
_PLAIN = string.ascii_letters + string.digits + "-_.:/@=~"
_WORD = r"[\w\-.:/@=~]"
_INTEGER = r"(?:0|[1-9]\d{0,17})"


def matching(cells: pa.Array, pattern: str) -> Mask:
    return arrays.mask(pc.match_substring_regex(cells.view(pa.binary()), f"^(?:{pattern})$"))


def either(first: pa.Array, second: pa.Array) -> pa.Array:
    if first.null_count == len(first):
        return second
    return first if second.null_count == len(second) else pc.coalesce(first, second)


def words(cells: pa.Array, separator: str | None = None) -> pa.Array:
    """Ids and labels that are read as they are written."""
    if pa.types.is_integer(cells.type):
        return cells.cast(pa.string())
    if cells.type != pa.string():
        return pa.nulls(len(cells), pa.string())
    plain = "".join(x for x in _PLAIN if x not in (separator or ""))
    lengths = arrays.integers(pc.binary_length(cells))
    is_plain = (lengths > 0) & (lengths <= MAX_ID_CHARACTERS)
    is_plain &= arrays.integers(pc.binary_length(pc.ascii_ltrim(cells, plain))) == 0
    if (lengths == len("NULL")).any():
        is_plain &= ~arrays.mask(pc.equal(cells, arrays.text("NULL")))
    return arrays.only(cells, is_plain)


def inside(cells: pa.Array, keys: Sequence[str]) -> pa.Array | None:
    """What objects hold under these keys, if their type has them."""
    for key in keys:
        if not pa.types.is_struct(cells.type) or (at := cells.type.get_field_index(key)) < 0:
            return None
        cells = pc.struct_field(cells, [at])
    return cells


def _list_forms(separator: str | None, *, is_plural: bool) -> list[tuple[str, str]]:
    """How lists are written in text: a pattern, and the mark between entries."""
    entries = (_INTEGER, f'"{_WORD}+"', rf"'\w{_WORD}*'")
    forms = [("|".join(rf"\[{x}(?:, ?{x})*\]" for x in entries), ",")]
    if separator:
        marks = [separator] if separator in (",", ";", "|", " ") else []
    else:
        marks = [",", ";", "|"] if is_plural else []
    forms += [(rf"{_WORD}+(?:[{mark}]{_WORD}+)+", mark) for mark in marks]
    if is_plural:
        forms.append((rf"\{{{_WORD}+(?:,{_WORD}+)*\}}", ","))
    if is_plural and not separator:
        forms.append((rf"{_WORD}*\d{_WORD}*(?: {_WORD}*\d{_WORD}*)+", " "))
    return forms


def lists(cells: pa.Array, separator: str | None, *, is_plural: bool) -> pa.Array:
    """Lists of ids. In a column that is not plural, only brackets or a set separator make one."""
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        entries = cells.flatten()
        if pa.types.is_struct(entries.type):
            # With no other key that names an id, there is no choice to make.
            keys = [x.name for x in entries.type if x.name.lower().endswith(("id", "path"))]
            if len(keys) == 1 and keys[0] in ID_KEYS:
                entries = inside(entries, keys)
        return arrays.with_entries(cells, words(entries))
    found = pa.nulls(len(cells), arrays.TEXTS)
    for pattern, mark in _list_forms(separator, is_plural=is_plural):
        if cells.type != pa.string() or found.null_count == cells.null_count:
            break
        if (fits := matching(cells, pattern)).any():
            split = pc.split_pattern(pc.ascii_trim(arrays.select(cells, fits), "[]{}"), mark)
            entries = words(pc.ascii_trim(split.flatten(), " \"'"))
            found = either(found, arrays.spread(arrays.with_entries(split, entries), fits))
    return found


def _is_point(read: Callable[[Any], Any], text: str) -> bool:
    with suppress(Unreadable):
        return bool(read(text) == read(float(text)))
    return False


def reals(cells: pa.Array, read: Callable[[Any], Any], scale: int) -> pa.Array:
    """Numbers that are not negative, times `scale`. `read` is asked what a point means."""
    if cells.type == pa.string():
        fits = matching(
            cells, r"\d{1,15}(?:\.\d{1,20})?" if _is_point(read, "0.5") else r"\d{1,15}"
        )
        may_be_thousands = matching(cells, r"[1-9]\d{0,2}\.\d{3}")
        if (fits & may_be_thousands).any() and not _is_point(read, "1.234"):
            fits &= ~may_be_thousands
        cells = arrays.only(cells, fits)
    elif not pa.types.is_integer(cells.type) and cells.type != pa.float64():
        return pa.nulls(len(cells), pa.float64())
    numbers = arrays.floats(cells.cast(pa.float64(), safe=False))
    is_usual = arrays.mask(cells.is_valid()) & (numbers >= 0) & (numbers < 1e15)
    return arrays.from_numpy(np.where(is_usual, numbers, 0) * scale, is_usual)
