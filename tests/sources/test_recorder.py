"""The `recorder` source. recorder/tests has the recorder's own guarantees."""

import gzip
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from memcensus.archive import gaps
from memcensus.errors import InputError
from memcensus.sources.recognition import recognise
from tests.support import models
from tests.support.recorded import App, line
from tests.support.stores import AS_OF, WEEK, at

ENV = {"PYTHONPATH": Path(__file__).parents[2] / "recorder/src"}
NEXT_WEEK = {"week": WEEK + timedelta(days=7), "as_of": AS_OF + timedelta(days=7)}
slow = pytest.mark.slow


@pytest.fixture
def app(tmp_path):
    return App(tmp_path)


def causes(figures):
    return sorted({row["cause"] for row in models.rows("archive_gaps", figures.db)})


def empty_days(figures):
    return [
        x["weekday"] for x in models.rows("check_log_gaps", figures.db) if x["missing_requests"]
    ]


def test_it_reads_what_the_recorder_writes(tmp_path, reading):
    script = """if 1:
        import memcensus_recorder as r
        with r.context(user="ana", conversation=7, agent="helpdesk"):
            found = [("m1", 0.5), ("caf\\u00e9", None)]
            r.record(found, "reads", latency_ms=3)
            r.delivered(["m1"], of=found)
        r.record([], "reads")
        r.delivered([], of=[])
        r.record(None, "reads", error=TimeoutError("the query"))
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=ENV, check=True)
    assert [(x.kind, x.path) for x in recognise(tmp_path / "reads")] == [
        ("recorder", tmp_path / "reads")
    ]
    rows = reading("recorder", tmp_path / "reads")
    assert rows("serves", "item_id rank score user_id session_id agent") == [
        ("m1", 1, 0.5, "ana", "7", "helpdesk"),
        ("café", 2, None, "ana", "7", "helpdesk"),
    ]
    assert rows("searches", "result_count latency_ms error") == [
        (2, 3, None),
        (0, None, None),
        (None, None, "TimeoutError"),
    ]
    first, second = rows("requests", "request_id")
    assert rows("deliveries", "request_id item_id") == [(first, "m1"), (second, None)]
    assert rows.rejects == []


def test_a_serve_has_its_owner_and_whether_its_user_is_only_the_filters(app, reading):
    script = """if 1:
        import memcensus_recorder as r
        found = [{"id": "a", "user_id": "bo"}, {"id": "b", "owner": 7}, {"id": "c"}]
        r.record(found, "reads", user="ana")
    """
    subprocess.run([sys.executable, "-c", script], cwd=app.system.folder, env=ENV, check=True)
    old = line("read", at(hours=1), id="x", user="cy", is_user_from_filter=True, ids=["d"])
    app.run(0, reads=0, more=old + line("read", at(hours=2), id="y", ids=["e"]))
    assert sorted(
        reading("recorder", app.folder)("serves", "item_id owner_id is_user_from_filter")
    ) == [
        ("a", "bo", False),
        ("b", "7", False),
        ("c", None, False),
        ("d", None, True),
        ("e", None, False),
    ]


def test_the_writer_is_the_last_before_the_read_in_any_process(app, reading):
    def write(hour, user):
        return line("write", at(days=1, hours=hour), v=2, user=user, ids=["m"])

    reads = (line("read", at(days=1, hours=x), id=x, ids=["m"]) for x in range(1, 13, 2))
    time = at(days=1, hours=10)
    lost = line("dropped", time, of="write", reason="queue_full", count=1, until=time.isoformat())
    app.run(0, reads=0, more="".join(reads) + write(4, "bo"))
    app.run(1, reads=0, more=write(2, "ana") + write(6, None) + write(8, "cy") + lost)
    rows = reading("recorder", app.folder)
    assert rows("serves", "writer_id") == [None, "ana", "bo", None, "cy", None]
    assert rows.rejects == []


MANY = [f"m{n}" for n in range(100)]


@pytest.mark.parametrize(
    ("fields", "searches", "purposes"),
    [
        ({"call": "search", "ids": []}, 1, set()),
        ({"call": "search", "ids": MANY, "user": "ana"}, 1, {"search"}),
        ({"call": "search", "ids": MANY}, 0, set()),
        ({"call": "record", "ids": MANY}, 1, {"search"}),
        ({"call": "aget", "ids": []}, 0, set()),
        ({"call": "get", "error": "TimeoutError"}, 0, set()),
        ({"call": "get", "ids": ["m"]}, 0, {"lookup"}),
        ({"call": "batch", "ids": ["m"]}, 0, {"lookup"}),
        ({"call": "batch", "ids": ["m"], "scores": [0.5]}, 1, {"search"}),
        ({"call": "get_all", "ids": ["m"], "user": "ana"}, 0, {"lookup"}),
        ({"call": "get_all", "ids": ["m"], "user": "ana", "is_user_from_filter": True}, 0, set()),
        ({"call": "get_all", "ids": ["m"], "id": "delivered"}, 0, {"lookup"}),
        ({"v": 2, "call": "search", "purpose": "write"}, 0, set()),
        ({"v": 2, "call": "get_all", "purpose": "lookup", "ids": ["m"]}, 0, {"lookup"}),
    ],
)
def test_only_a_search_is_a_search_and_only_it_and_a_lookup_serve(
    app, reading, fields, searches, purposes
):
    delivery = line("delivery", at(hours=2), id="delivered", ids=["m"])
    app.run(0, reads=0, more=line("read", at(hours=1), **{"id": "x", **fields}) + delivery)
    rows = reading("recorder", app.folder)
    assert len(rows("searches", "request_id")) == searches
    assert set(rows("serves", "purpose")) == purposes
    assert len(rows("requests", "request_id")) == max(searches, len(purposes))
    assert rows.rejects == []


@pytest.mark.parametrize("closed", ["folder", "file"])
def test_a_folder_of_another_user_is_refused_with_the_setting(app, reading, monkeypatch, closed):
    app.run(0)
    # Root may read anything, whatever its mode.
    path = app.folder if closed == "folder" else app.file(0)
    monkeypatch.setattr(os, "access", lambda asked, _: asked != path)
    with pytest.raises(InputError, match="MEMCENSUS_RECORDER_READERS=group"):
        reading("recorder", app.folder)


def test_it_reads_a_holdout_with_its_uses_and_outcomes(tmp_path, reading):
    script = """if 1:
        import memcensus_recorder as r
        holdout = r.Holdout(0.5, exempt=["m3"])
        with r.context(conversation="t1"):
            found = r.record(["m0", "m1", "m3"], "reads", holdout=holdout)
            r.used([], of=found)
            r.used(["m3"], of=found)
            r.outcome(True, "reads", name="success")
        r.record(["m0"], "reads", holdout=holdout)
        r.outcome(3, "reads", conversation="t2", denominator=4, arm="Control")
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=ENV, check=True)
    (file,) = (tmp_path / "reads").iterdir()
    shutil.copy(file, file.with_stem(f"{file.stem} copy"))
    rows = reading("recorder", tmp_path / "reads")
    first, _ = rows("requests", "request_id")
    assert rows("serves", "item_id rank") == [("m1", 1), ("m3", 2), ("m0", 1)]
    assert rows("holdouts", "request_id session_id item_id is_withheld holdout_rate design") == [
        (first, "t1", "m1", False, 0.5, "item"),
        (first, "t1", "m3", False, 0, "item"),
        (first, "t1", "m0", True, 0.5, "item"),
    ]
    assert rows("uses", "request_id item_id") == [(first, None), (first, "m3")]
    assert rows("outcomes", "session_id name value denominator arm") == [
        ("t1", "success", 1, None, None),
        ("t2", None, 3, 4, "control"),
    ]
    assert rows.rejects == []


@slow
def test_the_recorders_own_rotation_and_drops_become_gaps(app):
    script = """if 1:
        import memcensus_recorder as r
        for n in range(1200):
            r.record(["m" * 900], "reads", max_mb=1)
        r.flush(60)
        r.record(object(), "reads")
    """
    subprocess.run([sys.executable, "-c", script], cwd=app.system.folder, env=ENV, check=True)
    now = datetime.now(UTC).replace(tzinfo=None)
    app.system.extract(app.source, as_of=now)
    found = gaps.find(app.system.archive.open(None), now)
    assert {x.cause for x in found} == {"skipped", "dropped"}


@slow
def test_outcomes_that_one_arm_drops_give_no_verdict(app):
    """No item has an effect, but most failures without m0 have no value, so it seems to hurt."""
    script = """if 1:
        import memcensus_recorder as r
        for task in range(1200):
            found = r.record(["m0", "m1"], "reads", conversation=task, holdout=0.5)
            is_lost = "m0" not in found and task % 2 and task % 10 > 1
            r.outcome(None if is_lost else task % 2 == 0, "reads", conversation=task)
    """
    subprocess.run([sys.executable, "-c", script], cwd=app.system.folder, env=ENV, check=True)
    now = datetime.now(UTC).replace(tzinfo=None)
    db = app.audit(week=now.date() - timedelta(days=now.weekday()), as_of=now).db
    (seeming,) = (x for x in models.rows("int_comparisons", db) if x["subject"] == "m0")
    assert seeming["effect"] < -0.25
    assert [x["verdict"] for x in models.rows("item_effects", db)] == ["unknown"] * 2
    (doubt,) = (x for x in models.rows("archive_evidence", db) if x["evidence_id"] == "holdout")
    assert doubt["basis"] == "estimate" and "an outcome was not a number" in doubt["reason"]


def test_copied_and_compressed_files_and_unknown_fields_add_nothing(app, reading):
    app.run(0, more=line("running", at(hours=9), host="x"))
    Path(f"{app.file(0)}.gz").write_bytes(gzip.compress(app.file(0).read_bytes()))
    rows = reading("recorder", app.folder)
    assert (len(rows("requests", "request_id")), rows.rejects) == (6, [])


def test_a_bad_line_is_rejected_with_its_file(app, reading):
    app.run(0, more="{oops\n" + line("read", at(hours=9), id="x") + line("Read", at(hours=9)))
    assert reading("recorder", app.folder)("rejects", "file location reason") == [
        (f"reads/{app.file(0).name}", "line 8", "not valid JSON"),
        (f"reads/{app.file(0).name}", "line 9", "ids is missing"),
        (f"reads/{app.file(0).name}", "line 10", "event is not one that the recorder writes"),
    ]


def test_an_empty_folder_a_file_and_a_later_format_are_refused(app, reading):
    with pytest.raises(InputError, match="holds no file of the recorder"):
        reading("recorder", app.folder)
    app.run(0, more='{"v": 3}\n')
    with pytest.raises(InputError, match="is not a folder"):
        reading("recorder", app.file(0))
    with pytest.raises(InputError, match="upgrade memcensus"):
        reading("recorder", app.folder)


@slow
def test_idle_days_are_a_measured_zero(app):
    app.run(*range(-7, 3))
    app.run(*range(3, 15), reads=0)
    figures = app.audit()
    assert (figures("search.week.requests"), empty_days(figures)) == ((18, "exact"), [])
    figures = app.audit(**NEXT_WEEK)
    assert (figures("search.week.requests"), empty_days(figures)) == ((0, "exact"), [])
    assert causes(figures) == []


@slow
def test_lookups_are_no_searches_and_a_cut_is_no_reach(app):
    def read(day, name, ids, **fields):
        return line("read", at(days=day, hours=1), **{"v": 2, "id": name, "ids": ids, **fields})

    def week(day):
        lines = [read(day, f"{day}g{n}", ["key"], purpose="lookup") for n in range(5)]
        # At one instant, as the queries of one call are.
        lines += [read(day, f"{day}s{n}", ["shown", "cut"]) for n in range(8)]
        for n in range(8):
            shown = ["shown"] if n else []
            lines.append(line("delivery", at(days=day, hours=2), id=f"{day}s{n}", ids=shown))
        return "".join([*lines, read(day, f"{day}e", []), read(day, f"{day}u", ["unmarked"])])

    app.run(*range(-7, 8), reads=0)
    for day in (-3, 3):
        app.run(day, reads=0, more=week(day))
    figures = app.audit()
    expected = {"search.week.requests": 10, "search.week.empty": 1, "delivery.dropped": 9}
    assert {x: figures(x) for x in expected} == {x: (n, "exact") for x, n in expected.items()}
    rows = partial(models.rows, db=figures.db)
    reached = {x["item_id"]: x["slots"] for x in rows("int_item_records")}
    assert reached == {"key": 10, "shown": 14, "unmarked": 2}
    days = sorted(
        (x["day"], x["requests"], x["empty_requests"]) for x in rows("empty_requests_by_day")
    )
    assert [x[1:] for x in days] == [(10, 1)] * 2
    assert {x["mismatched_slots"] for x in rows("delivery_requests")} == {0}
    assert [x["repeated_requests"] for x in rows("request_summary") if x["requests"]] == [0]


@slow
def test_a_day_with_no_recorder_is_a_gap(app):
    app.run(*(day for day in range(-7, 8) if day != 2))
    figures = app.audit()
    assert figures("search.week.requests") == (36, "lower_bound")
    assert f"no recorder running on {at(days=2).date()}" in figures.reason("search.week.requests")
    assert empty_days(figures) == ["Wednesday"]


@slow
def test_dropped_reads_make_bounds_even_once_their_file_is_gone(app):
    until = at(days=1, hours=9).isoformat()
    drop = line("dropped", at(days=1, hours=8), of="read", reason="disk_full", count=3, until=until)
    app.run(*range(8))
    app.run(1, more=drop)
    figures = app.audit()
    assert figures("search.week.requests") == (42, "lower_bound")
    assert "lacks 3 reads" in figures.reason("search.week.requests")
    app.run(*range(8, 15))
    app.rotate(0, 1)
    figures = app.audit(**NEXT_WEEK)
    assert figures("search.week.requests") == (42, "exact")
    assert figures("search.slots")[1] == "lower_bound"


@slow
def test_a_growing_rotating_moving_folder_counts_each_read_once(app):
    app.run(*range(7))
    app.run(7, reads=0, is_closed=False)
    app.system.extract(app.source, as_of=at(days=7, minutes=1))
    app.run(*range(7, 15))
    app.rotate(*range(7))
    app.source["path"] = shutil.move(app.folder, app.folder.with_name("moved"))
    figures = app.audit(**NEXT_WEEK)
    assert (figures("search.week.requests"), causes(figures)) == ((42, "exact"), [])
    assert figures.db.sql("select count(*) from archive.serves").fetchall() == [(15 * 12,)]


@slow
def test_files_deleted_before_they_were_read_make_bounds(app):
    app.run(*range(8))
    app.system.extract(app.source)
    app.run(*range(8, 15))
    # A second process ran throughout, so only the mark shows the loss.
    marks = "".join(line("running", at(days=day)) for day in range(15))
    app.run(-1, reads=0, more=marks)
    app.rotate(*range(9))
    figures = app.audit(**NEXT_WEEK)
    assert (figures("search.week.requests"), causes(figures)) == ((36, "lower_bound"), ["skipped"])


@slow
@pytest.mark.parametrize("left", ["half a line", "an empty file"])
def test_a_killed_process_makes_bounds(app, left):
    app.run(*range(8))
    app.run(3, more='{"v": 1, "event": "re', is_closed=False)
    if left == "an empty file":
        app.file(3).write_text("")
    figures = app.audit()
    requests = 42 if left == "half a line" else 36
    assert figures("search.week.requests") == (requests, "lower_bound")
    assert causes(figures) == ["killed"]


@slow
def test_a_process_that_is_still_running_is_no_gap(app):
    app.run(*range(7))
    app.run(7, reads=0, is_closed=False)
    assert causes(app.audit(as_of=at(days=7, minutes=4))) == []


@slow
def test_dropped_deliveries_are_not_blamed_on_the_application(app):
    time = at(hours=8)
    more = line("delivery", at(hours=1), id="0-0", ids=["m0"])
    app.run(*range(8))
    app.run(0, more=more)
    assert app.audit()("delivery.dropped") == (1, "exact")
    drop = {"of": "delivery", "reason": "queue_full", "count": 1, "until": time.isoformat()}
    app.run(0, more=more + line("dropped", time, **drop))
    figures = app.audit()
    assert figures("delivery.dropped") == (None, "not_measurable")
    assert figures("search.week.requests") == (42, "exact")
