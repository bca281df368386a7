import json
from datetime import datetime

import pytest

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.sources.recognition import recognise
from memcensus.tools.init import application
from tests.support import models
from tests.support.applications import mem0_ledger, mem0_memory

FIRST, LATER, LAST = (f"2026-01-0{day}T09:00:00.000Z" for day in (1, 2, 3))
ROWS = [
    ("a", "ADD", "Fact a", FIRST, None),
    ("b", "ADD", "Fact b", FIRST, None),
    ("a", "UPDATE", "Fact a, revised", FIRST, LATER),
    ("b", "DELETE", None, None, None),
]
A, B = mem0_memory("a", metadata={"kind": "fact", "text": "x"}), mem0_memory("b", "ben")


@pytest.fixture
def export(write):
    return lambda value, name="all.json": write(name, json.dumps(value, indent=1))


def test_the_typescript_ledger_gives_what_the_python_one_does(tmp_path, reading):
    path = mem0_ledger(tmp_path / "memory.db", ROWS, is_typescript=True)
    assert [spec.kind for spec in recognise(path)] == ["mem0"]
    found = reading("mem0", path)
    assert found("items", "item_id size deleted_at") == [
        ("a", 15, None),
        ("b", 6, datetime(2026, 1, 2, 9)),
    ]
    assert found.tables == reading("mem0", mem0_ledger(tmp_path / "history.db", ROWS)).tables


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"results": [A, B], "relations": [{"source": "ana"}]}),
        json.dumps([A, B]),
        json.dumps([{"results": []}, {"results": [A]}, {"results": [A, B]}]),
        json.dumps({"ana": {"results": [A]}, "ben": [B]}),
        f"# Everyone\n{json.dumps(A)}\n{json.dumps({'results': [B]})}\n",
    ],
    ids=["response", "list", "responses", "by user", "lines"],
)
def test_an_export_is_read_however_its_calls_were_joined(text, write, reading):
    path = write("all.json", text)
    assert [spec.kind for spec in recognise(path)] == ["mem0"]
    assert reading("mem0", path)("items", "item_id owner_id kind size") == [
        ("a", "ana", "fact", 6),
        ("b", "ben", None, 6),
    ]


@pytest.mark.parametrize(("name", "returned"), [("log.jsonl", {"results": [A]}), ("x.jsonl", A)])
def test_a_log_of_searches_is_not_taken_for_an_export(name, returned, write):
    line = json.dumps({"ts": FIRST, "query": "q"} | returned)
    assert [spec.kind for spec in recognise(write(name, line))] == ["serves"]


def test_a_memory_expires_at_the_end_of_its_date(export, reading):
    path = export([mem0_memory("a", expiration_date="2026-01-31", agent_id="coach")])
    found = reading("mem0", path, columns={"owner": "agent_id"})
    assert found("items", "expires_at owner_id") == [(datetime(2026, 2, 1), "coach")]


@pytest.mark.parametrize("limit", [20, 100])
def test_an_export_that_stops_at_a_default_limit_is_refused(limit, export, reading):
    memories = [mem0_memory(f"m{number}") for number in range(limit)]
    with pytest.raises(InputError, match=f"looks cut at {limit} memories.*complete: true"):
        reading("mem0", export([*memories, B]))
    assert len(reading("mem0", export(memories), complete=True).tables["items"]) == limit
    more = [mem0_memory(f"n{number}", "ben") for number in range(limit + 1)]
    assert len(reading("mem0", export(memories + more)).tables["items"]) == 2 * limit + 1


@pytest.mark.parametrize(
    ("counts", "is_cut"),
    [
        *((x, True) for x in ([10, 10, 10], [50, 50, 7], [64, 64], [500, 3])),
        *((x, False) for x in ([10, 10, 7], [50, 49], [33, 33], [10])),
    ],
)
@pytest.mark.parametrize("entity", ["user_id", "agent_id"])
def test_answers_that_stop_at_one_round_count_are_refused(counts, is_cut, entity, export, reading):
    path = export(
        [
            {"results": [mem0_memory(f"{who}-{n}", **{entity: str(who)}) for n in range(count)]}
            for who, count in enumerate(counts)
        ]
    )
    if is_cut:
        with pytest.raises(InputError, match=f"looks cut at {max(counts)} memories"):
            reading("mem0", path)
    else:
        assert len(reading("mem0", path).tables["items"]) == sum(counts)


def test_the_default_ledger_gives_only_what_the_application_exported(tmp_path, export, reading):
    others = [(f"other{number}", "ADD", "x", FIRST, None) for number in range(30)]
    path = mem0_ledger(tmp_path / ".mem0/history.db", [*others, *ROWS])
    found = reading("mem0", path, exports=[export([A, B])])
    assert (found("items", "item_id size merge_key"), found.rejects) == ([("a", 15, None)], [])
    with pytest.raises(InputError, match=r"default ledger.*get_all.*complete: true"):
        reading("mem0", path)
    assert len(reading("mem0", path, complete=True).tables["items"]) == 32


def test_init_says_why_it_leaves_the_default_ledger_out(tmp_path, write, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("MEM0_DIR", raising=False)
    mem0_ledger(tmp_path / ".mem0/history.db", ROWS)
    given = [SourceSpec(path=write("app/app.py", "from mem0 import Memory\n").parent)]
    with pytest.raises(InputError, match=r"\.mem0/history\.db is left out.*get_all"):
        application.sources(given)
    write("app/serves.csv", "ts,memory_id\n2026-01-05,a\n")
    assert "history.db is left out" in application.sources(given)[1][0]
    write("app/app.py", "from mem0 import MemoryClient\n")
    assert not application.sources(given)[1]


def test_one_page_of_several_is_refused(export, reading):
    first = {"count": 2, "next": "page 2", "previous": None, "results": [A]}
    with pytest.raises(InputError, match="has 1 of the 2 memories"):
        reading("mem0", export(first))
    second = {"count": 2, "next": None, "previous": "page 1", "results": [B]}
    for pages in ([second], [first, first, second, second, second, second]):
        with pytest.raises(InputError, match="lacks a page"):
            reading("mem0", export(pages))
    assert reading("mem0", export([first, second]))("items", "item_id") == ["a", "b"]


def test_the_ledger_shows_whether_an_export_is_whole(tmp_path, export, reading):
    rows = [(f"m{number}", "ADD", "x", FIRST, None) for number in range(21)]
    exports = [export([mem0_memory(row[0]) for row in rows[:20]])]
    newer = ("new", "ADD", "x", LAST, None)
    whole = reading("mem0", mem0_ledger(tmp_path / "a.db", [*rows[:20], newer]), exports=exports)
    assert (len(whole.tables["items"]), whole.rejects) == (21, [])
    longer = mem0_ledger(tmp_path / "b.db", rows)
    with pytest.raises(InputError, match="looks cut at 20"):
        reading("mem0", longer, exports=exports)
    assert reading("mem0", longer, exports=exports, complete=True).rejects == [
        ("memory m20", "is in the ledger but in no export, so its owner is unknown")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "sources",
    [
        ["data"],
        ["data/ana.json", "data/history.db", "data/ben.json"],
        ["mem0:data/*.json", "mem0:data/history.db"],
        [{"kind": "mem0", "path": "data/history.db", "exports": "data"}],
    ],
)
def test_a_ledger_and_its_exports_are_one_corpus(sources, tmp_path, export):
    mem0_ledger(tmp_path / "data/history.db", ROWS)
    export({"results": [A]}, "data/ana.json")
    export({"results": [B, mem0_memory("c", "ben")]}, "data/ben.json")
    with models.extracted(tmp_path, *sources) as db:
        found = models.run("int_live_item_details", db).select("item_id, owner_id, size")
        assert sorted(found.fetchall()) == [("a", "ana", 15), ("c", "ben", 6)]
        assert models.rows("deleted_summary", db) == [{"items": 1}]
        assert not models.rows("files_left_out", db)


@pytest.mark.slow
@pytest.mark.parametrize(("source", "deleted"), [("history.db", 0), ("all.json", None)])
def test_only_the_ledger_can_say_that_nothing_was_deleted(source, deleted, tmp_path, export):
    mem0_ledger(tmp_path / "history.db", ROWS[:2])
    export([A, B])
    with models.extracted(tmp_path, source) as db:
        assert models.rows("deleted_summary", db) == [{"items": deleted}]
