"""Small stores in the layouts that LangGraph, Chroma and mem0 write."""

import json
import pickle
import sqlite3
from contextlib import closing

WRITTEN = "2026-01-01 09:00:00"


def _database(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(f"pragma synchronous = off; {schema}")
    return closing(db)


def langgraph_store(path, items, *, expiry=None):
    """`items` maps `prefix/key` to a value. Without `expiry`, the table is as it first was."""
    schema = f"""create table store (
        prefix text not null, key text not null, value text not null,
        created_at timestamp default '{WRITTEN}', updated_at timestamp default '{WRITTEN}',
        primary key (prefix, key))"""
    with _database(path, schema) as db:
        for item_id, value in items.items():
            cell = value if isinstance(value, bytes) else json.dumps(value).encode()
            row = [*item_id.split("/", 1), cell]
            db.execute("insert into store (prefix, key, value) values (?, ?, ?)", row)
        if expiry is not None:
            db.execute("alter table store add column expires_at timestamp")
            for key, at in expiry.items():
                db.execute("update store set expires_at = ? where key = ?", [at, key])
    return path


def chroma_store(folder, collections, *, is_first_release=False):
    """`collections` maps each name to its ids' metadata, with the text as `chroma:document`."""
    cells = "id integer, key text, string_value text, int_value integer, float_value real"
    schema = f"""
        create table collections (id text primary key, name text);
        create table segments (id text primary key, scope text, collection text);
        create table embeddings (id integer primary key, segment_id text, embedding_id text,
            seq_id blob, created_at timestamp default '{WRITTEN}');
        create table embedding_metadata ({cells}, primary key (id, key));"""
    if not is_first_release:
        schema += f"""alter table embedding_metadata add column bool_value integer;
            create table embedding_metadata_array ({cells}, bool_value integer)"""
    columns = {str: "string_value", int: "int_value", float: "float_value", bool: "bool_value"}
    with _database(folder / "chroma.sqlite3", schema) as db:
        for name, items in collections.items():
            db.execute("insert into collections values (?, ?)", [f"id-{name}", name])
            for scope in ("VECTOR", "METADATA"):
                segment = f"{scope}-{name}"
                db.execute("insert into segments values (?, ?, ?)", [segment, scope, f"id-{name}"])
            for item_id, keys in items.items():
                add = "insert into embeddings (segment_id, embedding_id) values (?, ?)"
                number = db.execute(add, [segment, item_id]).lastrowid
                for key, value in keys.items():
                    is_list = isinstance(value, list)
                    for each in value if is_list else [value]:
                        table = "embedding_metadata" + "_array" * is_list
                        add = f"insert into {table} (id, key, {columns[type(each)]})"
                        db.execute(f"{add} values (?, ?, ?)", [number, key, each])
    return folder


def qdrant_store(folder, payloads):
    """The folder of Qdrant's local mode, with one collection."""
    (folder / "collection/c").mkdir(parents=True)
    (folder / "meta.json").write_text(json.dumps({"collections": {"c": {}}, "aliases": {}}))
    with closing(sqlite3.connect(folder / "collection/c/storage.sqlite")) as db, db:
        db.execute("create table points (id, point)")
        for key, payload in payloads.items():
            point = {"id": key, "payload": payload, "vector": [1.0, 0.0]}
            db.execute("insert into points values (?, ?)", (key, pickle.dumps(point)))


def mem0_ledger(path, rows, *, is_typescript=False):
    """Each row is an id, an event, a text, and the times of creation and of the event."""
    table = "memory_history" if is_typescript else "history"
    own = "action, new_value" if is_typescript else "event, new_memory"
    with _database(path, f"create table {table} (memory_id, {own}, created_at, updated_at)") as db:
        db.executemany(f"insert into {table} values (?, ?, ?, ?, ?)", rows)
    return path


def mem0_memory(item_id, user="ana", **keys):
    """As `get_all` returns it."""
    own = {"id": item_id, "memory": f"Fact {item_id}", "hash": "0" * 32, "metadata": None}
    return own | {"created_at": "2026-01-01T09:00:00+00:00", "user_id": user} | keys
