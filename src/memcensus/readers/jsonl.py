"""Rows as named fields, and the ledger's count of those that are kept or left out."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from memcensus.archive.intake import Intake
from memcensus.readers.json_values import Fault, Place, Value, json_lines
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable

T = TypeVar("T")
_ENCLOSING: ContextVar[str] = ContextVar("enclosing_place", default="")


class Fields:
    """A JSON object or a database row. A getter takes a field's names, the preferred one first."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = {name.strip().lower(): value for name, value in fields.items()}

    def has(self, *names: str) -> bool:
        return not self._fields.keys().isdisjoint(names)

    def require(self, read: Callable[[object], T], *names: str) -> T:
        for name in names:
            if (value := self._fields.get(name)) is not None:
                break
        else:
            name = names[0]
        try:
            return read(value)
        except Unreadable as error:
            raise Unreadable(f"{name} {error}") from None

    def get(self, read: Callable[[object], T], *names: str) -> T | None:
        for name in names:
            if self._fields.get(name) not in (None, ""):
                return self.require(read, name)
        return None


def add_row(intake: Intake, table: str, **row: Any) -> None:
    """Count a row as read, and add it."""
    intake.expect(table, 1)
    intake.append(table, row)


def reject(intake: Intake, table: str, place: str, reason: str, *, row_kept: bool = False) -> None:
    text = place.text if isinstance(place, Place) else ""
    intake.reject(table, str(place), reason, row_kept=row_kept, text=text)


def leave_out(intake: Intake, table: str, fault: Fault) -> None:
    """Count a row that cannot be read. One that is still being written waits for the next run."""
    intake.expect(table, 1)
    if fault.is_open:
        intake.defer(table)
    else:
        reject(intake, table, fault.place, fault.reason)


@contextmanager
def rejecting(intake: Intake, table: str, place: str) -> Iterator[None]:
    """An unreadable value ends the block, and counts as one rejected row of `table`.

    In a nested block, a place such as "line 7, span 2" takes its text from "line 7".
    """
    outer = _ENCLOSING.get()
    if isinstance(outer, Place) and place.startswith(f"{outer},"):
        place = Place.of(place, outer.text + place.removeprefix(outer))
    _ENCLOSING.set(place)
    try:
        yield
    except Unreadable as error:
        leave_out(intake, table, Fault(place, str(error)))
    finally:
        _ENCLOSING.set(outer)


def objects(found: Iterable[Value | Fault], intake: Intake, table: str) -> Iterator[Value]:
    """The JSON objects. Anything else counts as a row of `table` that is left out."""
    for each in found:
        if isinstance(each, Fault):
            leave_out(intake, table, each)
        elif isinstance(each.value, dict):
            yield each
        else:
            leave_out(intake, table, Fault(each.place, "not a JSON object"))


def read_lines(
    path: Path,
    intake: Intake,
    table: str,
    take: Callable[[Fields], None],
    encoding: str | None = None,
) -> None:
    """Pass each line of a JSON Lines file to `take`, which may find it unreadable."""
    intake.expect(table, 0)
    for place, value in objects(json_lines(File(path, encoding, intake=intake)), intake, table):
        with rejecting(intake, table, place):
            take(Fields(value))
