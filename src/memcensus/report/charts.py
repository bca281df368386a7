"""Vega-Lite specs drawn as inline SVG, so that the page needs no script."""

from pathlib import Path
from typing import Any

import vl_convert
from markupsafe import Markup

from memcensus.core import formatting
from memcensus.report import graph, trend_lines, view
from memcensus.report.layout import Chart

MOST_BYTES = 1_200_000
# report.css maps these colours to its own in dark mode.
_INK, _RULE = "#3d4653", "#dde1e7"
_TEXT = {
    "labelColor": _INK,
    "titleColor": _INK,
    "labelFontSize": 12,
    "titleFontSize": 12,
    "titleFontWeight": "normal",
}
_THEME = {
    "background": None,
    "font": "Liberation Sans, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {**_TEXT, "gridColor": _RULE, "domainColor": _RULE, "tickColor": _RULE},
    "legend": {**_TEXT, "orient": "bottom", "title": None},
    "text": {"color": _INK, "fontSize": 12},
    "aria": False,
}


def draw_all(report: view.Report, project: Path | None = None) -> dict[str, Markup]:
    """The page's pictures by their element's id. One that would not fit the page is left out."""
    pictures = {
        f"trend-{figure.id}": trend_lines.chart(weeks, report["figures"][figure.id]["unit"])
        for figure, weeks in view.trends(report, project)
    }
    for section in view.sections(report, project):
        pictures |= {f"chart-{x.id}": svg(x, report["tables"][x.table]) for x in section.charts}
    drawn, room = {}, MOST_BYTES
    for name, picture in pictures.items():
        if (size := len(picture.encode())) <= room:
            drawn[name], room = picture, room - size
    return drawn


def svg(chart: Chart, rows: list[dict[str, Any]]) -> Markup:
    if chart.spec.get("mark") == "graph":  # Vega-Lite lays out no networks
        return graph.svg(rows)
    values = [
        {name: formatting.prose(v) if isinstance(v, str) else v for name, v in row.items()}
        for row in rows
    ]
    frame = {"width": 440, "autosize": {"type": "fit-x", "contains": "padding"}}
    spec = {**frame, **chart.spec, "data": {"values": values}, "config": _THEME}
    # Vega escapes the text that it draws.
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
