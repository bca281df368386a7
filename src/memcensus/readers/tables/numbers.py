"""Numbers with either decimal mark, and with thousands set apart."""

import re
from collections.abc import Callable, Iterable
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from memcensus.readers import values
from memcensus.readers.tables.ambiguity import Ambiguous, Convention

_FORMS = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} '\u2019]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.A
    )
    for mark, other in ((".", ","), (",", "."))
}


def _readings(text: str) -> dict[str, float]:
    """The number that the text is with each decimal mark."""
    text = normalize("NFKC", text[:100]).strip().lower().replace("\u2212", "-")
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    return {
        mark: float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", ".")) / scale
        for mark, form in _FORMS.items()
        if form.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text)
    }


# A survey asks only which marks fit, and for that all digits but 0 are alike.
_AS_ONES = str.maketrans("23456789", "1" * 8)
_marks = lru_cache(4096)(_readings)


def is_number(text: str) -> bool:
    """With either decimal mark."""
    return len(text) <= 100 and bool(_marks(text.translate(_AS_ONES)))


class Numbers:
    """Reads one table's numbers. `all_values` gives the text of its number cells."""

    def __init__(
        self,
        decimal: str | None = None,
        all_values: Callable[[], Iterable[str]] = tuple,
        *,
        commas_are_likely: bool = False,
    ) -> None:
        self._decimal = decimal
        self.convention = Convention(lambda x: _marks(x[:100].translate(_AS_ONES)), all_values)
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        self.commas_are_likely = commas_are_likely

    def real(self, value: object) -> float:
        return values.number(self._plain(value, is_whole=False))

    def whole(self, value: object) -> int:
        found = values.whole_number(self._plain(value, is_whole=True))
        if found < 0:
            raise values.refuse(value, "a count")
        return found

    def share(self, value: object) -> float:
        # No share has thousands, so 0,125 and 1.000 need no convention.
        readings = _readings(value).values() if isinstance(value, str) else [self.real(value)]
        if (found := next((x for x in readings if 0 <= x <= 1), None)) is None:
            raise values.refuse(value, "a share from 0 to 1")
        return found

    def duration_ms(self, value: object, unit: str) -> float:
        """`unit` is the column's, which a value with one of its own overrides."""
        if isinstance(value, timedelta):
            return value.total_seconds() * 1000
        if isinstance(value, str) and (named := re.fullmatch(r"(.{1,40}?)(ms|s)", value.strip())):
            value, unit = named.groups()
        if (found := self.real(value)) < 0:
            raise values.refuse(value, "a duration")
        return found * (1000 if unit == "s" else 1)

    def _plain(self, value: object, *, is_whole: bool) -> object:
        if isinstance(value, Decimal):
            return float(value)
        if not isinstance(value, str):
            return value
        if value.isascii() and value.isdigit() and len(value) < 19:
            return int(value)
        possible = _readings(value)
        if self._decimal:
            possible = {mark: each for mark, each in possible.items() if mark == self._decimal}
        if len(set(possible.values())) > 1:
            possible = self.convention.fitting(possible) or possible
        if len(set(possible.values())) > 1:
            # A point is a decimal point unless something says otherwise, and counts are whole.
            is_usual = is_whole if "," in value else not self.commas_are_likely
            if is_usual:
                return possible["."]
            if is_whole and not possible["."].is_integer():
                return possible[","]
            raise Ambiguous(
                f"has {value.strip()!r}, which could be {possible['.']:g} or {possible[',']:g}; "
                'set decimal to "." or "," on the source'
            )
        if not possible:
            raise values.refuse(value, "a number")
        return next(iter(possible.values()))
