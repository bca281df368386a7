import asyncio
import copy
import operator
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from langgraph.config import get_store
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import AsyncSqliteStore, SqliteStore

import memcensus_recorder as recorder

ANA, CITY = ("memories", "ana"), "memories.ana/city"
VALUE = {"text": "secret Oslo"}


@pytest.fixture(params=["memory", "sqlite"])
def store(request, log):
    with SqliteStore.from_conn_string(":memory:") as sqlite:
        store = recorder.wrap(sqlite if request.param == "sqlite" else InMemoryStore(), log)
        store.put(ANA, "city", VALUE)
        yield store


class State(TypedDict):
    found: Annotated[list, operator.add]


@dataclass
class Context:
    user_id: str


def graph_of(store, *nodes):
    graph = StateGraph(State, context_schema=Context).add_sequence(nodes)
    return graph.add_edge(START, nodes[0].__name__).compile(store=store)


def recall(state):
    return {"found": get_store().search(("memories",))}


def test_each_read_is_logged_once_and_no_write_is(store, log):
    assert recorder.wrap(store, log) is store
    assert store.search(("memories",), query="secret")[0].value == VALUE
    assert store.get(ANA, "city").value == VALUE
    assert store.get(ANA, "pet") is None
    operations = [PutOp(("x",), "k", {}), SearchOp(("nobody",)), GetOp(ANA, "city")]
    assert len(store.batch(iter(operations))) == 3
    store.list_namespaces()
    store.delete(ANA, "city")
    assert log.reads("call ids sizes") == [
        ("search", [CITY], [11]),
        ("get", [CITY], [11]),
        ("get", [], None),
        ("batch", [], None),
        ("batch", [CITY], [11]),
    ]
    assert "secret" not in log.text and log.drops() == {}


def test_the_user_comes_from_the_run_then_the_context_then_the_filter(store, log):
    graph = graph_of(store, recall)
    with recorder.context(user="stated"):
        graph.invoke({"found": []}, {"configurable": {"user_id": "bo", "thread_id": "t1"}})
        graph.invoke({"found": []}, context=Context(user_id="cy"))
        graph.invoke({"found": []})
        store.search(ANA, filter={"user_id": "filtered"})
    store.search(ANA, filter={"user_id": "filtered"})
    assert log.reads("user conversation is_user_from_filter") == [
        ("bo", "t1", None),
        ("cy", None, None),
        ("stated", None, None),
        ("stated", None, None),
        ("filtered", None, True),
    ]


def test_a_later_node_says_what_was_delivered(store, log):
    def answer(state):
        recorder.delivered(state["found"][:1], of=state["found"])

    store.put(ANA, "pet", {"text": "a cat"})
    graph_of(store, recall, answer).invoke({"found": []}, {"configurable": {"user_id": "ana"}})
    ((request_id, ids),) = log.reads("id ids")
    assert len(ids) == 2
    assert [(x["id"], x["ids"]) for x in log.events("delivery")] == [(request_id, ids[:1])]


def test_scores_and_failures(log):
    def embed(texts):
        if "secret query" in texts:
            raise ConnectionError("secret query")
        return [[1.0, 0.0] for _ in texts]

    store = recorder.wrap(InMemoryStore(index={"dims": 2, "embed": embed}), log)
    store.put(ANA, "city", VALUE)
    store.search(ANA, query="where")
    with pytest.raises(ConnectionError, match="secret query"):
        store.search(ANA, query="secret query")
    assert log.reads("scores error") == [([1.0], None), (None, "ConnectionError")]
    assert "secret" not in log.text


def test_an_async_store_logs_each_callers_read_once(log):
    async def arecall(state):
        return {"found": await get_store().asearch(("memories",))}

    async def main():
        async with (
            AsyncSqliteStore.from_conn_string(":memory:") as plain,
            recorder.wrap(plain, log) as store,
        ):
            assert isinstance(store, AsyncSqliteStore)
            await store.aput(ANA, "city", VALUE)
            # The store merges equal searches. A sync node calls it from another thread.
            runs = [
                graph_of(store, node).ainvoke({"found": []}, {"configurable": {"user_id": n}})
                for n, node in enumerate([arecall, arecall, arecall, recall])
            ]
            await asyncio.gather(*runs)
            with recorder.context(user=4):
                await store.abatch([GetOp(ANA, "city")])
            with recorder.context(user=5):
                await asyncio.to_thread(store.batch, [GetOp(ANA, "city")])

    asyncio.run(main())
    assert sorted(log.reads("user ids")) == [(str(n), [CITY]) for n in range(6)]


def test_a_copy_goes_on_recording(log):
    store = copy.copy(recorder.wrap(InMemoryStore(), log))
    store.search(ANA)
    assert log.reads("ids") == [[]]


def test_a_holdout_takes_items_out_of_searches_and_never_out_of_an_update(store, log):
    store.put(ANA, "allergy", {"text": "nuts"})
    holdout = recorder.Holdout(0.999999, exempt=lambda item: item.key == "allergy")
    recorder.wrap(store, log, holdout=holdout)
    with recorder.context(conversation="t1"):
        operations = [PutOp(("x",), "k", {}), SearchOp(ANA, query="q"), GetOp(ANA, "city")]
        with recorder.answering():
            assert [x.key for x in store.search(ANA, query="q")] == ["allergy"]
            put, found, city = store.batch(operations)
        assert (put, [x.key for x in found], city.value) == (None, ["allergy"], VALUE)
        assert len(store.search(ANA)) == 2
        store.put(ANA, "city", store.get(ANA, "city").value | {"since": 2020})
        assert store.get(ANA, "city").value == VALUE | {"since": 2020}
    assert log.reads("withheld") == [[CITY], [CITY], None, None, None, None]


def test_a_holdout_of_lookups_too(store, log):
    recorder.wrap(store, log, holdout=recorder.Holdout(0.999999, lookups=True))
    run = graph_of(store, recall).invoke({"found": []}, {"configurable": {"thread_id": "t1"}})
    assert run["found"] == []
    with recorder.context(conversation="t1"):
        assert store.get(ANA, "city").value == VALUE
        with recorder.answering():
            assert store.get(ANA, "city") is store.get(ANA, "pet") is None
            with recorder.paused():
                assert store.get(ANA, "city").value == VALUE
    assert log.reads("withheld") == [[CITY], None, [CITY], []]


def test_callers_whose_searches_an_async_store_merges_get_their_own_draws(log):
    async def search(store, task):
        with recorder.context(conversation=task):
            found = await store.asearch(ANA, query="q")
            (again,) = await store.abatch([SearchOp(ANA, query="q")])
            assert len(found) == len(again)
            return len(found)

    async def main():
        async with AsyncSqliteStore.from_conn_string(":memory:") as store:
            await recorder.wrap(store, log, holdout=0.5).aput(ANA, "city", VALUE)
            return await asyncio.gather(*(search(store, task) for task in range(20)))

    served = asyncio.run(main())
    expected = [len(recorder.record([CITY], log, conversation=x, holdout=0.5)) for x in range(20)]
    assert served == expected and set(served) == {0, 1}
