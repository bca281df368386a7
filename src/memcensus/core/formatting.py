"""Formatting numbers and users' text for display."""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from memcensus.core import clock

# Control characters and direction overrides, which could redraw a terminal or disguise a name.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def count(value: float) -> str:
    return f"{value:,.0f}"


def share(value: float) -> str:
    """A percentage that never rounds to 0% or 100%."""
    if 0 < value < 0.00005:
        return "<0.01%"
    if 0.99995 <= value < 1:
        return ">99.99%"
    return f"{value * 100:.2f}".removesuffix(".00") + "%"


def things(number: float, singular: str, plural: str | None = None) -> str:
    return f"{count(number)} {singular if number == 1 else plural or singular + 's'}"


def in_unit(value: float, unit: str) -> str:
    if unit == "count":
        return count(value)
    if unit == "share":
        return share(value)
    return f"{value:,.1f}\N{MULTIPLICATION SIGN}" if unit == "ratio" else f"{value:,.3f}"


def change(difference: float, unit: str) -> str:
    if difference == 0:
        return "same as last week"
    size = in_unit(abs(difference), unit).replace("%", " points")
    return f"{'up' if difference > 0 else 'down'} {size}"


def cell(value: Any, column: str, unit: str | None = None) -> str:
    """A table cell. With no unit, a column whose name ends in `share` or `coverage` is a share."""
    unit = unit or ("share" if column.endswith(("share", "coverage")) else "number")
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and unit in ("share", "ratio", "count"):
        return in_unit(value, unit)
    if isinstance(value, int):
        return count(value)
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.4f}".rstrip("0").rstrip(".")
    return plain(str(value))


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
        return float(value) if isinstance(value, Decimal) else value

    return {name: convert(value) for name, value in row.items()}


FILTERS = {"count": count, "share": share, "things": things}
