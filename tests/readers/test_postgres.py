import csv
import sqlite3
from datetime import date, datetime
from urllib.parse import urlsplit

import psycopg
import pytest

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.plan import Request
from tests.support.models import quick_run
from tests.support.postgres import running_postgres
from tests.support.stores import at

pytestmark = pytest.mark.slow

TYPES = {"INTEGER": "bigint", "REAL": "double precision"}


@pytest.fixture(scope="module")
def url():
    with running_postgres() as url:
        with psycopg.connect(url) as db:
            db.execute("""
                create table serves (request_id uuid, ts timestamptz, ids numeric[], extra jsonb);
                insert into serves values
                    (md5('a')::uuid, '2026-01-05 03:00+02', '{12345678901234567891}',
                        '{"by": "ada"}'),
                    (md5('b')::uuid, 'infinity', '{1}', null),
                    (md5('c')::uuid, '2026-01-05 04:00Z', '{}', null);
                create sequence counter;
                alter database postgres set timezone = 'Asia/Tokyo';
                alter database postgres set datestyle = 'SQL, DMY';
            """)
        yield url


def test_types_read_exactly_whatever_the_servers_settings(url, reading):
    found = reading("serves", url=url, columns={"agent": "extra.by"})
    assert found("serves", "item_id served_at agent") == [
        ("12345678901234567891", at(hours=1), "ada")
    ]
    assert len(found.tables["requests"]) == 2
    assert found.rejects == [("row 2", "ts is not a date or time: 'infinity'")]


def test_a_long_result_is_read_through_a_cursor_in_a_read_only_transaction(url, reading):
    query = """select n as id, current_setting('transaction_read_only') as kind,
        (select count(*) from pg_cursors where name like 'mem%') as access_count
        from generate_series(1, 25000) as n;"""
    found = reading("items", url=url, query=query)("items", "kind access_count")
    assert found == [("on", 1)] * 25_000


@pytest.mark.parametrize(
    "query",
    [
        "delete from serves returning request_id as id",
        "with gone as (delete from serves returning request_id as id) select id from gone",
        "select 1 as id; commit; delete from serves",
        "select nextval('counter') as id",
    ],
)
def test_a_query_cannot_write(query, url, reading):
    with pytest.raises(InputError, match=r"^Postgres \(items\): "):
        reading("items", url=url, query=query)
    with psycopg.connect(url) as db:
        state = db.execute(
            "select (select count(*) from serves), is_called from counter"
        ).fetchone()
    assert state == (3, False)


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz"])
def test_a_wrong_password_is_named_and_not_shown(password, url, reading):
    wrong = url.replace(urlsplit(url).password, password)
    with pytest.raises(InputError, match="password") as refusal:
        reading("serves", url=wrong)
    spec = SourceSpec.model_validate(f"serves:{wrong}")
    assert "hunter2" not in f"{refusal.value} {spec!r} {spec.label} {spec.model_dump_json()}"


def test_one_history_gives_the_same_figures_in_three_forms(samples, url, tmp_path, configure):
    store = samples / "nox-mem" / "memory.db"
    source = sqlite3.connect(f"{store.as_uri()}?immutable=1", uri=True)
    with psycopg.connect(url) as db:
        for table in ("chunks", "brief_log"):
            columns = source.execute(
                "select name, type from pragma_table_info(?)", [table]
            ).fetchall()
            rows = source.execute(f"select * from {table} order by id").fetchall()
            with (tmp_path / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([[name for name, _ in columns], *rows])
            typed = [
                f"{name} {'timestamptz' if name.endswith('_at') else TYPES.get(kind, 'text')}"
                for name, kind in columns
            ]
            db.execute(f"set timezone = 'UTC'; create table {table} ({', '.join(typed)})")
            with db.cursor().copy(f"copy {table} from stdin") as copy:
                for row in rows:
                    copy.write_row(row)

    items, serves = ({"kind": kind, "complete": True} for kind in ("items", "serves"))
    forms = {
        "nox-mem": [f"nox-mem:{store}"],
        "csv": [items | {"path": "../chunks.csv"}, serves | {"path": "../brief_log.csv"}],
        "postgres": [
            items | {"url": url, "table": "public.chunks"},
            serves | {"url": url, "query": "select * from brief_log order by id"},
        ],
    }
    figures = {}
    for name, sources in forms.items():
        (tmp_path / name).mkdir()
        sources = [*sources, f"deliveries:{samples}/nox-mem/deliveries.jsonl"]
        settings = {"policy": {"preset": "nox-mem"}, "probes": {"without_agent": True}}
        config = configure(tmp_path / name, sources, replay={"levers": False}, **settings)
        report = quick_run(config, Request(date(2026, 8, 17), datetime(2026, 8, 24))).report
        # nox-mem's own reader takes no signatures, so it has no near duplicates to review.
        signed = ("corpus.near_duplicates", "actions.items", "actions.review")
        found = report["figures"].items()
        figures[name] = {key: (x["value"], x["basis"]) for key, x in found if key not in signed}
    assert figures["nox-mem"]["corpus.live"] == (5426, "exact")
    assert figures["csv"] == figures["nox-mem"]
    assert figures["postgres"] == figures["nox-mem"]
    secret = urlsplit(url).password.encode()
    written = [file for file in (tmp_path / "postgres" / "home").rglob("*") if file.is_file()]
    assert [file for file in written if secret in file.read_bytes()] == []
