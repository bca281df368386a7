import gzip
import hashlib
import json

import pytest

from tests.support.stores import archived, at, checks, values, write_lines

GENAI = {"gen_ai.operation.name": "retrieval"}
DOCUMENTS = "gen_ai.retrieval.documents"


def wrapped(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [wrapped(each) for each in value]} if value else {}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": wrapped(value)} for key, value in attributes.items()]


def batch(attributes, span_id="01", **fields):
    times = {"startTimeUnixNano": "1767574800000000999", "endTimeUnixNano": "1767574800250000999"}
    span = {"traceId": "aa", "spanId": span_id, **times, "attributes": pairs(attributes), **fields}
    resource = {"attributes": pairs({"service.name": "shop"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}


def flat(**fields):
    return {
        "retrieval.documents.{1}.document.{0}".format(*k.split("_")): v for k, v in fields.items()
    }


@pytest.mark.parametrize(
    ("span", "served", "returned"),
    [
        (batch(GENAI | {DOCUMENTS: '[{"id": "007"}, {"id": 7}]'}), [(1, "007"), (2, "7")], 2),
        (batch(GENAI | {DOCUMENTS: [{"id": 2**62 + 1}]}), [(1, str(2**62 + 1))], 1),
        (batch(GENAI | {DOCUMENTS: []}), [], 0),
        (batch(GENAI | {DOCUMENTS: '[{"id": "a"}, {"id": "b'}), [(1, "a")], None),
        (batch(GENAI), None, None),
        (
            batch(
                {"gen_ai.operation.name": "search_memory", "gen_ai.memory.records": [{"id": "m"}]}
            ),
            [(1, "m")],
            1,
        ),
        (
            batch({"openinference.span.kind": "RETRIEVER"} | flat(id_1="b", content_0="some text")),
            [(1, "sha256:" + hashlib.sha256(b"some text").hexdigest()), (2, "b")],
            2,
        ),
        (
            batch(flat(content_8="x", id_9="j", id_10="k"), droppedAttributesCount=9),
            [(10, "j"), (11, "k")],
            11,
        ),
        (batch(flat(id_0="a"), droppedAttributesCount=9), [(1, "a")], None),
    ],
)
def test_what_a_span_shows_and_what_it_does_not(span, served, returned, tmp_path, reading):
    found = reading("otlp", write_lines(tmp_path / "t.jsonl", [span, span]))
    call = (at(hours=1), 250, "shop", returned)
    assert found("searches", "searched_at latency_ms caller result_count") == [call]
    assert found("requests", "request_id") == ([] if served is None else ["aa-01"])
    assert found("serves", "rank item_id") == (served or [])


def test_other_spans_are_passed_over_and_bad_lines_are_kept(tmp_path, reading):
    write = {"gen_ai.operation.name": "create_memory", "gen_ai.memory.records": [{"id": "m"}]}
    lines = [batch(write), {"resourceLogs": []}, {"a": 1}, batch(GENAI, startTimeUnixNano="0")]
    file = write_lines(tmp_path / "t.jsonl", lines)
    file.write_text(file.read_text() + json.dumps(batch(GENAI))[:90])
    found = reading("otlp", file)
    assert (found.tables["searches"], found.deferred) == ([], 1)
    assert found("rejects", "location") == ["line 3", "line 4, span '01'"]


def test_a_folder_of_rotated_packed_and_indented_files_is_one_log(write, tmp_path, home, load):
    spans = [batch(GENAI | {DOCUMENTS: [{"id": n}]}, f"0{n}") for n in range(3)]
    write("t/old/traces.jsonl.1.gz", gzip.compress("\n".join(map(json.dumps, spans[:2])).encode()))
    write_lines(tmp_path / "t/traces.jsonl", spans[1:2])
    write("t/one.json", json.dumps(spans[2], indent=2))
    write("t/settings.json", "{}")
    load(f"otlp:{tmp_path / 't'}")
    assert archived(home, "serves", "item_id") == [("0",), ("1",), ("2",)]


def test_content_finds_its_item_and_an_undated_deletion_accuses_nobody(write, tmp_path, audit):
    corpus = write("c.csv", "id,text,deleted\na,first text,no\nb,second text,no\nc,third,yes\n")
    span = batch(GENAI | {DOCUMENTS: [{"content": "first text"}, {"id": "c"}]})
    report = audit(f"items:{corpus}", f"otlp:{write_lines(tmp_path / 't.jsonl', [span])}")
    assert [row["item_id"] for row in report["tables"]["week_items"]] == ["a", "c"]
    assert values(report)["exposure.no_record"] == 1
    assert checks(report)["served_after_deletion"]["status"] != "warn"


def test_a_span_names_its_user_and_counts_once_if_it_was_read_without(tmp_path, home, load):
    file, found = tmp_path / "t.jsonl", GENAI | {DOCUMENTS: [{"id": "m"}]}
    load(f"otlp:{write_lines(file, [batch(found)])}")
    named = found | {"user.id": 7, "session.id": "s"}
    later = batch(named, "02", startTimeUnixNano="1767574900000000000")
    load(f"otlp:{write_lines(file, [batch(named), later])}")
    assert archived(home, "serves", "request_id") == [("aa-01",), ("aa-02",)]
    assert archived(home, "requests", "request_id, user_id, session_id")[1:] == [
        ("aa-02", "7", "s")
    ]
