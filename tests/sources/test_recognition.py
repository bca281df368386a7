import sqlite3

import pytest
from typer.testing import CliRunner

from memcensus.cli import app
from memcensus.config import load_config
from memcensus.errors import InputError
from memcensus.sources import discovery

T = "2026-01-05T01:00:00Z"


def kinds(path):
    (spec,) = load_config(sources=[str(path)]).sources
    return [
        (each.kind, each.surface) if each.surface else each.kind
        for each in discovery.recognised(spec)
    ]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("nox-mem", ["nox-mem", "deliveries"]),
        ("openclaw", ["openclaw"]),
        ("mcp-memory-service/week1.db", ["mcp-memory-service"]),
        ("mem0", ["mem0"]),
        ("otlp", ["items", "otlp"]),
        ("otlp/*.jsonl", ["otlp"]),
        ("claude-code", ["claude-code"]),
        ("claude-code/projects/-home-dev-acme", ["claude-code"]),
        ("foam", ["markdown"]),
    ],
)
def test_each_sample_is_recognised(path, expected, samples):
    assert kinds(samples / path) == expected


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("x.csv", "id,text,created_at", ["items"]),
        ("x.csv", "memory_id;type;timestamp", ["items"]),
        ("corpus.csv", "id,timestamp", ["items"]),
        ("x.csv", "chunk_id,served_at", ["serves"]),
        ("memory.csv", "id,brief_id,chunk_id,ts", ["serves"]),
        ("x.csv", "request_id,item_ids", ["deliveries"]),
        ("x.csv", "request_id,item_ids,delivered_at", ["deliveries"]),
        ("x.csv", "id,ts,latency_ms,mode_used", ["searches"]),
        ("x.csv", "ts,latency_ms,memory_ids", [("serves", "search"), "searches"]),
    ],
)
def test_a_table_is_known_by_its_columns_and_name(name, header, expected, write):
    assert kinds(write(name, f"An export\n{header}\n")) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,timestamp\n", "could be items or serves"),
        ("a,b\n1,2\n", "is not recognised as any kind"),
    ],
)
def test_what_cannot_be_told_is_refused(content, cause, write, load):
    with pytest.raises(InputError, match=cause):
        load(str(write("x.csv", content)))


def test_the_canarys_log_is_not_taken_for_agents_searches(write):
    line = f'{{"at": "{T}", "request_id": "r", "query": "control", "item_ids": []}}'
    assert kinds(write("c.jsonl", line)) == ["canary"]


def test_a_database_of_ones_own_gives_its_tables(tmp_path):
    sqlite3.connect(tmp_path / "app.db").executescript("""
        create table users (id, created_at);
        create table memories (id, content, created_at);
        create table recall_log (id, memory_id, created_at)""")
    assert kinds(tmp_path / "app.db") == ["items", "serves"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"kind": "mem0", "path": "h.db", "sheet": "a"}, "sheet does not apply"),
        ({"path": "a.csv", "date_order": "dmy"}, "needs a kind"),
        ({"kind": "items", "path": "a.csv", "timezone": "Mars"}, "not a time zone"),
        ({"kind": "items", "url": "mysql://a:hunter2@127.0.0.1/b"}, "cannot read mysql://;"),
        ({"kind": "items"}, "needs a path"),
    ],
)
def test_a_key_that_cannot_work_is_refused(source, cause, tmp_path, configure):
    with pytest.raises(InputError, match=cause):
        configure(tmp_path, [source])


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["init", *arguments], catch_exceptions=False)


def test_init_writes_a_config_that_loads_and_says_what_is_missing(init, write, tmp_path):
    write("my: data #1/corpus.csv", "id,access_count\na,0\n")
    can, cannot = init("my: data #1").stdout.split("It cannot answer yet")
    assert "How many items are stored?" in can
    assert "never reached an agent?\n    Log the time and item ids" in cannot
    with pytest.raises(InputError, match="exists; pass --force"):
        init("my: data #1")

    write("my: data #1/log.csv", f"ts,chunk_id\n{T},a\n")
    said = init("my: data #1", "--force").stdout
    assert "never reached an agent?" in said.split("It cannot answer yet")[0]
    assert "memcensus run --config memcensus.yml --week 2026-01-05" in said
    config = tmp_path / "memcensus.yml"
    assert [(x.kind, x.path.name) for x in load_config(config).sources] == [
        ("items", "corpus.csv"),
        ("serves", "log.csv"),
    ]
    config.write_text(config.read_text().replace("\n    # ", "\n    "))
    assert load_config(config).sources[1].columns == {"item_id": "chunk_id", "served_at": "ts"}


def test_init_leaves_a_config_in_which_to_settle_an_ambiguity(init, write, tmp_path):
    write("log.csv", "ts,chunk_id\n01/02/2026,a\n")
    with pytest.raises(InputError, match=r"set date_order.*Wrote memcensus\.yml"):
        init("log.csv")
    assert "# date_order: dmy" in (tmp_path / "memcensus.yml").read_text()
