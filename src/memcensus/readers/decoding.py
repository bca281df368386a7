"""Bytes to text. The encoding is the one that the source names, or else chardet's answer."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import chardet

UTF_8 = "utf-8"
# The error handler for decoding. Like surrogateescape, but for UTF-16 and UTF-32 too.
ESCAPE = "memcensus.escape"
UNDECODED = re.compile("[\udc00-\udcff]")
# Given more code pages, chardet takes a Windows-1252 file with few accents for Thai or Russian.
_CANDIDATES = "utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()  # noqa: SIM905
_FROM_NOT_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*[\r\n]?")
_LONE_BYTE = re.compile(rb"(?<![\x80-\xff])[\x80-\xff][\x00-\x7f]")
_BYTE_PAIR = re.compile(rb"(?=([\x80-\xff]{2}))")
_HIGH_BYTES = bytes(range(128, 256))
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# In UTF-16 and UTF-32, a line of ASCII would have NUL bytes.
_NARROW_LINE = re.compile(rb"[\t\r -~]{4,}\n[^\0]")
_SAMPLED_LINES = 100
_SAMPLED_BYTES = 10_000


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + x) for x in error.object[error.start : error.end]), error.end


codecs.register_error(ESCAPE, _escape)


def _non_ascii_lines(blocks: Iterable[bytes], may_be_cut: bool) -> Iterator[bytes]:
    """Each such line, from its first byte that is not ASCII."""
    unended = b""
    for block in blocks:
        if unended or not block.isascii():
            lines = _FROM_NOT_ASCII.findall(unended + block)
            unended = b"" if lines[-1].endswith((b"\r", b"\n")) else lines.pop()[:_SAMPLED_BYTES]
            yield from (line[:_SAMPLED_BYTES] for line in lines)
    if last := unended.rstrip(_HIGH_BYTES) if may_be_cut else unended:
        yield last


def _typical(lines: list[bytes]) -> bytes:
    """The first line that does not stand out, since one stray byte rules UTF-8 out for chardet.

    A line stands out by a lone non-ASCII byte, where half of the lines have none, or else by a
    pair of such bytes that no other line has.
    """
    usual = [line for line in lines if not _LONE_BYTE.search(line)]
    if len(lines) < 2 or 2 * len(usual) < len(lines):
        return b"".join(lines[:1])
    pairs = {line: set(_BYTE_PAIR.findall(line)) for line in usual}
    counts = Counter(pair for line in usual for pair in pairs[line])
    return next((line for line in usual if all(counts[x] > 1 for x in pairs[line])), usual[0])


def detect(blocks: Iterable[bytes], *, may_be_cut: bool = False) -> str:
    """The encoding of a file. One that `may_be_cut` can end in the middle of a character.

    chardet is shown the file's start and one of its first lines that are not ASCII, however late
    those come.
    """
    blocks = iter(blocks)
    start = next(blocks, b"")
    if _NARROW_LINE.match(start) and b"\0\n\0" not in start:
        start = start.replace(b"\0", b"")  # in a small file, one stray NUL looks like UTF-16
    lines = _non_ascii_lines(chain([start], blocks), may_be_cut)
    first = _FROM_NOT_ASCII.search(start)
    if first and (start.startswith(_MARKS) or b"\0" in start):
        # UTF-16 and UTF-32 cannot be taken apart at a byte.
        sample = start[: first.start()] + next(lines, b"")
        sample += start[len(sample) :][: -len(sample) % 4]
    else:
        sample = start[: first.start()] if first else start
        sample += _typical(list(islice(lines, _SAMPLED_LINES)))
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
