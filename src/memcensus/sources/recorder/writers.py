"""For whom each item was last written, at any instant."""

from bisect import bisect_right, insort
from collections import defaultdict
from datetime import datetime
from operator import itemgetter

from memcensus.readers import values
from memcensus.readers.jsonl import Fields

_TIME = itemgetter(0)


class Writers:
    def __init__(self) -> None:
        self._writes: dict[str, list[tuple[datetime, str | None]]] = defaultdict(list)
        # Spans in which a write may have been lost.
        self._lost: set[tuple[datetime, datetime]] = set()

    def add(self, at: datetime, line: Fields) -> None:
        user = line.get(values.identifier, "user")
        for item_id in line.require(values.identifiers, "ids"):
            insort(self._writes[item_id], (at, user), key=_TIME)

    def lose(self, first_at: datetime, last_at: datetime) -> None:
        self._lost.add((first_at, last_at))

    def last(self, item_id: str, before: datetime) -> str | None:
        writes = self._writes.get(item_id, [])
        if not (count := bisect_right(writes, before, key=_TIME)):
            return None
        at, user = writes[count - 1]
        return None if any(at <= last and first <= before for first, last in self._lost) else user
