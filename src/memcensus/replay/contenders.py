"""Finding the items of a large corpus that can enter a brief, so that only they are loaded.

A pool's top items are among the top items of its parts, so a snapshot is filtered in batches.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from memcensus.config.policy import Policy
from memcensus.errors import TooLarge
from memcensus.replay.composer import ever_eligible, sub_pool_rules
from memcensus.replay.corpus import Corpus, Items, Numbers
from memcensus.replay.main_pools import HELD_DEPTH, Ask, has_cut, pool_patterns

Span = tuple[float, float]


def sift(
    batches: Iterable[pa.RecordBatch],
    policies: Sequence[Policy],
    callers: Sequence[Ask],
    span: Span,
    most: int,
    watch: Callable[[Corpus], None] | None = None,
) -> pa.Table:
    """The ids that any of the policies could serve to these callers within the span.

    `watch` is called with each batch, and so sees every item once.
    """

    def sifted(rows: pa.Table, is_new: bool = False) -> pa.Table:
        rows = rows.sort_by([("number", "ascending"), ("item_id", "ascending")])
        corpus = Corpus(rows)
        if watch and is_new:
            watch(corpus)
        kept = rows.filter(can_enter(corpus, policies, callers, span))
        if len(kept) > most:
            raise TooLarge
        return kept

    parts = []
    for batch in batches:
        parts.append(sifted(pa.Table.from_batches([batch]), is_new=True))
        if sum(map(len, parts)) > 1.5 * most:
            parts = [sifted(pa.concat_tables(parts))]
    if not parts:
        return pa.table({"item_id": pa.array([], pa.string())})
    return sifted(pa.concat_tables(parts)).select(["item_id"])


def can_enter(
    corpus: Corpus, policies: Sequence[Policy], callers: Sequence[Ask], span: Span
) -> NDArray[np.bool_]:
    found = np.zeros(corpus.size, dtype=bool)
    # Most policies differ in one key, and so share most of their pools.
    pools, sub_pools = {}, {}
    for policy in policies:
        main = policy.main
        order = main.shortlist, main.sort_by_salience, main.rotation_penalty, repr(policy.salience)
        for ask in callers:
            for patterns in pool_patterns(policy.routing, ask):
                pools[patterns, main.proxy, main.shortlist if has_cut(main) else order] = policy
            for rule in sub_pool_rules(policy, ask) if policy.coverage.slots else ():
                sub_pools[rule, repr(policy.floor)] = policy
    for (rule, _), policy in sub_pools.items():
        found[ever_eligible(corpus, policy.floor, *rule, span[0])] = True
    for (patterns, *_), policy in pools.items():
        items = corpus.matching(patterns)
        is_newer = corpus.created_at[items] > span[0]
        found[items[is_newer & (corpus.created_at[items] <= span[1])]] = True
        found[_main_pool(corpus, policy, items[~is_newer], span)] = True
    return found


def _main_pool(corpus: Corpus, policy: Policy, items: Items, span: Span) -> Items:
    main = policy.main
    cut_keys = [corpus.proxy_scores(main.proxy), corpus.updated_at] if main.shortlist else []
    if main.shortlist and has_cut(main):
        return _best(items, [key[items] for key in cut_keys], main.shortlist)
    scorer = corpus.scorer(policy.salience)
    if len(items) <= HELD_DEPTH or (main.sort_by_salience and not scorer.only_fades):
        return items
    if main.sort_by_salience:
        # Scores only decay, so those at the span's two ends bound every score in between.
        highest, lowest = (scorer.at(items, end) for end in span)
        lowest = lowest - main.rotation_penalty
    else:
        highest = lowest = corpus.proxy_scores(main.proxy)[items]
    can_lead = highest >= np.partition(lowest, -HELD_DEPTH)[-HELD_DEPTH]
    is_fixed = can_lead & (highest == lowest)
    keys = [highest[is_fixed], *(key[items[is_fixed]] for key in cut_keys)]
    return np.concatenate([items[can_lead & ~is_fixed], _best(items[is_fixed], keys, HELD_DEPTH)])


def _best(items: Items, keys: list[Numbers], count: int) -> Items:
    """The top `count` by keys descending, for a last tie-break by id in either direction."""
    if len(items) <= count:
        return items
    if not keys:
        return np.union1d(items[:count], items[-count:])
    cutoff = np.partition(keys[0], -count)[-count]
    above, tied = items[keys[0] > cutoff], keys[0] == cutoff
    rest = _best(items[tied], [key[tied] for key in keys[1:]], count - len(above))
    return np.concatenate([above, rest])
