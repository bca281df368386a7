"""Stretches of a log's files that were parsed ahead of their load, by other processes.

A piece records what its result depends on: its bytes, and what the reader knew at its start. The
load reads each file from the top, and takes a piece in place of those bytes only if both agree.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Literal, NamedTuple

import pyarrow as pa
from pydantic import BaseModel, PrivateAttr

from memcensus.archive.ranges import Ranges

Unit = Literal["file", "bytes", "row_groups"]
_BLOCK_BYTES = 1 << 20
_REJECTS_AT_ONCE = 50_000


def checksum(stream: BinaryIO, spans: Ranges) -> str:
    digest = hashlib.sha256()
    for start, stop in spans:
        stream.seek(start)
        while block := stream.read(min(_BLOCK_BYTES, stop - stream.tell())):
            digest.update(block)
    return digest.hexdigest()


class Cut(BaseModel):
    """Where a piece is in its file."""

    unit: Unit
    start: int
    stop: int
    # The bytes that are read for it. For text, those are the file's head and then its own.
    spans: Ranges


class State(BaseModel):
    """What a reader knows at one place, as far as that bears on how later rows are read."""

    # A hash of the format, the encoding, the header and the fields that are read.
    layout: str
    # The archive table under which rejected rows are counted.
    table: str
    fields: set[str]
    has_fit: bool
    # What was inferred from the whole table, such as the order of day and month.
    surveys: dict[str, list[str] | bool | None]


class Reject(NamedTuple):
    table: str
    location: str
    reason: str
    is_row_kept: bool
    row_hash: str | None


_REJECTS = pa.schema({x: pa.bool_() if x == "is_row_kept" else pa.string() for x in Reject._fields})


class Piece(BaseModel):
    # A hash of the file's name, its source's settings and the release.
    key: str
    cut: Cut
    sha256: str
    before: State
    after: State
    # How many lines or rows its reader had counted at those two places.
    lines: tuple[int, int]
    guessed_encoding: str | None
    is_cut_short: bool
    # Which record batches are its own, in the part's files of rows and of rejects.
    row_batches: tuple[int, int]
    reject_batches: tuple[int, int]

    _rows: pa.ipc.RecordBatchFileReader = PrivateAttr()
    _rejects: pa.ipc.RecordBatchFileReader = PrivateAttr()

    def attach(
        self, rows: pa.ipc.RecordBatchFileReader, rejects: pa.ipc.RecordBatchFileReader
    ) -> None:
        self._rows, self._rejects = rows, rejects

    def tables(self) -> Iterator[pa.Table]:
        return (pa.Table.from_batches([self._rows.get_batch(x)]) for x in range(*self.row_batches))

    def rejects(self) -> Iterator[Reject]:
        batches = map(self._rejects.get_batch, range(*self.reject_batches))
        return (Reject(**each) for batch in batches for each in batch.to_pylist())

    def is_in(self, stream: BinaryIO) -> bool:
        if self.cut.unit != "bytes" and stream.seek(0, 2) != self.cut.spans[-1][1]:
            return False
        return checksum(stream, self.cut.spans) == self.sha256


@dataclass
class Seam:
    """A place between two rows, where a piece may be taken or a draft begins or ends.

    A format yields it among its rows, and skips the piece's bytes if it comes back taken.
    """

    piece: Piece | None = None
    # The lines or rows before it, and what the format has found out about the file.
    line: int = 0
    layout: tuple[Any, ...] = ()
    is_taken: bool = False

    @property
    def skipped(self) -> int:
        return self.piece.lines[1] - self.piece.lines[0] if self.piece and self.is_taken else 0


@dataclass
class Draft:
    """A piece that is being parsed. Only what comes between its two seams belongs to it."""

    cut: Cut
    write: Callable[[pa.Table], None]
    write_rejects: Callable[[pa.Table], None]
    seams: list[tuple[int, State]] = field(default_factory=list)
    _rejects: list[Reject] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return len(self.seams) == 1

    def mark(self, line: int, state: State) -> None:
        self._flush()
        self.seams.append((line, state))

    def reject(self, reject: Reject) -> None:
        if self.is_open:
            self._rejects.append(reject)
        if len(self._rejects) >= _REJECTS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        if self._rejects:
            self.write_rejects(pa.Table.from_pylist([x._asdict() for x in self._rejects], _REJECTS))
            self._rejects.clear()
