"""A MinHash signature of a text's words, by which the models find near duplicates.

It is 64 hex digits: one bit of each of 128 minima, which estimate how alike two texts are, and then
four band keys, of which like texts share one. Texts with different numbers share none, since they
state different facts. Signatures are archived, so a change here rewrites every item's row once.
"""

from hashlib import shake_128
from struct import pack
from zlib import crc32

import numpy as np

from memcensus.readers.markdown import words

_MULTIPLIERS = np.frombuffer(shake_128(b"signature").digest(128 * 4), "<u4") | np.uint32(1)
_LAST_BIT = b"01" * 128
# Writers restate "Likes tea" as "The user likes tea", and in a short text that would decide.
_FILLERS = {b"a", b"an", b"the", b"user"}
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_FEWEST_WORDS, _MOST_WORDS = 3, 2048


def signature(text: str) -> str | None:
    """None for a text that is too short to be nearly another."""
    distinct = list(set(words.split(text)) - _FILLERS)
    if len(distinct) < _FEWEST_WORDS:
        return None
    numbers = words.numbered(distinct)
    if len(numbers) > _MOST_WORDS:
        numbers = np.sort(numbers)[:_MOST_WORDS]
    minima = np.minimum.reduce(numbers[:, None] * _MULTIPLIERS).tobytes()
    # From the second byte: a minimum's high bits are mostly zero, and its lowest is the word's own.
    bits = int(minima[1::4].translate(_LAST_BIT), 2).to_bytes(16)
    salt = crc32(text.encode(errors="replace").translate(None, _NOT_DIGITS))
    keys = [crc32(minima[at : at + 16], salt) for at in (0, 16, 32, 48)]
    return (bits + pack(">4I", *keys)).hex()
