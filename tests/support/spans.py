"""Small traces, written by the real OpenTelemetry SDK's encoders, or as Phoenix has them."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import SpanContext, Status, StatusCode

# 2026-01-05 01:00 UTC, and a part of a microsecond that the console rounds up.
START = 1767574800_000000_900
KIND = "openinference.span.kind"
PHOENIX_TABLES = """
    create table projects (id integer, name text);
    create table traces (id integer, project_rowid integer, trace_id text);
    create table spans (id integer, trace_rowid integer, span_id text, parent_id text, name text,
        span_kind text, start_time timestamp, end_time timestamp, attributes jsonb,
        status_code text)
"""


def documents(ids, name="retrieval.documents"):
    """`ids` is a string with a letter for each. An item's score is its letter's place, over 100."""
    fields = (
        {f"{name}.{at}.document.id": x, f"{name}.{at}.document.score": (ord(x) - 96) / 100}
        for at, x in enumerate(ids or "")
    )
    empty = {"output.value": '{"documents": []}'} if ids == "" else {}
    return {key: value for each in fields for key, value in each.items()} | empty


def span(number, parent=None, attributes=None, *, name="chain", at=None, failed=False):
    """Spans 100 to 199 are trace 1. A span starts `number` seconds in, unless `at` says when."""
    start = START + 10**9 * (number if at is None else at)
    return ReadableSpan(
        name,
        SpanContext(0xA0 + number // 100, number, is_remote=False),
        parent and SpanContext(0xA0 + number // 100, parent, is_remote=False),
        Resource({"service.name": "shop"}),
        {KIND: "CHAIN"} | (attributes or {}),
        status=Status(StatusCode.ERROR if failed else StatusCode.OK),
        start_time=start,
        end_time=start + 250_000_321,
    )


def retriever(number, parent, ids, more=None, name="retrieve", **options):
    attributes = {KIND: "RETRIEVER"} | documents(ids) | (more or {})
    return span(number, parent, attributes, name=name, **options)


def reranker(number, parent, given, kept, **options):
    lists = documents(given, "reranker.input_documents")
    lists |= documents(kept, "reranker.output_documents")
    return span(number, parent, {KIND: "RERANKER"} | lists, name="rerank", **options)


def body(spans):
    return encode_spans(spans).SerializeToString()


def tempo(spans):
    """With ids in base 64."""
    return json.dumps({"batches": MessageToDict(encode_spans(spans))["resourceSpans"]})


def lines(spans):
    found = ""
    for each in spans:
        batch = MessageToDict(encode_spans([each]))
        (message,) = batch["resourceSpans"][0]["scopeSpans"][0]["spans"]
        message["traceId"], message["spanId"], message["parentSpanId"] = _ids(each)
        found += json.dumps(batch) + "\n"
    return found


def console(spans):
    return "".join(each.to_json() + "\n" for each in spans)


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def framed(batches):
    return b"".join(len(each).to_bytes(4) + each for each in batches)


def _ids(each):
    parent = each.parent and f"{each.parent.span_id:016x}"
    return f"{each.context.trace_id:032x}", f"{each.context.span_id:016x}", parent


def record(each):
    """As Phoenix's REST API gives it."""
    trace_id, span_id, parent_id = _ids(each)
    start, end = (datetime.fromtimestamp(x / 1e9, UTC) for x in (each.start_time, each.end_time))
    return {
        "name": each.name,
        "context": {"trace_id": trace_id, "span_id": span_id},
        "span_kind": each.attributes[KIND],
        "parent_id": parent_id,
        "start_time": start.isoformat(),
        "end_time": end.isoformat(),
        "status_code": each.status.status_code.name,
        "attributes": {key: value for key, value in each.attributes.items() if key != KIND},
    }


def rest(spans):
    return json.dumps({"data": list(map(record, spans)), "next_cursor": None})


def rest_otlp(spans):
    batch = MessageToDict(encode_spans(spans), preserving_proto_field_name=True)
    found = batch["resource_spans"][0]["scope_spans"][0]["spans"]
    for message, each in zip(found, spans, strict=True):
        message["trace_id"], message["span_id"], message["parent_span_id"] = _ids(each)
    return json.dumps({"data": found, "next_cursor": None})


def _nested(pairs):
    groups = {}
    for key, value in pairs.items():
        first, _, others = key.partition(".")
        groups.setdefault(first, {})[others] = value
    found = {key: x[""] if "" in x else _nested(x) for key, x in groups.items()}
    return list(found.values()) if found and all(map(str.isdigit, found)) else found


def dataframe(spans):
    rows = []
    for each in map(record, spans):
        row = {f"context.{key}": value for key, value in each.pop("context").items()}
        for key, value in each.pop("attributes").items():
            name, _, field = key.partition("documents.")
            if not field:
                row[f"attributes.{key}"] = value
                continue
            at, _, field = field.partition(".")
            listed = row.setdefault(f"attributes.{name}documents", [])
            listed += [{}] * (int(at) == len(listed))
            listed[-1][field] = value
        rows.append(each | row | {x: pd.Timestamp(each[x]) for x in ("start_time", "end_time")})
    return pd.DataFrame(rows).set_index("context.span_id", drop=False)


def fill_phoenix(db, mark="?", **projects):
    def insert(table, *cells):
        db.execute(f"insert into {table} values ({', '.join([mark] * len(cells))})", cells)

    for statement in PHOENIX_TABLES.split(";"):
        db.execute(statement)
    for project, (name, spans) in enumerate(projects.items()):
        insert("projects", project, name)
        for trace in {each.context.trace_id for each in spans}:
            insert("traces", trace, project, f"{trace:032x}")
        for each in spans:
            found = record(each)
            insert(
                "spans",
                each.context.span_id,
                each.context.trace_id,
                *_ids(each)[1:],
                each.name,
                found["span_kind"],
                *(found[x].replace("T", " ")[:-6] for x in ("start_time", "end_time")),
                json.dumps(_nested(each.attributes)),
                found["status_code"],
            )
    db.commit()


def phoenix(path, **projects):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db:
        fill_phoenix(db, **projects)
    return path


def outcomes(found):
    """By each search's span number, the ids that it served in order, or None if unknown."""
    ids = dict.fromkeys(found("searches", "request_id"))
    assert len(ids) == len(found.tables["searches"])
    ids |= dict.fromkeys(found("requests", "request_id"), "")
    for request_id, _, item_id in sorted(found("serves", "request_id rank item_id")):
        ids[request_id] += item_id
    return {int(request_id[-16:], 16): each for request_id, each in ids.items()}


# A reranked search whose root names the user, an empty one, a failed one and a nested one.
WEEK_OF_SPANS = [
    retriever(101, 100, "abc"),
    reranker(102, 100, "abc", "ca"),
    span(100, None, {"user.id": "ana", "session.id": "s1"}),
    retriever(200, None, "", {"user.id": "007"}),
    retriever(300, None, "", failed=True),
    retriever(401, 400, "defg"),
    retriever(400, None, "e", {"user.id": "bo"}, name="compress"),
]
