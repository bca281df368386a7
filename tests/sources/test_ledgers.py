"""mem0 and mcp-memory-service."""

import json
import sqlite3
from datetime import UTC

import pytest

from memcensus.errors import InputError
from tests.support.stores import at


def store(path, table, columns, rows):
    with sqlite3.connect(path) as db:
        db.execute(f"create table {table} ({columns})")
        db.executemany(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", rows)
    return path


def test_mem0s_ledger_is_replayed_in_the_order_of_writing(tmp_path, reading):
    first, second = "2026-01-04T17:00:00-08:00", "2026-01-05T02:00:00+00:00"
    rows = [
        ("edited", "ADD", "a", first, None),
        ("undated", "ADD", "b", first, None),
        ("back", "DELETE", None, first, first),
        ("edited", "UPDATE", "longer", first, second),
        ("undated", "DELETE", None, None, None),
        ("back", "ADD", "c", second, second),
        (None, "ADD", "d", first, first),
    ]
    columns = "memory_id, event, new_memory, created_at, updated_at"
    found = reading("mem0", store(tmp_path / "history.db", "history", columns, rows))
    assert found("items", "item_id created_at size deleted_at unreadable") == [
        ("edited", at(hours=1), 6, None, None),
        ("undated", at(hours=1), 1, at(hours=2), ["deleted_at"]),
        ("back", at(hours=1), 1, None, None),
    ]
    assert found.rejects == [("history row 7", "memory_id is missing")]
    assert list(found.observed) == [("corpus", "snapshot")]


def test_mcp_counters_tombstones_and_vectors(tmp_path, reading):
    when = at(hours=1).replace(tzinfo=UTC).timestamp()
    counted = {
        "access_count": 3,
        "last_accessed_at": when,
        "access_queries": [{"query": "private"}],
    }
    rows = [
        ("a", "private", "note", json.dumps(counted), when, None),
        ("b", "private", None, None, when, None),
        ("c", "private", "note", "{broken", when, when),
    ]
    columns = "content_hash, content, memory_type, metadata, created_at, deleted_at"
    path = store(tmp_path / "m.db", "memories", columns, rows)
    assert reading("mcp-memory-service", path).tables["index_entries"] == []
    found = reading("mcp-memory-service", store(path, "memory_embeddings_rowids", "id", [[None]]))
    assert found("items", "item_id access_count last_accessed_at deleted_at") == [
        ("a", 3, at(hours=1), None),
        ("b", 0, None, None),
        ("c", None, None, at(hours=1)),
    ]
    assert found("index_entries", "item_id has_vector") == [("a", True), ("b", False)]
    assert found.observed["search", "counter"] is False
    assert "private" not in str(found.tables)
    with pytest.raises(InputError, match="has no table history"):
        reading("mem0", path)
