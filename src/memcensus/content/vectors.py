"""A store's vectors, reduced to facts. They stay in memory, since text can be got back from one."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.content import families, neighbours, words
from memcensus.content.neighbours import Matrix, Places
from memcensus.core.progress import Progress, bar

# Wider vectors are projected to this, which moves a cosine by about 0.05 at most.
_KEPT_WIDTH = 384
_BATCH = 2000
_SAMPLE = 4000
# Every model reads this much of a text, so a change within it must move the vector.
_READ_CHARACTERS = 400
_LISTED = 3
_OF_NEIGHBOURS = ("neighbour_ids", "similarity", "times_near", "among", "group_hash")


class Vector(NamedTuple):
    values: Any
    # What was embedded, where that is known. An item's row gives its own text.
    text: str | None = None
    # The collection or column. Vectors are compared only within one.
    index_name: str = ""
    # Which of an item's chunks or fields it is.
    piece: str = ""
    model: str | None = None
    embedded_at: datetime | None = None
    # Whether the store says that its queries have this model and width. None if it does not say.
    is_expected: bool | None = None


@cache
def _projection(width: int) -> Matrix:
    return np.random.default_rng(width).standard_normal((width, _KEPT_WIDTH), np.float32)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30))


class _Space:
    """The vectors of one index that have one width."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, str | None, Vector]] = []
        self._facts: list[pa.Table] = []
        # Grown in place, since joining batches would need twice the memory.
        self._kept = bytearray()
        self._sample: list[tuple[str, int, str]] = []
        self._size = 0

    def add(self, item_id: str, owner: str | None, vector: Vector) -> None:
        self._waiting.append((item_id, owner, vector))
        if len(self._waiting) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        if not self._waiting:
            return
        ids, owners, vectors = zip(*self._waiting, strict=True)
        given = np.array([each.values for each in vectors])
        largest = np.abs(given).max(axis=1, keepdims=True, initial=0)
        is_valid = (np.isfinite(largest) & (largest > 0))[:, 0]
        # Scaled first, since the squares of large numbers overflow.
        rows: Matrix = np.zeros(given.shape, np.float32)
        rows[is_valid] = _unit(given[is_valid] / largest[is_valid])
        hashes = [_hash(row.tobytes()) for row in rows.astype(np.float16)]
        texts = [x.text and " ".join(words.of(x.text[:_READ_CHARACTERS])) for x in vectors]
        facts = {
            "item_id": pa.array(ids, pa.string()),
            "owner": pa.array([each or "" for each in owners], pa.string()),
            "piece": pa.array([each.piece for each in vectors], pa.string()),
            "model": pa.array([each.model for each in vectors], pa.string()),
            "embedded_at": pa.array([each.embedded_at for each in vectors], pa.timestamp("us")),
            "is_expected": pa.array([each.is_expected for each in vectors], pa.bool_()),
            "is_valid": is_valid,
            "vector_hash": hashes,
            "text_hash": pa.array([_hash(x.encode()) if x else None for x in texts], pa.string()),
        }
        self._facts.append(pa.table(facts))
        if rows.shape[1] > _KEPT_WIDTH:
            rows = _unit(rows @ _projection(rows.shape[1]))
        self._kept += rows.astype(np.float16).tobytes()
        usable = (at for at, text in enumerate(texts) if text and is_valid[at])
        new = [(hashes[at], self._size + at, texts[at]) for at in usable]
        self._sample = heapq.nsmallest(_SAMPLE, self._sample + new)
        self._size, self._waiting = self._size + len(ids), []

    def facts(self, known: pa.Table | None, progress: Progress) -> pa.Table:
        self._flush()
        facts = pa.concat_tables(self._facts).combine_chunks()
        vectors = np.frombuffer(self._kept, np.float16).reshape(self._size, -1)
        distinct = {digest: (place, text) for digest, place, text in self._sample}
        found = families.of(vectors, dict(distinct.values()))
        facts = facts.append_column("family", pa.nulls(len(facts)) if found is None else [found])
        return _with_neighbours(facts, vectors, known, progress).drop_columns("owner")


def _codes(column: pa.ChunkedArray) -> Places:
    return np.asarray(column.combine_chunks().dictionary_encode().indices)


def _with_neighbours(
    facts: pa.Table, vectors: Matrix, known: pa.Table | None, progress: Progress
) -> pa.Table:
    """Within each owner, whose copies of a vector count as one. An owner's facts stand while all
    of their vectors do."""
    owners, size = _codes(facts["owner"]), len(facts)
    keys = pc.binary_join_element_wise(facts["item_id"], facts["piece"], facts["vector_hash"], " ")
    digests = np.array([int(_hash(x.encode()), 16) for x in keys.to_pylist()], np.uint64)
    sums = np.zeros(owners.max() + 1, np.uint64)
    np.add.at(sums, owners, digests)
    facts = facts.append_column("group_hash", pa.array(sums[owners]).cast(pa.string()))
    is_due = np.asarray(facts["is_valid"])
    kept = None
    if known is not None:
        on = ["item_id", "piece", "group_hash"]
        left, right = (
            pc.binary_join_element_wise(*(x[y] for y in on), " ") for x in (facts, known)
        )
        kept = known.take(at := pc.index_in(left, right))
        is_due = is_due & np.asarray(at.is_null())

    pairs = owners.astype(np.int64) * size + _codes(facts["vector_hash"])
    _, firsts, copies = np.unique(pairs, return_index=True, return_inverse=True)
    due = firsts[is_due[firsts]]
    listed, similarity = np.full((size, _LISTED), -1), np.full(size, np.nan)
    times, among, done = np.zeros(size, np.int64), np.zeros(size, np.int64), 0
    for group in np.split(due, np.flatnonzero(np.diff(owners[due])) + 1):
        for cell in (x for x in neighbours.cells(vectors, group) if len(x) > 1):
            cosines, places = neighbours.others(vectors[cell])
            listed[cell, : places.shape[1]] = cell[places[:, :_LISTED]]
            similarity[cell], among[cell] = cosines[:, :_LISTED].min(axis=1), len(cell) - 1
            times[cell] = np.bincount(places.ravel(), minlength=len(cell))
            if (done := done + len(cell)) % _BATCH < len(cell):
                progress(f"{bar(done, len(due))} vectors")
    listed, similarity, times, among = (
        x[firsts[copies]] for x in (listed, similarity, times, among)
    )
    ends = np.concatenate([[0], (listed >= 0).sum(axis=1).cumsum()]).astype(np.int32)
    ids = facts["item_id"].combine_chunks().take(listed[listed >= 0])
    new = pa.ListArray.from_arrays(ends, ids), pa.array(similarity.round(2), from_pandas=True)
    for name, column in zip(_OF_NEIGHBOURS, (*new, pa.array(times), pa.array(among)), strict=False):
        if kept is not None:
            column = pc.if_else(kept["group_hash"].is_valid(), kept[name], column)
        facts = facts.append_column(name, column)
    return facts


class Vectors:
    """`known` gives the facts that the archive has."""

    def __init__(self, known: Callable[[], pa.Table | None], progress: Progress) -> None:
        self._known, self._progress = known, progress
        self._spaces: dict[tuple[str, int], _Space] = defaultdict(_Space)

    def add(self, item_id: str, owner: str | None, vector: Vector) -> None:
        if len(vector.values):
            self._spaces[vector.index_name, len(vector.values)].add(item_id, owner, vector)

    def facts(self) -> Iterator[pa.Table]:
        known = self._known() if self._spaces else None
        while self._spaces:
            (name, width), space = self._spaces.popitem()
            facts = space.facts(known, self._progress)
            facts = facts.append_column("index_name", pa.repeat(name, len(facts)))
            yield facts.append_column("width", pa.repeat(width, len(facts)))
