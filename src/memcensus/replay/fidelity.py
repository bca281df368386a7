"""Which logged requests replay reproduces, and which of them the experiments may use."""

from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

# A shorter run of matches than this could be luck.
SHORTEST_STRETCH = 50


@dataclass(frozen=True)
class Attempt:
    request_id: str
    at: datetime
    agent: str | None
    is_probe: bool
    only_logged: list[str]
    only_replayed: list[str]
    is_in_order: bool | None = None

    @property
    def is_match(self) -> bool:
        return not self.only_logged and not self.only_replayed


def latest_stretch(matches: list[bool], most: int, threshold: float) -> range | None:
    """The last `most` requests if enough of them match, or else the latest run in which enough do.

    Counters and deletions cannot be rewound, so requests far from a snapshot miss more often.
    """
    sums = [0, *accumulate(matches)]

    def holds(start: int, end: int) -> bool:
        found = sums[end] - sums[start]
        return found > 0 and found / (end - start) >= threshold

    total = len(matches)
    if total and holds(max(0, total - most), total):
        return range(max(0, total - most), total)
    shortest = min(most, SHORTEST_STRETCH)
    for end in range(total, shortest - 1, -1):
        if matches[end - 1]:
            starts = range(max(0, end - most), end - shortest + 1)
            if holds(end - shortest, end):
                start = next((at for at in starts if matches[at] and holds(at, end)), starts[-1])
                return range(start, end)
    return None
