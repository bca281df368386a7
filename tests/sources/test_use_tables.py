"""Reading uses, holdouts and outcomes from users' tables."""

import json

import pytest

from memcensus.errors import InputError
from memcensus.sources.recognition import recognise


def lines(*rows):
    shared = {"ts": "2026-12-14T10:00:00Z", "session_id": "s"}
    return "".join(json.dumps(shared | row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "header", "kind"),
    [
        ("outcomes.csv", "session_id,ts,name,value", "outcomes"),
        ("export.csv", "id,request_id,created_at,success", "outcomes"),
        ("trial.csv", "date,arm,score", "outcomes"),
        ("uses.csv", "request_id,item_id,ts", "uses"),
        ("export.csv", "request_id,memory_id,used_at", "uses"),
        ("export.csv", "request_id,ts,used_ids", "uses"),
        ("used.csv", "request_id,ts,item_ids,used_ids", "serves"),
        ("export.csv", "request_id,ts,session_id,item_id,score", "serves"),
        ("users.csv", "request_id,ts,item_id", "serves"),
        ("export.csv", "request_id,ts,latency_ms,success", "searches"),
        ("export.csv", "id,session_id,created_at,text,value", "items"),
    ],
)
def test_a_table_is_recognised_by_its_columns_and_name(write, name, header, kind):
    file = write(name, f"{header}\n{','.join('1' for _ in header.split(','))}\n")
    assert [each.kind for each in recognise(file)] == [kind]


def test_values_are_read_as_people_write_them(write, reading):
    given = ["TRUE", "no", " Pass", "failed", "1", "0", "0,75", "-1,5", "12%", "", "maybe"]
    rows = "".join(f"s;14.12.2026 10:00;{each}\n" for each in given)
    found = reading("outcomes", write("a.csv", f"Session ID;Time;Success\n{rows}"))
    assert found("outcomes", "value") == [1, 0, 1, 0, 1, 0, 0.75, -1.5, 0.12, None]
    assert set(found("outcomes", "value_column")) == {"success"}
    ((_, reason),) = found.rejects
    assert reason == "Success is not a number, or a word such as yes, no, pass or fail: 'maybe'"


def test_a_table_with_no_plain_value_asks_for_the_column(write, reading):
    file = write("epochs.csv", "epoch,arm,opportunities,repeats\n2026-09-01,control,65.505,2\n")
    with pytest.raises(InputError, match=r"columns: \{value: COLUMN\}"):
        reading("outcomes", file)
    columns = {"ts": "epoch", "session_id": "epoch", "value": "repeats"}
    found = reading("outcomes", file, columns=columns | {"denominator": "opportunities"})
    assert found("outcomes", "session_id value denominator") == [("2026-09-01", 2, 65.505)]


@pytest.mark.parametrize("kind", ["serves", "uses"])
def test_only_a_list_of_used_ids_is_a_use_record(write, reading, kind):
    used = {"one": ["a"], "none": [], "unknown": None, "blank": ""}
    rows = ({"request_id": x, "item_ids": ["a", "b"], "used_ids": ids} for x, ids in used.items())
    found = reading(kind, write("a.jsonl", lines(*rows)))
    assert found("uses", "request_id item_id") == [("one", "a"), ("none", None)]


@pytest.mark.parametrize("kind", ["serves", "uses"])
def test_a_row_for_each_item_may_say_whether_it_was_used(write, reading, kind):
    rows = "r,2026-12-14,a,yes\nr,2026-12-14,b,no\nq,2026-12-14,a,\n"
    found = reading(kind, write("a.csv", f"request_id,ts,item_id,is_used\n{rows}"))
    assert found("uses", "item_id is_used") == [("a", True), ("b", False)]


def test_withheld_items_are_archived_and_are_not_serves(write, reading):
    rate = {"holdout_rate": 0.2}
    rows = [
        {"request_id": "apart", "item_ids": ["a", "x"], "withheld_ids": ["b"], "exempt_ids": ["x"]},
        {"request_id": "within", "item_ids": ["a", "b"], "withheld_ids": ["a"]},
        {"request_id": "all", "item_ids": None, "withheld_ids": ["a"]},
        {"request_id": "off", "item_ids": ["a"], "withheld_ids": [], "holdout_rate": 0},
        {"request_id": "percent", "item_ids": [], "withheld_ids": ["a"], "holdout_rate": 20},
        {"request_id": "single", "item_id": "a", "withheld_ids": ["a"]},
    ]
    found = reading("serves", write("a.jsonl", lines(*(rate | row for row in rows))))
    assert found("holdouts", "request_id item_id is_withheld holdout_rate") == [
        *[("apart", "a", False, 0.2), ("apart", "x", False, 0), ("apart", "b", True, 0.2)],
        *[("within", "b", False, 0.2), ("within", "a", True, 0.2), ("all", "a", True, 0.2)],
        *[("percent", "a", True, None), ("single", "a", True, 0.2)],
    ]
    served = [("apart", "a", 1), ("apart", "x", 2), ("within", "b", 2), ("off", "a", 1)]
    assert found("serves", "request_id item_id rank") == served
    assert found("requests", "request_id") == [row["request_id"] for row in rows]
    assert found.rejects == [("line 5", "holdout_rate is not a share from 0 to 1: 20")]


def test_withheld_ids_do_not_stand_in_for_an_unrecognised_column_of_ids(write, reading):
    file = write("a.jsonl", lines({"picked": ["a"], "withheld_ids": ["b"]}))
    with pytest.raises(InputError, match="no column that is recognised as item_id"):
        reading("serves", file)
