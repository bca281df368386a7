"""Instants as programs, people and spreadsheets write them."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from unicodedata import normalize
from zoneinfo import ZoneInfo

from memcensus.core import clock
from memcensus.readers.tables.ambiguity import Ambiguous, Convention
from memcensus.readers.values import Unreadable, from_epoch, refuse

_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, None)
}
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:[0-5]\d)?", re.A)
_NUMBER = re.compile(r"\d{1,20}([.,]\d+)?(e\+?\d\d?)?", re.A | re.I)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_DATE_AND_CLOCK = re.compile(
    r"""(?P<date>.+?)
    (?: (?:t|,?\ (?:at\ )?|_)
        (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
        \ ?(?:(?P<half>[ap])\.?m\.?)?
        \ ?(?P<utc>z|utc|gmt)?
        \ ?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?:\ [a-z]+|\ \(.*\))?)?
    )?""",
    re.X | re.A,
)
_YEAR_LAST = re.compile(
    r"^([a-z]{3} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$"
)  # as date(1) prints
_ZONE_AFTER_OFFSET = re.compile(r"(?:(?<=[+-]\d\d:\d\d)|(?<=z))\[[\w/+-]+\]$")  # as Java does
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)t?(?:(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?)?", re.A)
_THREE_NUMBERS = re.compile(r"(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})\.?", re.A)
_DAY_THEN_NAME = re.compile(r"(?P<d>\d\d?)\.?[ /-](?P<m>[a-z]+)\.?,?[ /-](?P<y>\d{4}|\d\d)", re.A)
_NAME_THEN_DAY = re.compile(r"(?P<m>[a-z]+)\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})", re.A)
_ORDERS = ("dmy", "mdy", "ymd")


def _day(year: str, month: int | str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _certain_day(text: str) -> date | None:
    if (numbers := _THREE_NUMBERS.fullmatch(text)) and len(numbers[1]) == 4:
        return _day(numbers[1], numbers[3], numbers[4])
    if named := _DAY_THEN_NAME.fullmatch(text) or _NAME_THEN_DAY.fullmatch(text):
        return _day(named["y"], _MONTH_NUMBERS.get(named["m"], 0), named["d"])
    return None


def _possible_days(text: str) -> dict[str, date]:
    """A date such as 01/02/2026 in each order that makes it a real day."""
    numbers = _THREE_NUMBERS.fullmatch(text)
    if not numbers or len(numbers[1]) > 2:
        return {}
    parts = (dict(zip(order, numbers.group(1, 3, 4), strict=True)) for order in _ORDERS)
    days = (_day(part["y"], part["m"], part["d"]) for part in parts)
    return {order: day for order, day in zip(_ORDERS, days, strict=True) if day}


def _tidy(text: str) -> str:
    text = _WEEKDAY.sub("", " ".join(normalize("NFKC", text[:100]).lower().split()))
    text = _ZONE_AFTER_OFFSET.sub("", _YEAR_LAST.sub(r"\1 \3 \2", text))
    if compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, zone = compact.groups("")
        return f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second}{zone}" if hour else "")
    return text


def _days_in_cell(text: str) -> dict[str, date]:
    parts = _DATE_AND_CLOCK.fullmatch(_tidy(text))
    return _possible_days(parts["date"]) if parts else {}


def is_time(text: str) -> bool:
    """Whether it spells out a day, in any order. A bare number does not."""
    parts = len(text) <= 100 and not text.isdigit() and _DATE_AND_CLOCK.fullmatch(_tidy(text))
    return bool(parts and (_certain_day(parts["date"]) or _possible_days(parts["date"])))


def _clock(parts: re.Match[str]) -> time:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    zone = UTC if parts["utc"] else None
    if parts["sign"]:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        zone = timezone(offset if parts["sign"] == "+" else -offset)
    microsecond = int((parts["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(parts["minute"] or 0), int(parts["second"] or 0), microsecond, zone)


class Times:
    """Reads one table's instants as UTC. `all_values` gives the text of its time cells."""

    def __init__(
        self,
        order: str | None = None,
        zone: str | None = None,
        all_values: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._order = order
        self._zone = ZoneInfo(zone) if zone else None
        self.convention = Convention(_days_in_cell, all_values)

    def __call__(self, value: object) -> datetime | None:
        """None stands for a zero, which many stores write for "never"."""
        try:
            found = self._read(value)
            if found is None:
                return None
            if found.tzinfo is None and self._zone:
                found = self._in_zone(found, self._zone)
            return clock.to_utc(found)
        except Unreadable:
            raise
        except (ValueError, ArithmeticError):
            raise refuse(value, "a date or time") from None

    def _read(self, value: object) -> datetime | None:
        if isinstance(value, str):
            return self._from_text(value)
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):
            return clock.midnight(value)
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            return self._from_number(Decimal(str(value)))
        raise ValueError

    def _from_text(self, raw: str) -> datetime | None:
        if _PLAIN_ISO.fullmatch(raw):
            return datetime.fromisoformat(raw)
        text = _tidy(raw)
        if _NUMBER.fullmatch(text):
            if "e" in text and len(text.partition("e")[0]) < 11:
                raise Unreadable("is a number that was rounded when saved; export it in full")
            return self._from_number(Decimal(text.replace(",", ".")))
        parts = _DATE_AND_CLOCK.fullmatch(text)
        day = parts and (_certain_day(parts["date"]) or self._choose_day(parts["date"]))
        if parts and day:
            return datetime.combine(day, _clock(parts))
        if re.search(r":\d\d( ?[ap]m)? [a-z]{2,4}t$", text):
            raise Unreadable("names its time zone by letters, which are ambiguous; use an offset")
        raise ValueError

    def _from_number(self, number: Decimal) -> datetime | None:
        if number == 0:
            return None
        if found := from_epoch(number):
            return found.replace(tzinfo=UTC)
        if 25_569 <= number < 73_051:  # 1970 to 2099
            # A day's fraction that was cut to a few digits holds no milliseconds.
            steps = 86_400_000 if len(str(number).partition(".")[2]) > 8 else 86_400
            milliseconds = round(number * steps) * (86_400_000 // steps)
            return _SPREADSHEET_DAY_ZERO + timedelta(milliseconds=milliseconds)
        if re.fullmatch(r"(19|20)(\d{6}|\d{12})", str(number)):
            return self._from_text(str(number))
        raise ValueError

    def _choose_day(self, text: str) -> date | None:
        possible = _possible_days(text)
        if self._order or not possible:
            return possible.get(self._order or "")
        fitting = self.convention.fitting(possible)
        if not fitting:
            raise Ambiguous(
                f"has {text!r}, and the table's dates fit no one order of day and month; "
                "set date_order to dmy or mdy on the source"
            )
        if "." in text and "dmy" in fitting:  # dots go with day first wherever they are used
            return fitting["dmy"]
        if len(set(fitting.values())) > 1:
            days = " or ".join(f"{day.day} {day:%B %Y}" for day in fitting.values())
            raise Ambiguous(
                f"has {text!r}, which could be {days}; "
                f"set date_order to {' or '.join(fitting)} on the source"
            )
        return next(iter(fitting.values()))

    @staticmethod
    def _in_zone(local: datetime, zone: ZoneInfo) -> datetime:
        early, late = (local.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if early.utcoffset() != late.utcoffset():
            raise Unreadable(f"is {local}, which a clock change in {zone.key} repeats or skips")
        return early
