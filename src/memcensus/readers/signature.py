"""A MinHash signature of a text's words, by which the models find near duplicates.

It is 64 hex digits: one bit of each of 128 minima, which estimate how alike two texts are, and then
four band keys, of which like texts share one. Texts with different numbers share none, since they
state different facts. An unchanged text keeps its archived signature, so this must not change.
"""

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import shake_128
from itertools import chain
from zlib import crc32

import numpy as np
import pyarrow as pa

from memcensus.core import arrays
from memcensus.readers.markdown import words

_MULTIPLIERS = np.frombuffer(shake_128(b"signature").digest(128 * 4), "<u4") | np.uint32(1)
# Writers restate "Likes tea" as "The user likes tea", and in a short text that would decide.
_FILLERS = {b"a", b"an", b"the", b"user"}
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_FEWEST_WORDS, _MOST_WORDS = 3, 2048
_AT_ONCE = 2000


def signatures(texts: Sequence[str]) -> list[str | None]:
    """None for a text that is too short to be nearly another."""
    found: list[str | None] = [None] * len(texts)
    distinct = {at: set(words.split(text)) - _FILLERS for at, text in enumerate(texts)}
    kept = {
        at: each if len(each) <= _MOST_WORDS else sorted(each, key=crc32)[:_MOST_WORDS]
        for at, each in distinct.items()
        if len(each) >= _FEWEST_WORDS
    }
    if not kept:
        return found
    numbers = words.numbered([*chain.from_iterable(kept.values())])
    starts = np.cumsum([0, *map(len, kept.values())])[:-1]
    minima = np.stack([np.minimum.reduceat(numbers * x, starts) for x in _MULTIPLIERS], axis=1)
    # From the second byte: a minimum's high bits are mostly zero, and its lowest is the word's own.
    bits = np.packbits(minima & 256 > 0, axis=1)
    salts = [crc32(texts[at].encode(errors="replace").translate(None, _NOT_DIGITS)) for at in kept]
    bands = minima[:, :16].copy().view("V16").T.tolist()
    keys = np.array([[*map(crc32, band, salts)] for band in bands], ">u4").T.copy()
    digits = np.hstack([bits, keys.view(np.uint8)]).tobytes().hex()
    for row, at in enumerate(kept):
        found[at] = digits[64 * row : 64 * row + 64]
    return found


class Signer:
    """`known` gives archived signatures in the order of their `key`, as `__call__` makes it."""

    def __init__(self, known: Callable[[], pa.Table | None] = lambda: None) -> None:
        self._known = cache(known)

    def __call__(self, rows: pa.Table) -> pa.Array:
        """For each row that has a `text_hash`."""
        is_wanted = arrays.mask(rows["text_hash"].is_valid())
        rows = arrays.select(rows.select(["text", "text_hash", "size"]), is_wanted)
        found = pa.nulls(len(rows), pa.string())
        if known := self._known():
            hashes = np.frombuffer(bytes.fromhex("".join(rows["text_hash"].to_pylist())), ">u8")
            # With the size, since a hash that a store declared may be that of an earlier text.
            keys = hashes[::4] ^ arrays.integers(rows["size"]).view(np.uint64)
            archived = known["key"].to_numpy()
            at = np.searchsorted(archived, keys).clip(max=len(known) - 1)
            found = (
                known["signature"].take(pa.array(at, mask=archived[at] != keys)).combine_chunks()
            )
        is_new = arrays.mask(found.is_null())
        texts = arrays.select(rows["text"], is_new)
        slices = (texts.slice(x, _AT_ONCE).to_pylist() for x in range(0, len(texts), _AT_ONCE))
        signed = pa.array(chain.from_iterable(map(signatures, slices)), pa.string())
        found = arrays.either(found.cast(pa.string()), arrays.spread(signed, is_new))
        return arrays.spread(found, is_wanted)
