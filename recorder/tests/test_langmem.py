"""LangMem reads a store on its own, in other threads and tasks, and writes what it misses."""

import asyncio

import pytest
from langgraph.func import entrypoint
from langgraph.prebuilt import create_react_agent
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langmem import (
    ReflectionExecutor,
    create_manage_memory_tool,
    create_memory_store_manager,
    create_search_memory_tool,
)
from pydantic import BaseModel

import memcensus_recorder as recorder

CHAT = {"messages": [{"role": "user", "content": "secret"}]}
ANA, NAMESPACE = ("memories", "ana"), ("memories", "{langgraph_user_id}")
PROFILE = {"kind": "Profile", "content": {"name": "Ana"}}
ALWAYS = 0.999999


class Profile(BaseModel):
    """A user."""

    name: str = ""


class Proxy(BaseStore):
    def __init__(self, inner):
        self.inner = inner

    def batch(self, ops):
        return self.inner.batch(ops)

    async def abatch(self, ops):
        return await self.inner.abatch(ops)


def run_of(user, chat="t1"):
    return {"configurable": {"langgraph_user_id": user, "thread_id": chat}}


def in_a_graph(manager, store, run):
    entrypoint(store=store)(lambda chat: manager.invoke(chat)).invoke(CHAT, run)


def in_an_async_graph(manager, store, run):
    async def remember(chat):
        return await manager.ainvoke(chat)

    asyncio.run(entrypoint(store=store)(remember).ainvoke(CHAT, run))


def alone(manager, _, run):
    manager.invoke(CHAT, run)


def alone_and_async(manager, _, run):
    asyncio.run(manager.ainvoke(CHAT, run))


def in_the_background(manager, store, run):
    with ReflectionExecutor(manager, store=store) as executor:
        executor.submit(CHAT, run).result()


WAYS = [in_a_graph, in_an_async_graph, alone, alone_and_async, in_the_background]


@pytest.mark.parametrize("has_query_model", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_the_managers_searches_are_a_writers_and_lose_nothing(log, model, way, has_query_model):
    store = recorder.wrap(InMemoryStore(), log, holdout=recorder.Holdout(ALWAYS, lookups=True))
    store.put(ANA, "default", PROFILE)
    asks = model(("search_memory", {"query": "name"})) if has_query_model else None
    manager = create_memory_store_manager(
        model(), schemas=[Profile], default=Profile(), store=store, query_model=asks
    )
    with recorder.answering():
        way(manager, store, run_of("ana"))
    assert set(log.reads("purpose user ids")) == {("write", "ana", None)}
    assert store.get(ANA, "default").value == PROFILE


@pytest.mark.parametrize("way", WAYS)
def test_a_store_behind_a_proxy_loses_nothing(log, model, way):
    store = Proxy(recorder.wrap(InMemoryStore(), log, holdout=ALWAYS))
    store.put(ANA, "default", PROFILE)
    manager = create_memory_store_manager(
        model(), schemas=[Profile], default=Profile(), store=store
    )
    with recorder.context(conversation="t1"):
        way(manager, store, run_of("ana"))
    assert store.get(ANA, "default").value == PROFILE


@pytest.mark.parametrize("way", WAYS)
def test_its_writes_name_their_user_and_an_agents_search_is_still_held_out(log, model, way):
    store = recorder.wrap(InMemoryStore(), log, holdout=ALWAYS)
    manager = create_memory_store_manager(model(("Memory", {"content": "secret"})), store=store)
    way(manager, store, run_of("ana"))
    (write,) = log.events("write")
    assert write["user"] == "ana"
    assert manager.search(query="secret", config=run_of("ana", "t2")) == []
    assert log.reads("purpose user withheld")[-1] == ("search", "ana", write["ids"])
    assert "secret" not in log.text


@pytest.mark.filterwarnings("ignore:create_react_agent")
@pytest.mark.parametrize("is_async", [False, True])
def test_an_agent_that_may_update_through_a_tool_finds_everything(log, model, is_async):
    store = recorder.wrap(InMemoryStore(), log, holdout=ALWAYS)
    store.put(ANA, "default", PROFILE)
    tools = [create_search_memory_tool(NAMESPACE), create_manage_memory_tool(NAMESPACE)]
    agent = create_react_agent(model(("search_memory", {"query": "name"})), tools, store=store)
    if is_async:
        asyncio.run(agent.ainvoke(CHAT, run_of("ana")))
    else:
        agent.invoke(CHAT, run_of("ana"))
    with recorder.answering():
        agent.invoke(CHAT, run_of("ana", "t2"))
    found = ["memories.ana/default"]
    assert log.reads("purpose ids withheld") == [("search", found, None), ("search", [], found)]


@pytest.mark.filterwarnings("ignore:create_react_agent")
@pytest.mark.parametrize("may_write", [False, True])
def test_a_prompts_search_is_held_out_only_if_no_tool_writes(log, model, may_write):
    def prompt(state):
        store.search(ANA, query="name")
        return state["messages"]

    store = recorder.wrap(InMemoryStore(), log, holdout=ALWAYS)
    store.put(ANA, "default", PROFILE)
    tool = (create_manage_memory_tool if may_write else create_search_memory_tool)(NAMESPACE)
    create_react_agent(model(), [tool], prompt=prompt, store=store).invoke(CHAT, run_of("ana"))
    assert log.reads("withheld") == [None if may_write else ["memories.ana/default"]]


def test_a_stated_user_outranks_langmems_and_that_the_platforms(log):
    store = recorder.wrap(InMemoryStore(), log)
    graph = entrypoint(store=store)(lambda _: store.search(ANA, filter={"user_id": "filtered"}))
    signed_in = {"langgraph_auth_user_id": "cy"}
    graph.invoke(1, {"configurable": signed_in})
    graph.invoke(1, {"configurable": {"langgraph_user_id": "bo", **signed_in}})
    with recorder.context(user="ana"):
        graph.invoke(1, run_of("default"))
    assert log.reads("user is_user_from_filter") == [("cy", None), ("bo", None), ("ana", None)]
