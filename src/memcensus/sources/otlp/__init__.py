"""Retrieval spans in OTLP JSON, by the GenAI or the OpenInference conventions."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.json_values import begins_with, json_values
from memcensus.readers.jsonl import objects, rejecting
from memcensus.readers.streams import File
from memcensus.readers.tables import labels
from memcensus.sources.otlp.results import is_retrieval, results_of
from memcensus.sources.otlp.spans import Span, spans_in
from memcensus.sources.search_log import RequestLog

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id", "agent.name", "service.name")
_SCOPE = ("gen_ai.data_source.id", "gen_ai.memory.store.id")
_SESSION = ("session.id", "gen_ai.conversation.id")


def holds_traces(path: Path) -> bool:
    return begins_with(path, r'"resource(S|_s)pans"\s*:', within=1_000_000)


def _add(span: Span, log: RequestLog) -> None:
    at, results = span.started_at, results_of(span)
    request = {"request_id": span.id, "id_origin": "logged"}
    error = labels.error_class(span.text("error.type") or "error") if span.has_failed else None
    caller = {"user_id": span.text("user.id"), "session_id": span.text(*_SESSION)}
    log.add(
        request | caller | {"agent": span.text(*_AGENT), "scope": span.text(*_SCOPE)},
        at,
        results.ranked_ids,
        results.scores,
        result_count=results.returned,
        latency_ms=span.latency_ms,
        error=error,
    )


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("search", "events", is_complete=spec.complete, since=spec.since)
    intake.expect("searches", 0)
    log = RequestLog(intake)
    seen: set[str] = set()
    for place, batch in objects(json_values(File.of(spec, intake)), intake, "searches"):
        with rejecting(intake, "searches", place):
            for span in filter(is_retrieval, spans_in(batch)):
                with rejecting(intake, "searches", f"{place}, {span.label}"):
                    # An exporter that tries again sends its spans twice.
                    if span.id not in seen:
                        _add(span, log)
                        seen.add(span.id)


SOURCE = SourceKind(
    read,
    recognise=holds_traces,
    keys=("complete", "since", "encoding", "max_decompressed_mb"),
    hints={"complete: true": "if no span was ever sampled out or lost"},
    reads="recognised_files",
    capabilities=(Capability.COUNTS_RESULTS, Capability.HASHES_IDS),
    blind_spots={
        "search": "Traces lack the searches that sampling dropped.",
        "other": "They show neither the corpus, nor the results of a span that was truncated or "
        "did not record them.",
    },
)
