"""OTLP's JSON encoding."""

import re
from datetime import datetime
from functools import cache
from typing import Any

from memcensus.readers import values
from memcensus.readers.values import Unreadable

_OTHER_SIGNALS = ("resourceLogs", "resourceMetrics", "resourceProfiles")
_SCALARS = ("stringValue", "intValue", "doubleValue", "boolValue", "bytesValue")


@cache
def _snake_case(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def _field(message: Any, name: str) -> Any:
    """Protobuf's JSON may spell a field in either case, and leaves out those that are empty."""
    if message is None:
        return None
    if not isinstance(message, dict):
        raise Unreadable(f"is not OTLP: {name} is not in an object")
    if name in message:
        return message[name]
    return message.get(_snake_case(name))


def _list(message: Any, name: str) -> list[Any]:
    found = _field(message, name) or []
    if not isinstance(found, list):
        raise Unreadable(f"is not OTLP: {name} is not a list")
    return found


def _unwrapped(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for name in _SCALARS:
        if (found := _field(value, name)) is not None:
            return found
    if (array := _field(value, "arrayValue")) is not None:
        return [_unwrapped(each) for each in _list(array, "values")]
    if (pairs := _field(value, "kvlistValue")) is not None:
        return _pairs(pairs, "values")
    return None


def _pairs(message: Any, name: str) -> dict[str, Any]:
    pairs = _list(message, name)
    return {str(_field(pair, "key")): _unwrapped(_field(pair, "value")) for pair in pairs}


class Span:
    def __init__(self, message: Any, resource: dict[str, Any]) -> None:
        self.attributes = _pairs(message, "attributes")
        self.name = str(_field(message, "name") or "")
        self.has_lost_attributes = _field(message, "droppedAttributesCount") not in (None, 0, "0")
        self.has_failed = _field(_field(message, "status"), "code") in (2, "2", "STATUS_CODE_ERROR")
        self._message = message
        self._resource = resource

    @property
    def label(self) -> str:
        return f"span {_field(self._message, 'spanId')!a:.40}"

    @property
    def id(self) -> str:
        trace, span = _field(self._message, "traceId"), _field(self._message, "spanId")
        try:
            return "-".join(map(values.identifier, [trace, span] if trace else [span]))
        except Unreadable as error:
            raise Unreadable(f"spanId {error}") from None

    @property
    def started_at(self) -> datetime:
        if not (start := values.from_epoch(self._nanoseconds("startTimeUnixNano") or 0)):
            raise Unreadable("startTimeUnixNano is missing, or is not a time in nanoseconds")
        return start

    @property
    def latency_ms(self) -> float | None:
        start, end = self._nanoseconds("startTimeUnixNano"), self._nanoseconds("endTimeUnixNano")
        return (end - start) / 1e6 if start and end and end >= start else None

    def text(self, *keys: str) -> str | None:
        found = (self.attributes.get(key) or self._resource.get(key) for key in keys)
        return next((values.text(each) for each in found if each and isinstance(each, str)), None)

    def _nanoseconds(self, name: str) -> int | None:
        value = _field(self._message, name)
        text = f"{value:.0f}" if isinstance(value, float) else str(value)
        return int(text) if re.fullmatch(r"[0-9]{19}", text) else None


def spans_in(batch: Any) -> list[Span]:
    if not isinstance(batch, dict):
        raise Unreadable("not a JSON object")
    if batch and all(_field(batch, name) is None for name in ("resourceSpans", *_OTHER_SIGNALS)):
        raise Unreadable("has no resourceSpans, so it is not OTLP")
    spans = []
    for group in _list(batch, "resourceSpans"):
        resource = _pairs(_field(group, "resource"), "attributes")
        for scope in _list(group, "scopeSpans") + _list(group, "instrumentationLibrarySpans"):
            spans += [Span(message, resource) for message in _list(scope, "spans")]
    return spans
