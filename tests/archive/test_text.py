"""No memory text reaches a home, and what replay needs of it does."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path

import pyarrow as pa
import pytest

from memcensus.archive import forget, redaction
from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.config import source_kinds
from memcensus.core import sql
from memcensus.errors import InputError
from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.readers.first_line import Signature
from memcensus.tools.explain.facts import explain
from memcensus.tools.forget import forget_owner, forget_text
from tests.support import applications, notes, spans
from tests.support.models import quick_run, without_dbt
from tests.support.stores import AS_OF, WEEK, NoxStore, archived, at, values, write_lines
from tests.tools.test_forget import MARKER, as_earlier_releases, figures, holders

pytestmark = pytest.mark.slow

TEXT = f"The {MARKER} address is Elm Road 2, and stays so"
RECORDED = "memcensus-20260105T000000Z-0123456789ab-1.jsonl"
REPLAY = {"levers": False, "draws": 0}


def stores(folder):
    """Text in each place where a store has any, and a word of it in a column that takes none."""
    labels = dict.fromkeys(("name", "title", "description"), TEXT)
    own = labels | {"importance": MARKER, "tags": [MARKER], MARKER: TEXT}
    nox = NoxStore(folder / "nox.db").chunk(1, chunk_text=TEXT, pain=MARKER)
    nox.brief("b", at(hours=1), [1]).brief("c", MARKER, [1]).brief("d", at(hours=2), [1])
    with closing(sqlite3.connect(folder / "mcp.db", isolation_level=None)) as db:
        db.execute("""create table memories (
            content_hash, content, tags, memory_type, metadata, created_at, updated_at)""")
        cells = TEXT, MARKER, json.dumps({"access_queries": [TEXT]}), MARKER
        db.execute("insert into memories values ('h', ?, ?, 'note', ?, ?, null)", cells)
    memory = applications.mem0_memory("x", memory=TEXT, metadata=own)
    (folder / "mem0.json").write_text(json.dumps({"results": [memory]}))
    applications.langgraph_store(folder / "graph.db", {"memories.ana/k": own | {"text": TEXT}})
    applications.chroma_store(folder / "chroma", {"c": {"d": own | {"chroma:document": TEXT}}})
    applications.qdrant_store(folder / "qdrant", {"q": own | {"data": TEXT}})
    entity = {"type": "entity", "name": "e", "entityType": "person", "observations": [TEXT]}
    write_lines(folder / "graph.jsonl", [entity])
    write_lines(folder / "items.jsonl", [own | {"id": "i", "content": TEXT, "created_at": MARKER}])
    note = notes.note(f"# {TEXT}", **labels, aliases=MARKER, created=MARKER)
    notes.write(folder / "notes", {"n.md": note, "broken.md": f"---\n{MARKER}: [{MARKER}\n---\n"})
    notes.write(folder / "claw/workspace", {"USER.md": TEXT, "memory/2026-01-02.md": TEXT})
    index, when, root = f"- [{TEXT}](c.md) {TEXT}\n", at(hours=3).isoformat(), "/p/app/memory"
    read = notes.read("r", when, f"{root}/c.md", content=TEXT)
    session = notes.transcript(notes.brief("u", when, index, root), read)
    files = {"memory/MEMORY.md": index, "memory/c.md": note, "s.jsonl": session}
    notes.write(folder / "projects/app", files)
    return [
        *(nox.source, "mcp-memory-service:mcp.db", "mem0:mem0.json", "langgraph:graph.db"),
        *("chroma:chroma", "items:items.jsonl", "markdown:notes", "openclaw:claw"),
        *("claude-code:projects/app", "qdrant:qdrant", "mcp-memory:graph.jsonl"),
    ]


def logs(folder):
    text = {"query": TEXT, "content": TEXT, "error": TEXT}
    rows = {
        "serves": {"item_id": "i", "score": MARKER},
        "deliveries": {"item_ids": ["i"]},
        "searches": {"latency_ms": MARKER},
        "uses": {"item_id": "i"},
        "outcomes": {"value": 1, "comment": TEXT},
        "index": {"path": "n.md", "chunks": MARKER},
        "nox-shadow-log": {"servido": "controle", "ids_controle": [1], "ids_tratado": [1]},
    }
    for hour, (kind, row) in enumerate(rows.items(), 4):
        row |= text | {"request_id": "r", "ts": str(at(hours=hour))}
        write_lines(folder / f"{kind}.jsonl", [row, row | {"request_id": "s", "ts": MARKER}])
    content = {"input.value": TEXT, "retrieval.documents.0.document.content": TEXT}
    (folder / "spans.json").write_text(spans.console([spans.retriever(101, None, "a", content)]))
    spans.phoenix(folder / "phoenix.db", shop=[spans.retriever(201, None, "b", content)])
    line = {"v": 1, "event": "read", "at": f"{at(hours=20).isoformat()}Z", "id": "e", **text}
    (folder / "recorded").mkdir()
    write_lines(folder / "recorded" / RECORDED, [line, line | {"id": "f", "at": MARKER}])
    others = ["otlp:spans.json", "phoenix:phoenix.db", "recorder:recorded"]
    return [f"{kind}:{kind}.jsonl" for kind in rows] + others


def test_no_source_brings_text_into_the_home(tmp_path, home, configure):
    sources = stores(tmp_path) + logs(tmp_path)
    # A table of the user's own is archived as it is, and the canary's file is ours.
    others = {"table", "canary", "pgvector"}  # the last is tested on its server
    assert {x.partition(":")[0] for x in sources} == {*source_kinds.BUILT_IN} - others
    config = configure(tmp_path, sources, replay=REPLAY)
    quick_run(config, Request(WEEK, AS_OF))
    (load,) = Archive(home / "archive").open(None).loads
    assert {x.source for x in load.ledger if x.archived} == {x.kind for x in config.sources}
    assert len(archived(home, "rejects")) > 10
    assert holders(home) == set()
    with pytest.raises(InputError, match=r"names 3 items.*c.md, i, n.md"):
        explain(config, TEXT.upper())


def test_an_upgrade_changes_no_item_and_a_purge_no_figure(tmp_path, home, configure):
    store = NoxStore(tmp_path / "m.db")
    for number in range(1, 9):
        line = f"{MARKER} likes green apples" if number < 4 else f"{MARKER}{number} word{number}"
        store.chunk(number, chunk_text=line, importance=1 - number / 20, pain=MARKER)
    for hour in range(5):
        store.brief(f"b{hour}", at(hours=hour), [1, 4, 5])  # 2 and 3 repeat 1
    write_lines(tmp_path / "i.jsonl", [{"id": "t", "title": TEXT, "name": TEXT, "importance": 0}])
    sources, policy = [store.source, "items:i.jsonl"], {"coverage": {"slots": 0}}
    settings = {"replay": REPLAY, "policy": policy}
    with as_earlier_releases():
        titled = configure(tmp_path, sources, report={"titles": True}, **settings)
        before = quick_run(titled, Request(WEEK, AS_OF)).report
    assert values(before)["replay.fidelity"] == 1
    places = {"archive/items", "archive/rejects", "warehouse.duckdb", f"reports/{WEEK}/items.html"}
    assert holders(home) > places

    config = configure(tmp_path, sources, **settings)
    extract_only(config, at(days=8))
    assert archived(home, "items", "distinct change") == [("added",)]
    marts = figures(home)
    with without_dbt():
        forget_text(config, lambda _: nullcontext(print))
    assert (holders(home), figures(home)) == (set(), marts)
    extract_only(config, at(days=9))
    assert archived(home, "items", "distinct change") == [("added",)]

    # A title is archived once it is wanted, and that is no change to the item.
    extract_only(titled, at(days=10))
    assert archived(home, "items", "change, title", "load_id desc")[0] == ("refreshed", TEXT)
    write_lines(tmp_path / "i.jsonl", [{"id": "t", "title": "New", "name": TEXT, "importance": 0}])
    extract_only(config, at(days=11))
    assert archived(home, "items", "change", "load_id desc")[0] == ("changed",)


def test_the_hashes_of_a_first_line_are_those_of_its_signature():
    chance = random.Random(0)
    letters = "abcAB12._- |'ΣΟσİıßçÃ漢字²½\u0301\u2026:"

    def text(most):
        return "".join(chance.choices(letters[: chance.choice([12, 99])], k=chance.randrange(most)))

    rows = [{"path": "a/Stem.md", "title": text(8), "one_liner": text(40)} for _ in range(3000)]
    db = sql.connect()
    db.register("t", pa.Table.from_pylist(rows, TABLES["items"].schema))
    once = forget.replacing(redaction.hashed("items"), "t")
    found = db.sql(f"select one_liner from ({once})").fetchall()
    for row, (line,) in zip(rows, found, strict=True):
        wanted = Signature.archived(row["title"] or "Stem", row["one_liner"])
        assert line.startswith("[hashed ") and Signature.archived("", line) == wanted, row
    twice = forget.replacing(redaction.hashed("items"), f"({once})")
    assert db.sql(twice).fetchall() == db.sql(once).fetchall()


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_archive_is_whole_after_a_purge_and_a_forgotten_user(version, home, configure):
    fixture = Path(__file__).parents[1] / f"fixtures/archive-format-{version}"
    shutil.copytree(fixture / "archive", home / "archive")
    rows = json.loads((fixture / "expected.json").read_text())["rows"]
    config, step = configure(home.parent, []), lambda _: nullcontext(print)
    forget_text(config, step)
    forget_owner(config, "ada", step)
    assert {table: len(archived(home, table)) for table in rows} == rows
    assert archived(home, "items", "distinct coalesce(one_liner[1], '[')") == [("[",)]
    assert holders(home, re.compile(r"'ada'")) == set()
    assert json.loads((home / "archive/manifest.json").read_text())["format_version"] == 3
