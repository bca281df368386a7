"""Real applications that are set up as the README says, and what their audits conclude."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from langgraph.func import entrypoint
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore
from langmem import create_memory_store_manager, create_search_memory_tool
from mem0 import Memory

import memcensus_recorder as recorder

USERS = [f"{name}@example" for name in ("ana", "bo", "chen", "dara")]
CHAT = {"messages": [{"role": "user", "content": "hello"}]}


@pytest.fixture
def audit(tmp_path, memcensus):
    alerts = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    def run():
        assert recorder.flush(30)
        time.sleep(1)  # an audit ends at the last whole second
        status, said = memcensus(tmp_path, "init", ".")
        assert status == 0, said
        with (tmp_path / "memcensus.yml").open("a") as file:
            file.write(f"\nalerts:\n  targets: ['json://127.0.0.1:{server.server_port}']\n")
        status, said = memcensus(tmp_path, "run", "--config", "memcensus.yml")
        files = {x.resolve() for x in tmp_path.rglob("report.json")}
        assert len(files) == 1, said
        report = json.loads(files.pop().read_text())
        checks = {x["id"]: x["status"] for x in report["checks"]}
        return SimpleNamespace(
            status=status,
            checks=checks,
            raised={name for name, result in checks.items() if result in ("fail", "warn")},
            figures={name: x["value"] for name, x in report["figures"].items()},
            alerts=alerts,
        )

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()


@pytest.fixture
def memory(config, log):
    with recorder.wrap(Memory.from_config(config), log) as made:
        for user in USERS:
            for number in range(10):
                made.add(f"{user} said {number}", user_id=user, infer=False)
        yield made


def search(memory, user):
    return memory.search(f"{user} said 0", filters={"user_id": user}, top_k=1)


def assert_leaks(found, slots):
    assert (found.status, found.raised) == (1, {"owner_isolation"})
    assert found.figures["owners.week.cross_slots"] == slots
    (alert,) = found.alerts
    assert "owner_isolation" in alert and not any(user in alert for user in USERS)


def test_mem0_with_a_wrong_filter_fails_and_alerts(memory, audit):
    for user in USERS * 3:
        with recorder.context(user=user):
            search(memory, USERS[1] if user == USERS[0] else user)
    assert_leaks(audit(), 3)


def test_mem0_with_no_context_is_skipped_and_its_export_is_no_read(memory, audit):
    for user in USERS:
        search(memory, user)
        memory.get_all(filters={"user_id": user}, top_k=100_000, show_expired=True)
    found = audit()
    assert (found.checks["owner_isolation"], found.raised, found.alerts) == ("skipped", set(), [])
    names = ("corpus.live", "exposure.live_union", "search.week.requests")
    assert [found.figures[x] for x in names] == [40, 4, 4]


def test_mem0_with_no_context_fails_if_its_store_ignores_the_filter(memory, audit):
    unfiltered = memory.vector_store.search
    memory.vector_store.search = lambda **given: unfiltered(**{**given, "filters": None})
    search(memory, USERS[0])
    memory.search(f"{USERS[1]} said 0", filters={"user_id": USERS[0]}, top_k=1)
    assert_leaks(audit(), 1)


def run_of(user):
    return {"configurable": {"langgraph_user_id": user}}


def remember(store, model, namespace):
    for user in USERS:
        writes = model(("Memory", {"content": f"{user} likes tea"}))
        manager = create_memory_store_manager(writes, namespace=namespace)
        entrypoint(store=store)(lambda chat, manager=manager: manager.invoke(chat)).invoke(
            CHAT, run_of(user)
        )


@pytest.fixture
def sqlite(tmp_path, log):
    with SqliteStore.from_conn_string(str(tmp_path / "memories.db")) as store:
        yield recorder.wrap(store, log)


OWN, EVERYONES = ("memories", "{langgraph_user_id}"), ("memories",)


@pytest.mark.parametrize(
    ("is_on_disk", "namespace"), [(True, OWN), (True, EVERYONES), (False, OWN)]
)
def test_langmem_that_searches_everyones_memories_fails_and_alerts(
    request, log, model, audit, is_on_disk, namespace
):
    store = request.getfixturevalue("sqlite") if is_on_disk else recorder.wrap(InMemoryStore(), log)
    remember(store, model, namespace)
    tool = create_search_memory_tool(EVERYONES)
    for user in USERS:
        entrypoint(store=store)(lambda query: tool.invoke(query)).invoke(
            {"query": "tea"}, run_of(user)
        )
    assert_leaks(audit(), 12)


def test_langmems_manager_alone_reaches_nobody(sqlite, model, audit):
    for _ in range(3):
        remember(sqlite, model, OWN)
    found = audit()
    assert found.figures["corpus.live"] == 12
    assert found.figures["exposure.live_union"] == found.figures["search.week.requests"] == 0
    # Its model says the same of a user each time.
    assert found.raised <= {"few_duplicates"}


def test_lookups_and_a_cut_on_purpose_raise_no_alarm(sqlite, audit):
    for user in USERS:
        with recorder.context(user=user):
            for key in "abcd":
                sqlite.put(("memories", user), key, {"text": f"{user} {key * 9}"})
            for _ in range(6):
                for number in range(10):
                    assert not sqlite.get(("memories", user), f"seen-{number}")
                results = sqlite.search(("memories", user), query="q")
                recorder.delivered([x for x in results if x.key != "d"], of=results)
    found = audit()
    assert (found.checks["owner_isolation"], found.raised) == ("pass", set())
    names = ("search.week.requests", "search.week.empty", "delivery.dropped", "exposure.live_union")
    assert [found.figures[x] for x in names] == [24, 0, 24, 12]


def test_a_leak_in_a_lookup_or_in_what_was_cut_fails(sqlite, audit):
    for user in USERS:
        with recorder.context(user=user):
            sqlite.put(("memories", user), "profile", {"text": user})
    with recorder.context(user=USERS[0]):
        sqlite.get(("memories", USERS[1]), "profile")
        recorder.delivered([], of=sqlite.search(("memories", USERS[2]), query="q"))
    assert_leaks(audit(), 2)


def test_mem0_on_its_default_ledger_fails_and_alerts_from_the_recorder_alone(
    config, log, audit, tmp_path, tmp_path_factory
):
    (tmp_path / "app.py").write_text("from mem0 import Memory\n")
    elsewhere = tmp_path_factory.mktemp("outside")
    config["history_db_path"] = str(elsewhere / "history.db")
    config["vector_store"]["config"]["path"] = str(elsewhere / "qdrant")
    with recorder.wrap(Memory.from_config(config), log) as memory:
        for user in USERS:
            memory.add(f"{user} said 0", user_id=user, infer=False)
        for user in USERS:
            with recorder.context(user=user):
                search(memory, USERS[1])
    assert_leaks(audit(), 3)
