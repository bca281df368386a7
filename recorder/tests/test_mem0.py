import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mem0 import AsyncMemory, AsyncMemoryClient, Memory, MemoryClient
from mem0.client.types import SearchMemoryOptions

import memcensus_recorder as recorder

ANA = {"user_id": "ana"}


def test_memory(config, log):
    with recorder.wrap(Memory.from_config(config), log) as memory:
        assert isinstance(memory, Memory)
        key = memory.add("secret", **ANA, infer=False)["results"][0]["id"]
        found = memory.search("secret", filters=ANA)
        recorder.delivered(found["results"], of=found)
        memory.search("secret", filters={"user_id": "*"})
        with recorder.context(user="bo"):
            memory.get_all(filters=ANA)
        memory.get(key)
        memory.search("secret", filters={"user_id": "cy"})
        with pytest.raises(ValueError):
            memory.search("secret", **ANA)
        memory.delete(key)
    assert log.reads("call user ids error") == [
        ("search", "ana", [key], None),
        ("search", None, [key], None),
        ("get_all", "bo", [key], None),
        ("get", None, [key], None),
        ("search", "cy", [], None),
        ("search", "ana", None, "ValueError"),
    ]
    assert log.reads("scores sizes")[0] == ([found["results"][0]["score"]], [6])
    assert log.events("delivery")[0]["ids"] == [key]
    assert log.reads("owners") == [["ana"]] * 4 + [None] * 2
    assert "secret" not in log.text


def test_look_ups_inside_a_write_are_not_reads(config, log):
    with recorder.wrap(Memory.from_config(config), log) as memory:
        embed = memory.embedding_model.embed
        # Stands for a wrapped vector store that mem0 searches on its own behalf.
        memory.embedding_model.embed = lambda *args: recorder.record(["x"], log) and embed(*args)
        memory.add("secret", **ANA, infer=False)
        memory.embedding_model.embed("outside")
    assert log.reads("ids") == [["x"]]


def test_async_memory(config, log):
    async def main():
        async with recorder.wrap(AsyncMemory.from_config(config), log) as memory:
            key = (await memory.add("secret", **ANA, infer=False))["results"][0]["id"]
            await memory.search("secret", filters=ANA)
            await memory.get_all(filters=ANA, top_k=5)
            await memory.get(key)
            return key

    key = asyncio.run(main())
    assert log.reads("user ids") == [("ana", [key]), ("ana", [key]), (None, [key])]


class Platform(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        results = [{"id": "m1", "memory": "secret", "score": 0.5}]
        body = {"org_id": "o", "project_id": "p"} if "ping" in self.path else {"results": results}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET


def test_the_hosted_clients(log):
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        keys = {"api_key": "unused", "host": f"http://127.0.0.1:{server.server_port}"}
        client = recorder.wrap(MemoryClient(**keys), log)
        client.search("secret", SearchMemoryOptions(filters={"AND": [ANA]}))
        client.get_all(filters=ANA, page_size=5)
        asyncio.run(recorder.wrap(AsyncMemoryClient(**keys), log).search("secret", filters=ANA))
        server.shutdown()
    assert log.reads("user ids scores") == [("ana", ["m1"], [0.5])] * 3


def test_a_holdout_keeps_the_dict_and_leaves_updates_alone(config, log):
    holdout = recorder.Holdout(0.999999, exempt=lambda item: item["memory"] == "nuts")
    memory = recorder.wrap(Memory.from_config(config), log, holdout=holdout)
    with memory, recorder.context(conversation="t1"):
        key, _ = (memory.add(x, **ANA, infer=False)["results"][0]["id"] for x in ("Oslo", "nuts"))
        with recorder.answering():
            assert memory.search("Oslo", filters=ANA).keys() == {"results"}
            assert memory.search("nuts", filters=ANA)["results"][0]["memory"] == "nuts"
        memory.update(key, memory.get(key)["memory"] + " and Bergen")
        stored = {x["memory"] for x in memory.get_all(filters=ANA)["results"]}
    assert stored == {"Oslo and Bergen", "nuts"}
    assert log.reads("withheld")[0] == [key] and key not in log.reads("ids")[0]


def test_a_holdout_of_async_memory(config, log):
    async def main():
        async with recorder.wrap(AsyncMemory.from_config(config), log, holdout=0.999999) as memory:
            key = (await memory.add("secret", **ANA, infer=False))["results"][0]["id"]
            with recorder.context(conversation="t1"):
                assert await memory.search("secret", filters=ANA) == {"results": []}
            return key

    key = asyncio.run(main())
    assert log.reads("ids withheld") == [([], [key])]
