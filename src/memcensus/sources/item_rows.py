"""An item's fields as the archive's columns, for every source that names fields as a table does."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.content.vectors import Vector
from memcensus.core import arrays
from memcensus.readers import texts

# Stands in for the time of a deletion that has none. `unreadable` then names deleted_at.
LONG_AGO = datetime(1970, 1, 1)
# The marks on which an item may be retired, if they are no guess.
RETIRING = ("expires_at", "superseded_by", "supersedes")
# What a reader adds to a row's fields. `declared` is as `declaring` makes it.
ADDED = {"merge_key": pa.string(), "declared": pa.int64(), "unreadable": arrays.TEXTS}

_DECLARABLE = (*RETIRING, "content_hash")
_ATTRIBUTES = [
    json.dumps({"declared": [x for at, x in enumerate(RETIRING) if bits >> at & 1]})
    for bits in range(2 ** len(RETIRING))
]
_COLUMNS = {
    "owner": "owner_id",
    "superseded_by": "superseded_by_id",
    "supersedes": "supersedes_ids",
}


class Batch(NamedTuple):
    rows: pa.Table
    # For each row, unless none has any.
    vectors: Sequence[Sequence[Vector]]

    def add_to(self, intake: Intake) -> None:
        intake.expect("items", len(self.rows))
        if any(self.vectors):
            about = self.rows.select(["item_id", "owner_id", "deleted_at", "text"]).to_pylist()
            for row, vectors in zip(about, self.vectors, strict=True):
                intake.add_vectors(row, vectors)
        intake.write("items", self.rows)


def declaring(fields: Collection[str]) -> int:
    """The fields that are no guess, a bit for each."""
    return sum(1 << at for at, name in enumerate(_DECLARABLE) if name in fields)


def archived(rows: pa.Table, intake: Intake) -> pa.Table:
    found = {name: rows[name].combine_chunks() for name in rows.column_names if name != "vector"}
    bits, bodies = arrays.integers(found.pop("declared")), found.pop("content")
    bits = bits & sum(arrays.mask(found[x].is_valid()) << at for at, x in enumerate(_DECLARABLE))
    marks, has_hash = bits & declaring(RETIRING), bits & declaring(["content_hash"]) > 0
    has_text = arrays.mask(bodies.is_valid())
    text, is_stand_in = texts.described(bodies, with_first_lines=intake.keeps_one_liners)
    text = {name: arrays.only(column, has_text) for name, column in text.items()}
    # Beside a text, such a column is often the hash of the file that a chunk came from.
    given_hash = arrays.only(found["content_hash"], has_hash | ~has_text)
    found |= text | {
        "content_hash": arrays.either(given_hash, text["content_hash"]),
        "text_hash": text["content_hash"],
        "size": arrays.either(found["size"], text["size"]),
        "merge_key": arrays.only(found["merge_key"], np.where(has_text, ~is_stand_in, has_hash)),
        "attributes": pa.array(_ATTRIBUTES).take(pa.array(marks, mask=marks == 0)),
    }
    _date_deletions(found, found.pop("is_deleted"))
    return pa.table(found).rename_columns(_COLUMNS)


def _date_deletions(found: dict[str, pa.Array], is_deleted: pa.Array) -> None:
    may_be_deleted = ~arrays.mask(pc.invert(is_deleted))
    is_undated = arrays.mask(is_deleted)
    unreadable = found["unreadable"].to_pylist()
    for at in np.flatnonzero(arrays.lengths(found["unreadable"])):
        is_undated[at] |= "deleted_at" in unreadable[at]
    is_undated &= may_be_deleted & arrays.mask(found["deleted_at"].is_null())
    for at in np.flatnonzero(is_undated):
        unreadable[at] = [*dict.fromkeys([*(unreadable[at] or ()), "deleted_at"])]
    stand_in = pc.coalesce(found["updated_at"], found["created_at"], LONG_AGO)
    dated = arrays.only(found["deleted_at"], may_be_deleted)
    found["deleted_at"] = arrays.either(dated, arrays.only(stand_in, is_undated))
    found["unreadable"] = pa.array(unreadable, arrays.TEXTS)
