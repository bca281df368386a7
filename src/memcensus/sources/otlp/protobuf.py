"""OTLP's binary forms: the body of an HTTP request, and the collector's length-prefixed file."""

import io
import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO

import pyarrow as pa

from memcensus.errors import InputError
from memcensus.readers.json_values import Fault
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable
from memcensus.sources.otlp.spans import Span, spans_in

MAX_BATCH_BYTES = 64_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"
# A big-endian length, and the start of zstd, of JSON or of the field `resource_spans`.
_FRAMED = re.compile(rb"(?!\0{4})[\0-\x08].{3}(" + re.escape(_ZSTD) + rb'|\{"|\n[^\0])', re.S)
# That field's tag is a line feed. Text has no 0x12, the tag of the spans and of every value.
_BODY = re.compile(rb"\n.*\x12", re.S)
_RESOURCE_SPANS, _SPANS = b"\x0a", b"\x12"
_TRACE_ID_BYTES = 16
_CUT = "ends inside a batch"


def is_binary(head: bytes) -> bool:
    return bool(_FRAMED.match(head) or _BODY.match(head))


def _value(value: Any) -> Any:
    name = value.WhichOneof("value")
    if name == "array_value":
        return [_value(each) for each in value.array_value.values]
    if name == "kvlist_value":
        return _pairs(value.kvlist_value.values)
    return getattr(value, name) if name else None


def _pairs(pairs: Any) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _decoded(data: bytes) -> list[Span]:
    # Recognition imports this module for every path, and protobuf is slow to import.
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        if data.startswith(b"{"):
            return spans_in(json.loads(data))
        groups = TracesData.FromString(data).resource_spans
    except Unreadable:
        raise
    except (DecodeError, ValueError, RecursionError):
        raise Unreadable("is not a batch of OTLP spans") from None
    spans = []
    for group in groups:
        resource = _pairs(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            if len(span.trace_id) != _TRACE_ID_BYTES:  # metrics and logs may decode as spans
                raise Unreadable("is not a batch of OTLP spans")
            message = {
                "traceId": span.trace_id.hex(),
                "spanId": span.span_id.hex(),
                "parentSpanId": span.parent_span_id.hex(),
                "flags": span.flags,
                "name": span.name,
                "startTimeUnixNano": span.start_time_unix_nano,
                "endTimeUnixNano": span.end_time_unix_nano,
                "status": {"code": span.status.code},
                "attributes": _pairs(span.attributes),
                "droppedAttributesCount": span.dropped_attributes_count,
            }
            spans.append(Span(message, resource))
    return spans


def _length(stream: BinaryIO) -> int | None:
    """A varint, or None at the end of the stream."""
    length = 0
    for shift in range(0, 70, 7):
        if not (byte := stream.read(1)):
            return None
        length |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return length


def _field(tag: bytes, content: bytes) -> bytes:
    length, prefix = len(content), bytearray(tag)
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + content


def _before_cut(data: bytes, levels: int) -> bytes:
    """A cut message's whole fields, and those of its last `_SPANS` field, so many levels down."""
    stream, whole = io.BytesIO(data), 0
    while (tag := stream.read(1)) and (length := _length(stream)) is not None:
        if len(content := stream.read(min(length, len(data)))) < length:
            is_entered = levels > 0 and tag == _SPANS
            return data[:whole] + (_field(tag, _before_cut(content, levels - 1)) * is_entered)
        whole = stream.tell()
    return data[:whole]


def _require_small(file: File, size: int) -> None:
    if size > MAX_BATCH_BYTES:
        raise InputError(
            f"{file.path} is damaged, or has a batch of over {MAX_BATCH_BYTES:,} bytes, "
            "which is the limit"
        )


def _body(file: File, stream: BinaryIO) -> Iterator[bytes | Fault]:
    """One resource at a time. Bodies that were written end to end are one message."""
    while tag := stream.read(1):
        if tag != _RESOURCE_SPANS:
            raise InputError(f"{file.path} is damaged: it does not go on as OTLP protobuf")
        length = _length(stream)
        _require_small(file, length or 0)
        content = stream.read(length or 0)
        is_whole = len(content) == length
        yield _field(tag, content if is_whole else _before_cut(content, 1))
        if not is_whole:
            yield Fault("the end", _CUT, is_open=True)


def _frames(file: File, stream: BinaryIO) -> Iterator[bytes | Fault]:
    packed = unpacked = 0
    for number in count(1):
        if not (prefix := stream.read(4)):
            return
        _require_small(file, length := int.from_bytes(prefix))
        data = stream.read(length)
        if len(prefix) < 4 or len(data) < length:
            yield Fault("the end", _CUT, is_open=True)
            return
        if data.startswith(_ZSTD):
            try:
                with pa.CompressedInputStream(pa.BufferReader(data), "zstd") as frame:
                    data = frame.read(MAX_BATCH_BYTES + 1)
            except OSError:
                yield Fault(f"batch {number}", "is damaged zstd")
                continue
            packed, unpacked = packed + length, unpacked + len(data)
            _require_small(file, len(data))
            file.check_size(packed, unpacked)
        yield data


def read(file: File) -> Iterator[tuple[str, Span] | Fault]:
    batches = _frames if _FRAMED.match(file.head(8)) else _body
    with file.binary() as stream:
        for number, data in enumerate(batches(file, stream), 1):
            place = f"batch {number}"
            if isinstance(data, Fault):
                yield data
                continue
            try:
                yield from ((place, span) for span in _decoded(data))
            except Unreadable as error:
                yield Fault(place, str(error))
