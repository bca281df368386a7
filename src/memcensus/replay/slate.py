"""One request just before its last slots are filled, in order of key and then score.

A bonus affects only this part, whether the lists come from the composer or from a ranker.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

Bonus = Mapping[int, float]
Admits = Callable[[int, Sequence[int]], bool]


def is_new(item: int, taken: Sequence[int]) -> bool:
    return item not in taken


@dataclass(frozen=True, slots=True)
class SubPool:
    """Candidates by key ascending, then score descending, then arrival."""

    items: list[int]
    keys: list[float]
    scores: list[float]
    arrivals: list[int]

    def strata(self) -> Iterator[range]:
        """The strata: runs of positions that share a key, within which scores decide."""
        start = 0
        while start < len(self.keys):
            end = bisect_right(self.keys, self.keys[start], start)
            yield range(start, end)
            start = end

    def stratum_of(self, position: int) -> range:
        return next(stratum for stratum in self.strata() if position in stratum)

    def order(self, severities: Bonus, per_severity: float) -> Iterator[int]:
        """Positions under a bonus. Strata are sorted only as they are reached."""
        items, scores, arrivals = self.items, self.scores, self.arrivals
        for stratum in self.strata():
            if len(stratum) == 1 or severities.keys().isdisjoint(
                items[stratum.start : stratum.stop]
            ):
                yield from stratum
            else:
                yield from sorted(
                    stratum,
                    key=lambda at: (
                        -(scores[at] + per_severity * severities.get(items[at], 0)),
                        arrivals[at],
                    ),
                )


@dataclass(frozen=True, slots=True)
class Outcome:
    served: list[int]
    picks: list[int]
    # The positions that were read in each sub-pool, rejected ones included.
    read: list[list[int]]


@dataclass(frozen=True, slots=True)
class Slate:
    # What was chosen before the sub-pools' turn, and what fills any room left after it.
    head: list[int]
    pools: list[SubPool]
    slots: int
    size: int
    backfill: Callable[[], Iterable[int]] = tuple
    admits: Admits = is_new

    @property
    def room(self) -> int:
        return max(0, min(self.slots, self.size - len(self.head)))

    def serve(self, severities: Bonus | None = None, per_severity: float = 0) -> Outcome:
        """Take from the sub-pools in turn, each in its order under the bonus."""
        orders = [
            pool.order(severities, per_severity) if severities else range(len(pool.items))
            for pool in self.pools
        ]
        taken, full = list(self.head), len(self.head) + self.room
        read: list[list[int]] = [[] for _ in self.pools]
        for turn in zip_longest(*orders) if self.room else ():
            for pool, seen, position in zip(self.pools, read, turn, strict=True):
                if position is not None and len(taken) < full:
                    seen.append(position)
                    if self.admits(pool.items[position], taken):
                        taken.append(pool.items[position])
            if len(taken) == full:
                break
        return Outcome(self.filled(taken), taken[len(self.head) :], read)

    def filled(self, taken: list[int]) -> list[int]:
        if len(taken) >= self.size:
            return taken
        return fill(list(taken), self.backfill(), self.size, self.admits)


def fill(taken: list[int], items: Iterable[int], size: int, admits: Admits) -> list[int]:
    """Add admissible items until there are `size`."""
    if len(taken) < size:
        for item in items:
            if admits(item, taken):
                taken.append(item)
                if len(taken) == size:
                    break
    return taken
