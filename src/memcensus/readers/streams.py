"""A user's file as bytes or lines: gzip undone, encoding found, sizes limited."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from memcensus.errors import InputError

MAX_LINE_CHARACTERS = 16_000_000
MAX_DECOMPRESSED_MB = 20_000
# Logs shrink to between a fifth and a fiftieth. Small files may shrink as they like.
MAX_RATIO = 200
RATIO_APPLIES_FROM_MB = 64
_MB = 1_000_000
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_NOT_WESTERN = re.compile("[\udc80-\udcff]{4}")


@dataclass(frozen=True)
class File:
    path: Path
    encoding: str | None = None
    max_decompressed_mb: int | None = None
    # A log may end anywhere, since its writer may still be at work. A corpus must be whole.
    is_log: bool = True

    def check_size(self, packed: int, unpacked: int) -> None:
        most = self.max_decompressed_mb or MAX_DECOMPRESSED_MB
        if unpacked > most * _MB:
            size = f"over {most:,} MB"
        elif not self.max_decompressed_mb and unpacked > max(
            RATIO_APPLIES_FROM_MB * _MB, MAX_RATIO * packed
        ):
            size = f"over {MAX_RATIO} times its size"
        else:
            return
        raise InputError(
            f"{self.path} decompresses to {size}; if that is right, set max_decompressed_mb "
            "on the source"
        )

    @contextmanager
    def binary(self, *, look_ahead: bool = True) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as raw:
                if raw.peek(2)[:2] != b"\x1f\x8b":
                    yield raw
                    return
                if look_ahead:
                    # Unpacking is far quicker than parsing, so a bomb is found before any row.
                    ahead, block = _Unzipped(self, raw), bytearray(_MB)
                    while ahead.readinto(block) and ahead.size <= RATIO_APPLIES_FROM_MB * _MB:
                        pass
                    raw.seek(0)
                yield io.BufferedReader(_Unzipped(self, raw))
        except (gzip.BadGzipFile, zlib.error):
            raise InputError(f"{self.path} is a damaged gzip file") from None
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror or error}") from None

    def head(self, size: int = 65_536) -> bytes:
        with self.binary(look_ahead=False) as stream:
            return stream.read(size)

    def head_text(self, size: int = 65_536) -> str:
        head = self.head(size)
        return head.decode(self.encoding or _encoding(head), "replace").removeprefix("\ufeff")

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        encoding = self.encoding or _encoding(self.head(64))
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline="")

    def lines(self) -> Iterator[str]:
        """Each line with its ending, which only the last can lack."""
        with self.text() as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + 2):
                if len(line) > MAX_LINE_CHARACTERS + 1:
                    limit = f"{MAX_LINE_CHARACTERS:,} characters"
                    raise InputError(f"{self.path} has a line of over {limit}, which is the limit")
                if not line.isascii():
                    # Files joined end to end carry a byte-order mark at each seam.
                    line = self.mended(line.removeprefix("\ufeff"))
                yield line

    def mended(self, text: str) -> str:
        """Stray bytes as Windows-1252, which Excel writes. Whole words of them are some other
        script, and stay unreadable until the source names its encoding."""
        if self.encoding or not _NOT_UTF8.search(text) or _NOT_WESTERN.search(text):
            return text
        return _NOT_UTF8.sub(_as_western, text)


def is_ended(line: str) -> bool:
    return line.endswith(("\n", "\r"))


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", "surrogateescape")


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return "utf-16-be"
    return "utf-8"


class _Unzipped(io.RawIOBase):
    def __init__(self, file: File, raw: BinaryIO) -> None:
        self.size = 0
        self._file = file
        self._raw = raw
        self._stream = gzip.GzipFile(fileobj=raw)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read1(len(buffer))
        except EOFError:
            if self._file.is_log:
                return 0
            raise InputError(f"{self._file.path} is a gzip file that was cut short") from None
        self.size += len(data)
        self._file.check_size(self._raw.tell(), self.size)
        buffer[: len(data)] = data
        return len(data)
