import os
import re
import signal
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest

from memcensus.report import charts, drawing, graph


def trend(values, unit):
    weeks = [str(date(2026, 1, 5) + timedelta(weeks=at)) for at in range(len(values))]
    rows = [{"week": week, "value": value} for week, value in zip(weeks, values, strict=True)]
    return ElementTree.fromstring(charts.trend(rows, unit))


def texts(svg, tag):
    return [each.text for each in svg.iterfind(f".//{{*}}{tag}")]


def line(svg):
    (path,) = (g[0] for g in svg.iterfind(".//{*}g") if "mark-line" in g.get("class", ""))
    return path.get("d")


@pytest.mark.parametrize(
    ("values", "unit", "ticks", "last"),
    [
        ([0, 0, None, 0], "count", ["0", "1"], "0"),
        ([1, 2, None, 1], "count", ["0", "1", "2"], "1"),
        ([5e6, 6e6, None, 5e6], "count", ["0", "2,000,000", "4,000,000", "6,000,000"], "5,000,000"),
        ([0.001, 0.002, None, 0.003], "share", ["0.0%", "0.1%", "0.2%", "0.3%"], "0.30%"),
        ([-0.4, 0.2, None, 0.4], "number", ["\N{MINUS SIGN}0.4", "0.4"], "0.400"),
    ],
)
def test_a_trend_breaks_at_a_gap_and_its_axis_holds_every_value(values, unit, ticks, last):
    svg = trend(values, unit)
    labels = texts(svg, "text")
    assert labels[:4] == ["5 Jan", "12 Jan", "19 Jan", "26 Jan"]
    assert set(ticks) <= set(labels) and len(labels) == len(set(labels))
    assert line(svg).count("M") == 2
    assert texts(svg, "title")[2:] == [f"26 January 2026: {last}"]


def test_a_long_trend_labels_a_few_weeks_and_always_the_latest():
    labels = texts(trend([None, *range(52)], "count"), "text")
    assert [each for each in labels if " " in each] == ["16 Mar", "22 Jun", "28 Sep", "4 Jan"]


def test_a_sparkline_needs_two_values_and_shows_noise_as_flat():
    def height(values):
        path = line(ElementTree.fromstring(charts.spark(values)))
        heights = [float(y) for y in re.findall(r",([\d.]+)", path)]
        return max(heights) - min(heights)

    assert charts.spark([None, 5, None]) == ""
    assert height([1000, None, 1001]) < 1 < 20 < height([1000, None, 2000])


def test_the_graph_is_the_same_each_time_and_keeps_components_apart():
    links = {1: [2, 3], 2: [3], 4: [5]}
    row = {"store_records": 6, "links": 1, "exposure": None}
    rows = [row | {"node": n, "item_id": f"n{n}", "links_to": links.get(n)} for n in range(1, 7)]
    drawn = graph.svg(rows)
    assert drawn == graph.svg(rows) and "No link in or out (1)" in drawn
    dots = ElementTree.fromstring(drawn).findall("{*}circle")
    x, y = ([int(dot.get(axis)) for dot in dots] for axis in ("cx", "cy"))
    assert len(set(zip(x, y, strict=True))) == 6
    assert max(x[:3]) < min(x[3:5]) and y[5] > max(y[:5])


@pytest.fixture
def worker(monkeypatch):
    """A new process, which gives up on a chart after two seconds."""
    monkeypatch.setattr(drawing, "SECONDS", 2)
    drawing.worker.stop()
    drawing.worker.start()
    yield drawing.worker
    drawing.worker.stop()
    monkeypatch.undo()
    drawing.worker.start()


def test_a_chart_that_aborts_hangs_or_raises_costs_no_other(worker):
    for call, cause in [
        (["os:abort"], "the chart library stopped"),
        (["time:sleep", 600], "took over 2 seconds"),
        ([drawing.VEGA, {"mark": "no such mark"}], "ValueError"),
    ]:
        with pytest.raises(drawing.NotDrawn, match=cause):
            worker.call(*call)
        assert worker.call("html:escape", "<") == "&lt;"


def test_a_library_that_keeps_dying_is_left_until_the_next_report(worker):
    for _ in range(3):
        with pytest.raises(drawing.NotDrawn):
            worker.call("os:abort")
    assert ">Chart missing<" in charts.spark([1, 2])
    worker.start()
    assert worker.call("html:escape", "<") == "&lt;"


def test_an_interrupted_chart_s_answer_goes_to_no_other(worker):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGUSR1, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            worker.call("os:system", f"kill -USR1 {os.getpid()}; sleep 1")
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert worker.call("html:escape", "<") == "&lt;"
