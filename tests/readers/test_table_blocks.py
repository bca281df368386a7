"""A table reads the same by column as row by row, and a few bad lines leave the rest by column."""

import gzip
import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memcensus.errors import InputError
from memcensus.readers import lines
from memcensus.readers.tables import batches, parquet, reader, rows
from memcensus.readers.tables.formats import open_blocks
from memcensus.readers.tables.times import Times
from memcensus.sources import serves
from tests.readers import test_table_forms as forms
from tests.readers.messy_tables import messy_tables

T = "2026-01-05T01:00:00Z"
LOG_KINDS = ["serves", "serves", "serves", "deliveries", "searches"]


def outcome(reading, kind, file, keys):
    try:
        found = reading(kind, file, **keys)
    except InputError as error:
        return str(error)
    # Lists and single items are written apart, so the order in which they are staged may differ.
    found.tables["serves"].sort(key=lambda row: row["log_order"])
    found.tables["requests"].sort(key=repr)
    return found.tables, found.deferred, found.observed


@contextmanager
def by_row():
    with (
        patch.object(reader, "open_blocks", lambda *x: rows.one_by_one(open_blocks(*x))),
        patch.object(lines, "FEWEST_FOR_SQL", 10**9),
    ):
        yield


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("kinds", [LOG_KINDS, ["items"]], ids=["logs", "corpus"])
@given(data=st.data(), chunk=st.sampled_from([100_000, 300, 40]))
@settings(suppress_health_check=list(HealthCheck))
def test_both_routes_give_the_same(kinds, form, write, reading, data, chunk):
    kind, keys, content = data.draw(messy_tables(form, kinds))
    file = write(f"log.{form}", content)
    with by_row():
        expected = outcome(reading, kind, file, keys)
    with (
        patch.object(lines, "FEWEST_FOR_SQL", 1),
        patch.object(lines, "CHUNK_CHARACTERS", chunk),
        patch.object(parquet, "_LOG_ROWS", chunk // 8),
        patch.object(parquet, "_CORPUS_ROWS", chunk // 8),
        patch.object(batches, "_RECORDS_AT_ONCE", chunk // 20),
    ):
        assert outcome(reading, kind, file, keys) == expected


@pytest.mark.parametrize("form", forms.FORMS)
def test_every_saved_form_reads_the_same_by_column(form, write, reading, monkeypatch):
    monkeypatch.setattr(lines, "FEWEST_FOR_SQL", 1)
    header, *table = forms.TABLES["serves"]
    found = reading("serves", write(form, forms.FORMS[form]([header, *table * 3])))
    assert found("serves", forms.READ_AS["serves"]) == [*map(tuple, table * 3)]


@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "Australia/Lord_Howe"])
def test_the_usual_times_are_cast_as_the_parser_reads_them(zone, write, reading):
    days = [datetime(2026, 3, 28, 0, 15) + timedelta(minutes=29 * n) for n in range(500)]
    spellings = ("%FT%TZ", "%F %T.123456789-03:30", "%F %T+00", "%F %T.5 UTC", "%F %T", "%F")
    texts = [day.strftime(form) for day in days for form in spellings]
    texts += ["1767574800", "1767574800123", "1767574800123456789", "1767574800.1234567"]
    changing = {"Europe/Berlin": "03-29 02:", "Australia/Lord_Howe": "04-05 01:"}.get(zone)
    texts = [text for text in texts if not changing or changing not in text]
    file = write("l.csv", "ts,item_id\n" + "".join(f"{text},a\n" for text in texts))
    found = reading("serves", file, **({"timezone": zone} if zone else {}))
    in_order = sorted(found("serves", "log_order served_at"))
    assert [at for _, at in in_order] == [Times(zone=zone)(text) for text in texts]


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([["a", "é"], None], pa.list_(pa.string_view())),
        pa.array([["a", "é"], []], pa.large_list(pa.large_string())),
        pa.array([[1, 2], [3, None]], pa.list_(pa.uint8(), 2)),
        pa.array([bytes(16), b"\xff" * 16], pa.uuid()),
        pa.array([b"a", b"\xff"], pa.binary_view()),
        pa.array([Decimal("7.0"), Decimal("7.5")]),
        pa.array([[("id", "a")], None], pa.map_(pa.string(), pa.string())),
        pa.array([1, 2**62], pa.timestamp("us", "UTC")),
        pa.array([1.0, float("nan")], pa.float32()),
    ],
    ids=lambda cells: str(cells.type),
)
@pytest.mark.parametrize("name", ["item_ids", "chunk_id"])
def test_rarer_parquet_types_read_the_same(name, cells, tmp_path, reading):
    file = tmp_path / "l.parquet"
    pq.write_table(pa.table({"ts": [T] * 120, name: pa.concat_arrays([cells] * 60)}), file)
    with by_row():
        expected = outcome(reading, "serves", file, {})
    assert outcome(reading, "serves", file, {}) == expected


LOG = [["request_id", "ts", "agent", "item_id"]]
LOG += [[f"r{n}", datetime(2026, 1, 5, tzinfo=UTC), "zoë", f"i{n}"] for n in range(1000)]


def with_bad_lines(text, *bad):
    found = text.splitlines(keepends=True)
    return "".join([*found[:500], *(f"{line}\n" for line in bad), *found[500:]])


BAD_CSV = with_bad_lines(forms.text(LOG), "oops", "r,soon,a,i", f'r,"{T},a,i')
LOGS = {
    "log.csv": BAD_CSV,
    "log.csv.gz": gzip.compress(BAD_CSV.encode()),
    "log.jsonl": with_bad_lines(forms.json_lines(LOG), "{oops", "[1]", '{"ts": 1, "item_id": 1}'),
    "log.parquet": forms.parquet([*LOG[:500], *[["r", LOG[1][1], "a", "#N/A"]] * 3, *LOG[500:]]),
}


@pytest.mark.parametrize("name", LOGS)
def test_only_the_bad_lines_and_the_ends_are_read_alone(name, write, reading):
    record = reader.TableReader.record
    with patch.object(reader.TableReader, "record", autospec=True, side_effect=record) as alone:
        found = reading("serves", write(name, LOGS[name]))
    assert found("serves", "item_id log_order") == [(f"i{n}", n + 1) for n in range(1000)]
    assert len(found.rejects) == 3
    assert alone.call_count <= 3 + 3  # and the first row, the last, and one after a stray quote


@pytest.mark.parametrize("form", ["i.csv", "i.jsonl"])
def test_the_first_row_with_an_id_is_kept_by_whichever_route(form, write, reading):
    table = [[f"m{n}", f"text {n}"] for n in range(1000)]
    # Such a row is read alone, and the one with its id by column.
    table[300], table[700] = [" m400", "first\n\ud800"], ["m600 ", "second\n\ud800"]
    table[800] = ["m5", "second"]
    if form == "i.csv":
        content = forms.text([["id", "content"], *table]).replace("\ud800", "")
    else:
        content = "".join(json.dumps({"id": x, "content": y}) + "\n" for x, y in table)
    record = reader.TableReader.record
    with patch.object(reader.TableReader, "record", autospec=True, side_effect=record) as alone:
        found = reading("items", write(form, content))
    sizes = dict(found("items", "item_id size"))
    assert (len(sizes), sizes["m5"], sizes["m600"]) == (997, len("text 5"), len("text 600"))
    assert sizes["m400"] == len("first\n") + 3 * (form == "i.jsonl")
    assert (len(found.rejects), alone.call_count <= 6 + 2) == (3, True)


@pytest.mark.parametrize("value", ["nan", "[-inf]", "9" * 5000, "[" * 5000 + "]" * 5000], ids=len)
def test_an_item_that_only_duckdb_takes_for_json_is_rejected(value, write, reading):
    texts = [f'{{"id": {n}, "note": {value if n == 100 else 1}}}\n' for n in range(200)]
    found = reading("items", write("i.jsonl", "".join(texts)))
    assert (len(found("items", "item_id")), len(found.rejects)) == (199, 1)


@pytest.mark.parametrize("chunk", range(20, 70, 7))
def test_a_half_written_line_waits_wherever_a_chunk_ends(chunk, write, reading, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", chunk)
    file = write("l.csv", "ts,item_id\n" + f"{T},note-17\n" * 6 + f"{T},note-1")
    found = reading("serves", file)
    assert (found("serves", "item_id"), found.deferred) == (["note-17"] * 6, 1)


def test_assigned_and_inferred_ids_keep_their_spelling(write, reading):
    listed = {"ts": "2026-01-05T01:00:00.5Z", "agent": 'zoë "z"', "item_ids": ["é", 7]}
    records = [listed, listed, {"ts": T, "item_ids": []}]
    records += [{"ts": T, "agent": "ada", "item_id": item} for item in "aba"]
    found = reading("serves", write("l.jsonl", "".join(json.dumps(x) + "\n" for x in records)))
    assert found("requests", "request_id") == [
        "2026-01-05T01:00:00.500000Z-161fe058-1",
        "2026-01-05T01:00:00.500000Z-161fe058-2",
        "2026-01-05T01:00:00Z-abb3cf2e-1",
    ]
    inferred = [f"inferred-1767574800000000-{n}-ada-" for n in (5, 5, 7)]
    assert found("serves", "request_id")[4:] == inferred


def test_a_log_with_its_newest_row_first_is_not_held_whole(write, reading, monkeypatch):
    monkeypatch.setattr(serves, "_STRETCH_ROWS", 10)
    file = write("l.csv", "ts,item_id\n" + "".join(f"{1767574800 - 5 * n},a\n" for n in range(50)))
    with patch.object(serves._Log, "write", autospec=True) as written:
        reading("serves", file)
    sizes = [len(call.args[1]) for call in written.call_args_list]
    assert (sum(sizes), max(sizes)) == (50, 10)
