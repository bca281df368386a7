import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from memcensus.errors import InputError
from tests.support.applications import chroma_store

TEXT = "chroma:document"
TWO = {
    "facts": {"1": {TEXT: "Tea"}, "2": {TEXT: "Rum", "supersedes": "1"}},
    "chats": {"1": {TEXT: "Hello"}},
}


@pytest.mark.parametrize("is_first_release", [False, True])
def test_each_embedding_is_an_item_with_its_metadata(is_first_release, tmp_path, reading):
    items = {
        "a": {TEXT: "Likes tea", "text": "x", "user_id": 7, "type": "fact", "id": "other"},
        "b": {TEXT: "Rum", "created_at": 1767571200.0, "expires_at": "2026-03-01", "tokens": 2},
        "bare": {},
    }
    store = chroma_store(tmp_path, {"facts": items}, is_first_release=is_first_release)
    found = reading("chroma", store)
    assert found("items", "item_id owner_id kind size tokens created_at expires_at") == [
        ("a", "7", "fact", 9, None, datetime(2026, 1, 1, 9), None),
        ("b", None, None, 3, 2, datetime(2026, 1, 5), None),
        ("bare", None, None, None, None, datetime(2026, 1, 1, 9), None),
    ]
    assert reading("chroma", store / "chroma.sqlite3").tables == found.tables


def test_lists_and_switches_are_read(tmp_path, reading):
    items = {"c": {"replaces": ["a", "b"], "deleted": False}, "d": {"deleted": True}}
    store = chroma_store(tmp_path, {"facts": items})
    assert reading("chroma", store, columns={"supersedes": "replaces"})(
        "items", "supersedes_ids deleted_at"
    ) == [(["a", "b"], None), (None, datetime(2026, 1, 1, 9))]


def test_an_id_in_two_collections_needs_one_of_two_keys(tmp_path, reading):
    store = chroma_store(tmp_path, TWO)
    with pytest.raises(InputError, match=r"'1' is in .*collection: facts .*qualify_ids: true"):
        reading("chroma", store)
    assert reading("chroma", store, collection="chats")("items", "item_id size") == [("1", 5)]
    assert reading("chroma", store, qualify_ids=True)("items", "item_id supersedes_ids") == [
        ("facts/1", None),
        ("facts/2", ["facts/1"]),
        ("chats/1", None),
    ]
    with pytest.raises(InputError, match="no collection 'fact'; did you mean 'facts'"):
        reading("chroma", store, collection="fact")


def test_a_store_in_use_is_read_without_a_collection_that_was_dropped(tmp_path, reading):
    store = chroma_store(tmp_path, TWO)
    with closing(sqlite3.connect(store / "chroma.sqlite3", isolation_level=None)) as writer:
        writer.executescript("""pragma journal_mode = wal;
            delete from collections where name = 'chats'; begin; delete from embeddings""")
        assert reading("chroma", store)("items", "item_id") == ["1", "2"]


def test_a_folder_from_before_sqlite_is_refused(write, reading):
    with pytest.raises(InputError, match=r"has no chroma\.sqlite3, .* from version 0\.4"):
        reading("chroma", write("old/chroma-embeddings.parquet", "PAR1").parent)
