"""A figure's weeks as a line, drawn here because Vega takes a tenth of a second for each."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from markupsafe import Markup

from memcensus.core import formatting

Values = Sequence[float | None]

# A sparkline's height spans at least this share of its largest value, so that noise looks flat.
_LEAST_SPAN = 0.2
_MOST_DATES = 4
_TEXT = Markup('<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>')


def _path(values: Values, x: Callable[[int], float], y: Callable[[float], float]) -> str:
    """A line that breaks at each gap. "h0" draws a week between two gaps as a dot."""
    points = [None if v is None else f"{x(week):.1f} {y(v):.1f}" for week, v in enumerate(values)]
    runs = ("L".join(filter(None, run)) for _, run in groupby(points, key=bool))
    return "".join(f"M{run}h0" for run in runs if run)


def spark(values: Values) -> Markup:
    known = [(week, value) for week, value in enumerate(values) if value is not None]
    if len(known) < 2:
        return Markup()
    low, high = min(value for _, value in known), max(value for _, value in known)
    span = max(high - low, _LEAST_SPAN * max(abs(low), abs(high))) or 1

    def x(week: int) -> float:
        return 3 + 78 * week / (len(values) - 1)

    def y(value: float) -> float:
        return 14 - 22 * (value - (low + high) / 2) / span

    picture = Markup(
        '<svg class="spark" viewBox="0 0 84 28" aria-hidden="true">'
        '<path d="{}"/><path class="now" d="M{:.1f} {:.1f}h0"/></svg>'
    )
    return picture.format(_path(values, x, y), x(known[-1][0]), y(known[-1][1]))


def _ticks(values: list[float], unit: str) -> list[float]:
    """Round steps that take in zero and every value."""
    low, high = min(0, *values), max(0, *values)
    rough = max((high - low) / 3, 1 if unit == "count" else 0) or 0.01
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    if unit == "share" and step == 0.5 and high <= 0.75:
        step = 0.25
    first = math.floor(low / step)
    last = max(math.ceil(round(high / step, 9)), first + 1)
    return [number * step for number in range(first, last + 1)]


def chart(weeks: list[dict[str, Any]], unit: str) -> Markup:
    """Two or more rows of the `trend` table, oldest first."""
    values = [row["value"] for row in weeks]
    ticks = _ticks([value for value in values if value is not None], unit)
    labels = [f"{tick * 100:g}%" if unit == "share" else f"{tick:,.10g}" for tick in ticks]
    left = 10 + 7 * max(map(len, labels))

    def x(week: int) -> float:
        return left + 14 + (266 - left) * week / (len(weeks) - 1)

    def y(value: float) -> float:
        return 106 - 96 * (value - ticks[0]) / (ticks[-1] - ticks[0])

    rules = "".join(f"M{left} {y(tick):.1f}H300" for tick in ticks)
    parts = [
        Markup('<path class="rules" d="{}"/><path d="{}"/>').format(rules, _path(values, x, y))
    ]
    for tick, label in zip(ticks, labels, strict=True):
        parts.append(_TEXT.format(left - 6, y(tick) + 4, "end", label))
    for week in range(len(weeks) - 1, -1, -math.ceil(len(weeks) / _MOST_DATES)):
        day = date.fromisoformat(weeks[week]["week"])
        parts.append(_TEXT.format(x(week), 124, "middle", f"{day.day} {day:%b}"))
    dot = Markup('<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}: {}</title></circle>')
    radius = 3 if len(weeks) < 20 else 1.6
    for week, value in enumerate(values):
        if value is not None:
            name, number = formatting.day(weeks[week]["week"]), formatting.in_unit(value, unit)
            parts.append(dot.format(x(week), y(value), radius, name, number))
    return Markup('<svg class="trend" viewBox="0 0 304 130">{}</svg>').format(Markup().join(parts))
