import asyncio
import pickle
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import chromadb
import pytest
from chromadb.api.types import SearchResult
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import ConfigurableField, RunnableLambda

import memcensus_recorder as recorder

EMBEDDER = DeterministicFakeEmbedding(size=8)
TEXTS = {"a": "secret one", "b": "secret two!", "c": "secret three"}
ROWS = {
    "ids": list(TEXTS),
    "documents": list(TEXTS.values()),
    "embeddings": EMBEDDER.embed_documents(list(TEXTS.values())),
    "metadatas": [{"user_id": user, "kind": "fact"} for user in ("ana", "ana", "bo")],
}
ONE, _, THREE = ROWS["embeddings"]


@pytest.fixture
def collection():
    made = chromadb.EphemeralClient().create_collection(f"c{uuid.uuid4().hex}")
    made.add(**ROWS)
    return made


@pytest.fixture
def vectors(collection):
    return Chroma(collection.name, EMBEDDER, client=chromadb.EphemeralClient())


class Best(BaseRetriever):
    """Keeps one of another retriever's candidates, as a reranker does."""

    base_retriever: BaseRetriever

    def _get_relevant_documents(self, query, *, run_manager):
        return self.base_retriever.invoke(query)[:1]


class Fixed(BaseRetriever):
    documents: list

    def _get_relevant_documents(self, query):
        return self.documents


def test_a_collection_logs_a_read_for_each_query(collection, log):
    collection = recorder.wrap(collection, log)
    assert isinstance(collection, chromadb.Collection)
    found = collection.query(query_embeddings=[ONE, THREE], n_results=1)
    recorder.delivered(["c"], of=found)
    with recorder.context(conversation="t1"):
        collection.get(None, {"$and": [{"kind": "fact"}, {"user_id": {"$eq": "ana"}}]})
    collection.query([ONE], where={"user_id": "nobody"}, include=[])
    collection.get(ids=["z"])
    assert log.reads("ids scores sizes user") == [
        (["a"], [0.0], [10], None),
        (["c"], [0.0], [12], None),
        (["a", "b"], None, [10, 11], "ana"),
        ([], None, None, "nobody"),
        ([], None, None, None),
    ]
    assert log.reads("owners") == [["ana"], ["bo"], ["ana", "ana"], None, None]
    first, second, *_ = log.reads("id")
    assert [(x["id"], x["ids"]) for x in log.events("delivery")] == [(first, []), (second, ["c"])]
    assert "secret" not in log.text


def test_qualified_ids(collection, vectors, log):
    found = recorder.wrap(collection, log, qualify_ids=True).get("a")
    recorder.delivered(["a"], of=found)
    recorder.wrap(Best(base_retriever=vectors.as_retriever()), log, qualify_ids=True).invoke(
        "secret one"
    )
    recorder.wrap(vectors, log, qualify_ids=True).as_retriever(search_kwargs={"k": 1}).invoke(
        "secret one"
    )
    expected = [f"{collection.name}/a"]
    assert log.reads("ids") == [expected] * 3 and log.events("delivery")[0]["ids"] == expected


def test_an_async_collection(tmp_path, log):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "server"]
    server = subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], cwd=tmp_path)

    async def main():
        client = await chromadb.AsyncHttpClient("127.0.0.1", port)
        collection = recorder.wrap(await client.create_collection("memories"), log)
        await collection.add(**ROWS)
        await collection.query(query_embeddings=[ONE], n_results=1)
        await collection.get(where={"user_id": "bo"}, limit=5)
        with recorder.context(conversation="t1"):
            found = await recorder.wrap(collection, log, holdout=0.999999).query([ONE])
        assert found["ids"] == found["documents"] == found["distances"] == [[]]

    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        asyncio.run(main())
    finally:
        server.kill()
        server.wait()
    assert log.reads("ids user") == [(["a"], None), (["c"], "bo"), ([], None)]


@pytest.mark.filterwarnings("ignore:Relevance scores")
def test_a_vector_store_logs_what_it_returns_and_not_its_candidates(vectors, log):
    recorder.wrap(vectors._collection, log)
    vectors = recorder.wrap(vectors, log)
    vectors.similarity_search("secret one", 1, {"user_id": "ana"})
    vectors.similarity_search_with_score("secret one", k=1)
    vectors.similarity_search_with_relevance_scores("secret one", k=1)
    vectors.similarity_search_with_vectors("secret one", k=1)
    vectors.max_marginal_relevance_search("secret one", k=1, fetch_k=3)
    asyncio.run(vectors.asimilarity_search("secret one", k=1))
    vectors.get_by_ids(["a"])
    vectors.get("a")
    assert log.reads("ids") == [["a"]] * 8
    assert log.reads("user scores")[:4] == [("ana", None), (None, [0]), (None, [1]), (None, None)]


def test_nested_retrievers_log_only_the_outermost(vectors, log):
    inner = recorder.wrap(vectors, log).as_retriever()
    outer = recorder.wrap(Best(base_retriever=inner), log)
    outer.invoke("secret one")
    asyncio.run(outer.ainvoke("secret three"))
    assert log.reads("ids") == [["a"], ["c"]]


def test_a_retriever_takes_the_user_from_its_config(vectors, log):
    retriever = recorder.wrap(
        vectors.as_retriever(search_kwargs={"filter": {"user_id": "bo"}}), log
    )
    chain = RunnableLambda(str) | retriever | len
    assert chain.invoke("q", {"configurable": {"user_id": "u1", "session_id": "s"}}) == 1
    asyncio.run(chain.ainvoke("q", {"metadata": {"user_id": "u2"}}))
    retriever.batch(["q", "q"], [{"configurable": {"user_id": x}} for x in ("u3", "u4")])
    list(retriever.with_config(configurable={"user_id": "u5"}).stream("q"))
    retriever.invoke("q")
    assert sorted(log.reads("user")) == ["bo", "u1", "u2", "u3", "u4", "u5"]
    assert log.reads("conversation ids")[0] == ("s", ["c"])


def test_a_bound_or_configurable_retriever(vectors, log):
    recorder.wrap(vectors.as_retriever(search_kwargs={"k": 1}).with_retry(), log).invoke(
        "secret one"
    )
    field = ConfigurableField(id="search")
    retriever = recorder.wrap(vectors.as_retriever().configurable_fields(search_kwargs=field), log)
    retriever.invoke("q", {"configurable": {"search": {"filter": {"user_id": "bo"}}}})
    assert log.reads("ids user") == [(["a"], None), (["c"], "bo")]


def test_results_without_ids_reach_the_caller_and_are_counted_as_dropped(log):
    for documents in ([Document("secret")], ["secret"]):
        assert recorder.wrap(Fixed(documents=documents), log).invoke("q") == documents
    assert (log.reads("ids"), log.drops()) == ([], {"unknown_shape": 2})
    assert "secret" not in log.text


def test_a_cancelled_read_is_logged_as_failed(log):
    class Slow(Fixed):
        async def _aget_relevant_documents(self, query):
            await asyncio.sleep(60)

    retriever = recorder.wrap(Slow(documents=[]), log)
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(retriever.ainvoke("q"), 0.5))
    assert log.reads("error") == ["CancelledError"]


def test_copies_keep_their_fields_and_go_on_recording(log):
    plain = Fixed(documents=[Document("text", id="a")])
    fields, name = plain.model_dump(), plain.get_name()
    retriever = recorder.wrap(plain, log)
    for each in (retriever.model_copy(deep=True), pickle.loads(pickle.dumps(retriever))):
        assert (each.model_dump(), each.get_name()) == (fields, name)
        each.invoke("q")
    assert log.reads("ids") == [["a"], ["a"]]


def test_a_holdout_keeps_chromas_lists_parallel(collection, log):
    include = ["documents", "metadatas", "embeddings", "distances"]
    whole = collection.query([ONE, THREE], include=include)
    holdout = recorder.Holdout(0.999999, exempt=lambda row: row["metadata"]["user_id"] == "ana")
    recorder.wrap(collection, log, holdout=holdout)
    with recorder.context(conversation="t1"):
        found = collection.query([ONE, THREE], include=include)
        assert collection.get()["ids"] == ["a", "b", "c"]
    assert found.keys() == whole.keys() and found["included"] == whole["included"]
    for query, ids in enumerate(whole["ids"]):
        rows = [at for at, each in enumerate(ids) if each != "c"]
        for name in ("ids", "documents", "metadatas", "distances"):
            assert found[name][query] == [whole[name][query][at] for at in rows]
        assert found["embeddings"][query].tolist() == whole["embeddings"][query][rows].tolist()
    assert log.reads("withheld") == [["c"], ["c"], None]


def test_a_holdout_of_chromas_get_and_search_results(collection, log):
    holdout = recorder.Holdout(0.999999, exempt=[f"{collection.name}/b", "c"], lookups=True)
    recorder.wrap(collection, log, qualify_ids=True, holdout=holdout)
    result = SearchResult(
        ids=[["a", "c"]], documents=[None], scores=[[0.1, 0.2]], select=[["#score"]]
    )
    with recorder.context(conversation="t1"):
        found = collection.get(include=["documents", "embeddings"])
        assert recorder.record(result, log, holdout=holdout).rows() == [[{"id": "c", "score": 0.2}]]
    assert (found["ids"], found["documents"]) == (["b", "c"], [TEXTS["b"], TEXTS["c"]])
    assert found["embeddings"].shape == (2, 8)
    assert log.reads("withheld")[0] == [f"{collection.name}/a"]


def test_a_holdout_of_a_vector_store_reaches_its_retrievers(vectors, log):
    recorder.wrap(vectors, log, holdout=recorder.Holdout(0.999999, exempt=lambda x: x.id == "b"))
    run = {"configurable": {"thread_id": "t1"}}
    with recorder.context(conversation="t1"):
        assert [x.id for x, _ in vectors.similarity_search_with_score("q")] == ["b"]
        assert [x.id for x, _ in vectors.similarity_search_with_vectors("q")] == ["b"]
        assert [x.id for x in asyncio.run(vectors.asimilarity_search("q"))] == ["b"]
        assert len(vectors.get_by_ids(["a", "c"])) == 2
    assert [x.id for x in vectors.as_retriever().invoke("q", run)] == ["b"]
    assert [x.id for x in asyncio.run(vectors.as_retriever().ainvoke("q", run))] == ["b"]


def test_copies_keep_their_holdout(log):
    retriever = recorder.wrap(Fixed(documents=[Document("text", id="a")]), log, holdout=0.999999)
    for each in (retriever.model_copy(deep=True), pickle.loads(pickle.dumps(retriever))):
        assert each.invoke("q", {"configurable": {"thread_id": "t1"}}) == []
