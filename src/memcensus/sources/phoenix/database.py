"""Phoenix's own tables, which are the same in SQLite and in Postgres."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcensus.config.sources import SourceSpec
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import Fault
from memcensus.readers.tables.databases import select
from memcensus.sources.otlp.files import Spans
from memcensus.sources.otlp.results import is_retrieval
from memcensus.sources.otlp.spans import Span
from memcensus.sources.phoenix.records import span_from

_SPANS = """
    select traces.project_rowid, traces.trace_id, spans.span_id, spans.parent_id, spans.name,
        spans.span_kind, spans.start_time, spans.end_time, spans.status_code, spans.attributes
    from spans join traces on spans.trace_rowid = traces.id
    {} order by spans.id
"""
_HAS_ANNOTATIONS = {
    "sqlite": "select 1 as one from sqlite_master where name = 'document_annotations'",
    "postgres": "select 1 as one where to_regclass('document_annotations') is not null",
}
_ANNOTATIONS = """
    select spans.span_id, notes.document_position, notes.score
    from document_annotations as notes join spans on notes.span_rowid = spans.id
    where notes.score is not null
"""


def has_spans(tables: Mapping[str, set[str]]) -> bool:
    return {"trace_rowid", "span_kind"} <= tables.get("spans", set()) and "projects" in tables


def _span(row: dict[str, Any]) -> Span:
    if isinstance(attributes := row["attributes"], str | bytes):
        try:
            attributes = values.from_json(attributes)
        except values.Unreadable as error:
            raise values.Unreadable(f"attributes {error}") from None
    return span_from(row | {"context": row, "attributes": attributes})


def annotations(spec: SourceSpec, scratch: Path) -> Iterator[tuple[str, int, float]]:
    if list(select(spec, _HAS_ANNOTATIONS["postgres" if spec.url else "sqlite"], scratch)):
        for row in select(spec, _ANNOTATIONS, scratch):
            with suppress(values.Unreadable):  # a score may be NaN
                position = values.whole_number(row["document_position"])
                yield row["span_id"], position, values.number(row["score"])


def read(spec: SourceSpec, scratch: Path) -> Spans:
    names = {x["id"]: x["name"] for x in select(spec, "select id, name from projects", scratch)}
    chosen = [int(number) for number, name in names.items() if name == spec.project]
    if spec.project and not chosen:
        hint = suggestion(spec.project, list(names.values()))
        raise InputError(f"{spec.label} has no project {spec.project!r}; {hint}")
    query = _SPANS.format(f"where traces.project_rowid = {chosen[0]}" if chosen else "")
    searched = set()
    for row in select(spec, query, scratch):
        place = f"span {row['span_id']!a:.40}"
        try:
            span = _span(row)
            if is_retrieval(span):
                searched.add(row["project_rowid"])
        except values.Unreadable as error:
            yield Fault(place, str(error))
            continue
        # Projects are mostly other applications, or experiments on this one.
        if len(searched) > 1:
            both = " and ".join(sorted(repr(names.get(each)) for each in searched))
            raise InputError(
                f"{spec.label} has searches in several projects, such as {both}; "
                "set project on the source"
            )
        yield place, span
