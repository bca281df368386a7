"""A bad line is known by its text, wherever in the file it is."""

import json

import pytest

T = "2026-01-05T01:00:00Z"
GOOD = json.dumps({"ts": T, "item_id": "a"})


def traces(*span_ids):
    kind = {"key": "openinference.span.kind", "value": {"stringValue": "RETRIEVER"}}
    spans = [{"spanId": x, "startTimeUnixNano": "soon", "attributes": [kind]} for x in span_ids]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


@pytest.mark.parametrize(
    ("kind", "name", "header", "filler", "bad"),
    [
        ("serves", "l.csv", "ts,item_id,rank\n", f"{T},a,1", ["x", "soon,a,1", f"{T},a,first"]),
        ("serves", "l.jsonl", "", GOOD, ["{oops", "[1]", '{"ts": "soon", "item_id": "a"}']),
        ("items", "c.csv", "id,pain\na,1\n", "", ["a,2", "b,high", "c,1,2"]),
        ("nox-shadow-log", "s.jsonl", "", "", ["{oops", "[1]", '{"ts": "soon"}']),
        ("canary", "canary.jsonl", "", "", ["{oops", "[1]", '{"at": "soon"}']),
        ("otlp", "t.jsonl", "", "", [traces("a1", "b2"), "{oops"]),
    ],
    ids=["csv", "jsonl", "items", "shadow", "canary", "otlp"],
)
def test_a_moved_line_keeps_its_hash(kind, name, header, filler, bad, write, reading):
    def rejects(lines_above, ending):
        text = header + ending.join([*[filler] * lines_above, *bad, filler, ""])
        return reading(kind, write(name, text))("rejects", "location row_hash")

    # The second is long enough to be read by column.
    (places, hashes), (moved, same) = (
        zip(*rejects(*each), strict=True) for each in ((1, "\n"), (300, "\r\n"))
    )
    assert set(places).isdisjoint(moved)
    assert hashes == same
    assert len(set(hashes) - {None}) == 3
