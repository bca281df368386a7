"""What a table's reader does at a seam: it takes a staged piece, or marks an end of a draft."""

import hashlib
import re
from collections.abc import Collection, Iterator

import pyarrow as pa

from memcensus.archive.pieces import Piece, Seam, State
from memcensus.readers.tables.reader import TableReader

_NUMBER = re.compile(r"\d+")


def cross(
    seam: Seam, reader: TableReader, schema: pa.Schema, defaults: Collection[str]
) -> Iterator[pa.Table]:
    """The piece's rows, if this reader would have read them alike."""
    layout = hashlib.sha256(ascii((seam.layout, schema.names)).encode()).hexdigest()
    now = reader.state(layout)
    if reader.intake.draft:
        reader.intake.draft.mark(seam.line, now)
    elif seam.piece and _fits(seam.piece, now, defaults):
        seam.is_taken = True
        _account_for(seam.piece, seam.line - seam.piece.lines[0], reader)
        yield from seam.piece.tables()


def _fits(piece: Piece, now: State, defaults: Collection[str]) -> bool:
    before, after = piece.before, piece.after
    if piece.cut.unit == "file":
        return before == now
    return (
        before.layout == after.layout == now.layout
        and before.table == now.table
        # A default holds only until some row has had that field.
        and (before.fields ^ now.fields).isdisjoint(defaults)
        and after.has_fit
        # The piece's own surveys saw only a part of the table.
        and after.surveys.items() <= now.surveys.items()
    )


def _account_for(piece: Piece, shift: int, reader: TableReader) -> None:
    intake = reader.intake
    for reject in piece.rejects():
        if not reject.is_row_kept:
            intake.expect(reject.table, 1)
        moved = _NUMBER.sub(lambda x: str(int(x[0]) + shift), reject.location, count=1)
        intake.add_reject(reject._replace(location=moved if shift else reject.location))
    if piece.cut.unit == "file":
        intake.guessed_encoding, intake.is_cut_short = piece.guessed_encoding, piece.is_cut_short
    intake.pieces_taken += 1
    reader.resume(piece.after)
