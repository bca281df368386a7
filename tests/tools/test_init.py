"""`memcensus init` on an application's folder."""

import json

import pytest
from typer.testing import CliRunner

from memcensus.cli import app
from memcensus.config import load_config
from memcensus.errors import InputError
from tests.support.applications import chroma_store, langgraph_store, mem0_ledger, mem0_memory

MEMORIES = {f"chat.{each}/city": {"text": "Oslo"} for each in ("ana.t1", "ana.t2", "ben.t3")}
READ = '{"ts": "2026-01-05T01:00:00Z", "query": "q", "user_id": "ana", "item_ids": ["a"]}\n'
TRACES = '{"resourceSpans": [{"scopeSpans": [{"spans": []}]}]}\n'


@pytest.fixture
def init(tmp_path, monkeypatch, write):
    """Gives what was said, and the sources of the config by their paths."""
    monkeypatch.chdir(tmp_path)
    write("main.py", "")

    def run(*paths):
        said = CliRunner().invoke(app, ["init", *paths], catch_exceptions=False).stdout
        specs = load_config(tmp_path / "memcensus.yml").sources
        return said, {str(spec.path.relative_to(tmp_path)): spec for spec in specs}

    return run


def test_the_store_is_found_among_documents_tables_and_environments(init, write, tmp_path):
    langgraph_store(tmp_path / ".data/store.db", MEMORIES)
    write("env/pyvenv.cfg", "")
    for folder in ("env/lib", "node_modules/x", "tests"):
        chroma_store(tmp_path / folder, {})
    for name in "abcdefg":
        write(f"docs/{name}.md", "A page")
    write("seed/customers.csv", "id,name,created_at\n1,Ana,2026-01-01\n")
    write("broken.db", "SQLite format 3\0" + "x" * 200)
    said, sources = init(".")
    assert {path: spec.kind for path, spec in sources.items()} == {".data/store.db": "langgraph"}
    assert '\n  store = memcensus_recorder.wrap(store, "memory-reads")\n' in said


def test_a_log_beside_it_shows_whose_a_namespace_is(init, write, tmp_path):
    langgraph_store(tmp_path / "store.db", MEMORIES)
    write("logs/monday.jsonl", READ)
    said, sources = init(".")
    assert sources["store.db"].namespace == ["chat.{owner}.*"]
    assert "the owners are ana, ben." in said
    assert sources["logs"].kind == "serves"
    assert "memcensus_recorder" not in said


@pytest.mark.parametrize(
    ("log", "heading", "line"),
    [
        (None, "It cannot answer yet", "with memcensus_recorder.context(user=user_id):"),
        (READ.replace("user_id", "x"), "It cannot answer yet", "Log the user_id of each request."),
        (READ, "It can answer", ""),
    ],
)
def test_it_says_whether_leaks_can_be_checked(init, write, tmp_path, log, heading, line):
    langgraph_store(tmp_path / "store.db", MEMORIES)
    if log:
        write("logs/monday.jsonl", log)
    said, _ = init(".")
    assert f"{heading}:\n  Does any user get another's memories?" in said and line in said


def test_no_segment_is_proposed_where_the_values_name_their_users(init, tmp_path):
    langgraph_store(tmp_path / "store.db", {f"{x}/a": {"user_id": "ana"} for x in ("food", "work")})
    assert init("store.db")[1]["store.db"].namespace == []


def test_of_two_logs_of_reads_one_is_taken(init, write, tmp_path):
    chroma_store(tmp_path / "db", {"facts": {"a": {}}})
    write("var/traces/today.json", TRACES)
    write("serves.jsonl", READ)
    said, sources = init(".")
    assert [(path, spec.kind) for path, spec in sources.items()] == [
        ("db/chroma.sqlite3", "chroma"),
        ("var/traces", "otlp"),
    ]
    assert "serves.jsonl is left out" in said
    assert "memcensus_recorder" not in said


def test_a_ledger_and_an_export_become_one_source(init, write, tmp_path):
    mem0_ledger(tmp_path / "history.db", [("a", "ADD", "x", None, None)])
    export = write("out/all.json", json.dumps([mem0_memory("a")]))
    said, sources = init(".")
    assert {path: spec.exports for path, spec in sources.items()} == {"history.db": [export]}
    assert "memory = memcensus_recorder.wrap(memory, " in said


def test_two_stores_are_named_and_neither_is_chosen(init, tmp_path):
    for name in ("dev", "live"):
        langgraph_store(tmp_path / name / "store.db", MEMORIES)
    with pytest.raises(InputError, match=r"more than one corpus \(dev/store.db, live/store.db\)"):
        init(".")


def test_notes_with_a_vector_index_and_no_code_stay_notes(init, write, tmp_path):
    chroma_store(tmp_path / "notes/.index", {})
    write("notes/tea.md", "Likes tea")
    assert init("notes")[1]["notes"].kind == "markdown"
