"""JSON Lines files, which may still be growing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from memcensus.archive.intake import Intake
from memcensus.readers.json_values import Fault, json_lines
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable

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


def leave_out(intake: Intake, table: str, fault: Fault) -> None:
    """Count a row that cannot be read. One that is still being written waits for the next run."""
    intake.expect(table, 1)
    if fault.is_open:
        intake.defer(table)
    else:
        intake.reject(table, fault.place, fault.reason)


def read_lines(path: Path, intake: Intake, table: str, take: Callable[[Record], None]) -> None:
    """Pass each record to `take`. A line that fails counts as one rejected row of `table`."""
    intake.expect(table, 0)
    for line in json_lines(File(path)):
        if isinstance(line, Fault):
            leave_out(intake, table, line)
            continue
        try:
            if not isinstance(line.value, dict):
                raise Unreadable("not a JSON object")
            take(Record(line.value))
        except Unreadable as error:
            leave_out(intake, table, Fault(line.place, str(error)))
