"""The same spans in every form that `otlp` and `phoenix` read."""

import gzip
import json

import psycopg
import pytest

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.streams import File
from memcensus.sources import discovery
from memcensus.sources.otlp import protobuf
from memcensus.sources.recognition import recognise
from tests.support import spans
from tests.support.postgres import running_postgres
from tests.support.spans import WEEK_OF_SPANS, body, framed, outcomes, retriever, zstd

pytestmark = pytest.mark.slow

OTLP = {
    "lines": spans.lines,
    "lines in zstd": lambda x: zstd(spans.lines(x).encode()),
    "console": spans.console,
    "console among other output": lambda x: "".join(
        f"INFO ready\n{{\n  'a': 1\n}}\n{spans.console([each])}" for each in x
    ),
    "console on single lines": lambda x: "".join(each.to_json(None) + "\n" for each in x),
    "body": body,
    "bodies in gzip": lambda x: gzip.compress(body(x[:2]) + body(x[2:])),
    "frames": lambda x: framed(body([each]) for each in x),
    "frames in zstd": lambda x: zstd(framed(body([each]) for each in x)),
    "zstd frames": lambda x: framed(zstd(body([each])) for each in x),
    "zstd frames of JSON": lambda x: framed(zstd(spans.lines([each]).encode()) for each in x),
    "tempo": spans.tempo,
    "tempo 2": lambda x: json.dumps(
        {"trace": {"resourceSpans": json.loads(spans.tempo(x))["batches"]}}
    ),
}
PHOENIX = {
    "rest": spans.rest,
    "rest pages": lambda x: spans.rest(x[:2]) + spans.rest(x[2:]),
    "rest indented": lambda x: json.dumps(json.loads(spans.rest(x)), indent=2),
    "rest otlp": spans.rest_otlp,
    "csv": lambda x: spans.dataframe(x).to_csv(),
    "csv with semicolons": lambda x: spans.dataframe(x).to_csv(sep=";", index=False),
    "parquet": lambda x: spans.dataframe(x).to_parquet(),
}
FORMS = OTLP | PHOENIX


def kind_of(form):
    return "otlp" if form in OTLP else "phoenix"


def assert_is_the_week(found):
    assert outcomes(found) == {101: "ca", 200: "", 300: None, 400: "e"}
    callers = [("ana", "s1"), ("007", None), ("bo", None)]
    assert found("requests", "user_id session_id") == callers
    assert found("serves", "score") == [0.03, 0.01, 0.05]
    calls = [(2, None), (0, None), (None, "error"), (1, None)]
    assert found("searches", "result_count error") == calls
    assert (found.rejects, found.deferred) == ([], 0)


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_recognised_and_read_whatever_its_name(form, write, reading):
    file = write("t/traces-2026-01-05T01-00-00.173", FORMS[form](WEEK_OF_SPANS))
    for path in (file, file.parent):
        assert [spec.kind for spec in recognise(path)] == [kind_of(form)]
        assert_is_the_week(reading(kind_of(form), path))


# As a writer that flushes after each batch leaves them. One block gives nothing until its end.
CUT_FORMS = FORMS | {
    "bodies in gzip": lambda x: b"".join(gzip.compress(body([each])) for each in x),
    "lines in zstd": lambda x: b"".join(zstd(spans.lines([each]).encode()) for each in x),
    "frames in zstd": lambda x: b"".join(zstd(framed([body([each])])) for each in x),
}


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"parquet", "tempo", "tempo 2"}))
def test_a_file_cut_anywhere_gives_only_whole_searches(form, write, reading):
    searches = [retriever(100 * n, None, "abc") for n in range(1, 7)]
    data = CUT_FORMS[form](searches)
    counts = []
    for size in range(len(data) // 2, len(data), len(data) // 23):
        found = reading(kind_of(form), write("t", data[:size]))
        assert set(outcomes(found).values()) <= {"abc"}
        assert found.rejects == []
        counts.append(len(outcomes(found)))
    assert counts == sorted(counts)
    assert counts[0] >= 1 and 4 <= counts[-1] <= 6


def test_a_body_cut_anywhere_gives_its_first_spans_unchanged_and_a_fault(write):
    data = body(WEEK_OF_SPANS)
    whole = [vars(span) for _, span in protobuf.read(File(write("t", data)))]
    for size in [*range(1, len(data), 11), len(data) - 1]:
        *found, fault = protobuf.read(File(write("t", data[:size])))
        assert [vars(span) for _, span in found] == whole[: len(found)] and fault.is_open
    assert len(found) == len(whole) - 1


def test_a_folder_takes_its_protobuf_files_and_not_those_of_metrics(write):
    from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

    metrics = MetricsData()
    metrics.resource_metrics.add().scope_metrics.add().metrics.add(name="calls", description="n")
    write("t/metrics.pb", metrics.SerializeToString())
    folder = write("t/traces.pb", body(WEEK_OF_SPANS)).parent
    found = discovery.listing(SourceSpec(kind="otlp", path=folder))
    assert ([x.label for x in found.files], [*found.left_out]) == (["traces.pb"], ["metrics.pb"])


def test_a_damaged_frame_costs_that_frame(write, reading):
    good, bad, last = (zstd(body([retriever(n, None, "a")])) for n in (100, 200, 300))
    found = reading("otlp", write("t", framed([good, bad[:-9], b"\n\xff\xff", last])))
    assert outcomes(found) == {100: "a", 300: "a"}
    assert found("rejects", "location") == ["batch 2", "batch 3"]


def test_frames_keep_the_limits_on_decompression(write, reading, monkeypatch):
    frame = zstd(body([retriever(100, None, "a", {"input.value": " " * 600_000})]))
    file = write("t", framed([frame] * 2))
    with pytest.raises(InputError, match="decompresses to over 1 MB"):
        reading("otlp", file, max_decompressed_mb=1)
    monkeypatch.setattr(protobuf, "MAX_BATCH_BYTES", 500_000)
    with pytest.raises(InputError, match="a batch of over 500,000 bytes"):
        reading("otlp", file)


def test_phoenixs_database_is_found_in_its_folder(tmp_path, reading):
    file = spans.phoenix(tmp_path / "phoenix.db", default=[], shop=WEEK_OF_SPANS)
    for path in (file, tmp_path):
        assert [spec.kind for spec in recognise(path)] == ["phoenix"]
        assert_is_the_week(reading("phoenix", path))


def test_project_picks_one_of_several(tmp_path, write, reading):
    file = spans.phoenix(tmp_path / "p.db", shop=WEEK_OF_SPANS, lab=[retriever(900, None, "z")])
    assert_is_the_week(reading("phoenix", file, project="shop"))
    with pytest.raises(InputError, match="several projects, such as 'lab' and 'shop'; set project"):
        reading("phoenix", file)
    with pytest.raises(InputError, match=r"no project 'shops'.*shop"):
        reading("phoenix", file, project="shops")
    with pytest.raises(InputError, match="is an export, which names no project"):
        reading("phoenix", write("e.json", spans.rest(WEEK_OF_SPANS)), project="shop")


def test_phoenix_in_postgres(reading):
    with running_postgres() as url:
        with psycopg.connect(url) as db:
            spans.fill_phoenix(db, "%s", shop=WEEK_OF_SPANS)
            db.execute("alter table spans alter start_time type timestamptz using start_time")
        assert_is_the_week(reading("phoenix", url, project="shop"))


def test_a_span_that_lost_its_kind_in_phoenix_has_an_unknown_count(write, reading):
    cut = retriever(100, None, "yz", {spans.KIND: "UNKNOWN"})
    found = reading("phoenix", write("e.json", spans.rest([cut])))
    assert (outcomes(found), found("searches", "result_count")) == ({100: "yz"}, [None])


def test_another_table_is_no_export(write, reading):
    with pytest.raises(InputError, match=r"has no column context\.span_id"):
        reading("phoenix", write("e.csv", "id,text\na,b\n"))


def test_an_export_cut_past_recognition_may_hold_rows_and_an_empty_page_does_not(write):
    whole = spans.dataframe(WEEK_OF_SPANS).to_parquet()
    write("e/spans-1.parquet", whole)
    write("e/spans-2.parquet", whole[:-100])
    folder = write("e/spans-3", '{"data":[],"next_cursor":null}').parent
    assert discovery.listing(SourceSpec(kind="phoenix", path=folder)).unopened == [
        "spans-2.parquet"
    ]
