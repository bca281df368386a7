"""Reading a table of the user's own."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.tables import whole
from tests.support.postgres import running_postgres

TEAMS = [{"owner": "ana", "team": "red", "cost": 1.5}, {"owner": "bo", "team": "NA", "cost": 2.0}]


@pytest.fixture
def read(tmp_path):
    def read(content=None, **keys):
        if content is not None:
            (tmp_path / "t").write_text(content)
        place = {} if "url" in keys else {"path": tmp_path / "t"}
        spec = SourceSpec(kind="table", name="teams", **place, **keys)
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        return whole.read(spec, Intake("table", "t", folder, {}, print))

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12"], ["007", "12"]),
        (["1234567890123456789", "1"], ["1234567890123456789", "1"]),
        (["1e5", "2"], ["1e5", "2"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["12", "n/a", "", "-3"], [12, None, None, -3]),
        (["2.00", "3"], [2.0, 3.0]),
        (["1e-05", "0.5"], [0.00001, 0.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["TRUE", "false"], [True, False]),
        (["01/02/2026", "13/02/2026"], [date(2026, 2, 1), date(2026, 2, 13)]),
        (["2026-02-01T10:00:00+01:00"], [datetime(2026, 2, 1, 9)]),
    ],
)
def test_a_type_is_inferred_only_where_nothing_is_lost(read, cells, expected):
    found = read("k\tx\n" + "".join(f"a\t{x}\n" for x in cells)).rows["x"].to_pylist()
    assert repr(found) == repr(expected)


def test_ids_are_text_in_nfc(read):
    (row,) = read("id,User ID,owner,paid,v\n1,2,cafe\u0301,3,1.10\n", text_columns="v")[
        0
    ].to_pylist()
    assert row == {"id": "1", "User ID": "2", "owner": "caf\xe9", "paid": 3, "v": "1.10"}


@pytest.mark.parametrize(
    "text",
    [
        "owner;team;cost\nana;red;1,5\nbo;NA;2\n",
        "Teams,,\nExported,2026-01-05,\n,,\nowner,team,cost,\nana,red,1.5,\n\nbo,NA,2,\n",
        json.dumps({"teams": TEAMS}),
        "\n".join(map(json.dumps, TEAMS)),
    ],
)
def test_other_forms_give_the_same_rows(read, text):
    assert read(text).rows.to_pylist() == TEAMS


def test_no_row_is_taken_for_a_header_or_a_wrapper(read):
    assert read(",team\n0,red\n").rows.to_pylist() == [{"column_1": 0, "team": "red"}]
    assert read('{"a": 1, "items": [{"b": 2}]}\n{"c": "3"}\n').rows.to_pydict() == {
        "a": [1, None],
        "items": ['[{"b": 2}]', None],
        "c": [None, "3"],
    }


def test_a_row_of_totals_and_a_stray_value_are_remarked_on(read):
    rows, remarks = read("team,cost\nred,1\nblue,#REF!\ngreen,2\nTotal,3\n")
    assert rows["cost"].to_pylist() == ["1", "#REF!", "2"]
    assert remarks == [
        "line 5 is a row of totals, not data, and is left out",
        "cost is read as text, since line 3 has no number or date",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\nx;1,234\n", "line 2: b .* set decimal"),
        ("a,b\nx,01/02/2026\n", "line 2: b .* set date_order"),
        ("a,b\nx,1\ny,2,3\nz,4\n", "line 3: has 3 fields, not 2"),
        ("name\nSmith, J\nDoe, J\n", "line 2: has 2 fields, not 1"),
        ("id,b\n1.2E+18,1\n", "line 2: id is a long number that was rounded"),
        ("a,A\n1,2\n", "2 columns named 'a'"),
        ("1,2\n3,4\n", "has no header"),
        ('{"a": 1}\n{"a": "1.500"}\n', "line 2: a .* set decimal"),
        ('{"a": 1}\n{"a": \n{"a": 3}\n', "line 2"),
        ("a\n" + "x\n" * 6, "over 5 rows"),
    ],
)
def test_what_cannot_be_read_stops_the_run(read, monkeypatch, text, cause):
    monkeypatch.setattr(whole, "MAX_ROWS", 5)
    with pytest.raises(InputError, match=cause):
        read(text)


def test_formats_with_types_keep_them(read, tmp_path):
    expected = [{"id": "7", "code": "12", "n": 3, "day": date(2026, 2, 1)}]
    with closing(sqlite3.connect(tmp_path / "t")) as db:
        db.execute("create table x as select 7 id, '12' code, 3 n, '2026-02-01' day")
    assert read().rows.to_pylist() == expected
    book = openpyxl.Workbook()
    for row in (["Teams"], list(expected[0]), [7, "12", 3, date(2026, 2, 1)]):
        book.active.append(row)
    book.save(tmp_path / "t")
    assert read().rows.to_pylist() == expected
    more = {"tags": ["a"], "cost": Decimal("1.10"), "at": datetime(2026, 2, 1, 9, tzinfo=UTC)}
    pq.write_table(pa.Table.from_pylist([expected[0] | more | {"id": 7}]), tmp_path / "t")
    assert read().rows.to_pylist() == [expected[0] | more | {"at": datetime(2026, 2, 1, 9)}]


@pytest.mark.slow
def test_a_postgres_query(read):
    query = "select 7 id, '12' code, 1.10 as cost, true ok, '2026-02-01 10:00+01'::timestamptz at"
    with running_postgres() as url:
        (row,) = read(url=url, query=query).rows.to_pylist()
    assert list(row.values()) == ["7", "12", Decimal("1.10"), True, datetime(2026, 2, 1, 9)]


@pytest.mark.parametrize("name", [None, "Teams", "a-b", "1a", "../x"])
def test_a_name_is_an_identifier(name):
    with pytest.raises(ValueError, match="needs a name"):
        SourceSpec(kind="table", path="t.csv", name=name)
