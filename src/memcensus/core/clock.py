"""Instants. Inside memcensus every datetime is naive and means UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta

from memcensus.errors import InputError

WEEK = timedelta(days=7)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def to_utc(instant: datetime) -> datetime:
    return instant.astimezone(UTC).replace(tzinfo=None) if instant.tzinfo else instant


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def iso(instant: datetime) -> str:
    return instant.isoformat() + "Z"


def from_iso(text: str) -> datetime | None:
    """Read ISO 8601, or return None. Text with no offset is UTC, never local time."""
    text = text.strip()
    if not _ISO_DATE.match(text):
        return None
    try:
        return to_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        return None


def parse_as_of(text: str | None) -> datetime | None:
    if text is None:
        return None
    instant = from_iso(text)
    if instant is None or not 1970 <= instant.year < 9000:
        raise InputError(f"as-of {text!r} is not an instant such as 2026-08-24T00:00:00Z")
    return instant


def parse_week(text: str | None) -> date | None:
    if text is None:
        return None
    instant = from_iso(text) if _ISO_DATE.fullmatch(text) else None
    if instant is None or not 1970 <= instant.year < 9000:
        raise InputError(f"week {text!r} is not a date such as 2026-08-17")
    return instant.date()
