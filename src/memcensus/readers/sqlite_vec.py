"""The vectors of a sqlite-vec table, from the plain tables that hold them, with no extension."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memcensus.readers.sqlite import Database


class Table:
    def __init__(self, db: Database, name: str) -> None:
        self._db, self._name = db, name
        self._chunk = lru_cache(4)(self._read)
        declared = db.row("select lower(sql) from sqlite_master where name = ?", name)
        # It can also hold bits and bytes.
        is_readable = (
            declared and b"float[" in declared[0] and db.columns(f"{name}_vector_chunks00")
        )
        rows = (
            db.rows(f"select rowid, chunk_id, chunk_offset from {name}_rowids")
            if is_readable
            else ()
        )
        self._places = {row["rowid"]: (row["chunk_id"], row["chunk_offset"]) for row in rows}

    def _read(self, chunk: int) -> NDArray[np.float32]:
        (size,) = self._db.row(f"select size from {self._name}_chunks where chunk_id = ?", chunk)
        query = f"select vectors from {self._name}_vector_chunks00 where rowid = ?"
        return np.frombuffer(self._db.row(query, chunk)[0], "<f4").reshape(size, -1)

    def __getitem__(self, rowid: int) -> NDArray[np.float32]:
        """Empty for a row that has none."""
        chunk, offset = self._places.get(rowid, (None, 0))
        return np.empty(0, np.float32) if chunk is None else self._chunk(chunk)[offset].copy()
