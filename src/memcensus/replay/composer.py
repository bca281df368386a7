"""Composing a brief from a corpus, a policy, and when each item was last served."""

from functools import partial

import numpy as np

from memcensus.policy import Policy
from memcensus.replay.corpus import DAY, Corpus, Items, Numbers
from memcensus.replay.main_pools import Ask, MainPools, own_patterns
from memcensus.replay.slate import Slate, SubPool


class Composer:
    """For requests with clocks within `span`. `tie_order` replaces the id as last tie-break."""

    def __init__(
        self,
        corpus: Corpus,
        policy: Policy,
        span: tuple[float, float],
        tie_order: Items | None = None,
    ) -> None:
        self.corpus, self.policy, self._span = corpus, policy, span
        self._ties = np.arange(corpus.size) if tie_order is None else tie_order
        self.main = MainPools(corpus, policy, span, self._ties)
        self._eligible: dict[tuple[str | None, str | None], list[tuple[Items, float]]] = {}

    def head(self, ask: Ask, last_served: Numbers) -> list[int]:
        return self.main.choose(ask, last_served, self.policy.coverage.slots or None)

    def slate(
        self, ask: Ask, last_served: Numbers, head: list[int] | None = None, grain: float = 0
    ) -> Slate:
        """`head` saves choosing it again. `grain` truncates the times of last serving."""
        slots = self.policy.coverage.slots
        pools = [
            self._sub_pool(items, window, ask.clock, last_served, grain)
            for items, window in (self._sub_pools_of(ask) if slots else [])
        ]
        head = self.head(ask, last_served) if head is None else head
        backfill = partial(self.main.merged, ask, last_served)
        pools = [pool for pool in pools if pool.items]
        return Slate(head, pools, slots, ask.size, backfill, self.main.admits)

    def in_final_order(self, served: list[int], ask: Ask) -> list[int]:
        scores = self.main.scorer.at(np.array(served, dtype=np.intp), ask.clock)
        return [served[at] for at in np.argsort(-scores, kind="stable")]

    def _sub_pools_of(self, ask: Ask) -> list[tuple[Items, float]]:
        caller = ask.agent, ask.scope
        if caller not in self._eligible:
            coverage = self.policy.coverage
            agent, scope = own_patterns(self.policy.routing, ask)
            found = [self._ever_eligible(scope + agent, coverage.local_window_days)]
            if coverage.global_patterns:
                patterns = tuple(coverage.global_patterns)
                found.append(self._ever_eligible(patterns, coverage.global_window_days))
            self._eligible[caller] = [(items, window) for items, window in found if len(items)]
        return self._eligible[caller]

    def _ever_eligible(self, patterns: tuple[str, ...], window_days: float) -> tuple[Items, float]:
        corpus, floor = self.corpus, self.policy.floor
        items = corpus.matching(patterns)
        passes = np.nan_to_num(corpus.importance[items]) >= floor.importance
        passes |= np.nan_to_num(corpus.pain[items]) >= floor.pain
        items = items[passes & (corpus.dated_at[items] >= self._span[0] - window_days * DAY)]
        return items[np.lexsort([self._ties[items], -corpus.proxy[items]])], window_days * DAY

    def _sub_pool(
        self, items: Items, window: float, clock: float, last_served: Numbers, grain: float
    ) -> SubPool:
        corpus, cut = self.corpus, self.policy.coverage.shortlist
        items = items[
            (corpus.dated_at[items] >= clock - window) & (corpus.created_at[items] <= clock)
        ]
        keys = last_served[items]
        if grain:
            keys = np.floor(keys / grain) * grain
        if len(items) > cut:
            # The same as a stable sort's first rows, without the sort.
            edge = np.partition(keys, cut - 1)[cut - 1]
            kept = keys < edge
            kept[np.flatnonzero(keys == edge)[: cut - kept.sum()]] = True
            items, keys = items[kept], keys[kept]
        scores = self.main.scorer.at(items, clock)
        order = np.lexsort([-scores, keys])
        return SubPool(
            *(column.tolist() for column in (items[order], keys[order], scores[order], order))
        )
