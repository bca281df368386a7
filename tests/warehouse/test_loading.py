"""The checks on what sessions load and read, run on their models' SQL."""

import random
from contextlib import closing

import pyarrow as pa
import pytest

from memcensus.core import sql
from memcensus.project.checks import catalog
from tests.support import models
from tests.support.stores import AS_OF, START, at

pytestmark = pytest.mark.slow

LIMITS = {name: catalog()[name].threshold for name in ("memory_loaded", "records_read")}


@pytest.fixture(scope="module")
def db():
    with closing(sql.connect()) as db:
        db.execute(f"""
            create schema audit;
            create table audit.run as select '{START}'::timestamp as week_start,
                '{AS_OF}'::timestamp as window_end, window_end as as_of, 1 as snapshot_id;
            create table audit.settings as
                select 'checks.' || unnest({[*LIMITS]}) || '.threshold' as key,
                    unnest({[*LIMITS.values()]}) as value;
            create table events (session_id varchar, seen_at timestamp, event varchar);
            create view stg_sessions as
                select 'agent' as source, * from events where event <> 'read';
            create view int_event_logs as
                select 'search' as surface, max(seen_at) as last_event_at
                from events where event = 'read';
            create view int_item_records as
                select 'brief' as surface, min(seen_at) as first_served_at
                from events where event = 'with_memory';
            create table int_live_items (item_id text, created_at timestamp, updated_at timestamp);
            create view int_record_versions as from int_live_items;
            create table stg_index_files as select 1 as snapshot_id, 'added' as change,
                'MEMORY.md' as path, 9 as lines, null::bigint as lines_beyond_cap,
                null::bigint as characters_beyond_cap, null::bigint as first_cut_line;
            create table int_live_item_details (
                item_id varchar, lines_beyond_cap bigint, characters_beyond_cap bigint
            );
        """)
        for name in ("loaded_files", "loading_summary"):
            db.execute(f"create view {name} as {models.render(name)[0]}")
        yield db


def alarms(db, sessions, records=12):
    """Each session is its hour from the week's start, and its events."""
    rows = [
        {"session_id": str(number), "seen_at": at(hours=hour, seconds=step), "event": event}
        for number, (hour, events) in enumerate(sessions)
        for step, event in enumerate(events.split())
    ]
    db.execute(f"""
        delete from events; delete from int_live_items;
        insert into int_live_items select range, null, null from range({records})
    """)
    if rows:
        db.from_arrow(pa.Table.from_pylist(rows)).insert_into("events")
    columns = {"memory_loaded": "missed_sessions", "records_read": "sessions_without_read"}
    return {
        name: row[column]
        for name, column in columns.items()
        for row in models.rows(f"check_{name}", db)
        if row[column] >= LIMITS[name]
    }


def healthy(rng, days, per_day):
    """Some sessions run before there is a memory, and a script now and then runs without it."""
    hours = sorted(rng.uniform(168 - 24 * days, 167) for _ in range(days * per_day))
    first = rng.randrange(len(hours) or 1)
    for number, hour in enumerate(hours):
        if number <= first:
            yield hour, "without_memory" + " wrote_index" * (number == first)
        elif number % 15 == 0:
            yield hour, "without_memory"
        else:
            yield hour, "with_memory" + " read" * (rng.random() < 0.3)


@pytest.mark.parametrize(
    ("days", "per_day", "records"),
    [(60, 6, 200), (30, 1, 15), (2, 20, 4), (20, 1, 1), (0, 0, 12)],
    ids=["busy", "calm", "young", "tiny", "idle"],
)
def test_healthy_systems_stay_quiet(db, days, per_day, records):
    for seed in range(20 if days else 1):
        assert alarms(db, healthy(random.Random(seed), days, per_day), records) == {}, seed


def run(hours, events):
    return [(hour, events) for hour in hours]


READING = run(range(-900, -890), "with_memory read")


@pytest.mark.parametrize(
    ("sessions", "records", "expected"),
    [
        (READING + run([1, 2], "without_memory"), 12, {}),
        (READING + run([1, 2, 3], "without_memory"), 12, {"memory_loaded": 3}),
        (READING + run([-300, -290, -280], "without_memory"), 12, {"memory_loaded": 3}),
        (run(range(30), "without_memory"), 12, {"memory_loaded": 30}),
        (
            READING + run([1, 3, 5, 7], "without_memory") + run([2, 4, 6, 8], "with_memory"),
            12,
            {"memory_loaded": 4},
        ),
        (READING + run([-9, -8, -7], "without_memory") + run([1], "with_memory"), 12, {}),
        (run(range(20), "with_memory"), 3, {"records_read": 20}),
        (run(range(19), "with_memory"), 3, {}),
        (run(range(20), "with_memory"), 2, {}),
        (run(range(120, 160), "with_memory"), 12, {}),
        (run(range(30), "with_memory") + run([3], "opened_record"), 12, {}),
        (READING + run(range(-800, 160, 8), "with_memory"), 12, {"records_read": 120}),
        (READING + run(range(-800, 160, 16), "with_memory"), 12, {}),
    ],
)
def test_where_each_check_begins_to_speak(db, sessions, records, expected):
    assert alarms(db, sessions, records) == expected


@pytest.mark.parametrize(
    ("items", "cut", "lines", "basis"),
    [
        ("('a', null, null)", [], None, "not_measurable"),
        ("('a', 0, 0), ('b', null, 0)", [], 0, "exact"),
        ("('a', 7, 300), ('b', 0, 0), ('c', 0, 12)", ["a", "c"], 7, "exact"),
        ("('a', 7, null), ('b', null, 40)", ["a", "b"], 7, "lower_bound"),
        ("('a', null, 40)", ["a"], None, "not_measurable"),
    ],
)
def test_any_item_past_its_cap_is_cut(db, items, cut, lines, basis):
    db.execute("delete from int_live_item_details")
    db.execute(f"insert into int_live_item_details values {items}")
    assert sorted(x["item_id"] for x in models.rows("loaded_files", db) if x["is_cut"]) == cut
    assert models.rows("loading_summary", db)[0]["lines_beyond_cap"] == lines
    bases = {x["evidence_id"]: x["basis"] for x in models.rows("loading_evidence", db)}
    assert bases["loading.lines"] == basis
