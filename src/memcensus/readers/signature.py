"""A MinHash signature of a text's words, by which the models find near duplicates.

It is 64 hex digits: one bit of each of 128 minima, which estimate how alike two texts are, and then
four band keys, of which like texts share one. Signatures are archived, so this must not change.
"""

from hashlib import shake_128
from zlib import crc32

import numpy as np

from memcensus.readers.markdown import words
from memcensus.readers.markdown.duplicates import FEWEST_WORDS

_MULTIPLIERS = np.frombuffer(shake_128(b"signature").digest(128 * 4), "<u4") | np.uint32(1)
# A minimum's high bits are mostly zero, and its lowest are the word's own.
_BIT = np.uint32(1 << 12)
_BANDS = [slice(start, start + 16) for start in range(0, 64, 16)]
_MOST_WORDS = 2048


def signature(text: str) -> str | None:
    """None for a text that is too short to be nearly another."""
    distinct = list(set(words.split(text)))
    if len(distinct) < FEWEST_WORDS:
        return None
    numbers = words.numbered(distinct)
    if len(numbers) > _MOST_WORDS:
        numbers = np.sort(numbers)[:_MOST_WORDS]
    minima = np.minimum.reduce(numbers[:, None] * _MULTIPLIERS)
    packed = minima.tobytes()
    keys = b"".join([crc32(packed[band]).to_bytes(4) for band in _BANDS])
    return (np.packbits(minima & _BIT != 0).tobytes() + keys).hex()
