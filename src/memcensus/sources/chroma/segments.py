"""A collection's vectors: those in its HNSW files, and the writes since that wait in the queue."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from memcensus.errors import InputError
from memcensus.readers import pickles, values
from memcensus.readers.sqlite import Database

_ADD, _UPDATE, _UPSERT, _DELETE = range(4)
_CLASSES = ("chromadb.segment.impl.vector.local_persistent_hnsw.PersistentData",)
# After a version: three counts, of which the last is of the rows, the size of a row, and the
# places in it of the label and of the vector.
_HEADER = struct.Struct("<i6Q")


class Segment:
    def __init__(self, db: Database, folder: Path, collection_id: str) -> None:
        self._places: dict[str, int] = {}
        self._queued: dict[str, Any] = {}
        query = "select id from segments where collection = ? and scope = 'VECTOR'"
        found = db.row(query, collection_id)
        if (
            found
            and (files := folder / values.text(found[0])).joinpath("index_metadata.pickle").exists()
        ):
            try:
                self._open(files)
            except (OSError, ValueError, KeyError, struct.error) as error:
                raise InputError(f"{files}: Chroma's index cannot be read: {error}") from None
        if db.columns("embeddings_queue"):
            self._take_queue(db, collection_id)

    def _open(self, files: Path) -> None:
        labels = pickles.fields((files / "index_metadata.pickle").read_bytes(), _CLASSES)
        *_, count, size, label_at, vector_at = _HEADER.unpack_from(
            (files / "header.bin").read_bytes()
        )
        if count:
            rows = np.memmap(files / "data_level0.bin", np.uint8, "r", shape=(count, size))
            self._vectors = rows[:, vector_at:label_at].view(np.ndarray)
            stored = rows[:, label_at : label_at + 8].copy().view("<u8")[:, 0].tolist()
            places = {label: at for at, label in enumerate(stored)}
            self._places = {x: places[y] for x, y in labels["id_to_label"].items() if y in places}

    def _take_queue(self, db: Database, collection_id: str) -> None:
        for row in db.rows(
            "select operation, topic, id, vector from embeddings_queue order by seq_id"
        ):
            with suppress(values.Unreadable):
                if not values.text(row["topic"]).endswith(collection_id):
                    continue
                name, operation = values.text(row["id"]), row["operation"]
                is_there = name in self._queued or name in self._places
                if operation == _DELETE:
                    self._queued.pop(name, None)
                    self._places.pop(name, None)
                elif row["vector"] and operation != (_ADD if is_there else _UPDATE):
                    self._queued[name] = row["vector"]

    def __getitem__(self, name: str) -> Any:
        """Empty for an item that has none."""
        if name in self._places and name not in self._queued:
            return np.frombuffer(self._vectors[self._places[name]].tobytes(), "<f4")
        return np.frombuffer(self._queued.get(name, b""), "<f4")
