"""Grouping logged serves into requests where the log has no request id."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from memcensus.core import arrays

# A request's rows are written one by one, so they can straddle two whole seconds.
MAX_GAP = np.timedelta64(1, "s")


def _differs(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    """Whether each value but the first differs from the one before. NULL equals NULL."""
    if column.null_count == len(column):
        return np.zeros(len(column) - 1, bool)
    before, after = column[:-1], column[1:]
    one_is_null = pc.not_equal(before.is_null(), after.is_null())
    return arrays.mask(pc.coalesce(pc.not_equal(before, after), one_is_null))


def _codes(column: pa.ChunkedArray) -> NDArray[np.int64]:
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    return arrays.integers(encoded.indices)


def _gaps(serves: pa.Table) -> NDArray[np.timedelta64]:
    return np.diff(arrays.integers(serves["served_at"].cast(arrays.TIME))).view("timedelta64[us]")


def request_starts(serves: pa.Table) -> NDArray[np.bool_]:
    """Mark rows that begin a request: a new id, scope or caller, a gap, or an item seen again."""
    starts = np.ones(len(serves), dtype=bool)
    starts[1:] = np.abs(_gaps(serves)) > MAX_GAP
    for name in {"request_id", "surface", "scope", "agent", "user_id"}.intersection(
        serves.column_names
    ):
        starts[1:] |= _differs(serves[name])
    if not serves["request_id"].null_count:
        return starts

    items = _codes(serves["item_id"])
    item_in_run = np.cumsum(starts) * (items.max() + 1) + items
    order = np.argsort(item_in_run, kind="stable")
    repeats = np.flatnonzero(np.diff(item_in_run[order]) == 0)
    earlier = np.full(len(serves), -1)
    earlier[order[repeats + 1]] = order[repeats]
    # A repeat can split a request only if it reaches back less far than every one before it.
    rows = np.flatnonzero(np.diff(np.maximum.accumulate(earlier), prepend=-1))
    last_split = -1
    for row, seen_at in zip(rows.tolist(), earlier[rows].tolist(), strict=True):
        if seen_at >= last_split:
            starts[row], last_split = True, row
    return starts


def _named(serves: pa.Table, starts: NDArray[np.bool_]) -> pa.Table:
    logged = serves["request_id"]
    origin = pc.if_else(logged.is_null(), "inferred", "logged")
    if logged.null_count:
        first = arrays.select(serves.select(["served_at", "log_order"]), starts)
        # The time keeps ids apart when a log is reset and its row numbers come round again.
        parts = [first["served_at"].cast(pa.int64()), first["log_order"]]
        spelt = (part.cast(pa.string()) for part in parts)
        names = pc.binary_join_element_wise("inferred", *spelt, "-")
        logged = pc.coalesce(logged, names.take(np.cumsum(starts) - 1))
    serves = serves.drop_columns("request_id")
    return serves.append_column("request_id", logged).append_column("id_origin", origin)


def with_request_ids(
    batches: Iterable[pa.Table], *, may_resume: bool = True
) -> Iterator[tuple[pa.Table, int]]:
    """Give every serve a request id, whatever the batch size.

    With each batch comes the `log_order` from which reading may safely begin again: the start
    of a request that shares no timestamp with the row before it. A log that is always read
    whole needs no such place, and one with its newest row first has none.
    """
    tail = None
    for batch in batches:
        serves = batch if tail is None else pa.concat_tables([tail, batch])
        if not len(serves):
            continue
        starts = request_starts(serves)
        later = _gaps(serves) > np.timedelta64(0)
        safe = np.flatnonzero(starts[1:] & later if may_resume else starts[1:])
        cut = int(safe[-1]) + 1 if len(safe) else 0
        tail = serves.slice(cut)
        if cut:
            yield _named(serves.slice(0, cut), starts[:cut]), tail["log_order"][0].as_py()
    if tail is not None:
        yield _named(tail, request_starts(tail)), tail["log_order"][0].as_py()
