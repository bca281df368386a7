"""Single values from users' data, read exactly or refused."""

import math
import re
from datetime import datetime, timedelta

from memcensus.core import clock

_EPOCH = datetime(1970, 1, 1)
_LARGEST_EXACT_FLOAT = 2**53
_WORD = re.compile(r"[^\W\d_]{2,}")


class Unreadable(ValueError):
    """The message completes a sentence that starts with the field's name."""


def refuse(value: object, expected: str) -> Unreadable:
    if value is None:
        return Unreadable("is missing")
    if isinstance(value, dict | list):
        # Structures may hold memory text, which must not reach the archive.
        return Unreadable(
            f"is {'a list' if isinstance(value, list) else 'an object'}, not {expected}"
        )
    shown = value.decode(errors="replace") if isinstance(value, bytes) else value
    if isinstance(shown, str) and len(_WORD.findall(shown[:200])) > 3:
        # So may a sentence in the wrong column.
        return Unreadable(f"is text, not {expected}")
    return Unreadable(f"is not {expected}: {shown!r:.40}")


def text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        raise refuse(value, "text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise refuse(value, "valid UTF-8") from None
    return value


def identifier(value: object) -> str:
    """An id as text: 007 stays 007, and a number too large to be exact is refused."""
    if isinstance(value, float):
        if not value.is_integer() or abs(value) >= _LARGEST_EXACT_FLOAT:
            raise refuse(value, "an id")
        return str(int(value))
    if isinstance(value, bool) or not isinstance(value, int | str | bytes):
        raise refuse(value, "an id")
    if not (found := text(value).strip()):
        raise Unreadable("is empty")
    return found


def identifiers(value: object) -> list[str]:
    if not isinstance(value, list):
        raise refuse(value, "a list of ids")
    try:
        return [identifier(each) for each in value]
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


def instant(value: object) -> datetime:
    """ISO 8601, or a number of epoch seconds or milliseconds from 2001 to 2286."""
    if isinstance(value, str | bytes):
        found = clock.from_iso(
            value.decode(errors="replace") if isinstance(value, bytes) else value
        )
        if found:
            return found
    elif isinstance(value, int | float):
        if 1e9 <= value < 1e10:
            return _EPOCH + timedelta(seconds=value)
        if 1e12 <= value < 1e13:
            return _EPOCH + timedelta(milliseconds=value)
    raise refuse(value, "an ISO 8601 time")
