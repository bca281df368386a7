import gzip
import json
import os
import sqlite3
from datetime import datetime

import pytest

from memcensus.errors import InputError
from memcensus.readers import streams
from tests.readers.test_table_forms import TABLES, parquet, workbook
from tests.support.stores import archived, at, fingerprint, write_lines

T = "2026-01-05T01:00:00Z"


@pytest.mark.parametrize(
    ("content", "cause", "keys", "expected"),
    [
        (
            "id,created_at\na,01/02/2026\n",
            "line 2: created_at has '01/02/2026', which could be 1 February 2026 or 2 January",
            {"date_order": "mdy"},
            ("created_at", datetime(2026, 1, 2)),
        ),
        (
            "id,created_at\na,13/01/2026\nb,01/13/2026\n",
            "fit no one order of day and month; set date_order",
            {"date_order": "dmy"},
            ("created_at", datetime(2026, 1, 13)),
        ),
        ("id;pain\na;1,250\n", "1250 or 1.25|1.25 or 1250", {"decimal": ","}, ("pain", 1.25)),
        (
            "id,chunk_id\n1,c\n",
            "'id' or 'chunk_id' could be item_id; choose on the source, as columns",
            {"columns": {"item_id": "chunk_id"}},
            ("item_id", "c"),
        ),
        (
            "nr,kind\n1,a\n",
            "no column that is recognised as item_id; its columns are nr, kind",
            {"columns": {"item_id": "Nr"}},
            ("item_id", "1"),
        ),
    ],
)
def test_a_refusal_names_the_key_that_settles_it(content, cause, keys, expected, write, reading):
    file = write("c.csv", content)
    with pytest.raises(InputError, match=cause):
        reading("items", file)
    assert reading("items", file, **keys)("items", expected[0])[0] == expected[1]


def test_a_logs_own_row_number_is_not_taken_for_the_item(write, reading):
    with pytest.raises(InputError, match="'id' or 'fact_id' could be item_id"):
        reading("serves", write("a.csv", f"id,fact_id,ts\n1,9,{T}\n"))
    found = reading("serves", write("b.csv", f"id,chunk_id,ts\n1,9,{T}\n2,8,{T}\n"))
    assert found("serves", "item_id id_origin") == [("9", "inferred"), ("8", "inferred")]
    assert len(set(found("serves", "request_id"))) == 1


def test_what_may_or_may_not_be_a_list_of_ids_is_not_guessed(write, reading):
    file = write("a.csv", f"ts,chunk_id\n{T},1\n{T},2;3\n")
    with pytest.raises(InputError, match="line 3: chunk_id has '2;3', which could be one id or"):
        reading("serves", file)
    assert sorted(reading("serves", file, list_separator=";")("serves", "item_id")) == [*"123"]
    whole = reading("serves", file, columns={"item_id": "chunk_id"})
    assert whole("serves", "item_id") == ["1", "2;3"]

    with pytest.raises(InputError, match="results has single numbers, which could be counts"):
        reading("serves", write("b.csv", f"ts,results\n{T},3\n{T},0\n"))
    found = reading(
        "serves", write("c.csv", f"ts,results\n{T},3\n{T},1;2\n{T},she is fond of tea\n")
    )
    assert found("serves", "item_id") == [*"312"]
    assert "results holds sentences" in found.rejects[0][1]


def test_a_home_among_the_data_is_not_read_as_data(tmp_path, write, home, load):
    write("log.csv", f"ts,item_id\n{T},1\n")
    load(f"serves:{tmp_path}")
    load(f"serves:{tmp_path}")
    assert (len(archived(home, "serves")), archived(home, "rejects")) == (1, [])


def test_a_mapping_reaches_into_json_and_must_name_a_column(tmp_path, reading):
    record = {"meta": {"when": T}, "out": [{"doc": {"key": "007"}}]}
    file = write_lines(tmp_path / "l.jsonl", [record])
    columns = {"served_at": "meta.when", "item_ids": "out.doc.key"}
    found = reading("serves", file, columns=columns)
    assert found("serves", "item_id served_at") == [("007", at(hours=1))]
    with pytest.raises(InputError, match="has no column 'who' for agent"):
        reading("serves", file, columns=columns | {"agent": "who"})
    with pytest.raises(InputError, match="no field 'agnt'; did you mean 'agent'"):
        reading("serves", file, columns={"agnt": "who"})


def test_local_times_take_the_zone_and_a_repeated_hour_is_rejected(write, reading):
    file = write("l.csv", "date,time,item_id\n2026-07-01,12:00,a\n2026-10-25,02:30,b\n")
    found = reading("serves", file, timezone="Europe/Berlin")
    assert found("serves", "served_at") == [datetime(2026, 7, 1, 10)]
    assert "clock change in Europe/Berlin" in found.rejects[0][1]


def test_a_list_is_one_request_and_an_empty_one_counts(tmp_path, write, home, load):
    rows = f'ts,query,memory_ids\n{T},private words,"1,2"\n{T},private words,"1,2"\n{T},q,\n'
    for _ in range(2):
        load(f"serves:{write('l.csv', rows)}")
    assert archived(home, "requests", "surface, id_origin") == [("search", "assigned")] * 3
    assert archived(home, "serves", "item_id, rank") == [("1", 1)] * 2 + [("2", 2)] * 2


def test_overlapping_files_count_nothing_twice(tmp_path, write, home, load):
    rows = [f"r{n},2026-01-05T0{n}:00:00Z,{n}\n" for n in range(4)]
    write("logs [1]/a/s.csv", "request_id,ts,item_id\n" + "".join(rows[:3]))
    later = "request_id,ts,item_id\n" + "".join(rows[1:]) + "r9,never,9\n"
    write("logs [1]/b/s.csv.gz", gzip.compress(later.encode()))
    load(f"serves:{tmp_path}/logs [1]/*/s.csv*")
    load(f"serves:{tmp_path}/logs [1]")
    assert archived(home, "serves", "item_id") == [("0",), ("1",), ("2",), ("3",)]
    assert archived(home, "rejects", "file, location") == [("b/s.csv.gz", "line 5")]
    with pytest.raises(InputError, match="matches no file"):
        load(f"serves:{tmp_path}/*.tsv")


def test_bad_rows_keep_their_line_and_cause_but_no_sentence(write, reading):
    lines = [f"r,{T},1", "r,soon,2", f"r,{T},", f'r,"{T},4', f"r,{T},5", f"r,{T},6,7"]
    lines += ["r,the launch code is swordfish,8", f"r,{T},1.23457E+18"]
    found = reading("serves", write("l.csv", "\n".join(["request_id,ts,item_id", *lines, ""])))
    assert found("serves", "item_id") == ["1", "5"]
    assert found.rejects == [
        ("line 3", "ts is not a date or time: 'soon'"),
        ("line 4", "item_id is missing"),
        ("line 5", "has an unclosed quote"),
        ("line 7", "has 4 fields, not 3"),
        ("line 8", "ts is text, not a date or time"),
        (
            "line 9",
            "item_id is a long number that was rounded when saved; export the column as text",
        ),
    ]


@pytest.mark.parametrize("kind", ["serves", "deliveries"])
def test_the_share_that_stops_a_run_is_of_lines_not_ids(kind, tmp_path, home, load):
    good = [{"request_id": n, "ts": T, "item_ids": list(range(10))} for n in range(20)]
    source = f"{kind}:{write_lines(tmp_path / 'l.jsonl', good + ['{oops'] * 12)}"
    with pytest.raises(InputError, match="12 of 32 rows are unreadable"):
        load(source)
    load(source, limits={"max_rejected_share": 0.5})
    assert len(archived(home, kind)) == 200


def test_an_item_outlives_a_bad_value_and_a_repeated_id_is_flagged(write, reading):
    rows = "id,importance,deleted,access_count\na,high,no,2\na,1,no,0\nb,1,yes,0\n"
    found = reading("items", write("c.csv", rows))
    assert found("items", "item_id unreadable") == [("a", ["importance"]), ("b", ["deleted_at"])]
    assert [when is None for when in found("items", "deleted_at")] == [True, False]
    assert found("rejects", "location is_row_kept") == [("line 2", True), ("line 3", False)]
    declared = [("corpus", "snapshot"), ("corpus", "tombstones"), ("search", "counter")]
    assert found.observed == dict.fromkeys(declared, False)


@pytest.mark.parametrize("order", ["request_id,item_id,ts", "ts,request_id,item_id"])
def test_a_csv_log_cut_anywhere_in_its_last_line_waits(order, write, reading):
    cells = {"request_id": "r", "item_id": "1234", "ts": T}
    line = ",".join(cells[name] for name in order.split(","))
    for cut in range(1, len(line)):
        found = reading("serves", write("l.csv", f"{order}\n{line}\n{line[:cut]}"))
        assert (len(found.tables["serves"]), found.deferred, found.rejects) == (1, 1, []), cut


def test_a_last_line_that_nobody_is_writing_is_read(write, reading):
    file = write("l.csv", f"ts,item_id\n{T},12\n{T},1")
    os.utime(file, (0, 0))
    assert reading("serves", file)("serves", "item_id") == ["12", "1"]


def test_a_cut_gzip_waits_as_a_log_and_is_refused_as_a_corpus(write, reading):
    lines = "".join(json.dumps({"ts": T, "item_id": n * 7919}) + "\n" for n in range(500))
    file = write("l.jsonl.gz", gzip.compress(lines.encode())[:-200])
    found = reading("serves", file)
    assert 300 < len(found.tables["serves"]) < 500
    assert found.rejects == []
    with pytest.raises(InputError, match="cut short"):
        reading("items", file)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", lambda: "", "is empty"),
        ("a.csv", lambda: "id\n" + "x" * 17_000_000, "line of over 16,000,000 characters"),
        (
            "a.csv.gz",
            lambda: gzip.compress(b"id" + b"\n" * 70_000_000, 1),
            "over 200 times its size",
        ),
        ("a.csv.gz", lambda: b"\x1f\x8b" + b"junk" * 9, "damaged gzip"),
        ("a.json", lambda: "[" * 100_000, "nested over 200 levels"),
        ("a.json", lambda: '[\n{"id": 1},\n{"id": 2}', "never closes"),
        ("a.json", lambda: '[\n{"id": 1},\n{"id" 2}]', "line 3: not valid JSON"),
        ("a.xlsx", lambda: workbook(TABLES["items"])[:900], "is not an xlsx workbook"),
        ("a.xls", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "save it as xlsx"),
        ("a.parquet", lambda: parquet(TABLES["items"])[:-9], "not a readable Parquet file"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, content, cause, write, reading):
    with pytest.raises(InputError, match=cause):
        reading("items", write(name, content()))


def test_the_decompressed_size_is_limited_and_the_limit_can_be_raised(write, reading, monkeypatch):
    monkeypatch.setattr(streams, "MAX_DECOMPRESSED_MB", 1)
    file = write("a.csv.gz", gzip.compress(b"id,text\na," + b"x" * 1_500_000))
    with pytest.raises(InputError, match="over 1 MB; if that is right, set max_decompressed_mb"):
        reading("items", file)
    assert reading("items", file, max_decompressed_mb=2)("items", "size") == [1_500_000]


def test_a_json_array_streams_across_its_buffers(write, reading):
    records = [{"id": n, "text": "é" * 900} for n in range(3000)]
    found = reading("items", write("a.json", json.dumps(records, ensure_ascii=False)))
    assert found("items", "item_id") == [str(n) for n in range(3000)]


def test_searches_take_units_and_keep_no_error_message(write, reading):
    rows = [f"{T},1.5,Semantic,0,", f"{T},20 ms,lexical,3,Timed out asking for my diary"]
    file = write("s.csv", "\n".join(["ts,duration_s,mode_used,results,error", *rows, ""]))
    assert reading("searches", file)("searches", "latency_ms mode_used result_count error") == [
        (1500, "semantic", 0, None),
        (20, "lexical", 3, "timeout"),
    ]


@pytest.mark.parametrize(
    "query",
    [
        "delete from a returning id",
        "attach '{}/new.db' as new",
        "vacuum into '{}/new.db'",
        "pragma user_version = 3",
    ],
)
def test_a_sqlite_query_can_only_read(query, tmp_path, reading):
    db = sqlite3.connect(tmp_path / "m.db")
    db.executescript("create table a (id); create table b (id); insert into a values ('007')")
    before = fingerprint(tmp_path)
    with pytest.raises(InputError, match=r"may only read|within a transaction"):
        reading("items", tmp_path / "m.db", query=query.format(tmp_path))
    with pytest.raises(InputError, match="tables a, b could each hold items; set table or query"):
        reading("items", tmp_path / "m.db")
    found = reading("items", url=f"sqlite:///{tmp_path}/m.db", query="select id from a;")
    assert found("items", "item_id") == ["007"]
    assert fingerprint(tmp_path) == before
