"""Vega-Lite charts as inline SVG, so that the page needs no script."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from markupsafe import Markup

from memcensus.core import formatting
from memcensus.core.progress import log
from memcensus.report import annotations, drawing, links, view
from memcensus.report.layout import Chart

MOST_BYTES = 1_200_000
_LONGEST_CAUSE = 200
# A chart is drawn at both widths and report.css shows one, since scaling would shrink its text.
_FULL, _NARROW = 440, 300
# report.css maps these colours to its own in dark mode.
_INK, _RULE = "#3d4653", "#dde1e7"
_LINE = "#2f74d0"
# A sparkline's height spans at least this share of its largest value, so that noise looks flat.
_LEAST_SPAN = 0.2
_TEXT = {
    "labelColor": _INK,
    "titleColor": _INK,
    "labelFontSize": 12,
    "titleFontSize": 12,
    "titleFontWeight": "normal",
}
_LEGEND = {**_TEXT, "orient": "bottom", "title": None}
_THEME = {
    "autosize": {"type": "fit-x", "contains": "padding"},
    "background": None,
    "font": "Liberation Sans, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {**_TEXT, "gridColor": _RULE, "domainColor": _RULE, "tickColor": _RULE},
    "legend": _LEGEND,
    "header": _TEXT,
    "text": {"color": _INK, "fontSize": 12},
    "aria": False,
}
_NARROW_THEME = _THEME | {
    "legend": _LEGEND | {"direction": "vertical"},
    "axisX": {"labelSeparation": 6},
}
_DESCRIBED_POINT = re.compile(r'<path aria-label="([^"]*)"([^>]*)/>')


def _tried(draw: Callable[..., Markup], *arguments: Any) -> Markup | str:
    """The chart, or as plain text, why there is none."""
    try:
        return draw(*arguments)
    except Exception as error:  # whatever it is, the report and its alerts matter more
        kind = "" if isinstance(error, drawing.NotDrawn) else f"{type(error).__name__}: "
        cause = kind + " ".join(str(error).split())[:_LONGEST_CAUSE].rstrip(".")
        log(f"a chart is missing: {cause}")
        return f"This chart is missing: {cause}."


def draw_all(report: view.Report, project: Path | None = None) -> dict[str, Markup | str]:
    """The page's charts by element id. One that would make the page too large is left out."""
    pictures = {
        f"trend-{figure.id}": _tried(
            trend, weeks, report["figures"][figure.id]["unit"], annotations.on(report, weeks)
        )
        for figure, weeks in view.trends(report, project)
    }
    for section in view.sections(report, project):
        pictures |= {
            f"chart-{x.id}": _tried(svg, x, report["tables"][x.table], report)
            for x in section.charts
        }
    drawn, room = {}, MOST_BYTES
    for name, picture in pictures.items():
        if (size := len(picture.encode())) <= room:
            drawn[name], room = picture, room - size
    return drawn


def svg(chart: Chart, rows: list[dict[str, Any]], report: view.Report | None = None) -> Markup:
    if chart.spec.get("mark") == "graph":  # Vega-Lite has no graph layout
        page, no_record = links.of(report or {}).items_page, view.words(report or {})["No_record"]
        return Markup(drawing.worker.call("memcensus.report.graph:svg", rows, page, no_record))
    values = [
        {name: formatting.prose(v) if isinstance(v, str) else v for name, v in row.items()}
        for row in rows
    ]
    spec = _sized(chart.spec, chart.spec.get("width", _FULL)) | {"data": {"values": values}}
    narrow = _render(_sized(_in_one_column(spec), _NARROW), _NARROW_THEME)
    both = Markup('<div class="full">{}</div><div class="narrow">{}</div>')
    return both.format(_render(spec), narrow)


def _sized(spec: dict[str, Any], width: int) -> dict[str, Any]:
    if "facet" in spec:  # which Vega-Lite cannot fit, so the axis needs room of its own
        return spec | {"autosize": "pad", "spec": spec["spec"] | {"width": width - 50}}
    return spec | {"width": width}


def _in_one_column(spec: dict[str, Any]) -> dict[str, Any]:
    """A legend's own `columns` override the theme, and two do not fit a phone."""
    color = spec.get("encoding", {}).get("color", {})
    if not color.get("legend"):
        return spec
    color = color | {"legend": color["legend"] | {"columns": 1}}
    return spec | {"encoding": spec["encoding"] | {"color": color}}


def trend(weeks: list[dict[str, Any]], unit: str, marked: Sequence[dict[str, str]] = ()) -> Markup:
    """A line chart of one figure's `trend` rows. It breaks at a null value or a new definition."""
    import altair as alt  # slow to import, and a first audit has no trends

    eras = accumulate(int(row.get("is_redefined", False)) for row in weeks)
    rows = [x | {"text": _tooltip(x, unit), "era": era} for x, era in zip(weeks, eras, strict=True)]
    dates = alt.Axis(
        values=[row["week"] for row in weeks[:: -math.ceil(len(weeks) / 4)]],
        labelExpr="utcFormat(toDate(datum.value), '%-d %b')",
        labelAngle=0,
    )
    largest = math.ceil(max(abs(row["value"] or 0) for row in weeks))
    # A small count gets fewer ticks, so that none is a fraction.
    ticks = min(3, largest or 1) if unit == "count" else 3
    numbers = alt.Axis(tickCount=ticks, format="%" if unit == "share" else ",f")
    # With only zeros, the scale would have no extent.
    scale = alt.Scale(nice=ticks) if largest else alt.Scale(domain=[0, 1])
    base = alt.Chart({"values": rows}, width=304, height=100).encode(
        x=alt.X("week:O", title=None, axis=dates),
        y=alt.Y("value:Q", title=None, axis=numbers, scale=scale),
    )
    dots = base.mark_circle(color=_LINE, opacity=1, size=40 if len(weeks) < 20 else 12, aria=True)
    chart = base.mark_line(color=_LINE).encode(detail="era:N") + dots.encode(description="text:N")
    if marked:
        at = alt.Chart({"values": list(marked)}).encode(x=alt.X("week:O", title=None, axis=dates))
        chart += at.mark_rule(color=_INK, strokeDash=[3, 3])
        chart += at.mark_text(baseline="bottom", dy=-2).encode(y=alt.value(0), text="label:N")
    # Vega's own tooltips need a script. A browser shows an SVG title without one.
    drawn = str(_render(chart.to_dict(validate=False)))
    return Markup(_DESCRIBED_POINT.sub(r"<path\2><title>\1</title></path>", drawn))


def _tooltip(row: dict[str, Any], unit: str) -> str:
    value = "" if row["value"] is None else formatting.in_unit(row["value"], unit)
    return f"{formatting.day(row['week'])}: {value}"


def spark(values: Sequence[float | None]) -> Markup:
    """A sparkline, with a dot on the last known value. Empty with fewer than two values."""
    if sum(value is not None for value in values) < 2:
        return Markup()
    if isinstance(drawn := _tried(_sparkline, values), Markup):
        return drawn
    return Markup('<small class="spark soft" title="{}">Chart missing</small>').format(drawn)


def _sparkline(values: Sequence[float | None]) -> Markup:
    import altair as alt

    known = {week: value for week, value in enumerate(values) if value is not None}
    low, high = min(known.values()), max(known.values())
    span = max(high - low, _LEAST_SPAN * max(abs(low), abs(high))) or 1
    domain = [(low + high - span) / 2, (low + high + span) / 2]
    rows = [{"week": week, "value": value} for week, value in enumerate(values)]
    base = alt.Chart({"values": rows}, width=84, height=28).encode(
        x=alt.X("week:O", axis=None, scale=alt.Scale(padding=0)),
        y=alt.Y("value:Q", axis=None, scale=alt.Scale(domain=domain)),
    )
    last = base.mark_circle(opacity=1, size=25).transform_filter(f"datum.week == {max(known)}")
    chart = (base.mark_line() + last).properties(autosize="none", padding=3)
    drawn = _render(chart.to_dict(validate=False))
    return Markup('<span class="spark" aria-hidden="true">{}</span>').format(drawn)


def _render(spec: dict[str, Any], theme: dict[str, Any] = _THEME) -> Markup:
    # Vega escapes the text that it draws.
    return Markup(drawing.worker.call(drawing.VEGA, spec | {"config": theme}, allowed_base_urls=[]))
