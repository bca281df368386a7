"""Spans that the real SDK, instrumentors and Phoenix wrote, against what each call returned."""

import json
from collections import defaultdict

import pytest

from memcensus.sources.recognition import recognise

pytestmark = pytest.mark.slow


@pytest.fixture
def truth(samples):
    return lambda name: json.loads((samples / name / "truth.json").read_text())


def served(found):
    ids = defaultdict(list)
    for request_id, _, item_id in sorted(found("serves", "request_id rank item_id")):
        ids[request_id].append(item_id)
    return ids


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("otlp", "chroma/spans.console.json.gz"),
        ("otlp", "chroma/spans.otlp.jsonl.gz"),
        ("otlp", "chroma/spans.otlp.pb.gz"),
        ("phoenix", "phoenix/phoenix.db"),
        ("phoenix", "phoenix/rest_otlpv1.json.gz"),
        ("phoenix", "phoenix/rest_spans.json.gz"),
        ("phoenix", "phoenix/spans_dataframe.csv.gz"),
        ("phoenix", "phoenix/spans_dataframe.parquet"),
    ],
)
def test_each_form_gives_every_call(kind, name, samples, truth, reading):
    assert [spec.kind for spec in recognise(samples / name)] == [kind]
    found = reading(kind, samples / name)
    ids = served(found)
    requests = found("requests", "request_id requested_at user_id session_id")
    assert sorted(
        (x, f"{at.isoformat()}+00:00", *who, ids[x]) for x, at, *who in requests
    ) == sorted(
        (f"{x['trace_id']}-{x['span_id']}", x["ts"], x["user"], x["request_id"], x["returned"])
        for x in truth("chroma")["calls"]
    )
    assert found("searches", "result_count").count(0) == 82 + 59


def test_a_compressing_retriever_gives_what_it_kept(samples, reading):
    calls = json.loads((samples / "chroma/nested_truth.json").read_text())["calls"]
    found = reading("otlp", samples / "chroma/nested.otlp.jsonl.gz")
    ids = served(found)
    requests = sorted(found("requests", "requested_at request_id user_id"))
    assert [(user, ids[x]) for _, x, user in requests] == [
        (x["user"], x["returned"]) for x in calls
    ]


def test_the_collectors_and_tempos_forms_agree(samples, reading):
    folder = samples / "otlp-forms"
    plain = served(reading("otlp", folder / "no-suffix/foo"))
    assert len(plain) == 10
    for name in ("zstd.json", "native.json.zst", "tempo.json", "no-suffix"):
        assert [spec.kind for spec in recognise(folder / name)] == ["otlp"]
        assert served(reading("otlp", folder / name)) == plain
    assert reading("otlp", folder / "no-suffix")("searches", "result_count").count(0) == 10
    assert reading("otlp", folder / "count0.json")("searches", "result_count") == [0]


def test_the_sdks_own_file_gives_the_ids_that_it_holds(samples, truth, reading):
    ids = served(reading("otlp", samples / "otlp/traces.jsonl"))
    assert {request[-16:]: each for request, each in ids.items()} == {
        x["span_id"]: x["ids_in_file"] for x in truth("otlp")["calls"] if x["ids_in_file"]
    }
