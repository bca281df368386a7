"""A span, in the shape of OTLP's JSON encoding. Every other form is turned into that."""

import re
from base64 import b64decode
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from memcensus.readers import values
from memcensus.readers.tables import labels
from memcensus.readers.values import Unreadable

_GROUPS = ("resourceSpans", "batches")
_SCOPES = ("scopeSpans", "instrumentationLibrarySpans")
_SDK_ATTRIBUTE_LIMIT = 128
_OTHER_SIGNALS = ("resourceLogs", "resourceMetrics", "resourceProfiles")
_SCALARS = ("stringValue", "intValue", "doubleValue", "boolValue", "bytesValue")
_BASE_64 = re.compile(r"[\w+/]{11}=|[\w+/]{22}==", re.A)
_PARENT_IS_REMOTE = 0x200
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)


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


def _hex(written: str) -> str:
    """The console writes 0x before an id, and Tempo writes it in base 64."""
    return b64decode(written).hex() if _BASE_64.fullmatch(written) else written.removeprefix("0x")


def _nanoseconds(message: Any, name: str) -> int | None:
    value = _field(message, f"{name}UnixNano")
    if value is None and (instant := _field(message, name)):
        with suppress(Unreadable):
            value = (values.instant(instant) - _EPOCH) // _MICROSECOND * 1000
    text = f"{value:.0f}" if isinstance(value, float) else str(value)
    return int(text) if re.fullmatch(r"[0-8][0-9]{18}", text) else None


class Span:
    """`message` may have its attributes as a mapping, and `startTime` and `endTime` as instants."""

    def __init__(self, message: Any, resource: dict[str, Any]) -> None:
        given = _field(message, "attributes")
        self.attributes = given if isinstance(given, dict) else _pairs(message, "attributes")
        self.name = str(_field(message, "name") or "")
        self.has_lost_attributes = _field(message, "droppedAttributesCount") not in (None, 0, "0")
        code = _field(_field(message, "status"), "code")
        self.has_failed = code in (2, "2", "STATUS_CODE_ERROR", "ERROR")
        self.has_nanoseconds = _field(message, "startTime") is None
        self.start, self.end = _nanoseconds(message, "startTime"), _nanoseconds(message, "endTime")
        # The id that a store gave it, by which a page may name the next.
        self.row_id: str | None = None
        self._message = message
        self._resource = resource

    @property
    def label(self) -> str:
        return f"span {_field(self._message, 'spanId')!a:.40}"

    @property
    def ids_as_written(self) -> list[str]:
        trace, span = _field(self._message, "traceId"), _field(self._message, "spanId")
        try:
            return [values.identifier(trace) if trace else "", values.identifier(span)]
        except Unreadable as error:
            raise Unreadable(f"spanId {error}") from None

    @property
    def ids(self) -> list[str]:
        """Its trace's id, which may be empty, and its own."""
        return [_hex(each) for each in self.ids_as_written]

    @property
    def id(self) -> str:
        return "-".join(filter(None, self.ids))

    @property
    def parent_id(self) -> str | None:
        parent = _field(self._message, "parentSpanId")
        found = _hex(values.identifier(parent)) if parent else ""
        return found if found.strip("0") else None

    @property
    def has_remote_parent(self) -> bool:
        flags = _field(self._message, "flags")
        return isinstance(flags, int) and bool(flags & _PARENT_IS_REMOTE)

    @property
    def started_at(self) -> datetime:
        if start := values.from_epoch(self.start or 0):
            return start
        if self.has_nanoseconds:
            raise Unreadable("startTimeUnixNano is missing, or is not a time in nanoseconds")
        raise Unreadable("start_time is not an ISO 8601 time")

    @property
    def latency_ms(self) -> float | None:
        start, end = self.start, self.end
        return (end - start) / 1e6 if start and end and end >= start else None

    def text(self, *keys: str) -> str | None:
        for key in keys:
            found = self.attributes.get(key, self._resource.get(key))
            if isinstance(found, str) and found:
                return values.text(found)
            if type(found) in (int, float):
                return labels.label(found)
        return None


def spans_in(batch: Any) -> list[Span]:
    """Of an OTLP batch, of Tempo's answer or one of its `batches`, or of the console's one span."""
    if not isinstance(batch, dict):
        raise Unreadable("not a JSON object")
    if "context" in batch:
        resource = _field(batch.get("resource"), "attributes")
        return [span_of(batch, resource if isinstance(resource, dict) else {})]
    if any(_field(batch, name) is not None for name in _SCOPES):
        groups = [batch]
    else:
        batch = batch.get("trace") or batch
        if batch and all(_field(batch, name) is None for name in (*_GROUPS, *_OTHER_SIGNALS)):
            raise Unreadable("has no resourceSpans, so it is not OTLP")
        groups = [group for name in _GROUPS for group in _list(batch, name)]
    spans = []
    for group in groups:
        resource = _pairs(_field(group, "resource"), "attributes")
        for scope in (scope for name in _SCOPES for scope in _list(group, name)):
            spans += [Span(message, resource) for message in _list(scope, "spans")]
    return spans


def span_of(record: dict[str, Any], resource: dict[str, Any]) -> Span:
    """From the Python SDK's own JSON, whose names Phoenix shares."""
    attributes, context = record.get("attributes") or {}, record.get("context")
    is_full = isinstance(attributes, dict) and len(attributes) == _SDK_ATTRIBUTE_LIMIT
    message = {
        "traceId": _field(context, "traceId"),
        "spanId": _field(context, "spanId"),
        "parentSpanId": record.get("parent_id"),
        "name": record.get("name"),
        "startTime": record.get("start_time") or "",
        "endTime": record.get("end_time"),
        "status": {"code": _field(record.get("status") or record, "statusCode")},
        "attributes": attributes,
        # This form does not say whether any were dropped.
        "droppedAttributesCount": int(is_full),
    }
    return Span(message, resource)
