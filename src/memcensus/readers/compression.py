"""Which compression a file has, and the library that undoes it."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from backports import zstd

# What a decompressor raises for damaged data. For data that is cut short, it raises EOFError.
DAMAGE = (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
MAGIC = {"gzip": b"\x1f\x8b", "bzip2": b"BZh", "xz": b"\xfd7zXZ\0", "zstd": b"\x28\xb5\x2f\xfd"}
_SUFFIXES = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}
# pzstd writes a skippable frame first.
_SKIPPABLE_FRAME = re.compile(rb"[P-_]\*M\x18")
_BLOCK = 65_536


def name_of(path: Path, start: bytes) -> str | None:
    """By the file's first bytes. Its name counts only if it was cut before the end of those."""
    if (named := _SUFFIXES.get(path.suffix.lower())) and MAGIC[named].startswith(start):
        return named
    if _SKIPPABLE_FRAME.match(start):
        return "zstd"
    return next((name for name, magic in MAGIC.items() if start.startswith(magic)), None)


def blocks(name: str, raw: BinaryIO) -> Iterator[bytes]:
    if len(raw.read(len(MAGIC[name]))) < len(MAGIC[name]):
        raise EOFError
    raw.seek(0)
    if name in ("bzip2", "xz"):
        yield from _streams(bz2.BZ2Decompressor if name == "bzip2" else lzma.LZMADecompressor, raw)
        return
    unpacked = gzip.GzipFile(fileobj=raw) if name == "gzip" else zstd.ZstdFile(raw)
    try:
        yield from iter(partial(unpacked.read1, _BLOCK), b"")
    except gzip.BadGzipFile as error:
        # It quotes what it found for a later stream's magic: one byte of it is a cut.
        raise EOFError if repr(MAGIC[name][:1]) in str(error) else error from None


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
