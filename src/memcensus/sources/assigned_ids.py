"""Ids for requests that are logged as a list of items, with no id of their own.

An id made from the content survives rotation and overlap. Archives hold these ids, so their
spelling must never change.
"""

import json
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc


def _as_json(texts: pa.Array) -> pa.Array:
    encoded = texts.dictionary_encode(null_encoding="encode")
    spelt = [json.dumps(each) for each in encoded.dictionary.to_pylist()]
    return pa.array(spelt, pa.string()).take(encoded.indices)


def _contents(requests: pa.Table) -> pa.Array:
    """For each request, json.dumps([agent, scope, item_ids])."""
    agent, scope, lists = (requests[x].combine_chunks() for x in ("agent", "scope", "item_ids"))
    offsets = pc.subtract(lists.offsets, lists.offsets[0])
    item_ids = pc.binary_join(pa.ListArray.from_arrays(offsets, _as_json(lists.flatten())), ", ")
    parts = ("[", _as_json(agent), ", ", _as_json(scope), ", [", item_ids)
    return pc.binary_join_element_wise(*parts, "]]", "")


def _iso(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """As `clock.iso` writes them, less the Z."""
    return pc.replace_substring(
        pc.replace_substring(times.cast(pa.string()), ".000000", ""), " ", "T"
    )


class AssignedIds:
    """One file's ids: the time, a hash of the content, and which copy of both this is."""

    def __init__(self) -> None:
        self._copies: dict[str, int] = {}

    def __call__(self, requests: pa.Table) -> pa.Array:
        contents = _contents(requests).view(pa.binary()).to_pylist()
        found, copies = [], self._copies
        for at, content in zip(_iso(requests["served_at"]).to_pylist(), contents, strict=True):
            stem = f"{at}Z-{sha256(content).hexdigest()[:8]}"
            copy = copies[stem] = copies.get(stem, 0) + 1
            found.append(f"{stem}-{copy}")
        return pa.array(found, pa.string())
