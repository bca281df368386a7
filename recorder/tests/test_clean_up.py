"""The clean-up list of stores that the real libraries wrote, followed blindly."""

import csv
import json
from types import SimpleNamespace
from uuid import uuid4

import chromadb
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langgraph.store.sqlite import SqliteStore
from mem0 import Memory
from mem0.utils.factory import EmbedderFactory

EMBEDDER = DeterministicFakeEmbedding(size=8)
ANA = {"user_id": "ana"}
SCOPES = [{"agent_id": "coach"}, {"agent_id": "chef"}, {"run_id": "1"}, {"run_id": "2"}]
VALUES = [
    ("likes", None, {"content": "peanuts"}),
    ("allergies", None, {"content": "peanuts"}),
    ("profile", "birth_city", {"content": "Paris"}),
    ("profile", "home_city", {"content": "Paris"}),
    ("food", None, {"content": "shellfish", "allergic": True}),
    ("food", None, {"content": "shellfish", "allergic": False}),
    ("papers", None, {"content": "Has a passport", "expiration_date": "2020-01-01"}),
]


@pytest.fixture
def mem0_application(tmp_path, monkeypatch):
    embedder = SimpleNamespace(
        embed=lambda text, *_: [float(x) for x in EMBEDDER.embed_query(text)],
        config=SimpleNamespace(embedding_dims=8),
    )
    monkeypatch.setattr(EmbedderFactory, "create", lambda *_: embedder)
    (tmp_path / ".mem0").mkdir()

    def start(name):
        vectors = {"path": str(tmp_path / name), "embedding_model_dims": 8}
        config = {
            "vector_store": {"provider": "qdrant", "config": vectors},
            # It is never called, since nothing is inferred.
            "llm": {"config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
            "history_db_path": str(tmp_path / ".mem0/history.db"),
        }
        return Memory.from_config(config)

    return start


def audit(memcensus, folder, sources):
    """The live items, and the ids that the list says to delete."""
    (folder / "memcensus.yml").write_text(json.dumps({"home": "home", "sources": sources}))
    for command in (["run"], ["export", "actions", "-o", "actions.csv"]):
        status, said = memcensus(folder, *command, "--config", "memcensus.yml")
        assert status == 0, said
    (file,) = {x.resolve() for x in folder.rglob("report.json")}
    rows = csv.DictReader((folder / "actions.csv").read_text().splitlines())
    going = {row["item_id"] for row in rows if row["action"] in ("merge", "retire")}
    return json.loads(file.read_text())["figures"]["corpus.live"]["value"], going


def test_only_true_copies_go_and_every_search_finds_what_it_did(
    tmp_path, mem0_application, memcensus
):
    memory, other = mem0_application("ours"), mem0_application("theirs")
    for scope in [*SCOPES, SCOPES[0]]:
        memory.add("Is vegetarian", **ANA, **scope, infer=False)
    for number in range(30):
        other.add(f"Another application's fact {number}", user_id="bo", infer=False)
    exported = memory.get_all(filters=ANA, top_k=1000, show_expired=True)
    (tmp_path / "get_all.json").write_text(json.dumps(exported))

    client = chromadb.PersistentClient(str(tmp_path / "chroma"))
    collections = [client.create_collection(name) for name in ("son", "daughter")]
    for collection in [*collections, collections[0]]:
        vector = EMBEDDER.embed_query("nuts")
        collection.add(str(uuid4()), vector, metadatas=ANA, documents="Is allergic to nuts")

    with SqliteStore.from_conn_string(str(tmp_path / "store.db")) as store:
        store.setup()
        for topic, key, value in [*VALUES, VALUES[0]]:
            store.put(("memories", "ana", topic), key or str(uuid4()), value)

        sources = [
            {"kind": "mem0", "path": ".mem0/history.db", "exports": "get_all.json"},
            {"kind": "chroma", "path": "chroma"},
            {"kind": "langgraph", "path": "store.db", "namespace": "memories.{owner}"},
        ]
        live, going = audit(memcensus, tmp_path, sources)
        assert (live, len(going)) == (5 + 3 + 8, 3)

        for item_id in going:
            if "/" in item_id:
                prefix, key = item_id.split("/")
                store.delete(tuple(prefix.split(".")), key)
            elif memory.get(item_id):
                memory.delete(item_id)
            else:
                for collection in collections:
                    collection.delete([item_id])
        left = [(x.namespace[2], x.value) for x in store.search(("memories", "ana"), limit=99)]
    assert len(left) == len(VALUES) and all((topic, value) in left for topic, _, value in VALUES)
    assert [collection.count() for collection in collections] == [1, 1]
    for scope in SCOPES:
        assert len(memory.search("Is vegetarian", filters=ANA | scope)["results"]) == 1
