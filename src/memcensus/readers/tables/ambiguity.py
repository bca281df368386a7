"""Values that read in more than one way."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Reading = TypeVar("Reading")


class Ambiguous(Exception):
    """It stops the run, where an unreadable value costs one row: any guess could be wrong for
    the whole table. The message completes a sentence that starts with the column's name."""


class Convention(Generic[Reading]):
    """A format that a whole table shares, such as day before month, inferred from its values."""

    def __init__(
        self,
        readings: Callable[[str], dict[str, Reading]],
        all_values: Callable[[], Iterable[str]],
    ) -> None:
        self._readings = readings
        self._all_values = all_values
        self._fitting: set[str] | None = None
        self._is_surveyed = False

    def fitting(self, readings: dict[str, Reading]) -> dict[str, Reading]:
        """Those readings that the table's other values allow. Asking reads the table once more."""
        if not self._is_surveyed:
            for text in self._all_values():
                if possible := set(self._readings(text)):
                    self._fitting = possible if self._fitting is None else self._fitting & possible
            self._is_surveyed = True
        allowed = readings.keys() if self._fitting is None else self._fitting
        return {name: each for name, each in readings.items() if name in allowed}
