"""Which items get the bonus: under the configured seed, and under each of the other seeds."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from memcensus.config.replay import Replay
from memcensus.readers.replay_files import Candidate
from memcensus.replay.draws import Draws

SAMPLED_SEVERITY = 0.5


def designate(candidates: Iterable[Candidate], seed: str) -> list[Candidate]:
    """In each group, the candidate with the smallest SHA-256 of `seed|id`."""
    groups = defaultdict(list)
    for each in candidates:
        groups[each.group].append(each)
    return [
        min(members, key=lambda each: hashlib.sha256(f"{seed}|{each.item_id}".encode()).digest())
        for members in groups.values()
    ]


def _from_candidates(
    candidates: list[Candidate], items: Mapping[str, int], seed: str
) -> dict[int, float]:
    # An item that two groups designate gets the larger bonus.
    chosen = sorted(designate(candidates, seed), key=lambda each: each.severity)
    return {items[each.item_id]: each.severity for each in chosen if each.item_id in items}


def _from_pool(pool: list[int], share: float, seed: str) -> dict[int, float]:
    # RandomState, because its stream is the same in every numpy release.
    rng = np.random.RandomState(list(hashlib.sha256(seed.encode()).digest()))
    places = rng.permutation(len(pool))[: math.ceil(share * len(pool))]
    return dict.fromkeys((pool[at] for at in places.tolist()), SAMPLED_SEVERITY)


def designations(
    settings: Replay, candidates: list[Candidate] | None, items: Mapping[str, int], pool: list[int]
) -> tuple[dict[int, float], Draws]:
    """Severities by item under the configured seed, and the other draws."""

    def draw(seed: str) -> dict[int, float]:
        if candidates is None:
            return _from_pool(pool, settings.sample_share, seed)
        return _from_candidates(candidates, items, seed)

    more = range(len(settings.other_seeds), settings.draws)
    seeds = settings.other_seeds + [
        hashlib.sha256(f"{settings.seed}|draw|{number}".encode()).hexdigest() for number in more
    ]
    masks: dict[int, dict[float, int]] = defaultdict(lambda: defaultdict(int))
    for number, seed in enumerate(seeds):
        bit = 1 << number
        for item, severity in draw(seed).items():
            masks[item][severity] |= bit
    return draw(settings.seed), Draws(seeds, dict(masks))
