"""A user's file as bytes or lines: decompressed, decoded and limited in size."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import decoding

MAX_LINE_CHARACTERS = 16_000_000
MAX_DECOMPRESSED_MB = 20_000
# Logs shrink to between a fifth and a fiftieth. Small files have no limit on the ratio.
MAX_RATIO = 200
RATIO_APPLIES_FROM_MB = 64
_MB = 1_000_000


@dataclass(frozen=True)
class File:
    path: Path
    encoding: str | None = None
    max_decompressed_mb: int | None = None
    # A log may end anywhere, since its writer may still be at work. A corpus must be whole.
    is_log: bool = True
    # Its ledger gets the encoding, if that is a guess.
    intake: Intake | None = None
    max_line_characters: int = MAX_LINE_CHARACTERS

    @classmethod
    def of(cls, spec: SourceSpec, intake: Intake | None = None, *, is_log: bool = True) -> "File":
        return cls(spec.path, spec.encoding, spec.max_decompressed_mb, is_log, intake)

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
                    # Decompressing is far quicker than parsing, so a zip bomb is found first.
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
        return decoding.decode(self.head(size), self.encoding)

    @cached_property
    def _encoding(self) -> str:
        if self.encoding:
            return self.encoding
        with self.binary() as stream:
            found = decoding.detect(iter(partial(stream.read, 65_536), b""), may_be_cut=self.is_log)
        if self.intake and decoding.guess(found, None):
            self.intake.guessed_encoding = found
        return found

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Ask `decoding_failure` of each row that is taken from this."""
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self._encoding, decoding.ESCAPE, newline="")
            except UnicodeError:  # such as utf-16 for a file with no byte-order mark
                raise InputError(f"{self.path} {decoding.failure(self._encoding)}") from None

    def decoding_failure(self, text: str) -> str | None:
        """The reason to reject a row with this text, if it did not decode."""
        is_undecoded = not text.isascii() and decoding.UNDECODED.search(text)
        return decoding.failure(self._encoding) if is_undecoded else None

    def lines(self) -> Iterator[str]:
        """Each line with its ending, which only the last can lack."""
        with self.text() as stream:
            while line := stream.readline(self.max_line_characters + 2):
                if len(line) > self.max_line_characters + 1:
                    limit = f"{self.max_line_characters:,} characters"
                    raise InputError(f"{self.path} has a line of over {limit}, which is the limit")
                # Files joined end to end carry a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")


def is_ended(line: str) -> bool:
    return line.endswith(("\n", "\r"))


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
