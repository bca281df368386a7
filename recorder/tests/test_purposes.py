"""What a read is for, for whom an item is written, and which reads a holdout leaves alone."""

import asyncio
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import chromadb
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.func import entrypoint
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import AsyncSqliteStore
from mem0 import Memory

import memcensus_recorder as recorder
from memcensus_recorder._log import warn_once

ANA, PROFILE, ALWAYS = ("memories", "ana"), {"name": "Ana"}, 0.999999


@pytest.fixture
def store(log):
    made = InMemoryStore()
    made.put(ANA, "profile", PROFILE)
    return recorder.wrap(made, log, holdout=recorder.Holdout(ALWAYS, lookups=True))


def test_a_listing_is_an_export_if_it_is_large_or_paged_and_for_nobody(store, log):
    store.search(ANA, limit=1000)
    store.search(ANA, offset=10)
    store.batch([SearchOp(ANA, limit=1000), SearchOp(ANA, query="q", limit=1000), GetOp(ANA, "x")])
    store.search(ANA)
    with recorder.context(user="ana"):
        store.search(ANA, limit=1000)
    entrypoint()(lambda _: store.search(ANA, limit=1000)).invoke(1)
    assert log.reads("purpose") == ["export"] * 3 + ["search", "lookup"] + ["search"] * 3


def test_an_export_that_is_delivered_was_a_lookup(store, log):
    found = store.search(ANA, limit=1000)
    recorder.delivered(found, of=found)
    recorder.used(found, of=found)
    assert log.reads("purpose ids") == [("export", None), ("lookup", ["memories.ana/profile"])]
    assert {*log.reads("id")} == {log.events("delivery")[0]["id"]}


def writes(log):
    return [(x.get("user"), *x["ids"]) for x in log.events("write")]


def test_each_write_is_logged_once_with_its_caller(store, log):
    async def later():
        async with AsyncSqliteStore.from_conn_string(":memory:") as other:
            recorder.wrap(other, log)
            for user in ("cy", "di"):
                with recorder.context(user=user):
                    await other.aput(ANA, user, {"text": "secret"})

    with recorder.context(user="bo"):
        store.put(namespace=ANA, key="a", value={"text": "secret"})
        store.batch(iter([PutOp(ANA, "b", {}), GetOp(ANA, "a")]))
        with recorder.paused():
            store.put(ANA, "c", {})
        store.delete(ANA, "a")
    asyncio.run(later())
    keys = zip(["bo", "bo", "bo", None, "cy", "di"], ["a", "b", "c", "a", "cy", "di"], strict=True)
    assert writes(log) == [(user, f"memories.ana/{key}") for user, key in keys]
    assert "secret" not in log.text and log.drops() == {}


def test_the_other_libraries_log_their_writes(log, config):
    collection = recorder.wrap(chromadb.EphemeralClient().create_collection("written"), log)
    vectors = recorder.wrap(InMemoryVectorStore(DeterministicFakeEmbedding(size=8)), log)
    collection.add([str(n) for n in range(101)], [[1.0]] * 101)
    with recorder.context(user="bo"), recorder.wrap(Memory.from_config(config), log) as memory:
        collection.upsert(ids="a", embeddings=[1.0], documents="secret")
        (made,) = vectors.add_texts(["secret"])
        key = memory.add("secret", agent_id="helper", infer=False)["results"][0]["id"]
        memory.update(key, "secret too")
    assert writes(log) == [("bo", "a"), ("bo", made), ("bo", key), ("bo", key)]
    assert "secret" not in log.text and log.drops() == {}


def test_a_store_under_mem0_is_never_held_out(log, config, tmp_path):
    config["vector_store"] = {"provider": "chroma", "config": {"path": str(tmp_path / "chroma")}}
    with Memory.from_config(config) as memory, recorder.context(conversation="t1"):
        key = memory.add("secret", user_id="ana", infer=False)["results"][0]["id"]
        recorder.wrap(memory.vector_store.collection, log, holdout=ALWAYS)
        memory.search("secret", filters={"user_id": "ana"})
        memory.delete(key)
    assert log.reads("purpose ids withheld") == [("search", [key], None), ("write", None, None)]


def find(store):
    return store.search(ANA, query="profile")


def save(store):
    store.put(ANA, "profile", {})


def in_one_function(store):
    if not store.search(ANA, query="profile"):
        store.put(ANA, "profile", {})


def through_helpers(store):
    if not find(store):
        save(store)


class Profiles:
    def __init__(self, store):
        self.store = store
        if not self._load():
            self._save()

    def _load(self):
        return self.store.search(ANA)

    def _save(self):
        self.store.batch([PutOp(ANA, "profile", {})])


def in_a_pool(store):
    with ThreadPoolExecutor() as pool:
        if not pool.submit(copy_context().run, store.search, ANA, query="profile").result():
            store.put(ANA, "profile", {})


def in_tasks(store):
    async def main():
        found = await asyncio.gather(store.asearch(ANA, query="profile"))
        if not found[0] or not await store.asearch(ANA, query="profile"):
            await store.aput(ANA, "profile", {})

    asyncio.run(main())


def through_closures(store):
    def keep():
        store.put(ANA, "profile", {})

    def update():
        return find(store) or keep()

    update()


def graph_of(store):
    def recall(_):
        return {"found": find(store)}

    def fill_in(state):
        if not state["found"]:
            save(store)

    graph = StateGraph(dict).add_sequence([recall, fill_in])
    return graph.add_edge(START, "recall").compile()


def in_a_later_node(graph):
    graph.invoke({})


def in_a_later_async_node(graph):
    asyncio.run(graph.ainvoke({}))


@pytest.mark.parametrize("run", [in_a_later_node, in_a_later_async_node])
def test_a_graph_that_stores_what_it_misses_is_given_everything(store, run, caplog):
    graph = graph_of(store)
    warn_once.cache_clear()
    with recorder.context(conversation="t1"):
        run(graph)
    assert store.get(ANA, "profile").value == PROFILE
    assert "its graph's fill_in may write" in caplog.text


def by_key(store):
    return store.get(ANA, "profile") or getattr(store, "PUT".lower())(ANA, "profile", {})


@pytest.mark.parametrize(
    "update",
    [in_one_function, through_helpers, through_closures, Profiles, in_a_pool, in_tasks, by_key],
)
def test_code_that_stores_what_it_misses_is_given_everything(store, update):
    with recorder.context(conversation="t1"):
        update(store)
        assert find(store) == []
    assert store.get(ANA, "profile").value == PROFILE


def test_a_write_in_a_conversation_stops_the_holdout_in_later_processes(tmp_path):
    def run(code):
        script = f"import memcensus_recorder as r\nfrom langgraph.store.memory import *\n{code}"
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
        return done.stdout.decode().split()

    search = f"""
store = InMemoryStore()
store.put(("a",), "profile", {{}})
with r.context(conversation="t2"):
    print(len(r.wrap(store, "reads", holdout={ALWAYS}).search(("a",), query="q")))
    with r.answering():
        print(len(store.search(("a",), query="q")))
"""
    assert run(search) == ["0", "0"]
    run('with r.context(conversation="t1"): r.wrap(InMemoryStore(), "reads").put(("a",), "k", {})')
    assert run(search) == ["1", "0"]


@pytest.mark.parametrize(
    ("readers", "umask", "modes"),
    [
        ("", 0, (0o700, 0o600)),
        ("group", 0o077, (0o750, 0o640)),
        ("everyone", 0o022, (0o755, 0o644)),
        ("world", 0o022, (0o700, 0o600)),
    ],
)
def test_new_folders_and_files_are_private_unless_widened(tmp_path, readers, umask, modes):
    script = "import memcensus_recorder as r\n"
    script += "for _ in range(1200): r.record(['m' * 900], 'logs/reads', max_mb=1)"
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, "MEMCENSUS_RECORDER_READERS": readers},
        umask=umask,
        capture_output=True,
    )
    assert list(tmp_path.rglob("*deleted-until*"))
    found = {(x.is_dir(), stat.S_IMODE(x.stat().st_mode)) for x in tmp_path.rglob("*")}
    assert found == {(True, modes[0]), (False, modes[1])}
    assert (b"must be owner, group or everyone" in done.stderr) == (readers == "world")
