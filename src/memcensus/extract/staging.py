"""Parsing one part of a large log into the home's work folder, and finding it there for a load."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from memcensus.archive.intake import Intake
from memcensus.archive.pieces import Cut, Draft, Piece, checksum
from memcensus.config import Config, source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.core import arrays, files
from memcensus.core.bucket import in_parallel
from memcensus.core.formatting import things
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError, MemcensusError
from memcensus.extract import log_files
from memcensus.extract.reading import piece_key
from memcensus.extract.splitting import Description
from memcensus.readers.streams import File
from memcensus.readers.tables import cuts

_FILES = _ROWS, _REJECTS, _PIECES = "rows.arrow", "rejects.arrow", "pieces.json"
_PIECE_LIST = TypeAdapter(list[Piece])


class Receipt(BaseModel):
    id: str = Field(pattern="^[0-9a-f]{32}$")
    rows: int = 0
    # Of each staged file. There is none if the whole part is left to the load.
    sha256: dict[str, str] = {}

    @property
    def folder(self) -> str:
        return f"part-{self.id}"


class _Rows:
    """A part's file of parsed rows, or of rejects."""

    def __init__(self, path: Path) -> None:
        self.batches = self.count = 0
        self._path = path
        self._writer: pa.ipc.RecordBatchFileWriter | None = None

    def write(self, table: pa.Table) -> None:
        if not self._writer:
            options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
            self._writer = pa.ipc.new_file(str(self._path), table.schema, options=options)
        # A copy, since the buffers may still hold a cell's raw text behind a NULL.
        for batch in table.take(arrays.from_numpy(np.arange(len(table)))).to_batches():
            self._writer.write_batch(batch)
            self.batches += 1
        self.count += len(table)

    def close(self) -> None:
        self._writer = self._writer or pa.ipc.new_file(str(self._path), pa.schema([]))
        self._writer.close()


def read_part(config: Config, part: str, progress: Progress = log) -> str:
    """Parse a part that `split` described, stage its rows, and give a receipt for extract.

    What it cannot read it leaves to extract, which reports the fault as in any other run.
    """
    described = Description.model_validate_json(part)
    receipt, home, pieces = Receipt(id=described.id), Home(config.home), []
    with home.scratch() as scratch:
        (folder := scratch / "part").mkdir()
        with closing(_Rows(folder / _ROWS)) as rows, closing(_Rows(folder / _REJECTS)) as rejects:
            for at, (spec, path, cut) in enumerate(_at_hand(config, described, scratch)):
                before = rows.count
                intake = Intake(spec.kind, path.name, scratch / str(at), {}, progress)
                with suppress(InputError, OSError), closing(intake):
                    if piece := _parsed(spec, path, cut, intake, rows, rejects):
                        pieces.append(piece)
                        receipt.rows += rows.count - before
        if pieces:
            (folder / _PIECES).write_bytes(_PIECE_LIST.dump_json(pieces))
            receipt.sha256 = {name: files.sha256(folder / name) for name in _FILES}
            files.replace_folder(folder, home.work(receipt.folder))
            home.put_work(receipt.folder)
            if home.url:
                shutil.rmtree(home.work(receipt.folder), ignore_errors=True)
    left = sum(stop - start for start, stop in described.files) - len(pieces)
    progress(
        f"{things(receipt.rows, 'row')} staged"
        + f"; {things(left, 'piece')} left to extract" * bool(left)
    )
    return receipt.model_dump_json()


def _at_hand(
    config: Config, part: Description, scratch: Path
) -> list[tuple[SourceSpec, Path, Cut]]:
    """Each of the part's files: its spec in a load, where its bytes are here, and which to read."""

    def fetched(at: int) -> tuple[SourceSpec, Path, Cut] | None:
        # Files may have come or gone, so that another has this place in the listing.
        with suppress(InputError, OSError, IndexError):
            file = listed[at]
            with file.open() as stream:
                cut = cuts.near(stream, *part.span) if part.span else cuts.whole(stream)
            if cut:
                path = file.on_disk(scratch / "copies" / str(at), cut.spans)
                form = cuts.form_of(File(path, source.encoding))
                if form == part.span[-1] if part.span else form != "database":
                    return (
                        source.model_copy(update={"kind": part.kind, "path": file.path}),
                        path,
                        cut,
                    )
        return None

    try:
        source = config.sources[part.source]
        listed = log_files.listed(source)
    except (InputError, OSError, IndexError):
        return []
    return [*filter(None, in_parallel(fetched, (at for x in part.files for at in range(*x))))]


def _parsed(
    spec: SourceSpec, path: Path, cut: Cut, intake: Intake, rows: _Rows, rejects: _Rows
) -> Piece | None:
    with path.open("rb") as stream:
        sha256 = checksum(stream, cut.spans)
    first_row, first_reject = rows.batches, rejects.batches
    intake.draft = draft = Draft(cut, rows.write, rejects.write)
    source_kinds.get(spec.kind).read(spec.model_copy(update={"path": path}), intake)
    # A row that is still being written is for the load to judge.
    if len(draft.seams) != 2 or intake.deferred.total():
        return None
    (start, before), (stop, after) = draft.seams
    piece = Piece(
        key=piece_key(spec),
        cut=cut,
        sha256=sha256,
        before=before,
        after=after,
        lines=(start, stop),
        guessed_encoding=intake.guessed_encoding,
        is_cut_short=intake.is_cut_short,
        row_batches=(first_row, rows.batches),
        reject_batches=(first_reject, rejects.batches),
    )
    with path.open("rb") as stream:
        return piece if piece.is_in(stream) else None


@contextmanager
def consumed(
    config: Config, receipts: Iterable[str | None], progress: Progress
) -> Iterator[list[Piece]]:
    """The pieces of those parts that are staged and intact. The parts are deleted afterwards."""
    home, pieces = Home(config.home), []
    with ExitStack() as stack:
        for text in filter(None, receipts):
            try:
                receipt = Receipt.model_validate_json(text)
                if receipt.sha256:
                    stack.callback(_drop, home, receipt.folder)
                    pieces += _opened(home.get_work(receipt.folder), receipt, stack)
            except (MemcensusError, OSError, ValidationError, pa.ArrowException):
                progress("a staged part is missing or damaged, and is read again")
        yield pieces


def _drop(home: Home, name: str) -> None:
    # The load may be committed by now. What is left here goes with other old work.
    with suppress(MemcensusError, OSError):
        home.drop_work(name)


def _opened(folder: Path, receipt: Receipt, stack: ExitStack) -> list[Piece]:
    # Open first, so that a retry of the part cannot swap the file after it is checked.
    streams = {name: stack.enter_context((folder / name).open("rb")) for name in _FILES}
    found = {name: hashlib.file_digest(x, "sha256").hexdigest() for name, x in streams.items()}
    if found != receipt.sha256:
        raise OSError("not what the receipt names")
    streams[_PIECES].seek(0)
    pieces = _PIECE_LIST.validate_json(streams[_PIECES].read())
    rows, rejects = (pa.ipc.open_file(streams[name]) for name in (_ROWS, _REJECTS))
    for piece in pieces:
        piece.attach(rows, rejects)
    return pieces
