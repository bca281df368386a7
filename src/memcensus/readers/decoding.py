"""Bytes to text. The encoding is the one that the source names, or else chardet's answer."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain, islice

import chardet

UTF_8 = "utf-8"
# The error handler for decoding. Like surrogateescape, but for UTF-16 and UTF-32 too.
ESCAPE = "memcensus.escape"
UNDECODED = re.compile("[\udc00-\udcff]")
# Given more code pages, chardet takes a Windows-1252 file with few accents for Thai or Russian.
_CANDIDATES = "utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()  # noqa: SIM905
_FROM_NOT_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*[\r\n]?")
_HIGH_BYTES = bytes(range(128, 256))
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# In UTF-16 and UTF-32, a line of ASCII would have NUL bytes.
_NARROW_LINE = re.compile(rb"[\t\r -~]{4,}\n[^\0]")
_SAMPLED_LINES = 100
_SAMPLED_BLOCKS = 16


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + x) for x in error.object[error.start : error.end]), error.end


codecs.register_error(ESCAPE, _escape)


def _telling_line(blocks: Iterable[bytes], may_be_cut: bool) -> bytes:
    """The first line that is not ASCII, from its first such byte.

    One stray byte rules UTF-8 out for chardet, so such lines are skipped unless they are most.
    """
    data = b"".join(islice((x for x in blocks if not x.isascii()), _SAMPLED_BLOCKS))
    found = _FROM_NOT_ASCII.finditer(data.rstrip(_HIGH_BYTES) if may_be_cut else data)
    lines = [each[0] for each in islice(found, _SAMPLED_LINES)]
    sound = [line for line in lines if not UNDECODED.search(line.decode(errors=ESCAPE))]
    return b"".join((sound if 2 * len(sound) >= len(lines) else lines)[:1])


def detect(blocks: Iterable[bytes], *, may_be_cut: bool = False) -> str:
    """The encoding of a file. One that `may_be_cut` can end in the middle of a character."""
    blocks = iter(blocks)
    start = next(blocks, b"")
    if _NARROW_LINE.match(start) and b"\0\n\0" not in start:
        start = start.replace(b"\0", b"")  # in a small file, one stray NUL looks like UTF-16
    first = _FROM_NOT_ASCII.search(start)
    if start.startswith(_MARKS) or b"\0" in start:
        # UTF-16 and UTF-32 can be taken apart only at every fourth byte.
        sample = start[: first.end() + -first.end() % 4] if first else start
    else:
        sample = start[: first.start()] if first else start
        sample += _telling_line(chain([start], blocks), may_be_cut)
    if sample.isascii() and b"\0" not in sample:  # spares a store of many small files the call
        return UTF_8
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_CANDIDATES)
    return found["encoding"] or UTF_8


def decode(data: bytes, encoding: str | None = None) -> str:
    """Never fails: `UNDECODED` finds the bytes that do not decode."""
    return data.decode(encoding or detect([data]), ESCAPE).removeprefix("\ufeff")


def guess(used: str, configured: str | None) -> str | None:
    """For the ledger: the encoding that was used, unless it is configured or is UTF-8."""
    return None if configured or used.lower().startswith(UTF_8) else used


def failure(encoding: str) -> str:
    """Why a row that does not decode is rejected."""
    return f"is not {encoding.replace('utf', 'UTF')}; set encoding on the source"
