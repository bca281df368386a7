"""Near-duplicate records, by MinHash. Only records that share a band are ever compared."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memcensus.readers.markdown import words
from memcensus.readers.markdown.words import Words

# Two records with a similarity of 0.75 share one of these bands 99.8% of the time.
BANDS, ROWS = 16, 4
# Each record meets this many neighbours in a band, so that a crowded band stays linear.
NEIGHBOURS = 3
FEWEST_WORDS = 4
_VERIFIED = 4
_SLACK = 0.2
_RANKS = BANDS * ROWS + 1
_SALTS = words.runs(np.arange(1, BANDS * ROWS + 3, dtype=np.uint32), 3) >> np.uint64(32)
_MULTIPLIERS = _SALTS.astype(np.uint32)[:, None] | np.uint32(1)


def _signature(body: Words) -> NDArray[np.uint32]:
    pairs = (words.runs(body, 2) >> np.uint64(32)).astype(np.uint32)
    return np.asarray((_MULTIPLIERS * pairs).min(axis=1))


def _similarity(one: Words, other: Words) -> float:
    left, right = (set(words.runs(body, 2).tolist()) for body in (one, other))
    return len(left & right) / len(left | right)


def near_duplicates(bodies: Sequence[Words], threshold: float) -> dict[int, tuple[int, float]]:
    """For each record that nearly repeats an earlier one: that one, and the Jaccard index."""
    numbers = [number for number, body in enumerate(bodies) if len(body) >= FEWEST_WORDS]
    if (count := len(numbers)) < 2:
        return {}
    signatures = np.stack([_signature(bodies[number]) for number in numbers])
    keys = words.runs(signatures.ravel(), ROWS)[::ROWS].reshape(-1, BANDS)
    met = []
    for band in range(BANDS):
        order = np.lexsort((keys[:, band - 1], keys[:, band]))
        for gap in range(1, NEIGHBOURS + 1):
            one, other = order[:-gap], order[gap:]
            shared = keys[one, band] == keys[other, band]
            one, other = one[shared], other[shared]
            misses = np.count_nonzero(signatures[one] != signatures[other], axis=1)
            packed = (np.maximum(one, other) * _RANKS + misses) * count + np.minimum(one, other)
            met.append(packed[misses <= (1 - threshold + _SLACK) * BANDS * ROWS])

    # In this order each record's likeliest twins come first, and only those are verified.
    pairs = np.sort(np.concatenate(met))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    laters = pairs // (count * _RANKS)
    pairs = pairs[np.arange(len(pairs)) - laters.searchsorted(laters) < _VERIFIED]
    found: dict[int, tuple[int, float]] = {}
    for pair in pairs.tolist():
        later, earlier = numbers[pair // (count * _RANKS)], numbers[pair % count]
        if later not in found:
            similarity = _similarity(bodies[later], bodies[earlier])
            if similarity >= threshold:
                found[later] = earlier, similarity
    return found
