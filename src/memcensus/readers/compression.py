"""Decompression of gzip, bzip2, xz and zstd, up to the last byte that a cut file still gives."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pyarrow as pa

_BLOCK = 65_536
# What a decompressor raises for damaged data. For data that is cut short, it raises EOFError.
DAMAGE = (OSError, zlib.error, lzma.LZMAError)
# Each block of decompressed bytes, with the count of compressed bytes that were read so far.
Blocks = Generator[tuple[bytes, int], None, None]


def _gzip(raw: BinaryIO) -> Iterator[bytes]:
    return iter(partial(gzip.GzipFile(fileobj=raw).read1, _BLOCK), b"")


def _streams(
    new: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor], raw: BinaryIO
) -> Iterator[bytes]:
    """bz2.open and lzma.open would silently drop a later stream that is padded or damaged."""
    data = b""
    while data := data or raw.read(_BLOCK):
        if data := data.lstrip(b"\0"):
            stream = new()
            yield stream.decompress(data, _BLOCK)
            while not stream.eof:
                data = raw.read(_BLOCK) if stream.needs_input else b""
                is_at_end = stream.needs_input and not data
                yield (block := stream.decompress(data, _BLOCK))
                if is_at_end and not block and not stream.eof:
                    raise EOFError
            data = stream.unused_data


def _zstd(raw: BinaryIO) -> Iterator[bytes]:
    # Arrow closes the file with its stream, so both streams live until the end.
    first, again = (pa.CompressedInputStream(raw, "zstd") for _ in range(2))
    blocks = 0
    try:
        while block := first.read(_BLOCK):
            blocks += 1
            yield block
    except OSError as error:
        if "Truncated" not in str(error):
            raise
        # The read that met the cut lost its bytes, so they are read again one at a time.
        raw.seek(0)
        for _ in range(blocks):
            again.read(_BLOCK)
        last = bytearray()
        with suppress(OSError):
            while byte := again.read(1):
                last += byte
        yield bytes(last)
        raise EOFError from None


class Format(NamedTuple):
    name: str
    suffix: str
    magic: bytes
    decompress: Callable[[BinaryIO], Iterator[bytes]]

    def blocks(self, path: Path) -> Blocks:
        with path.open("rb") as raw:
            if len(raw.peek(len(self.magic))) < len(self.magic):
                raise EOFError
            for block in self.decompress(raw):
                yield block, raw.tell()


_ZSTD = Format("zstd", ".zst", b"\x28\xb5\x2f\xfd", _zstd)
_FORMATS = (
    Format("gzip", ".gz", b"\x1f\x8b", _gzip),
    Format("bzip2", ".bz2", b"BZh", partial(_streams, bz2.BZ2Decompressor)),
    Format("xz", ".xz", b"\xfd7zXZ\0", partial(_streams, lzma.LZMADecompressor)),
    _ZSTD,
)
# pzstd writes a skippable frame first.
_SKIPPABLE_FRAME = re.compile(rb"[P-_]\*M\x18")


def format_of(path: Path, start: bytes) -> Format | None:
    """By the file's first bytes. Its name counts only if it was cut before the end of those."""
    for each in _FORMATS:
        is_cut = path.suffix.lower() == each.suffix and each.magic.startswith(start)
        if is_cut or start.startswith(each.magic):
            return each
    return _ZSTD if _SKIPPABLE_FRAME.match(start) else None
