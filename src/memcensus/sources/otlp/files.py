"""The spans in a file, in whichever form an exporter wrote them. Content decides, not the name."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memcensus.errors import InputError
from memcensus.readers import json_values
from memcensus.readers.json_values import Fault, Place, Value
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable
from memcensus.sources.otlp import protobuf
from memcensus.sources.otlp.spans import Span, spans_in


class Limit(NamedTuple):
    """An export stops before its log does."""

    # It completes a sentence that starts with the file's name.
    what: str
    # Another file may have the next page, which begins with the span of this `row_id`.
    is_page: bool = False
    next_id: str | None = None


# Each span with its place in the file.
Spans = Iterator[tuple[str, Span] | Fault | Limit]

_HEAD = 1_000_000
_OTLP = r'"(resource|scope|instrumentationLibrary)(S|_s)pans"\s*:'
_CONSOLE = r'"context"\s*:\s*\{\s*"trace_id"\s*:\s*"0x'
_INDENTED_CONSOLE = re.compile(rf'^\{{\s*\n\s+"name".*\s+{_CONSOLE}', re.M)
# Tempo's answer and Phoenix's page, each of which may be one very long line.
_WRAPPER = re.compile(r'\{\s*"(batches|data)"\s*:\s*\[')


def holds_traces(path: Path) -> bool:
    if not path.is_file():
        return False
    file = File(path)
    if not protobuf.is_binary(head := file.head(4096)):
        return json_values.begins_with(path, f"{_OTLP}|{_CONSOLE}", within=_HEAD)
    # Every SDK names its service. The collector's zstd frames hide that.
    looks_right = b"service.name" in head or head[4:8] == b"\x28\xb5\x2f\xfd"
    try:
        with closing(protobuf.read(file)) as found:  # type: ignore[type-var]
            opening = list(islice(found, 2))
    except InputError:
        return looks_right  # reading it will name the cause
    return any(not isinstance(x, Fault) or (x.is_open and looks_right) for x in opening)


def _console(file: File) -> Iterator[Value | Fault]:
    """Indented spans, among whatever else the application printed."""
    held: list[str] = []
    size = first = 0
    for number, line in enumerate(file.lines(), 1):
        begins = line.rstrip() == "{"
        if held and (begins or size > file.max_line_characters):
            yield from _printed(file, first, "".join(held))
            held = []
        if begins:
            size, first = 0, number
        if begins or held:
            held.append(line)
            size += len(line)
        if held and line.startswith("}"):
            yield from _printed(file, first, "".join(held[:-1]) + "}")
            held = []
    if held:
        yield Fault(f"line {first}", "ends inside a span", is_open=True)


def _printed(file: File, number: int, text: str) -> Iterator[Value | Fault]:
    if re.search(_CONSOLE, text) or re.match(r'\{\s*"name":.*\s*"context"', text):
        place = Place.of(f"line {number}", text)
        try:
            reason = file.decoding_failure(text)
            yield Fault(place, reason) if reason else Value(place, json.loads(text, strict=False))
        except (ValueError, RecursionError):
            yield Fault(place, "not valid JSON")


def values_in(file: File) -> Iterator[Value | Fault]:
    head = file.head_text(_HEAD)
    if _INDENTED_CONSOLE.search(head):
        return _console(file)
    if _WRAPPER.match(head.lstrip()) or json_values.is_document(file):
        return json_values.document(file, wrapper=_WRAPPER, may_be_open=True)
    return json_values.json_lines(file)


def converted(found: Iterable[Value | Fault], convert: Callable[[Any], list[Span]]) -> Spans:
    for each in found:
        if isinstance(each, Fault):
            yield each
            continue
        try:
            yield from ((each.place, span) for span in convert(each.value))
        except Unreadable as error:
            yield Fault(each.place, str(error))


def read(file: File) -> Spans:
    if protobuf.is_binary(file.head(4096)):
        return protobuf.read(file)
    return converted(values_in(file), spans_in)
