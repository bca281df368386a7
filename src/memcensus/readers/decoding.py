"""Bytes to text. The encoding is the one that the source names, or else chardet's answer."""

import codecs
import re
from collections.abc import Iterable
from itertools import filterfalse

import chardet

UTF_8 = "utf-8"
# The error handler for decoding. Like surrogateescape, but for UTF-16 and UTF-32 too.
ESCAPE = "memcensus.escape"
UNDECODED = re.compile("[\udc00-\udcff]")
# Given more code pages, chardet takes a Windows-1252 file with few accents for Thai or Russian.
_CANDIDATES = "utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()  # noqa: SIM905
_NOT_ASCII = re.compile(rb"[\x80-\xff][^\n]{0,10000}\n?")


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + x) for x in error.object[error.start : error.end]), error.end


codecs.register_error(ESCAPE, _escape)


def detect(blocks: Iterable[bytes], *, may_be_cut: bool = False) -> str:
    """The encoding of a file. One that `may_be_cut` can end in the middle of a character.

    chardet is shown the file's start and its first line that is not ASCII, however late that
    comes. So rows that are appended to a log never change how the earlier ones are read.
    """
    blocks = iter(blocks)
    sample = next(blocks, b"")
    if sample.isascii():
        sample += next(filterfalse(bytes.isascii, blocks), b"")
    sample += next(blocks, b"")  # the line may go on
    if line := _NOT_ASCII.search(sample):
        sample = sample[: line.end() + -line.end() % 4]  # whole UTF-32 characters
    sample = sample.rstrip(bytes(range(128, 256))) if may_be_cut else sample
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
