"""A span as Phoenix has it: with nested attributes, and its kind and status beside them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from memcensus.readers import values
from memcensus.sources.otlp.results import CANDIDATES, RERANKED, RETRIEVED
from memcensus.sources.otlp.spans import Span, span_of

_KIND = "openinference.span.kind"


def _flattened(attributes: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in attributes.items():
        key = f"{prefix}{name}"
        if isinstance(value, list) and value and key in (RETRIEVED, CANDIDATES, RERANKED):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            if not key.endswith("metadata"):
                yield from _flattened(value, f"{key}.")
        elif value is not None:
            yield key, value


def span_from(record: dict[str, Any]) -> Span:
    """`record` has the fields of the REST API's span."""
    given = record.get("attributes") or {}
    if not isinstance(given, dict):
        raise values.Unreadable("attributes is not an object")
    attributes = dict(_flattened(given))
    if (kind := record.get("span_kind")) not in (None, "UNKNOWN"):
        attributes.setdefault(_KIND, kind)
    times = {name: x.isoformat() for name, x in record.items() if isinstance(x, datetime)}
    return with_losses(span_of(record | times | {"attributes": attributes}, {}))


def with_losses(span: Span) -> Span:
    """Phoenix keeps no count of dropped attributes. A span's kind is among the first to go."""
    if span.attributes.get(_KIND) == "UNKNOWN":
        del span.attributes[_KIND]
    span.has_lost_attributes |= _KIND not in span.attributes
    return span
