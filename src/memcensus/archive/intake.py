"""The staging area that a source writes to. Rows stay outside the archive until the commit."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memcensus.archive.manifest import Gap, Observation, Resume, Uptime
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.tables import TABLES
from memcensus.config.sources import SourceSpec
from memcensus.config.store import Store
from memcensus.content import secrets
from memcensus.content.marks import Marks
from memcensus.content.vectors import Vector, Vectors
from memcensus.core.progress import Progress

BATCH_ROWS = 50_000


def in_nfc(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Normalise ids to Unicode NFC, so that the same id from two sources joins."""
    is_list = pa.types.is_list(ids.type)
    if pc.all(pc.string_is_ascii(pc.list_flatten(ids) if is_list else ids), min_count=0).as_py():
        return ids
    compose = partial(unicodedata.normalize, "NFC")
    values = (x and ([*map(compose, x)] if is_list else compose(x)) for x in ids.to_pylist())
    return pa.chunked_array([pa.array(values, ids.type)])


def staging_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """A large log's file may be archived as it is, so it is packed well. Others are read once."""
    if "load_id" not in schema.names:
        return pq.ParquetWriter(
            path, schema, use_dictionary=False, write_statistics=False, compression="lz4"
        )
    rising = [x.name for x in schema if pa.types.is_timestamp(x.type) or x.name == "log_order"]
    return pq.ParquetWriter(
        path,
        schema,
        use_dictionary=[name for name in schema.names if name not in rising],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
        write_statistics=[*rising, "load_id", "source", "surface"],
        compression="zstd",
        compression_level=1,
    )


class Intake:
    """The rows read from one source path in one extract."""

    def __init__(
        self,
        kind: str,
        label: str,
        folder: Path,
        cursor: dict[str, Any],
        progress: Progress,
        *,
        rows_in_memory: int = 0,
        load_id: int | None = None,
        pseudonyms: Pseudonyms | None = None,
        expired_before: datetime | None = None,
    ) -> None:
        self.kind = kind
        # The file being read; a source with several files sets it for each.
        self.label = label
        self.folder = folder
        # The source may change this; it is saved with the load.
        self.cursor = dict(cursor)
        # Rows before the cursor may be gone from the archive, so none may be skipped.
        self.must_reread = False
        # Replay deduplicates by each item's first line, of which the archive keeps hashes.
        self.keeps_one_liners = False
        # An extract looks at each item's `text` and `vectors`, and keeps only facts about them.
        self.marks: Marks | None = None
        self.vectors: Vectors | None = None
        self.sign: Callable[[pa.Table], pa.Array] | None = None
        self.store = Store()
        # Every file of the load, for a source whose events may be split between files.
        self.beside: list[SourceSpec] = []
        # Set by a source whose rules have changed since format 1. To replace the rows stored then,
        # it is read once more, with `is_as_format_1`.
        self.has_new_rules = self.is_as_format_1 = False
        self.observations: list[Observation] = []
        self.read: Counter[str] = Counter()
        self.rejected: Counter[str] = Counter()
        self.deferred: Counter[str] = Counter()
        # Rows that were left out, being older than the retention period.
        self.expired: Counter[str] = Counter()
        # LedgerLine fields by table, from a source whose log should only ever grow.
        self.continuity: dict[str, dict[str, Any]] = {}
        # For the ledger: the file's detected encoding, if it was a guess.
        self.guessed_encoding: str | None = None
        # Set where the file ends before its end, as a compressed file that was cut does.
        self.is_cut_short = False
        # Set where the same file may give more rows once another file has grown.
        self.waits_for_others = False
        # Times for which the file shows that it lacks rows.
        self.gaps: list[Gap] = []
        # Set where another form of the same log may have its searches a microsecond apart.
        self.may_round_times = False
        # From a source whose log marks when it was being written.
        self.uptime: Uptime | None = None
        # Given `earlier`, a source may read only what follows it. It then sets `resume`.
        self.earlier: Resume | None = None
        self.resume: Resume | None = None
        # Set where a row that is written again is the same event, and no second one.
        self.may_repeat = False
        # For `memcensus init`: the column that each field of an item was taken from, and why a
        # source that has records gave no row.
        self.columns: dict[str, str] = {}
        self.remark = ""
        self.first_reject: dict[str, str] = {}
        self.staged: dict[str, Path] = {}
        # A table of under `rows_in_memory` rows is here, and its staged file is never made.
        self.in_memory: dict[str, list[pa.Table]] = {}
        self.written: Counter[str] = Counter()
        # The earliest and the latest time of each batch.
        self.times: list[datetime] = []
        # The columns, of any table, in which a row has a value.
        self.filled: set[str] = set()
        # The load that it expects to be in. Its logs' files then have the archive's columns.
        self.load_id = load_id
        self._rows_in_memory = rows_in_memory
        self._pseudonyms, self._expired_before = pseudonyms, expired_before
        self._progress = progress
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._buffers: dict[str, list[dict[str, Any]]] = defaultdict(list)
        folder.mkdir(parents=True)

    @staticmethod
    def schema(table: str) -> pa.Schema:
        texts = [("text", pa.large_string()), ("text_hash", pa.string())]
        return pa.schema([*TABLES[table].schema, *texts * (table == "items")])

    def observe(self, subject: str, evidence: str, **details: Any) -> None:
        fields = {"source": self.kind, "subject": subject, "evidence": evidence, **details}
        self.observations.append(Observation.model_validate(fields))

    def expect(self, table: str, rows: int) -> None:
        """Count rows as the source holds them, before any is converted or rejected."""
        self.read[table] += rows
        if table not in self.staged:
            self.staged[table] = self.folder / f"{table}.parquet"
            self.in_memory[table] = []
            self._spill_if_large(table)

    def write(self, table: str, rows: pa.Table) -> None:
        """Add a batch. Columns that it lacks are NULL."""
        self.expect(table, 0)
        schema = TABLES[table].schema
        if table == "items" and "text" in rows.column_names:
            rows = self._without_text(rows)
        if unknown := set(rows.column_names) - set(schema.names):
            raise KeyError(f"{table} has no column {sorted(unknown)}")
        columns = [
            rows[field.name] if field.name in rows.column_names else pa.nulls(len(rows), field.type)
            for field in schema
        ]
        batch = pa.table(columns, schema=schema)
        for name in TABLES[table].ids:
            batch = batch.set_column(schema.get_field_index(name), name, in_nfc(batch[name]))
        if time := TABLES[table].time:
            if self._expired_before:
                is_kept = pc.greater_equal(batch[time], self._expired_before).fill_null(True)
                batch = batch.filter(is_kept)
                self.expired[table] += len(rows) - len(batch)
            self.times += filter(None, pc.min_max(batch[time]).as_py().values())
        self.filled |= {x for x in rows.column_names if rows[x].null_count < len(rows)}
        batch = self._pseudonyms.rows(batch) if self._pseudonyms else batch
        self.written[table] += len(batch)
        self._spill_if_large(table)
        if table in self.in_memory:
            self.in_memory[table].append(batch)
        else:
            self._spill(table, batch)
        self._progress(f"{self.label}: {self.written[table]:,} {table}")

    def add(self, table: str, **row: Any) -> None:
        self.append(table, row)

    def append(self, table: str, row: dict[str, Any]) -> None:
        """As `add`, with no copy of the row."""
        self.add_vectors(row, row.pop("vectors", ()))
        self._buffers[table].append(row)
        if len(self._buffers[table]) >= BATCH_ROWS:
            self._flush(table)

    def add_vectors(self, item: dict[str, Any], vectors: Iterable[Vector]) -> None:
        for vector in vectors:
            if self.vectors and not item.get("deleted_at"):
                text = item.get("text") if vector.text is None else vector.text
                self.vectors.add(item["item_id"], item.get("owner_id"), vector._replace(text=text))

    def reject(
        self, table: str, location: str, reason: str, *, row_kept: bool = False, text: str = ""
    ) -> None:
        """Record an unreadable row, or an unreadable value in a row that is kept.

        A hash of the row's `text` lets a later reading know it at another line.
        """
        row_hash = hashlib.sha256(ascii(text.strip()).encode()).hexdigest()[:16] if text else None
        if not row_kept:
            self.rejected[table] += 1
            self.first_reject.setdefault(table, f"{location}: {reason}")
        self.add(
            "rejects",
            table_name=table,
            file=self.label,
            location=location,
            reason=reason,
            is_row_kept=row_kept,
            row_hash=row_hash,
        )

    def defer(self, table: str) -> None:
        """Count a row that is still being written. The next run reads it."""
        self.deferred[table] += 1

    def add_facts(self) -> None:
        """Once the source is read, add what was found of its texts and vectors."""
        if "items" in self._buffers:
            self._flush("items")
        for mark in self.marks.found() if self.marks else ():
            self.expect("text_marks", 1)
            self.add("text_marks", **mark._asdict())
        for facts in self.vectors.facts() if self.vectors else ():
            self.expect("vectors", len(facts))
            self.write("vectors", facts)
        self.marks = self.vectors = None

    def _without_text(self, rows: pa.Table) -> pa.Table:
        texts = rows["text"].combine_chunks()
        if self.marks and texts.null_count < len(texts):
            self.observe("corpus", "texts")
            hashes = rows["content_hash"] if "content_hash" in rows.column_names else None
            hashes = hashes.combine_chunks() if hashes else pa.array([], pa.string())
            self.marks.add(rows["item_id"].combine_chunks(), texts, hashes)
        # With `report.titles`, these are archived as they are.
        for name in {"name", "title", "description"} & {*rows.column_names}:
            if rows[name].null_count < len(rows) and secrets.suspects(rows[name].combine_chunks()):
                shown = pa.array([x and secrets.masked(x) for x in rows[name].to_pylist()])
                rows = rows.set_column(rows.column_names.index(name), name, shown)
        if "text_hash" in rows.column_names:
            if self.sign and rows["text_hash"].null_count < len(rows):
                others = [x for x in rows.column_names if x != "signature"]
                rows = rows.select(others).append_column("signature", self.sign(rows))
            rows = rows.drop_columns("text_hash")
        return rows.drop_columns("text")

    def close(self) -> None:
        for table in list(self._buffers):
            self._flush(table)
        for writer in self._writers.values():
            writer.close()

    def _spill_if_large(self, table: str) -> None:
        if table in self.in_memory and self.written[table] >= self._rows_in_memory:
            for batch in [
                pa.Table.from_batches([], TABLES[table].schema),
                *self.in_memory.pop(table),
            ]:
                self._spill(table, batch)

    def _spill(self, table: str, batch: pa.Table) -> None:
        if self.load_id and TABLES[table].time:
            batch = batch.append_column("source", pa.repeat(self.kind, len(batch)))
            batch = batch.append_column("load_id", pa.repeat(self.load_id, len(batch)))
        if table not in self._writers:
            self._writers[table] = staging_writer(self.staged[table], batch.schema)
        if len(batch):
            self._writers[table].write_table(batch)

    def _flush(self, table: str) -> None:
        if rows := self._buffers.pop(table):
            # As structs, Arrow walks the rows itself, which is several times quicker.
            structs = pa.array(rows, pa.struct(self.schema(table)))
            self.write(table, pa.Table.from_struct_array(structs))
