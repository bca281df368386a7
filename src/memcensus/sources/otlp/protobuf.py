"""OTLP's binary forms: the body of an HTTP request, and the collector's length-prefixed file."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from backports import zstd

from memcensus.errors import InputError
from memcensus.readers.compression import MAGIC
from memcensus.readers.json_values import Fault
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable
from memcensus.sources.otlp.spans import Span, spans_in

MAX_BATCH_BYTES = 64_000_000
_ZSTD = MAGIC["zstd"]
# A big-endian length, and the start of zstd, of JSON or of the field `resource_spans`.
_FRAMED = re.compile(rb"(?!\0{4})[\0-\x08].{3}(" + re.escape(_ZSTD) + rb'|\{"|\n[^\0])', re.S)
# That field's tag is a line feed. Text has no 0x12, the tag of the spans and of every value.
_BODY = re.compile(rb"\n.*\x12", re.S)
_RESOURCE_SPANS = b"\n"
_TRACE_ID_BYTES = 16
_NO_BATCH = "is not a batch of OTLP spans"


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


def _spans(groups: Any) -> list[Span]:
    spans = []
    for group in groups:
        resource = _pairs(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            if len(span.trace_id) != _TRACE_ID_BYTES:  # metrics and logs may decode as spans
                raise Unreadable(_NO_BATCH)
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


class _Batches:
    """A file's batches. Where the file is cut, `read` raises EOFError with its bytes, padded."""

    def __init__(self, file: File, stream: BinaryIO) -> None:
        self._file, self._stream = file, stream
        self._is_framed = bool(_FRAMED.match(file.head(8)))
        self._packed = self._unpacked = 0

    def _require_small(self, size: int) -> None:
        if size > MAX_BATCH_BYTES:
            raise InputError(
                f"{self._file.path} is damaged, or has a batch of over {MAX_BATCH_BYTES:,} bytes, "
                "which is the limit"
            )

    def read(self, size: int) -> bytes:
        self._require_small(size)
        if len(data := self._stream.read(size)) < size:
            raise EOFError(data.ljust(size, b"\0"))
        return data

    def _decompressed(self, packed: bytes) -> bytes:
        try:
            data = zstd.ZstdFile(io.BytesIO(packed)).read(MAX_BATCH_BYTES + 1)
        except (zstd.ZstdError, EOFError):
            raise Unreadable("is damaged zstd") from None
        self._require_small(len(data))
        self._packed += len(packed)
        self._unpacked += len(data)
        self._file.check_size(self._packed, self._unpacked)
        return data

    def spans(self, first: bytes) -> Iterator[Span]:
        """Those of the batch whose first byte was just read."""
        # Recognition imports this module for every path, and protobuf is slow to import.
        from google.protobuf import message, proto  # type: ignore[import-untyped]
        from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, TracesData

        try:
            if self._is_framed:
                data = self.read(int.from_bytes(first + self.read(3)))
                data = self._decompressed(data) if data.startswith(_ZSTD) else data
                if data.startswith(b"{"):
                    yield from spans_in(json.loads(data))
                else:
                    yield from _spans(TracesData.FromString(data).resource_spans)
            elif first == _RESOURCE_SPANS:
                # Bodies that were written end to end are one message, so a batch is one resource.
                yield from _spans([proto.parse_length_prefixed(ResourceSpans, self)])
            else:
                path = self._file.path
                raise InputError(f"{path} is damaged: it does not go on as OTLP protobuf")
        except EOFError as cut:
            if not self._is_framed:
                # Parsing stops at the padding, so only the last span can be a part of one.
                group = ResourceSpans()
                with suppress(message.DecodeError):
                    group.MergeFromString(cut.args[0])
                for scope in group.scope_spans[-1:]:
                    del scope.spans[-1:]
                yield from _spans([group])
            raise
        except Unreadable:
            raise
        except (message.DecodeError, ValueError, RecursionError):
            raise Unreadable(_NO_BATCH) from None


def read(file: File) -> Iterator[tuple[str, Span] | Fault]:
    with file.binary() as stream:
        batches = _Batches(file, stream)
        for number, first in enumerate(iter(lambda: stream.read(1), b""), 1):
            place = f"batch {number}"
            try:
                yield from ((place, span) for span in batches.spans(first))
            except Unreadable as error:
                yield Fault(place, str(error))
            except EOFError:
                yield Fault("the end", "ends inside a batch", is_open=True)
