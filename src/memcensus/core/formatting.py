"""Formatting numbers and users' text for display."""

import math
import re
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from memcensus.core import clock

# Control characters and direction overrides, which could redraw a terminal or disguise a name.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_INSTANT = re.compile(r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)[.\d]*Z$")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def count(value: float) -> str:
    return f"{value:,.0f}"


def share(value: float, digits: int = 3) -> str:
    """A percentage with that many significant digits. It never rounds to 0% or 100%."""
    if 0 < value < 0.00005:
        return "<0.01%"
    if 0.99995 <= value < 1:
        return ">99.99%"
    percent = value * 100
    places = min(2, max(0, digits - 1 - math.floor(math.log10(abs(percent) or 1))))
    while places < 2 and value < 1 and round(percent, places) == 100:
        places += 1
    return re.sub(r"\.0+$", "", f"{percent:z.{places}f}") + "%"


def figure(entry: dict[str, Any], value: float | None = None) -> str:
    """A figure of report.json, or another value of it, with the digits that its evidence bears."""
    value = entry["value"] if value is None else value
    if entry["unit"] != "share":
        return in_unit(value, entry["unit"])
    if entry["basis"] == "estimate":
        return share(value, 2)
    counted = entry.get("denominator") or 1000
    return share(value, max(2, len(str(int(counted))) - 1))


def things(number: float, singular: str, plural: str | None = None) -> str:
    return f"{count(number)} {singular if number == 1 else plural or singular + 's'}"


def in_unit(value: float, unit: str) -> str:
    if unit == "count":
        return count(value)
    if unit == "share":
        return share(value)
    if unit == "ratio":
        return f"{value:,.1f}\N{MULTIPLICATION SIGN}"
    return _tiny(value, 3) or f"{value:z,.3f}"


def _tiny(value: float, places: int) -> str | None:
    """Two digits of a number that would print as zero, unless it is only rounding error."""
    if round(value, places) or abs(value) < 1e-9:
        return None
    return f"{Decimal(f'{value:.2g}'):f}"


def change(difference: float, unit: str) -> str:
    if difference == 0:
        return "same as last week"
    size = in_unit(abs(difference), unit).replace("%", " points")
    return f"{'up' if difference > 0 else 'down'} {size}"


def unit_of(column: str, declared: str | None) -> str:
    return declared or ("share" if column.endswith(("share", "coverage")) else "number")


def cell(value: Any, column: str, unit: str | None = None) -> str:
    unit = unit_of(column, unit)
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and unit in ("share", "ratio", "count"):
        return in_unit(value, unit)
    if isinstance(value, int):
        return count(value)
    if isinstance(value, float):
        small = _tiny(value, 4) or f"{value:z.4f}".rstrip("0").rstrip(".")
        return f"{value:,.1f}" if abs(value) >= 10 else small
    return plain(_INSTANT.sub(r"\1 \2 UTC", str(value)))


def plain(text: str) -> str:
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def clip(text: str, longest: int) -> str:
    """Cut from the middle, because long ids and paths tend to differ at their ends."""
    if len(text) <= longest:
        return text
    tail = longest // 3
    return f"{text[: longest - tail - 1]}\N{HORIZONTAL ELLIPSIS}{text[len(text) - tail :]}"


def prose(text: object) -> str:
    """A sentence that may quote users' text of any length."""
    return clip(plain(str(text)), 700)


def day(iso: object) -> str:
    when = date.fromisoformat(str(iso)[:10])
    return f"{when.day} {when:%B %Y}"


def markdown(text: object) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", plain(str(text)))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def jsonable(row: dict[str, Any]) -> dict[str, Any]:
    def convert(value: Any) -> Any:
        if isinstance(value, datetime):
            return clock.iso(clock.to_utc(value))
        if isinstance(value, date):
            return value.isoformat()
        if isinstance(value, float) and not math.isfinite(value):
            return None  # JSON has no NaN, and a model's 0 / 0 is no measurement
        return float(value) if isinstance(value, Decimal) else value

    return {name: convert(value) for name, value in row.items()}


FILTERS = {"count": count, "share": share, "things": things}
