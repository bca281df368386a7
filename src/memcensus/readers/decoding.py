"""Bytes to text. The encoding is the one that the source names, or else chardet's answer."""

import codecs
import re
from collections.abc import Iterable
from functools import lru_cache

import chardet

UTF_8 = "utf-8"
# The error handler for decoding. Like surrogateescape, but for UTF-16 and UTF-32 too.
ESCAPE = "memcensus.escape"
UNDECODED = re.compile("[\udc00-\udcff]")
# Given more code pages, chardet takes a Windows-1252 file with few accents for Thai or Baltic.
_CANDIDATES = "utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()  # noqa: SIM905
_SAMPLE_BYTES = 200_000
# UTF-16 and UTF-32, whose ASCII cannot be left out of the sample.
_WIDE_START = re.compile(rb"\0*(\xff\xfe|\xfe\xff|[^\0]\0)")
_ASCII_RUN = re.compile(rb"[\0-\x7f]+")


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + x) for x in error.object[error.start : error.end]), error.end


codecs.register_error(ESCAPE, _escape)


def _sample(blocks: Iterable[bytes], *, may_be_cut: bool) -> bytes:
    """The bytes that are not ASCII, up to a limit, however late in a file they come.

    Handed the text itself, chardet takes UTF-8 with a NUL for UTF-16, UTF-8 that starts with
    "BM" for an image, and UTF-8 with one stray byte for Windows-1252.
    """
    sample = b""
    for number, block in enumerate(blocks):
        if number == 0 and _WIDE_START.match(block):
            # chardet scores letters, and gets the byte order of digits wrong. So it is shown the
            # first four bytes as letters, repeated to the length that it needs.
            return re.sub(rb"[\1-\xfd]", b"\xc0", block[:4]) * 8
        sample += b"" if block.isascii() else _ASCII_RUN.sub(b" ", block)
        if len(sample) > _SAMPLE_BYTES:
            break
    text, end = codecs.utf_8_decode(sample, "ignore", not may_be_cut)
    runs, valid = sample[:end].split(), text.encode().split()
    # Windows-1252 is seldom valid UTF-8 by chance, so a tenth shows that the rest is damage.
    shown = valid if 10 * len(valid) >= len(runs) else runs
    # Without spaces after it, chardet would pass over a bad last byte as a cut character.
    return b"".join(run + b"   " for run in sorted(set(shown)))


@lru_cache(maxsize=64)
def _ask_chardet(sample: bytes) -> str:
    found = chardet.detect(sample, include_encodings=_CANDIDATES, no_match_encoding="cp1252")
    return found["encoding"] or UTF_8


def detect(blocks: Iterable[bytes], *, may_be_cut: bool = False) -> str:
    """The encoding of a file. One that `may_be_cut` can end in the middle of a character."""
    return _ask_chardet(_sample(blocks, may_be_cut=may_be_cut))


def decode(data: bytes, encoding: str | None = None) -> str:
    """Never fails: `UNDECODED` finds the bytes that do not decode."""
    return data.decode(encoding or detect([data]), ESCAPE).removeprefix("\ufeff")


def guess(data: bytes, encoding: str | None) -> str | None:
    """For the ledger: the encoding that `decode` takes, unless it is configured or is UTF-8."""
    return None if encoding or (found := detect([data])) == UTF_8 else found


def failure(encoding: str) -> str:
    """Why a row that does not decode is rejected."""
    return f"is not {encoding.replace('utf', 'UTF')}; set encoding on the source"
