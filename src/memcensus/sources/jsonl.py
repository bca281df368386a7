"""JSON Lines files, which may still be growing."""

import codecs
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from memcensus.archive.intake import Intake
from memcensus.errors import InputError
from memcensus.sources.values import Unreadable

MAX_LINE_CHARACTERS = 16_000_000
Value = TypeVar("Value")


class Record:
    """One line's object. Each getter takes a field's usual names, the preferred one first."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = {name.strip().lower(): value for name, value in fields.items()}

    def has(self, *names: str) -> bool:
        return any(name in self._fields for name in names)

    def require(self, read: Callable[[object], Value], *names: str) -> Value:
        name = next((name for name in names if self._fields.get(name) is not None), names[0])
        try:
            return read(self._fields.get(name))
        except Unreadable as error:
            raise Unreadable(f"{name} {error}") from None

    def get(self, read: Callable[[object], Value], *names: str) -> Value | None:
        given = [name for name in names if self._fields.get(name) not in (None, "")]
        return self.require(read, *given) if given else None


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as raw:
            is_utf16 = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        encoding, errors = ("utf-16", "replace") if is_utf16 else ("utf-8", "surrogateescape")
        with path.open(encoding=encoding, errors=errors) as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS and not line.endswith("\n"):
                    limit = f"{MAX_LINE_CHARACTERS:,} characters"
                    raise InputError(f"{path} has a line of over {limit}; is it JSON Lines?")
                # Files joined end to end carry a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_lines(path: Path, intake: Intake, table: str, take: Callable[[Record], None]) -> None:
    """Pass each record to `take`. A line that fails counts as one rejected row of `table`."""
    intake.expect(table, 0)
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            intake.expect(table, 1)
            if line.startswith("{") and not line.endswith("\n"):
                intake.defer(table)
            else:
                intake.reject(table, f"line {number}", "not valid JSON")
            continue
        try:
            if not isinstance(fields, dict):
                raise Unreadable("not a JSON object")
            take(Record(fields))
        except Unreadable as error:
            intake.expect(table, 1)
            intake.reject(table, f"line {number}", str(error))
