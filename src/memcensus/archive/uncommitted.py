"""The files of a load that is not committed yet."""

import uuid
from datetime import datetime
from pathlib import Path

from memcensus.archive.manifest import File, Load, Manifest
from memcensus.archive.store import PARQUET, Archive
from memcensus.archive.tables import Table
from memcensus.core import files
from memcensus.core.sql import Connection, literal, read_parquet


class Drafts:
    def __init__(
        self, archive: Archive, before: Manifest, load: Load, db: Connection, scratch: Path
    ) -> None:
        self.archive = archive
        self.before = before
        self.load = load
        self.db = db
        self.scratch = scratch
        self.paths: dict[str, Path] = {}
        stored = (end for each in before.loads for file in each.files for _, end in file.numbers)
        # The number of the load's first log row, and of its next.
        self.first_row = self.next_row = max(stored, default=0)

    def files(self, table: Table, span: tuple[datetime, datetime] | None = None) -> list[File]:
        """The table's files, drafts included, that may have a row in the span."""
        listed = self.before.files(table.name)
        listed += [file for file in self.load.files if file.table == table.name]
        return [
            file
            for file in listed
            if not (span and file.first_at and file.last_at)
            or (file.first_at <= span[1] and file.last_at >= span[0])
        ]

    def rows(self, table: Table, listed: list[File]) -> str:
        return self.archive.rows(table, listed, self.paths, with_numbers=not table.is_snapshot)

    def write(self, table: Table, query: str, *, is_log: bool = False) -> File | None:
        """Add a file with the query's rows, in their order. None if there are none."""
        draft = self.scratch / f"{uuid.uuid4().hex}.parquet"
        columns = ", ".join(f"{col}::{kind} as {col}" for col, kind in table.stored_columns.items())
        ((rows,),) = self.db.execute(f"""
            copy (select {columns} from (select *, {self.load.load_id} as load_id from ({query})))
            to {literal(draft)} ({PARQUET})
        """).fetchall()
        return self.add(table, draft, rows, is_log=is_log) if rows else None

    def add(self, table: Table, draft: Path, rows: int, *, is_log: bool = False) -> File:
        path = f"{table.name}/{self.load.load_id:06d}-{uuid.uuid4().hex[:8]}.parquet"
        sha256 = files.sha256(draft)
        file = File(table=table.name, path=path, rows=rows, sha256=sha256, has_nfc_ids=True)
        if table.time:
            span = f"select min({table.time}), max({table.time}) from {read_parquet([draft])}"
            ((file.first_at, file.last_at),) = self.db.execute(span).fetchall()
        if is_log:
            file.first_row = self.next_row
            self.next_row += rows
        self.paths[file.path] = draft
        self.load.files.append(file)
        return file
