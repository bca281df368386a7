"""mcp-memory-service's SQLite store: memories, tombstones, access counters and vector coverage."""

import json
from collections.abc import Callable
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.readers import merge_keys, sqlite_vec, values
from memcensus.readers.jsonl import add_row
from memcensus.readers.sqlite import has_table, open_database
from memcensus.readers.tables.labels import fingerprint
from memcensus.sources.item_rows import LONG_AGO

_COLUMNS = ["content_hash", "content", "memory_type", "metadata", "created_at"]
# The columns, and keys of the metadata, in which two copies of a memory differ.
_BOOKKEEPING = {
    *("id", "row_id", "content_hash", "has_vector", "access_count", "access_queries"),
    *("created_at", "created_at_iso", "updated_at", "updated_at_iso"),
    *("last_accessed", "last_accessed_at"),
}
_VECTORS = "memory_embeddings_rowids"
_FIELDS: dict[str, tuple[str, Callable[[object], object]]] = {
    "memory_type": ("kind", values.text),
    "created_at": ("created_at", values.instant),
    "updated_at": ("updated_at", values.instant),
    "deleted_at": ("deleted_at", values.instant),
    "superseded_by": ("superseded_by_id", values.text),
    "access_count": ("access_count", values.whole_number),
    "last_accessed_at": ("last_accessed_at", values.instant),
}


def _metadata(cell: object) -> dict[str, Any] | None:
    try:
        parsed = values.from_json(cell or "null") or {}
    except values.Unreadable:
        return None
    return parsed if isinstance(parsed, dict) else None


def _counters(metadata: dict[str, Any]) -> dict[str, Any]:
    # The first counted search adds the key. `access_queries` holds query text, and is left.
    count = metadata.get("access_count") or 0
    return {"access_count": count, "last_accessed_at": metadata.get("last_accessed_at")}


def _written(keys: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if name not in _BOOKKEEPING}


def _item(row: dict[str, Any], item_id: str, intake: Intake) -> dict[str, Any]:
    item: dict[str, Any] = {"item_id": item_id}
    faults = {}
    metadata = _metadata(row["metadata"])
    if metadata is None:
        faults["access_count"] = "metadata is not a JSON object"
    for name, value in (row if metadata is None else row | _counters(metadata)).items():
        if name in _FIELDS and value not in (None, b""):
            field, convert = _FIELDS[name]
            try:
                item[field] = convert(value)
            except values.Unreadable as error:
                faults[field] = f"{name} {error}"
    for reason in faults.values():
        intake.reject("items", f"memories row {row['row_id']}", reason, row_kept=True)
    if "deleted_at" in faults:
        item["deleted_at"] = item.get("created_at", LONG_AGO)
    if isinstance(text := row["content"], bytes):
        item |= fingerprint(text)
        if metadata is not None and not merge_keys.is_stand_in(text):
            item["merge_key"] = merge_keys.of_json(_written(row | {"metadata": _written(metadata)}))
    if "superseded_by_id" in item:
        item["attributes"] = json.dumps({"superseded_by": item["superseded_by_id"]})
    return item | {"unreadable": list(faults) or None}


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("corpus", "snapshot")
    # Hybrid and ranked search count more than they return, and exact search counts nothing.
    intake.observe("search", "counter", is_complete=False)
    with open_database(spec.path, intake.folder) as db:
        db.require("memories", _COLUMNS)
        columns = ["*"]
        if "superseded_by" in db.columns("memories"):
            intake.observe("corpus", "supersession")
        if db.columns(_VECTORS):
            columns.append(f"rowid in (select rowid from {_VECTORS}) as has_vector")
        stored = intake.vectors and sqlite_vec.Table(db, "memory_embeddings")
        intake.expect("items", db.row("select count(*) from memories")[0])
        for row in db.rows(f"select rowid as row_id, {', '.join(columns)} from memories"):
            try:
                item_id = values.identifier(row["content_hash"])
            except values.Unreadable as error:
                intake.reject("items", f"memories row {row['row_id']}", f"content_hash {error}")
                continue
            item = _item(row, item_id, intake)
            intake.add("items", **item, vectors=[Vector(stored[row["row_id"]])] if stored else [])
            if "has_vector" in row and "deleted_at" not in item:
                entry = {"item_id": item_id, "chunks": 1, "has_vector": bool(row["has_vector"])}
                add_row(intake, "index_entries", index_name="retrieval", **entry)


SOURCE = SourceKind(
    read,
    recognise=has_table("memories", "content_hash", "memory_type", "metadata"),
    capabilities=(Capability.HAS_CORPUS, Capability.KEEPS_TOMBSTONES),
    blind_spots={
        "other": "The access counter is no bound: hybrid and ranked search count items that they "
        "do not return, and exact search counts none. Tombstones are purged after 30 days."
    },
    words={"item": "memory", "items": "memories"},
    lacks=("importance", "expiry"),
)
