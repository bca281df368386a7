"""A log that has grown is read from where it was left, and gives what reading it whole does."""

import gzip
import json
from datetime import timedelta

import pytest

from memcensus.archive import active_rows, gaps, retract_and_repair
from memcensus.archive.intake import Intake
from memcensus.archive.tables import TABLES
from memcensus.core import sql
from tests.support.operation import System, as_csv, briefs
from tests.support.recorded import App, line
from tests.support.stores import AS_OF, at


@pytest.fixture
def parsed(monkeypatch):
    """The number of serves that each parse has staged."""
    found, close = [], Intake.close

    def closing(intake):
        close(intake)
        if intake.kind != "items":
            found.append(intake.written["serves"] + intake.written["uses"])

    monkeypatch.setattr(Intake, "close", closing)
    return found


def state(system):
    """All that a later step reads of the archive."""
    manifest = system.archive.open(None)
    found = {}
    for table in (x for x in TABLES.values() if not x.is_snapshot):
        rows = system.archive.rows(table, manifest.files(table.name))
        found[table.name] = sql.connect().sql(f"from {rows} order by all").fetchall()
    load = manifest.loads[-1]
    readings = active_rows.readings_of(load.sources[1:], manifest.readings())
    return found | {
        "readings": [
            {**dict(x), "number": 0, "digest": 0, "resume": 0, "follows": 0} for x in readings
        ],
        "ledger": sorted(load.ledger, key=lambda x: x.table),
        "gaps": gaps.find(manifest, AS_OF),
    }


def forget_the_place(system):
    manifest = system.archive.open(None)
    for reading in manifest.readings():
        reading.resume = None
    system.archive.save(manifest)


def both_ways(tmp_path, parsed, name, versions, kind="serves"):
    """Gives the rows parsed by each extract that could resume."""
    resumed, whole, counts = System(tmp_path / "resumed"), System(tmp_path / "whole"), []
    for content in versions:
        for system in (whole, resumed):
            parsed.clear()
            system.write(name, content)
            system.extract(system.source(name, kind))
        counts.append(sum(parsed))
        assert state(resumed) == state(whole)
        forget_the_place(whole)
    return counts


def as_lines(rows):
    return "".join(json.dumps(x, default=lambda x: x.isoformat()) + "\n" for x in rows)


def as_lists(numbers, **more):
    return as_lines(
        {"ts": at(hours=x, seconds=1), "item_ids": ["m1", "m2"]} | more for x in numbers
    )


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("log.csv", as_csv),
        ("log.jsonl", as_lines),
        ("titled.csv", lambda rows: "\ufeffAn export\n\n" + as_csv(rows).replace("\n", "\r\n")),
        ("log.csv.gz", lambda rows: gzip.compress(as_csv(rows).encode())),
    ],
)
def test_only_the_new_rows_are_parsed(tmp_path, parsed, name, written):
    versions = [written(briefs(range(count))) for count in (10, 50, 50, 51)]
    assert both_ways(tmp_path, parsed, name, versions) == [40, 160, 0, 4]


def test_a_half_written_line_waits_and_is_then_read_once(tmp_path, parsed):
    text = as_lists(range(4))
    versions = [text[: len(text) // 2 + 9], text[: len(text) // 2 + 19], text]
    assert both_ways(tmp_path, parsed, "log.jsonl", versions) == [4, 0, 4]


def test_an_equal_row_after_the_place_is_a_second_event(tmp_path, parsed):
    row = as_lines([{"request_id": "r", "item_id": "m1", "ts": at(hours=1)}])
    assert both_ways(tmp_path, parsed, "uses.jsonl", [row, row * 2], "uses") == [1, 1]


def test_a_column_that_only_earlier_rows_have_still_counts(tmp_path, parsed):
    marked = as_lines([{"request_id": "r", "item_id": "m1", "used": True, "ts": at(hours=1)}])
    silent = as_lines([{"request_id": "s", "item_id": "m2", "ts": at(hours=2)}])
    assert both_ways(tmp_path, parsed, "uses.jsonl", [marked, marked + silent], "uses") == [1, 0]


def test_a_pause_leaves_the_span_after_four_weeks(tmp_path, parsed):
    hours = [0, 200, *range(210, 1200, 10)]
    versions = [as_lists(x - 1200 for x in hours[:count]) for count in (1, 2, 30, len(hours))]
    both_ways(tmp_path, parsed, "log.jsonl", versions)
    (reading,) = state(System(tmp_path / "resumed"))["readings"]
    assert reading["spans"]["brief"].pause == timedelta(hours=10)


FIRST, MORE = as_csv(briefs(range(3))), as_csv(briefs(range(3, 6))).partition("\n")[2]
SWAPPED = as_csv(briefs(range(3, 6)), ("item_id", "ts", "agent", "request_id"))
BY_SLOT = [x | {"ts": x["ts"] + timedelta(milliseconds=x["rank"])} for x in briefs(range(3))]
NO_IDS = ("ts", "agent", "item_id")


@pytest.mark.parametrize(
    "versions",
    [
        pytest.param([FIRST, FIRST.replace("m3", "m9") + MORE], id="edited"),
        pytest.param([FIRST + MORE, FIRST], id="cut back"),
        pytest.param([FIRST, FIRST + "b9,never,ada,m1\n" + MORE], id="a new bad row"),
        pytest.param([FIRST + "b9,never,ada,m1\n", FIRST + "b9,never,ada,m1\n" + MORE], id="old"),
        pytest.param([FIRST.rstrip(), FIRST + MORE], id="no last line end"),
        pytest.param([FIRST + SWAPPED[:75], FIRST + SWAPPED], id="another header"),
        pytest.param(
            [FIRST + 'b9,2026-01-05,"a\n', FIRST + 'b9,2026-01-05,"a\nb",m1\n'], id="cell"
        ),
        pytest.param([as_csv(BY_SLOT[:6]), as_csv(BY_SLOT)], id="in mid-request"),
        pytest.param([as_csv(BY_SLOT[:6], NO_IDS), as_csv(BY_SLOT, NO_IDS)], id="inferred ids"),
        pytest.param([as_lists([1]), as_lists([1, 1])], id="assigned ids"),
        pytest.param([x.encode("utf-16") for x in (FIRST, FIRST + MORE)], id="utf-16"),
    ],
)
def test_where_the_earlier_part_bears_on_the_rest_the_result_is_the_same(
    tmp_path, parsed, versions
):
    both_ways(tmp_path, parsed, "log.txt", versions)


def test_the_recorders_folder_is_read_from_where_it_was_left(tmp_path, parsed):
    for name in ("whole", "resumed"):
        (tmp_path / name).mkdir()
    whole, resumed = App(tmp_path / "whole"), App(tmp_path / "resumed")
    written = line("write", at(hours=20), user="bob", ids=["m9"])
    later = line("read", at(days=1, hours=9), id="late", user="ana", ids=["m9", "m8"])
    later += line("delivery", at(days=1, hours=9, seconds=1), id="late", ids=["m9"])
    later += line("dropped", at(days=1, hours=10), of="read", reason="disk_full", count=2, until=0)
    later = later.replace('"until": 0', f'"until": "{at(days=1, hours=11).isoformat()}"')
    steps = [
        (lambda app: app.run(0, more=written), 12),
        (lambda app: None, 0),
        (lambda app: app.run(1, is_closed=False, more=later[:30]), 12),
        (lambda app: None, 0),
        (lambda app: app.run(1, more=later), 2),
        (lambda app: app.run(1, reads=5, more=later), 24),
    ]
    for step, rows in steps:
        for app in (whole, resumed):
            step(app)
            parsed.clear()
            app.system.extract(app.source)
        assert parsed[-1] == rows
        found, expected = state(resumed.system), state(whole.system)
        # It orders one reading's slots, and each reading counts from 1.
        for each in (found, expected):
            each["serves"] = [x[:3] + x[4:] for x in each["serves"]]
        assert found == expected
        forget_the_place(whole.system)
    assert [x[-5:-2] for x in found["serves"] if x[0] == "m9"] == [(None, "bob", False)]
    kept = [x for x in resumed.system.archive.open(None).readings() if x.resume]
    assert len(kept) == 1


def test_a_damaged_archive_gets_its_rows_again(tmp_path, parsed):
    system = System(tmp_path)
    system.extract(system.log("log.csv", briefs(range(3))))
    (file,) = system.archive.open(None).files("serves")
    (system.archive.root / file.path).write_bytes(b"")
    retract_and_repair.repair(system.home, None)
    system.extract(system.log("log.csv", briefs(range(5))))
    assert parsed == [12, 20]
