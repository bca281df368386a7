"""Which draws (designations under other seeds) change a state's brief, all in one pass.

A set of draws is a bitmask. The walk through the sub-pools splits that set only where the
draws disagree about the next item, and drops a part once its brief is known to have changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memcensus.replay.slate import Outcome, Slate, SubPool


@dataclass(frozen=True)
class Draws:
    seeds: list[str]
    # For each candidate: the draws that designate it, by the severity that they give it.
    masks: dict[int, dict[float, int]]

    @property
    def all(self) -> int:
        return (1 << len(self.seeds)) - 1

    def tally(self, masks: list[int]) -> NDArray[np.int64]:
        """How many of the masks have each draw's bit."""
        width = (len(self.seeds) + 7) // 8
        total = np.zeros(8 * width, dtype=np.int64)
        for mask in filter(None, masks):
            packed = np.frombuffer(mask.to_bytes(width, "little"), dtype=np.uint8)
            total += np.unpackbits(packed, bitorder="little")
        return total[: len(self.seeds)]


class _Entries:
    """A sub-pool's order in all draws at once: (item, the draws in which it has this position)."""

    def __init__(self, pool: SubPool, draws: Draws, per_severity: float) -> None:
        self._known: list[tuple[int, int]] = []
        self._rest = self._by_stratum(pool, draws, per_severity)

    @staticmethod
    def _by_stratum(
        pool: SubPool, draws: Draws, per_severity: float
    ) -> Iterator[list[tuple[int, int]]]:
        every = draws.all
        for stratum in pool.strata():
            entries = []
            for at in stratum:
                item, score, plain = pool.items[at], pool.scores[at], every
                for severity, mask in draws.masks.get(item, {}).items():
                    entries.append(
                        (-(score + per_severity * severity), pool.arrivals[at], item, mask)
                    )
                    plain &= ~mask
                entries.append((-score, pool.arrivals[at], item, plain))
            yield [entry[2:] for entry in sorted(entries)]

    def get(self, position: int) -> tuple[int, int] | None:
        if position == len(self._known):
            self._known += next(self._rest, [])
        return self._known[position] if position < len(self._known) else None


def moved(slate: Slate, control: Outcome, draws: Draws, per_severity: float) -> int:
    """The draws whose served set differs from the control's."""
    served, full = set(control.served), len(slate.head) + slate.room
    pools = [_Entries(pool, draws, per_severity) for pool in slate.pools]
    result = 0
    # Draws, what they have taken, and the sub-pools in the order of their turns, with positions.
    branches = [(draws.all, slate.head, tuple((pool, 0) for pool in pools))]
    while branches:
        mask, taken, turns = branches.pop()
        if len(taken) == full or not turns:
            if set(slate.filled(taken)) != served:
                result |= mask
            continue
        (pool, position), others = turns[0], turns[1:]
        while mask and (entry := pool.get(position)):
            item, present = entry
            position += 1
            if here := mask & present:
                mask ^= here
                if not slate.admits(item, taken):
                    branches.append((here, taken, (*others, (pool, position))))
                elif item in served:
                    branches.append((here, [*taken, item], (*others, (pool, position))))
                else:
                    result |= here
        if mask:  # the sub-pool has run out
            branches.append((mask, taken, others))
    return result
