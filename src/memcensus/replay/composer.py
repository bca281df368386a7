"""Composing a brief from a corpus, a policy, and when each item was last served."""

from functools import partial

import numpy as np

from memcensus.config.policy import Floor, Policy
from memcensus.replay.corpus import DAY, Corpus, Items, Numbers
from memcensus.replay.main_pools import Ask, MainPools, own_patterns
from memcensus.replay.slate import Slate, SubPool

_SHALLOW = 8


def sub_pool_rules(policy: Policy, ask: Ask) -> list[tuple[tuple[str, ...], float]]:
    """The patterns and the window in days of each coverage sub-pool, the local one first."""
    coverage = policy.coverage
    agent, scope = own_patterns(policy.routing, ask)
    rules = [(scope + agent, coverage.local_window_days)]
    if coverage.global_patterns:
        rules.append((tuple(coverage.global_patterns), coverage.global_window_days))
    return rules


def ever_eligible(
    corpus: Corpus, floor: Floor, patterns: tuple[str, ...], window_days: float, since: float
) -> Items:
    items = corpus.matching(patterns)
    items = items[corpus.dated_at[items] >= since - window_days * DAY]
    passes = np.nan_to_num(corpus.importance[items]) >= floor.importance
    passes |= np.nan_to_num(corpus.pain[items]) >= floor.pain
    return items[passes]


class _Eligible:
    """A sub-pool's items at any clock. They are filtered again only when the set changes."""

    def __init__(self, corpus: Corpus, items: Items, window: float) -> None:
        self._all, self._window = items, window
        self._dated, self._created = corpus.dated_at[items], corpus.created_at[items]
        self._dates, self._creations = np.sort(self._dated), np.sort(self._created)
        self._changes, self._items = (0, len(items)), items

    def at(self, clock: float) -> Items:
        oldest = clock - self._window
        aged, new = self._dates.searchsorted(oldest), self._creations.searchsorted(clock, "right")
        if (changes := (int(aged), int(new))) != self._changes:
            self._changes = changes
            self._items = self._all[(self._dated >= oldest) & (self._created <= clock)]
        return self._items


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
        self._ties = corpus.id_order if tie_order is None else tie_order
        self.main = MainPools(corpus, policy, span, self._ties)
        self._by_caller: dict[tuple[str | None, str | None], list[_Eligible]] = {}
        self._by_rule: dict[tuple[tuple[str, ...], float], _Eligible] = {}

    def head(self, ask: Ask, last_served: Numbers) -> list[int]:
        return self.main.choose(ask, last_served, self.policy.coverage.slots or None)

    def slate(
        self,
        ask: Ask,
        last_served: Numbers,
        head: list[int] | None = None,
        grain: float = 0,
        depth: int | None = None,
    ) -> Slate:
        """`head` is the main picks, if already known. `grain` truncates the last-served times.

        With `depth`, a sub-pool has only that many of its first entries.
        """
        slots = self.policy.coverage.slots
        pools = [
            self._sub_pool(items, ask.clock, last_served, grain, depth)
            for eligible in (self._sub_pools_of(ask) if slots else [])
            if len(items := eligible.at(ask.clock))
        ]
        head = self.head(ask, last_served) if head is None else head
        backfill = partial(self.main.merged, ask, last_served)
        return Slate(head, pools, slots, ask.size, backfill, self.main.admits)

    def served(self, ask: Ask, last_served: Numbers, head: list[int] | None = None) -> list[int]:
        """The brief with no bonus, which seldom reads far into a sub-pool."""
        outcome = self.slate(ask, last_served, head, depth=_SHALLOW).serve()
        if any(len(read) == _SHALLOW for read in outcome.read):
            outcome = self.slate(ask, last_served, head).serve()
        return outcome.served

    def in_final_order(self, served: list[int], ask: Ask) -> list[int]:
        scores = self.main.scorer.at(np.array(served, dtype=np.intp), ask.clock)
        return [served[at] for at in np.argsort(-scores, kind="stable")]

    def _sub_pools_of(self, ask: Ask) -> list[_Eligible]:
        caller = ask.agent, ask.scope
        if caller not in self._by_caller:
            self._by_caller[caller] = [
                self._eligible(*rule) for rule in sub_pool_rules(self.policy, ask)
            ]
        return self._by_caller[caller]

    def _eligible(self, patterns: tuple[str, ...], window_days: float) -> _Eligible:
        rule, corpus = (patterns, window_days), self.corpus
        # Callers share the global sub-pool.
        if rule not in self._by_rule:
            items = ever_eligible(corpus, self.policy.floor, *rule, self._span[0])
            items = items[np.lexsort([self._ties[items], -self.main.proxy[items]])]
            self._by_rule[rule] = _Eligible(corpus, items, window_days * DAY)
        return self._by_rule[rule]

    def _sub_pool(
        self, items: Items, clock: float, last_served: Numbers, grain: float, depth: int | None
    ) -> SubPool:
        cut = self.policy.coverage.shortlist
        keys = last_served[items]
        if grain:
            keys = np.floor(keys / grain) * grain
        needed = min(cut, depth or cut)
        if len(items) > needed:
            # The first rows of a stable sort, without sorting. All items that tie with the last
            # are kept, up to the shortlist's size, since scores will order them.
            edge = np.partition(keys, needed - 1)[needed - 1]
            kept = keys < edge
            kept[(keys == edge).nonzero()[0][: cut - np.count_nonzero(kept)]] = True
            items, keys = items[kept], keys[kept]
        scores = self.main.scorer.at(items, clock)
        order = np.lexsort([-scores, keys])[:depth]
        return SubPool(
            items[order].tolist(), keys[order].tolist(), scores[order].tolist(), order.tolist()
        )
