"""The suites on new loads, against a plug-in that archives whatever rows it is given."""

import json
import sys
from contextlib import closing
from datetime import datetime

import pytest

from memcensus import warehouse
from memcensus.archive.tables import TABLES
from memcensus.config import source_kinds
from memcensus.core import sql
from memcensus.errors import IntegrityError, StepError
from memcensus.extract import extract, extract_only
from memcensus.plan import Request
from memcensus.project import suites
from memcensus.transform import transform
from memcensus.validate import loads, validate
from tests.support.models import quick_run, without_dbt
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, at, checks

PLUG_IN = """
import json
from datetime import datetime

def read(spec, intake):
    intake.observe("corpus", "snapshot")
    intake.observe("brief", "events")
    for table, row in json.loads(spec.path.read_text()):
        times = {k: datetime.fromisoformat(v) for k, v in row.items() if v and k.endswith("_at")}
        intake.expect(table, 1)
        intake.add(table, **row | times)
"""
NEXT_WEEK = Request(at(weeks=1).date(), at(weeks=2))


def serve(day=1, **fields):
    row = {"item_id": "a", "request_id": f"r{day}", "surface": "brief", "id_origin": "logged"}
    return "serves", row | {"served_at": at(days=day)} | fields


def search(**fields):
    return "searches", {"searched_at": at(days=1), "latency_ms": 5, "result_count": 1} | fields


@pytest.fixture
def given(write, tmp_path, monkeypatch, configure):
    """The config of a source that holds a sound item and serve, and these rows."""
    write("site/rows-1.dist-info/METADATA", "Name: rows\nVersion: 1\n")
    write("site/rows-1.dist-info/entry_points.txt", "[memcensus.sources]\nrows = any_rows")
    write("site/any_rows.py", PLUG_IN)
    monkeypatch.syspath_prepend(tmp_path / "site")
    source_kinds.plugins.cache_clear()

    def config(*rows, **settings):
        text = json.dumps([("items", {"item_id": "a"}), serve(0), *rows], default=str)
        return configure(tmp_path, [f"rows:{write('a.rows', text)}"], **NO_REPLAY, **settings)

    yield config
    source_kinds.plugins.cache_clear()
    sys.modules.pop("any_rows", None)


def built(config):
    plan = extract(config, Request(WEEK, AS_OF))
    with without_dbt():
        transform(config, plan)
    return config, plan


def faults(check):
    return {(x["table"], x["column"], x["problem"], x["load_id"]) for x in check.get("sample", [])}


@pytest.mark.slow
def test_a_load_from_between_audits_blocks_its_week_and_warns_the_next(given, home):
    extract_only(given(), at(days=1))
    bad = [serve(2, item_id=None), serve(3, surface="banner"), ("items", {"item_id": None})]
    extract_only(given(*bad, search(searched_at=at(days=2), latency_ms=-1)), at(days=4))
    said = (
        "load_schema failed: items.item_id is NULL in load 2, from rows; "
        "requests.surface holds banner in load 2, from rows; serves.item_id is NULL in load 2"
    )
    for _ in ("first try", "retry"):
        with pytest.raises(IntegrityError, match=said):
            quick_run(given(), Request(WEEK, AS_OF))
    assert not (home / "reports").exists()

    found = checks(quick_run(given(serve(8)), NEXT_WEEK).report)
    assert (found["load_schema"]["status"], found["load_values"]["status"]) == ("pass", "warn")
    assert faults(found["load_values"]) == {
        ("items", "item_id", "is NULL", 2),
        ("requests", "surface", "holds banner", 2),
        ("searches", "latency_ms", "holds -1.0", 2),
        ("serves", "item_id", "is NULL", 2),
        ("serves", "surface", "holds banner", 2),
    }
    later = quick_run(given(serve(15)), Request(at(weeks=2).date(), at(weeks=3))).report
    assert checks(later)["load_values"]["status"] == "pass"


@pytest.mark.slow
def test_an_implausible_value_is_published_with_a_warning(given):
    rows = [
        serve(2, served_at=datetime(1970, 1, 1)),
        ("items", {"item_id": "b", "access_count": -3, "updated_at": datetime(9000, 1, 1)}),
        ("items", {"item_id": "c", "content_at": datetime(1901, 1, 1), "access_count": 2}),
        search(result_count=-1),
        search(searched_at=at(days=-30), latency_ms=float("nan")),
    ]
    check = checks(quick_run(given(*rows), Request(WEEK, AS_OF)).report)["load_values"]
    assert check["observed"].startswith("items.access_count holds -3 in load 1, from rows; ")
    assert faults(check) == {
        ("items", "access_count", "holds -3", 1),
        ("items", "updated_at", "holds 9000-01-01 00:00:00", 1),
        ("requests", "requested_at", "holds 1970-01-01 00:00:00", 1),
        ("searches", "latency_ms", "holds inf", 1),
        ("searches", "result_count", "holds -1", 1),
        ("serves", "served_at", "holds 1970-01-01 00:00:00", 1),
    }
    excepted = {"load_values": {"exceptions": [{"subject": "rows", "reason": "known"}]}}
    for settings, status in (({}, "warn"), ({"checks": excepted}, "skipped")):
        again = quick_run(given(*rows, **settings), Request(WEEK, AS_OF)).report
        assert checks(again)["load_values"]["status"] == status


@pytest.mark.slow
def test_a_table_may_gain_a_column_but_not_lose_one(given):
    run = built(given())

    def alter(columns):
        with closing(sql.connect(warehouse.path_for(*run))) as db:
            db.execute("create table if not exists audit.kept as from archive.serves")
            db.execute(f"create or replace view archive.serves as select {columns} from audit.kept")

    alter("*, null::double as score")
    assert {x.id: x.status for x in validate(*run)}["load_schema"] == "pass"
    alter("* exclude (channel)")
    with pytest.raises(IntegrityError, match=r"serves\.channel is missing in load 1, from rows"):
        validate(*run)


@pytest.mark.parametrize(
    ("days", "last", "this", "expected"),
    [
        ([1, 7, 9, 14], 7, 14, {3, 4}),
        ([1, 7, 9, 14], None, 7, {1, 2}),  # a backfill
        ([7, 2, 14], 7, 14, {2, 3}),  # a backup, loaded late
        ([7, 15, 14], 7, 14, {2, 3}),  # an extract between the week's end and its audit
        ([7, 999, 14, 21], 14, 21, {4}),  # a mistyped as-of is examined once
    ],
)
def test_which_loads_are_new(days, last, this, expected):
    as_of = {number: at(days=day) for number, day in enumerate(days, 1)}
    assert loads._made_between(as_of, last and at(days=last), at(days=this)) == expected


def test_a_load_is_reduced_to_a_few_rows_whatever_its_labels():
    db = sql.connect()
    db.execute("""create table t as select 1 as load_id, 's' as source,
        if(n < 2, ['brief', 'search'][n + 1], 'z' || n) as surface, n as rank
        from range(9999) t(n)""")
    rules = [x for tables in suites.load().values() for x in tables.get("archive.serves", [])]
    rows = loads._reduce(db, "t", rules, {1})
    assert len(rows) < 20 and set(rows["surface"].to_pylist()) > {"brief", "search"}
    with pytest.raises(StepError, match="cannot use expect_column_values_to_be_unique"):
        loads._reduce(db, "t", [{"type": "expect_column_values_to_be_unique"}], {1})


def test_every_table_has_a_suite_that_names_only_its_columns():
    by_table = suites.load()["load_schema"]
    for name, table in TABLES.items():
        assert set(by_table[f"archive.{name}"][0]["kwargs"]["column_set"]) <= {
            *table.stored_columns
        }
