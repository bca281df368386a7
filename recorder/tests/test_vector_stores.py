"""Stores that the real libraries wrote, read with none of them installed."""

import json
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random
from types import SimpleNamespace

import chromadb
import numpy as np
import pytest
from mem0 import Memory
from mem0.utils.factory import EmbedderFactory
from qdrant_client import QdrantClient, models

WIDTH = 64


def embed(text, model):
    """Each word has a direction, and each model has its own."""
    seeds = (zlib.crc32(f"{model} {word}".encode()) for word in text.split())
    return sum(
        np.random.default_rng(x).standard_normal(WIDTH) for x in [*seeds, model, model]
    ).tolist()


def facts(count):
    draw = Random(0)
    return [" ".join(f"word{x}" for x in draw.sample(range(25), 6)) for _ in range(count)]


def audited(memcensus, folder, *paths):
    assert memcensus(folder, "init", *paths, "--name", "app")[0] == 0
    status, said = memcensus(folder, "run", "--config", "memcensus.yml")
    assert status < 2, said
    (file,) = {x.resolve() for x in folder.rglob("report.json")}
    report = json.loads(file.read_text())
    flagged = {x["item_id"] for x in report["tables"]["item_flags"] if x["flag"] == "other_model"}
    return {name: x["value"] for name, x in report["figures"].items()}, flagged


@pytest.mark.parametrize("provider", ["qdrant", "chroma"])
def test_a_change_of_model_in_a_running_mem0(provider, config, tmp_path, monkeypatch, memcensus):
    embedder = SimpleNamespace(config=SimpleNamespace(embedding_dims=WIDTH))
    monkeypatch.setattr(EmbedderFactory, "create", lambda *_: embedder)
    keys = {"embedding_model_dims": WIDTH} if provider == "qdrant" else {}
    store = {"provider": provider, "config": {"path": str(tmp_path / "vectors"), **keys}}
    memory, ids = Memory.from_config(config | {"vector_store": store}), []
    for number, text in enumerate(facts(80)):
        embedder.embed = lambda text, *_, model=number // 60: embed(text, model)
        added = memory.add(text, user_id=f"user{number % 2}", infer=False)
        ids.append(added["results"][0]["id"])
    memory.delete(ids[0])
    time.sleep(1)  # as-of has whole seconds
    figures, flagged = audited(memcensus, tmp_path, ".")
    assert [figures[x] for x in ("corpus.live", "corpus.deleted", "owners.count")] == [79, 1, 2]
    assert flagged == set(ids[1:60])


def test_chromas_vectors_are_read_from_its_files_and_its_queue(tmp_path, memcensus):
    client = chromadb.PersistentClient(tmp_path / "db")
    collection = client.create_collection("notes", metadata={"hnsw:sync_threshold": 100})
    texts = facts(250)
    for at in range(0, 250, 50):
        part = texts[at : at + 50]
        vectors = [embed(text, int(number % 10 == 3)) for number, text in enumerate(part, at)]
        collection.add([f"n{x}" for x in range(at, at + 50)], vectors, documents=part)
    collection.update(["n3"], [embed(texts[3], 0)])
    collection.delete(["n13"])
    assert any(x.stat().st_size for x in tmp_path.glob("db/*/data_level0.bin"))
    figures, flagged = audited(memcensus, tmp_path, "db")
    assert figures["flags.with_vectors"] == 249
    assert flagged == {f"n{number}" for number in range(23, 250, 10)}


def test_a_qdrant_server_is_read_in_pages(tmp_path, memcensus):
    """The stand-in takes and gives only what the client's models allow. Those are generated from
    Qdrant's OpenAPI file."""
    client = QdrantClient(":memory:")
    client.create_collection("c", {"dense": models.VectorParams(size=WIDTH, distance="Cosine")})
    points = [
        models.PointStruct(
            id=x, vector={"dense": embed(text, int(x % 9 == 0))}, payload={"text": text}
        )
        for x, text in enumerate(facts(600))
    ]
    client.upsert("c", points)

    class Server(BaseHTTPRequestHandler):
        def answer(self, result):
            self.send_response(200 if self.headers["api-key"] == "reader" else 403)
            self.end_headers()
            self.wfile.write(f'{{"status": "ok", "result": {result.model_dump_json()}}}'.encode())

        def do_GET(self):
            self.answer(client.get_collections())

        def do_POST(self):
            assert self.path == "/collections/c/points/scroll"
            body = self.rfile.read(int(self.headers["Content-Length"]))
            asked = models.ScrollRequest.model_validate_json(body)
            page = client.scroll(
                "c", limit=asked.limit, offset=asked.offset, with_vectors=asked.with_vector
            )
            self.answer(models.ScrollResult(points=page[0], next_page_offset=page[1]))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = {"kind": "qdrant", "url": f"http://127.0.0.1:{server.server_port}"}
        said = []
        for key in ("wrong", "reader"):
            config = {"home": "home", "sources": [source | {"api_key": key}]}
            (tmp_path / "c.yml").write_text(json.dumps(config))
            said.append(memcensus(tmp_path, "run", "--config", "c.yml"))
        server.shutdown()
    assert said[0][0] == 2 and "set api_key" in said[0][1]
    assert "67 memories have a vector from another embedding model" in said[1][1]
