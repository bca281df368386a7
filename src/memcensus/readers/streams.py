"""A user's file as bytes or lines: decompressed, decoded and limited in size."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError, full_disk
from memcensus.readers import compression, decoding
from memcensus.readers.bookmark import Bookmark

MAX_LINE_CHARACTERS = 16_000_000
MAX_DECOMPRESSED_MB = 20_000
# Logs shrink to between a fifth and a fiftieth. Small files have no limit on the ratio.
MAX_RATIO = 200
RATIO_APPLIES_FROM_MB = 64
_MB = 1_000_000
_MAX_CHARACTER_BYTES = 4


class UnreadableFileError(InputError):
    """A file's bytes cannot be had, whatever they may hold."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        # The cause without the file's path.
        self.reason = reason


@dataclass
class File:
    path: Path
    encoding: str | None = None
    max_decompressed_mb: int | None = None
    # A log may end anywhere, since its writer may still be at work. A corpus must be whole.
    is_log: bool = True
    # It is told of an encoding that is a guess, and of a compressed log that is cut short.
    intake: Intake | None = None
    max_line_characters: int = MAX_LINE_CHARACTERS
    bookmark: Bookmark | None = None
    # Whether a reading so far has met the cut end of a compressed log.
    is_cut_short: bool = field(default=False, init=False)
    guessed_encoding: str | None = field(default=None, init=False)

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
        raise self._unreadable(
            f"decompresses to {size}; if that is right, set max_decompressed_mb on the source"
        )

    @contextmanager
    def _raw(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as raw:
                yield raw
        except OSError as error:
            if full_disk(error):  # the caller's write, for which a folder must not skip this file
                raise
            cause = error.strerror or error
            raise UnreadableFileError(
                f"cannot read {self.path}: {cause}", f"cannot be read: {cause}"
            ) from None

    @cached_property
    def packing(self) -> str | None:
        """The name of the file's compression, if it has one."""
        with self._raw() as raw:
            return compression.name_of(self.path, raw.read(8))

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        """The decompressed bytes. A compressed log that is cut short ends at its last line end."""
        with self._raw() as raw:
            if self.packing:
                blocks = self._decompressed(self.packing, raw)
                whole = self._whole_lines(blocks) if self.is_log else blocks
                yield io.BufferedReader(_Joined(whole))
            else:
                yield raw

    def _unreadable(self, reason: str) -> UnreadableFileError:
        return UnreadableFileError(f"{self.path} {reason}", reason)

    def _decompressed(self, packing: str, raw: BinaryIO) -> Iterator[bytes]:
        size = 0
        try:
            for block in compression.blocks(packing, raw):
                size += len(block)
                self.check_size(raw.tell(), size)
                yield block
        except EOFError:
            if not self.is_log:
                raise self._unreadable(f"is a {packing} file that was cut short") from None
            self.is_cut_short = True
            if self.intake:
                self.intake.is_cut_short = True
        except compression.DAMAGE as error:
            if getattr(error, "errno", None):  # the disk's fault, not the data's
                raise
            raise self._unreadable(f"is a damaged {packing} file") from None

    def _whole_lines(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Hold each line back until its end, because a line that was cut may look whole."""
        held = bytearray()
        for block in blocks:
            end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            if end or len(held) > _MAX_CHARACTER_BYTES * self.max_line_characters:
                yield bytes(held) + block[:end]
                held.clear()
            held += block[end:]
        if self.is_cut_short:
            # In UTF-16 and UTF-32, a line end goes on with NUL bytes.
            held = held[: len(held) - len(held.lstrip(b"\0"))][: _MAX_CHARACTER_BYTES - 1]
        yield bytes(held)

    def head(self, size: int = 65_536) -> bytes:
        with self.binary() as stream:
            return stream.read(size)

    def head_text(self, size: int = 65_536) -> str:
        return decoding.decode(self.head(size), self.encoding)

    @cached_property
    def used_encoding(self) -> str:
        if self.encoding:
            return self.encoding
        with self.binary() as stream:
            found = decoding.detect(iter(partial(stream.read, 65_536), b""), may_be_cut=self.is_log)
        if decoding.guess(found, None):
            self.guessed_encoding = found
            if self.intake:
                self.intake.guessed_encoding = found
        return found

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Ask `decoding_failure` of each row that is taken from this."""
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self.used_encoding, decoding.ESCAPE, newline="")
            except UnicodeError:  # such as utf-16 for a file with no byte-order mark
                raise InputError(f"{self.path} {decoding.failure(self.used_encoding)}") from None

    @contextmanager
    def unread(self, skip: int = 0, form: object = None) -> Iterator[TextIO]:
        """The text after the bookmark, or else after `skip` lines."""
        # In another encoding, a byte may only look like a line end.
        mark = self.bookmark if self.used_encoding.lower().startswith(decoding.UTF_8) else None
        with ExitStack() as stack:
            stream: TextIO
            if mark:
                rest = _Joined(mark.rest(stack.enter_context(self.binary()), (skip, form)))
                stream = io.TextIOWrapper(
                    io.BufferedReader(rest), self.used_encoding, decoding.ESCAPE, newline=""
                )
            else:
                stream = stack.enter_context(self.text())
            for _ in range(0 if mark and mark.start else skip):
                stream.readline()
            yield stream

    def decoding_failure(self, text: str) -> str | None:
        """The reason to reject a row with this text, if it did not decode."""
        is_undecoded = not text.isascii() and decoding.UNDECODED.search(text)
        return decoding.failure(self.used_encoding) if is_undecoded else None

    def lines(self, *, only_unread: bool = False) -> Iterator[str]:
        """Each line with its ending, which only the last can lack."""
        with self.unread() if only_unread else self.text() as stream:
            while line := stream.readline(self.max_line_characters + 2):
                if len(line) > self.max_line_characters + 1:
                    limit = f"{self.max_line_characters:,} characters"
                    raise InputError(f"{self.path} has a line of over {limit}, which is the limit")
                if self.is_cut_short and not is_ended(line):  # a part of a UTF-16 line
                    return
                # Files joined end to end carry a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")


def is_ended(line: str) -> bool:
    return line.endswith(("\n", "\r"))


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._rest or memoryview(next(self._blocks, b""))
        data, self._rest = block[: len(buffer)], block[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)
