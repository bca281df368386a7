"""How far a live item is from the part of each caller's brief that is chosen by score."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC

import numpy as np
import pyarrow as pa

from memcensus.config.replay import Replay
from memcensus.errors import TooLarge
from memcensus.replay import contenders
from memcensus.replay.corpus import NEVER, SECOND, Corpus, Items, Numbers
from memcensus.replay.main_pools import Ask, MainPools, has_cut, own_patterns, pool_patterns
from memcensus.replay.snapshots import Snapshots
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.tools.explain.score import matches
from memcensus.warehouse import models
from memcensus.warehouse.published import Row

_MOST_CALLERS = 20
Patterns = tuple[str, ...]


def cut(audit: Audit, item: Row, settings: Replay) -> Row:
    for section in (audit.basis("salience", "corpus"), audit.fidelity):
        if not is_known(section):
            return lacking(section["reason"])
    if reason := models.why_not_copied(audit.db, models.OF_SCORE):
        return lacking(reason)
    clock = audit.as_of.replace(tzinfo=UTC).timestamp() * SECOND
    asks = [
        Ask(each["agent"], each["scope"], each["usual_size"], clock)
        for each in audit.callers
        if each["organic_requests"] and each["usual_size"]
    ]
    if not asks:
        return lacking(f"The week has no organic {audit.words['brief']} to compose again.")
    if item["created_at"] and item["created_at"] > audit.as_of:
        return lacking("It was created after as-of.")

    def is_foreign(ask: Ask) -> bool:
        own = sum(own_patterns(audit.policy.routing, ask), ())
        return not (own and matches(item["path"], own))

    checked = sorted(asks, key=is_foreign)[:_MOST_CALLERS]
    try:
        ranker = _ItemRanker(audit, item, checked, settings.max_items)
        places = [place for ask in checked for place in ranker.places(ask)]
    except TooLarge:
        return lacking(settings.too_large(f"Composing {audit.words['briefs']}"))
    return audit.fidelity | {"callers": len(asks), "callers_checked": len(checked), "pools": places}


class _ItemRanker:
    """Composes briefs at as-of from the item and the contenders, and ranks it in each pool."""

    def __init__(self, audit: Audit, item: Row, asks: list[Ask], most: int) -> None:
        self._policy, self._clock = policy, clock = audit.policy, asks[0].clock
        db, snapshot_id, item_id = audit.db, audit.run["snapshot_id"], item["item_id"]
        snapshots = Snapshots(db)
        own_id = pa.table({"item_id": [item_id]})
        snapshots.number(own_id)
        alone = Corpus(snapshots.numbered(snapshot_id))
        self._own_keys = [float(key[0]) for key in self._keys(alone)]
        every = {patterns for ask in asks for patterns in pool_patterns(policy.routing, ask)}
        self._own_pools = {patterns for patterns in every if len(alone.matching(patterns))}
        self._counts: dict[Patterns, Counter[str]] = defaultdict(Counter)

        main_only = policy.changed({"coverage": {"slots": 0}})
        with snapshots.batches(snapshot_id) as batches:
            held = contenders.sift(batches, [main_only], asks, (clock, clock), most, self._count)
        snapshots.number(pa.concat_tables([held, own_id]))
        rows = audit.rows("""
            select item_id, epoch_us(last_brief_at)::double as last_served
            from replay_ids left join item_exposure using (item_id) order by item""")
        self._ids = [row["item_id"] for row in rows]
        self._item = self._ids.index(item_id)
        self._last_served = np.array([row["last_served"] or NEVER for row in rows])
        self._corpus = Corpus(snapshots.numbered(snapshot_id), is_partial=True)
        self._main = MainPools(self._corpus, policy, (clock, clock), self._corpus.id_order)

    def _keys(self, corpus: Corpus) -> list[Numbers]:
        scores = proxy = corpus.proxy_scores(self._policy.main.proxy)
        if self._policy.main.sort_by_salience:
            scores = corpus.scorer(self._policy.salience).at(corpus.id_order, self._clock)
        return [scores, proxy, corpus.updated_at]

    def _count(self, corpus: Corpus) -> None:
        (scores, proxy, updated), own = self._keys(corpus), self._own_keys
        is_listed_before = (proxy > own[1]) | ((proxy == own[1]) & (updated > own[2]))
        for patterns in self._own_pools:
            items = corpus.matching(patterns)
            items = items[corpus.created_at[items] <= self._clock]
            self._counts[patterns].update(
                items=len(items),
                higher=int((scores[items] > own[0]).sum()),
                listed_before=int(is_listed_before[items].sum()),
            )

    def _score(self, item: int) -> float:
        return float(self._main.scores(np.array([item]), self._clock, self._last_served)[0])

    def places(self, ask: Ask) -> Iterator[Row]:
        """A row for each of the caller's pools that holds the item, or one to say none does."""
        ends: list[int] = []
        picks = self._main.choose(ask, self._last_served, self._policy.coverage.slots or None, ends)
        pools = pool_patterns(self._policy.routing, ask)
        caller = {"agent": ask.agent, "scope": ask.scope, "brief_size": ask.size}
        if self._own_pools.isdisjoint(pools):
            yield caller | {"pool": None, "status": "in_no_pool"}
        for at, patterns in enumerate(pools):
            if patterns not in self._own_pools:
                continue
            # It could take a place of this pool's quota, or one of those left to all pools.
            quota = picks[ends[at] : ends[at + 1]] if len(ends) > 1 else []
            open_places = quota + picks[ends[-1] :]
            members = self._main.members(patterns, self._clock)
            high_pain = [pick for pick in picks[: ends[0]] if pick in members]
            last = min(open_places or high_pain, key=self._score, default=None)
            counts, main = self._counts[patterns], self._policy.main
            yield caller | {
                "pool": "corpus" if not patterns else "agent" if at < len(pools) - 1 else "scope",
                "items": counts["items"],
                "rank": counts["higher"] + 1,
                "shortlist": main.shortlist,
                "shortlist_rank": counts["listed_before"] + 1 if has_cut(main) else None,
                "last_item_id": None if last is None else self._ids[last],
                "is_held_by_pins": bool(high_pain and not open_places),
                "last_score": None if last is None else self._score(last),
                "gap": None if last is None else self._score(last) - self._score(self._item),
                **self._status(members, picks, last),
            }

    def _status(self, members: Items, picks: list[int], last: int | None) -> Row:
        item = self._item
        if item in picks:
            return {"status": "in_brief"}
        if last is None:
            return {"status": "no_room"}
        if self._score(item) < self._score(last):
            return {"status": "below_cut"}
        if item not in members:
            return {"status": "outside_shortlist"}
        for other in picks if self._policy.main.deduplicate else ():
            if self._corpus.repeats_any(item, [other]):
                return {"status": "duplicate", "duplicate_of": self._ids[other]}
        return {"status": "loses_tie" if self._score(item) == self._score(last) else "no_room"}
