"""The JSON values in a file: one a line, in one array, or indented one after another."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memcensus.errors import InputError
from memcensus.readers.sqlite import is_database
from memcensus.readers.streams import File, is_ended

MAX_DEPTH = 200
MAX_VALUE_CHARACTERS = 256_000_000
_CHUNK = 1_000_000
_NOT_DATA = ("//", "#", "```")
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]+|(?://|#|```)[^\r\n]*[\r\n])*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.S)
_ARRAY, _ARRAY_END = re.compile(r"\["), re.compile(r"\]")
# Plain fields may follow the array, such as the cursor of the next page.
_WRAPPER_END = re.compile(r"\][^\[\]{}]*\}")
_OPEN = "ends inside a value"
_TOO_DEEP = f"nested over {MAX_DEPTH} levels deep, which is the limit"


class Place(str):
    """Such as "line 7", with the text there, by which a bad row is known after it has moved."""

    __slots__ = ("text",)
    text: str

    @classmethod
    def of(cls, name: str, text: str) -> "Place":
        place = cls(name)
        place.text = text
        return place


class Fault(NamedTuple):
    """A place in a source that holds no readable row."""

    place: str
    reason: str
    # Its writer may not have finished it.
    is_open: bool = False


class Value(NamedTuple):
    place: str
    value: Any


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return False
        level = [x for each in level for x in (each.values() if isinstance(each, dict) else each)]
    return True


def is_unfinished(text: str) -> bool:
    """Whether JSON text ends inside a string, an object or an array."""
    rest = _STRING.sub("", text)
    return '"' in rest or rest.count("{") + rest.count("[") > rest.count("}") + rest.count("]")


def json_line(file: File, number: int, line: str) -> Value | Fault | None:
    """None for a blank line or a comment."""
    text = line.strip(" \t\r\n\0")
    if not text or text.startswith(_NOT_DATA):
        return None
    place = Place.of(f"line {number}", text)
    if not (reason := file.decoding_failure(text)):
        try:
            value = json.loads(text.removesuffix(","), strict=False)
        except RecursionError:
            return Fault(place, _TOO_DEEP)
        except ValueError:
            reason = "not valid JSON"
        else:
            is_deep = text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value)
            return Fault(place, _TOO_DEEP) if is_deep else Value(place, value)
    is_open = text.startswith("{") and not is_ended(line)
    return Fault(place, reason, is_open and (file.is_log or is_unfinished(text)))


def json_lines(file: File) -> Iterator[Value | Fault]:
    for number, line in enumerate(file.lines(only_unread=True), 1):
        if found := json_line(file, number, line):
            yield found


def document(
    file: File, *, wrapper: re.Pattern[str] | None = None, may_be_open: bool = False
) -> Iterator[Value | Fault]:
    """Top-level values, and the entries of top-level arrays, without holding the whole file.

    `wrapper` matches the start of an object that only wraps an array, up to the array's bracket.
    With `may_be_open`, a file that ends too early gives an open fault, and no error.
    """
    decoder = json.JSONDecoder(strict=False)
    text, at, line, count = "", 0, 1, 0
    in_array = is_wrapped = is_all_read = False
    with file.text() as stream:
        while True:
            start = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
            if in_array:
                edge = (_WRAPPER_END if is_wrapped else _ARRAY_END).match(text, start)
            else:
                edge = (wrapper and wrapper.match(text, start)) or _ARRAY.match(text, start)
            if edge:
                line += text.count("\n", at, edge.end())
                at, in_array, is_wrapped = edge.end(), not in_array, edge.re is wrapper
                continue
            if is_all_read and start == len(text):
                if in_array and may_be_open:
                    yield Fault(f"line {line}", _OPEN, is_open=True)
                elif in_array and not file.is_cut_short:
                    raise InputError(f"{file.path} was cut short: its JSON array never closes")
                return
            try:
                value, end = decoder.raw_decode(text, start)
            except RecursionError:
                raise InputError(f"{file.path}: JSON {_TOO_DEEP}") from None
            except ValueError as error:
                if is_all_read and file.is_cut_short:
                    return
                if is_all_read:
                    stop = getattr(error, "pos", start)
                    line += text.count("\n", at, stop)
                    cause = getattr(error, "msg", "a number is too long")
                    is_last_line = "\n" not in text[stop:].rstrip()
                    is_open = text.startswith("]", start) or is_unfinished(text[start:])
                    if may_be_open and is_open and (is_last_line or "Unterminated" in cause):
                        yield Fault(f"line {line}", _OPEN, is_open=True)
                        return
                    if is_last_line and is_unfinished(text[start:]):
                        cause += "; the file ends inside a value, as if it was cut short"
                    raise InputError(f"{file.path}, line {line}: not valid JSON: {cause}") from None
                end = len(text)
            if end == len(text) and not is_all_read:
                if len(text) - at > MAX_VALUE_CHARACTERS:
                    raise InputError(
                        f"{file.path}, line {line}: a JSON value does not end within "
                        f"{MAX_VALUE_CHARACTERS:,} characters, which is the limit"
                    ) from None
                more = stream.read(max(_CHUNK, len(text) - at))
                text, at, is_all_read = text[at:] + (more or "\n"), 0, not more
                continue
            count += 1
            line += text.count("\n", at, start)
            place = Place.of(f"line {line}, record {count}", text[start:end])
            is_deep = end - start > 2 * MAX_DEPTH and _is_too_deep(value)
            reason = _TOO_DEEP if is_deep else file.decoding_failure(place.text)
            if (
                reason and not is_deep and not in_array and count == 1
            ):  # it may wrap all of the file's rows
                raise InputError(f"{file.path}, line {line}: the JSON value {reason}")
            yield Fault(place, reason) if reason else Value(place, value)
            line += text.count("\n", start, end)
            at = end


def opening_lines(file: File) -> list[str]:
    """The first lines that are neither blank nor comments. The last may be cut."""
    lines = re.split(r"[\r\n]+", file.head_text())
    return [line for line in lines if line.strip() and not line.startswith(_NOT_DATA)]


def is_document(file: File) -> bool:
    """Whether a file's values are laid out otherwise than one to a line."""
    first, second, *_ = [*opening_lines(file), "", ""]
    first = first.strip()
    suffixes = {suffix.lower() for suffix in file.path.suffixes}
    if first.startswith("["):
        is_stray_line = second.startswith("{") and not first.endswith(("[", ","))
        return not (is_stray_line and suffixes & {".jsonl", ".ndjson"})
    if second:
        is_indented = second.startswith((" ", "\t", '"')) and not first.endswith("}")
        return first.startswith("{") and (is_indented or first.endswith("["))
    # One long line of a .json file is a whole export, and may be longer than a line may.
    return ".json" in suffixes and len(first) > 30_000 and not file.is_log


def json_values(file: File) -> Iterator[Value | Fault]:
    return document(file) if is_document(file) else json_lines(file)


def begins_with(path: Path, pattern: str, within: int = 65_536) -> bool:
    """Whether a path is a JSON file with this pattern in its first bytes."""
    if not path.is_file() or is_database(path):
        return False
    return bool(re.search(pattern, File(path).head_text(within)))
