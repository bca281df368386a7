"""Single values from users' data, read exactly or refused."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from unicodedata import normalize
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memcensus.core import clock
from memcensus.readers import decoding

_EPOCH = datetime(1970, 1, 1)
_LARGEST_EXACT_FLOAT = 2**53
MAX_ID_CHARACTERS = 2000
# A spreadsheet keeps 15 digits of a number, and shows 12 or more like this.
SPREADSHEET_DIGITS = 15
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)", re.I)
_WAS_ROUNDED = "is a long number that was rounded when saved; export the column as text"
_CELL_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "\\N"}
# Where a number, a time or a switch belongs. Among texts, NA may be North America.
_NO_VALUE = {"", "null", "\\n", "none", "nan", "nat", "n/a", "#n/a", "na", "-", "never"}
_DIGITS = re.compile(r"\d+(\.\d+)?", re.A)
_WORD = re.compile(r"[^\W\d_]{2,}")


class Unreadable(ValueError):
    """The message completes a sentence that starts with the field's name."""


def _from_utf_8(value: object) -> object:
    """Databases hold UTF-8, so there is nothing to detect."""
    return value.decode(errors=decoding.ESCAPE) if isinstance(value, bytes) else value


def is_absent(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NO_VALUE
    return value is None or (isinstance(value, float | Decimal) and value != value)


def refuse(value: object, expected: str) -> Unreadable:
    if value is None:
        return Unreadable("is missing")
    if isinstance(value, dict | list):
        # Structures may hold memory text, which must not reach the archive.
        return Unreadable(
            f"is {'a list' if isinstance(value, list) else 'an object'}, not {expected}"
        )
    shown = _from_utf_8(value)
    if isinstance(shown, str) and len(_WORD.findall(shown[:200])) > 3:
        # So may a sentence in the wrong column.
        return Unreadable(f"is text, not {expected}")
    return Unreadable(f"is not {expected}: {shown!r:.40}")


def text(value: object) -> str:
    value = _from_utf_8(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        raise refuse(value, "text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise refuse(value, "valid UTF-8") from None
    return value


def from_json(value: object) -> Any:
    try:
        return json.loads(text(value))
    except (ValueError, RecursionError):
        raise Unreadable("is not valid JSON") from None


def blob(value: bytes) -> str:
    """The text that a binary cell holds. Other bytes, such as a packed UUID, are spelt in hex."""
    found = value.decode(errors=decoding.ESCAPE)
    return value.hex() if decoding.UNDECODED.search(found) else found


def identifier(value: object) -> str:
    """An id as text, in Unicode form NFC. 007 stays 007, and a rounded number is refused."""
    return normalize("NFC", identifier_as_written(value))


def identifier_as_written(value: object) -> str:
    """Before NFC: for opening a file of that name, or for a hash that is already archived."""
    if type(value) is int or type(value) is UUID:
        return str(value)
    if isinstance(value, bytes):
        value = blob(value)
    if isinstance(value, str):
        found = value.strip().rstrip("\0").rstrip()
        if len(found) > MAX_ID_CHARACTERS:
            raise Unreadable(f"is over {MAX_ID_CHARACTERS:,} characters long")
        if found.isascii() and found.isalnum():
            return found
        if not found:
            raise Unreadable("is empty")
        if _ROUNDED.fullmatch(found):
            raise Unreadable(_WAS_ROUNDED)
        if found not in _CELL_ERRORS:
            return text(found)
    elif isinstance(value, Decimal) and value.is_finite():
        return str(int(value)) if value == int(value) else str(value)
    elif isinstance(value, float):
        if abs(value) >= 10**SPREADSHEET_DIGITS:
            raise Unreadable(_WAS_ROUNDED)
        if value.is_integer():
            return str(int(value))
    raise refuse(value, "an id")


def identifiers(value: object, read: Callable[[object], str] = identifier) -> list[str]:
    if not isinstance(value, list):
        raise refuse(value, "a list of ids")
    try:
        return [read(each) for each in value]
    except Unreadable as error:
        raise Unreadable(f"has an entry that {error}") from None


def number(value: object) -> float:
    if isinstance(value, int | float | str | bytes) and not isinstance(value, bool):
        try:
            if math.isfinite(found := float(value)):
                return found
        except (ValueError, OverflowError):
            pass
    raise refuse(value, "a number")


def whole_number(value: object) -> int:
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 2**63:
        return value
    found = number(value)
    if not found.is_integer() or abs(found) >= _LARGEST_EXACT_FLOAT:
        raise refuse(value, "a whole number")
    return int(found)


def vector(value: object, packed: str = "<f4") -> NDArray[np.floating]:
    """A list of numbers, as such or in brackets, or the bytes of numbers of the type `packed`."""
    try:
        if isinstance(value, bytes) and not (value.startswith(b"[") and value.isascii()):
            return np.frombuffer(value, packed)
        if isinstance(value := _from_utf_8(value), str):
            inside = value.strip().strip("[]{}()")
            value = (inside.split(",") if "," in inside else inside.split()) if inside else []
        if (found := np.array(value, np.float32)).ndim == 1:
            return found
    except (ValueError, TypeError):
        pass
    raise Unreadable("is not a vector")


def from_epoch(number: int | float | Decimal) -> datetime | None:
    """Seconds, milli-, micro- or nanoseconds since 1970. From 2001 to 2286 they do not overlap."""
    if (exact := Decimal(str(number))).is_finite():
        for per_second in (1, 10**3, 10**6, 10**9):
            if 10**9 * per_second <= exact < 10**10 * per_second:
                return _EPOCH + timedelta(microseconds=int(exact * 10**6 / per_second))
    return None


def instant(value: object) -> datetime:
    """ISO 8601, or an epoch time."""
    value, found = _from_utf_8(value), None
    if isinstance(value, str):
        found = from_epoch(Decimal(value)) if _DIGITS.fullmatch(value) else None
        found = found or clock.from_iso(value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        found = from_epoch(value)
    if found is None:
        raise refuse(value, "an ISO 8601 time")
    return found
