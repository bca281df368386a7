"""The part of a brief that is chosen by score: high-pain items, quotas and the merged list."""

import heapq
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from memcensus.config.policy import Main, Policy, Routing
from memcensus.errors import TooLarge
from memcensus.replay.corpus import SECOND, Corpus, Items, Numbers
from memcensus.replay.slate import fill, is_new

# How deep a pool is sorted at first. The rest is sorted only if a brief reads past this.
_DEPTH = 32
# How many items a partial corpus keeps of a pool that has no shortlist.
HELD_DEPTH = 500
# A shortlist that orders a pool's ties, and cuts nothing.
NO_CUT = sys.maxsize


class Ask(NamedTuple):
    agent: str | None
    scope: str | None
    size: int
    clock: float


def own_patterns(routing: Routing, ask: Ask) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The LIKE patterns of the request's agent, and of its scope."""

    def expand(patterns: list[str], role: str, name: str | None) -> tuple[str, ...]:
        literal = re.sub(r"[\\%_]", r"\\\g<0>", name or "")
        return tuple(each.replace(f"{{{role}}}", literal) for each in patterns if name)

    scope = None if ask.scope == routing.global_scope else ask.scope
    return (
        expand(routing.agent_patterns, "agent", ask.agent),
        expand(routing.scope_patterns, "scope", scope),
    )


def pool_patterns(routing: Routing, ask: Ask) -> list[tuple[str, ...]]:
    agent, scope = own_patterns(routing, ask)
    return [agent, scope] if agent else [scope]


def has_cut(main: Main) -> bool:
    return main.shortlist not in (None, NO_CUT)


@dataclass(frozen=True)
class _Members:
    """One pool's items in tie order, for as long as nothing is created."""

    items: Items
    # The ones that can be among the first _DEPTH at some time in the replayed span.
    leaders: Items


class _Ranking:
    def __init__(self, pools: "MainPools", members: _Members, clock: float, last: Numbers) -> None:
        self._pools, self._members, self._clock, self._last = pools, members, clock, last
        self._top = self._sorted(members.leaders, _DEPTH)

    def _sorted(self, items: Items, depth: int | None) -> list[tuple[float, int]]:
        scores = -self._pools.scores(items, self._clock, self._last)
        if depth and len(items) > 8 * depth:
            near = scores <= np.partition(scores, depth)[depth]
            items, scores = items[near], scores[near]
        order = scores.argsort(kind="stable")[:depth]
        return list(zip(scores[order].tolist(), items[order].tolist(), strict=True))

    def __iter__(self) -> Iterator[tuple[float, int]]:
        """(minus score, item), best first."""
        seen = len(self._top)
        yield from self._top
        depth = self._pools.known_depth
        if len(self._top) < len(self._members.items):
            self._top = self._sorted(self._members.items, depth)
        yield from self._top[seen:]
        if len(self._top) == depth:
            raise TooLarge


class MainPools:
    def __init__(
        self, corpus: Corpus, policy: Policy, span: tuple[float, float], tie_order: Items
    ) -> None:
        self._corpus, self._policy, self._span, self._ties = corpus, policy, span, tie_order
        self.proxy = corpus.proxy_scores(policy.main.proxy)
        self.scorer = corpus.scorer(policy.salience)
        self.known_depth = HELD_DEPTH if corpus.is_partial and not has_cut(policy.main) else None
        self.admits = self._is_distinct if policy.main.deduplicate else is_new
        self._candidates: dict[tuple[str, ...], tuple[Items, Numbers]] = {}
        self._members: dict[tuple[str, ...], tuple[int, _Members]] = {}
        self._patterns: dict[tuple[str | None, str | None], list[tuple[str, ...]]] = {}

    def scores(self, items: Items, clock: float, last_served: Numbers) -> Numbers:
        main = self._policy.main
        if not main.sort_by_salience:
            return self.proxy[items]
        scores = self.scorer.at(items, clock)
        if main.rotation_penalty:
            hours = np.minimum(last_served[items] - clock, 0) / (3600 * SECOND)
            scores -= main.rotation_penalty * np.exp2(hours / main.rotation_half_life_hours)
        return scores

    def choose(
        self, ask: Ask, last_served: Numbers, slots: int | None, ends: list[int] | None = None
    ) -> list[int]:
        """The picks that leave `slots` for coverage. None also turns off the high-pain rule.

        `ends` receives the number of picks after the high-pain items, and after each quota.
        """
        rankings = self._rankings(ask, last_served)
        pin_pain = self._policy.main.pin_pain
        protected = []
        if slots is not None and pin_pain is not None:
            baseline = self._phases(rankings, ask.size, ask.size, [])
            if high_pain := {item for item in baseline if self._corpus.pain[item] >= pin_pain}:
                merged = (item for item in self._merged(rankings) if item in high_pain)
                protected = fill([], merged, len(high_pain), is_new)
        return self._phases(rankings, ask.size, max(0, ask.size - (slots or 0)), protected, ends)

    def members(self, patterns: tuple[str, ...], clock: float) -> Items:
        return self._members_at(patterns, clock).items

    def merged(self, ask: Ask, last_served: Numbers) -> Iterator[int]:
        return self._merged(self._rankings(ask, last_served))

    def _phases(
        self,
        pools: list[_Ranking],
        size: int,
        target: int,
        taken: list[int],
        ends: list[int] | None = None,
    ) -> list[int]:
        ends = [] if ends is None else ends
        ends.append(len(taken))
        quotas = [size] if len(pools) == 1 else [(size + 1) // 2, size // 2]
        for pool, quota in zip(pools, quotas, strict=True) if self._policy.main.quotas else ():
            fill(taken, (item for _, item in pool), min(target, len(taken) + quota), self.admits)
            ends.append(len(taken))
        return fill(taken, self._merged(pools), target, self.admits)

    @staticmethod
    def _merged(rankings: list[_Ranking]) -> Iterator[int]:
        # heapq.merge is stable, so a tie goes to the earlier pool.
        for _, item in heapq.merge(*rankings, key=itemgetter(0)):
            yield item

    def _is_distinct(self, item: int, taken: Sequence[int]) -> bool:
        return item not in taken and not self._corpus.repeats_any(item, taken)

    def _rankings(self, ask: Ask, last_served: Numbers) -> list[_Ranking]:
        caller = ask.agent, ask.scope
        if caller not in self._patterns:
            self._patterns[caller] = pool_patterns(self._policy.routing, ask)
        return [
            _Ranking(self, self._members_at(patterns, ask.clock), ask.clock, last_served)
            for patterns in self._patterns[caller]
        ]

    def _members_at(self, patterns: tuple[str, ...], clock: float) -> _Members:
        if patterns not in self._candidates:
            self._candidates[patterns] = self._in_tie_order(patterns)
        items, creations = self._candidates[patterns]
        created = int(creations.searchsorted(clock, "right"))
        if patterns not in self._members or self._members[patterns][0] != created:
            items = items[self._corpus.created_at[items] <= clock][: self._policy.main.shortlist]
            self._members[patterns] = created, self._with_leaders(items)
        return self._members[patterns][1]

    def _in_tie_order(self, patterns: tuple[str, ...]) -> tuple[Items, Numbers]:
        """The items that can be in the pool at some time, and when the newer ones are created."""
        corpus, cut = self._corpus, self._policy.main.shortlist
        items = corpus.matching(patterns)
        keys = [-corpus.updated_at[items], -self.proxy[items]] if cut else []
        items = items[np.lexsort([self._ties[items], *keys])]
        is_newer = corpus.created_at[items] > self._span[0]
        if cut:
            items = items[: int(np.cumsum(~is_newer).searchsorted(cut)) + 1]
        creations = corpus.created_at[items]
        return items, np.sort(creations[creations > self._span[0]])

    def _with_leaders(self, items: Items) -> _Members:
        """Scores only decay, so those at the span's two ends bound every score in between."""
        main = self._policy.main
        is_bounded = main.sort_by_salience and not main.rotation_penalty and self.scorer.only_fades
        if len(items) <= _DEPTH or not is_bounded:
            return _Members(items, items)
        highest, lowest = (self.scorer.at(items, end) for end in self._span)
        cutoff = float(np.partition(lowest, -_DEPTH)[-_DEPTH])
        # Of the items with a constant score, only the first _DEPTH can ever lead.
        is_fixed = highest == lowest
        fixed = np.flatnonzero(is_fixed)
        can_lead = ~is_fixed & (highest >= cutoff)
        can_lead[fixed[np.argsort(-highest[fixed], kind="stable")[:_DEPTH]]] = True
        return _Members(items, items[can_lead])
