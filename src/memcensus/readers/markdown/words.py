"""Text as numbered words, so that case, punctuation and line wrapping do not matter."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]
Hashes = NDArray[np.uint64]

_ASCII_BREAKS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_OTHER_BREAKS = re.compile(r"[^\x00-\x7f\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]")
# These scripts put no space between words, so each character stands for one.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_MIX = np.uint64(0x9E3779B97F4A7C15)


def split(text: str) -> list[bytes]:
    text = text.casefold()
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", _OTHER_BREAKS.sub(" ", text))
    return text.encode(errors="replace").translate(_ASCII_BREAKS).split()


def numbered(words: list[bytes]) -> Words:
    return np.fromiter(map(crc32, words), np.uint32, len(words))


def runs(words: Words, size: int) -> Hashes:
    """A hash for each run of `size` words. Its high bits are the well-mixed ones."""
    count = max(0, len(words) - size + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(size):
        hashes += words[offset : offset + count]
        hashes *= _MIX
    return hashes
