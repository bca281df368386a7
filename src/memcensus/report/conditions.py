"""Conditions in the report's YAML. One holds only if its figures' bases can prove it."""

import re
from typing import Any, NamedTuple

from memcensus.warehouse.evidence import NOT_MEASURABLE

_FIGURE = r"[A-Za-z_][\w.]*"
_MEASURABLE = re.compile(rf"({_FIGURE}) (is|is not) measurable")
_COMPARISON = re.compile(
    rf"({_FIGURE}) *(>=|<=) *(-?\d+(?:\.\d+)?)(?: *\* *({_FIGURE}))?( on record)?"
)


class Condition(NamedTuple):
    figure: str
    # `>=`, `<=`, or `is` and `is not` for whether it is measurable.
    operator: str
    number: float = 0
    times: str | None = None
    # It is about what the record shows, so a bound is taken at its value.
    is_of_record: bool = False

    @property
    def figures(self) -> list[str]:
        return [self.figure, self.times] if self.times else [self.figure]

    def holds(self, figures: dict[str, dict[str, Any]]) -> bool:
        if any(name not in figures for name in self.figures):
            return False
        left = figures[self.figure]
        if self.operator in ("is", "is not"):
            return bool(left["basis"] == NOT_MEASURABLE) == (self.operator == "is not")
        factor = figures[self.times] if self.times else {"value": 1, "basis": "exact"}
        if NOT_MEASURABLE in (left["basis"], factor["basis"]):
            return False
        right = {"value": self.number * factor["value"], "basis": factor["basis"]}
        large, small = (left, right) if self.operator == ">=" else (right, left)
        # "At most 90" does not show that something is large, nor "at least 2" that it is small.
        is_open = large["basis"] == "upper_bound" or small["basis"] == "lower_bound"
        return bool(large["value"] >= small["value"]) and (self.is_of_record or not is_open)


def parse(text: str) -> Condition:
    if match := _MEASURABLE.fullmatch(text.strip()):
        return Condition(match[1], match[2])
    match = _COMPARISON.fullmatch(text.strip())
    # A negative factor would reverse the direction of a bound.
    if match and not (match[4] and float(match[3]) < 0):
        return Condition(match[1], match[2], float(match[3]), match[4], bool(match[5]))
    forms = "'FIGURE >= 0.5', 'FIGURE <= 2 * FIGURE' or 'FIGURE is [not] measurable'"
    raise ValueError(f"cannot read the condition {text!r}; write {forms}")


def figures_in(texts: list[str]) -> list[str]:
    return [name for text in texts for name in parse(text).figures]
