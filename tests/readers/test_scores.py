"""Each slot gets its score, by both routes, and no score costs a row."""

import json
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memcensus.readers import lines
from memcensus.readers.tables import reader
from tests.readers import test_table_forms as forms
from tests.support.stores import write_lines

T = "2026-01-05T01:00:00Z"
OBJECTS = [{"id": "a", "score": 0.5}, {"id": "b", "score": -2.25}]


@pytest.fixture(params=[1, 100], ids=["by column", "by row"])
def route(request, monkeypatch):
    monkeypatch.setattr(lines, "FEWEST_FOR_SQL", request.param)


def table(write, delimiter=",", **cells):
    header = ["ts", *cells]
    rows = [header, *[[T, *(f'"{x}"' for x in cells.values())]] * 4]
    return write("log.csv", "\n".join(delimiter.join(line) for line in rows))


@pytest.mark.parametrize("form", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"item_id": "a", "score": -0.5}, [-0.5]),
        ({"item_ids": ["a", "b"], "scores": [0.5, -2.25], "score": 9.5}, [0.5, -2.25]),
        ({"results": OBJECTS}, [0.5, -2.25]),
    ],
)
def test_the_usual_forms_are_read_by_column(form, cells, expected, tmp_path, write, reading):
    records, file = [{"ts": T, **cells}] * 200, tmp_path / f"log.{form}"
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(records), file)
    elif form == "jsonl":
        write_lines(file, records)
    else:
        row = [json.dumps(x) if isinstance(x, list) else x for x in records[0].values()]
        write(file.name, forms.text([[*records[0]], *[row] * 200]))
    record = reader.TableReader.record
    with patch.object(reader.TableReader, "record", autospec=True, side_effect=record) as alone:
        found = reading("serves", file)
    assert (found("serves", "score"), found.rejects) == (expected * 200, [])
    assert alone.call_count <= 3


@pytest.mark.parametrize("text", ["{0.5,0.25}", "[0.5 0.25]", "0.5,0.25", "0,5;0,25", "0.5|0.25"])
def test_a_list_may_be_written_as_a_list_of_ids_is(text, route, write, reading):
    found = reading("serves", table(write, item_ids="a;b", scores=text))
    assert found("serves", "item_id score") == [("a", 0.5), ("b", 0.25)] * 4


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (
            {"item_ids": "a;b", "scores": "[1,2,3]"},
            "scores has a length of 3, and the ids one of 2",
        ),
        ({"item_ids": "a;b", "scores": "0.5"}, "scores has a length of 1, and the ids one of 2"),
        ({"item_id": "a", "score": "high"}, "score is not a number: 'high'"),
        ({"item_id": "a", "score": "1,234"}, "could be 1234 or 1.234; set decimal"),
    ],
)
def test_unreadable_scores_leave_the_row(cells, reason, route, write, reading):
    found = reading("serves", table(write, **cells))
    assert found("serves", "score") == [None] * (8 if "item_ids" in cells else 4)
    assert found("rejects", "is_row_kept") == [True] * 4 and reason in found.rejects[0][1]


def test_a_score_that_is_not_one_items_is_passed_over(route, write, reading):
    of_request = reading("serves", table(write, item_ids="a;b", score="0.9"))
    assert (of_request("serves", "score"), of_request.rejects) == ([None] * 8, [])
    twice = reading("serves", write("two.csv", f"ts,item_id,score,score\n{T},a,1,2\n"))
    assert twice("serves", "item_id score") == [("a", None)]


def test_columns_can_name_the_scores_or_leave_them_out(route, tmp_path, reading):
    hits = [each | {"distance": at} for at, each in enumerate(OBJECTS)]
    file = write_lines(tmp_path / "log.jsonl", [{"ts": T, "hits": hits}] * 3)
    assert (
        reading("serves", file, columns={"scores": "hits.distance"})("serves", "score")
        == [0, 1] * 3
    )
    assert reading("serves", file, columns={"score": None})("serves", "score") == [None] * 6


def test_a_spans_documents_give_their_scores(tmp_path, reading):
    flattened = {"retrieval.documents.0.document.id": {"stringValue": "c"}}
    flattened["retrieval.documents.0.document.score"] = {"doubleValue": 0.75}
    listed = json.dumps([{"score": 1}, *OBJECTS, {"id": "d", "score": "high"}])
    spans = [
        {
            "traceId": "1" * 32,
            "spanId": str(number) * 16,
            "startTimeUnixNano": "1767574800000000000",
            "attributes": [{"key": key, "value": value} for key, value in each.items()],
        }
        for number, each in enumerate(
            [{"gen_ai.retrieval.documents": {"stringValue": listed}}, flattened], 1
        )
    ]
    file = write_lines(
        tmp_path / "t.jsonl", [{"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}]
    )
    expected = [("a", 0.5), ("b", -2.25), ("d", None), ("c", 0.75)]
    assert reading("otlp", file)("serves", "item_id score") == expected
