"""What a serves log says of a holdout: which of the selected items were kept, and which not."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import TEXTS, Mask, Positions

FIELDS = ("withheld_ids", "exempt_ids", "holdout_rate", "holdout_design")


def are_in(rows: pa.Table) -> bool:
    return any(rows[name].null_count < len(rows) for name in ("withheld_ids", "holdout_rate"))


def with_empty_lists(rows: pa.Table) -> pa.Table:
    """A request whose items were all withheld may have no list of served ids."""
    if not are_in(rows):
        return rows
    lacks_ids = pc.and_(rows["item_id"].is_null(), rows["item_ids"].is_null())
    lists = pc.if_else(lacks_ids, pa.scalar([], TEXTS), rows["item_ids"])
    return rows.set_column(rows.column_names.index("item_ids"), "item_ids", lists)


def _entries(lists: pa.ChunkedArray) -> tuple[Positions, pa.Array]:
    whole = lists.combine_chunks()
    return arrays.integers(pc.list_parent_indices(whole)), pc.list_flatten(whole)


def _is_listed(row: Positions, item_ids: pa.Array, lists: pa.ChunkedArray) -> Mask:
    """Whether each item is in its own row's list."""

    def pairs(row: Positions, item_ids: pa.Array) -> pa.Array:
        numbers = pa.array(row).cast(pa.string())
        return pc.binary_join_element_wise(numbers, item_ids, " ")

    return arrays.mask(pc.is_in(pairs(row, item_ids), pairs(*_entries(lists))))


def of_serves(rows: pa.Table, served: pa.ChunkedArray, row: Positions) -> tuple[pa.Table, Mask]:
    """The rows of `holdouts`, and which of the served ids are listed as withheld too.

    `row` has the place in `rows` of each served id.
    """
    lists, rates = rows["withheld_ids"], rows["holdout_rate"]
    withheld_row, withheld = _entries(lists)
    # A rate of 0 says that the holdout is off. With no rate, even an empty list says it is on.
    is_on = arrays.mask(pc.coalesce(pc.greater(rates, 0), lists.is_valid()))
    is_on = is_on | np.isin(np.arange(len(rows)), withheld_row)
    is_withheld = _is_listed(row, served.combine_chunks(), lists)
    is_kept = is_on[row] & ~is_withheld
    kept = arrays.select(served.combine_chunks(), is_kept)
    item_ids = pa.concat_arrays([kept, withheld])
    origin = np.concatenate([row[is_kept], withheld_row])
    shared = rows.select(["request_id", "session_id", "served_at", *FIELDS[2:]])
    shared = shared.take(origin)
    is_exempt = pa.array(_is_listed(origin, item_ids, rows["exempt_ids"]))
    found = pa.table(
        {
            "request_id": shared["request_id"],
            "session_id": shared["session_id"],
            "requested_at": shared["served_at"],
            "item_id": item_ids,
            "is_withheld": pa.array(np.arange(len(origin)) >= len(kept)),
            "holdout_rate": pc.if_else(is_exempt, 0.0, shared["holdout_rate"]),
            "design": shared["holdout_design"],
        }
    )
    return found.take(np.argsort(origin, kind="stable")), is_withheld
