import hashlib
import json
import sqlite3

import pytest

from memcensus.errors import InputError
from tests.support.stores import archived, fingerprint, write_lines

NOTES = {"MEMORY.md": "a", "memory/2026-01-02.md": "b", "memory/deep/x.md": "c"}


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def event(kind, second, *paths, query="private words", **more):
    results = [{"path": path, "startLine": 1, "endLine": 2, "score": 1} for path in paths]
    stamp = f"2026-01-05T00:00:{second:02}.000Z"
    return {
        "type": f"memory.recall.{kind}",
        "timestamp": stamp,
        "query": query,
        "results": results,
        **more,
    }


EVENTS = [
    event("recorded", 1, "memory/2026-01-02.md", "memory/2026-01-02.md"),
    event("skipped", 1, "MEMORY.md", "sessions/main/1.jsonl"),
    event("recorded", 2, "memory/deep/x.md", query="__dreaming_light"),
    {"type": "memory.promotion.applied", "timestamp": "2026-01-05T00:00:03Z"},
    event("recorded", 4, "memory/gone.md", resultCount=12, storageTruncated=True),
]


def index(path, files, chunks, no_vector):
    path.parent.mkdir(parents=True)
    with sqlite3.connect(path) as db:
        db.execute(f"create table {files} (path, hash)")
        db.execute(f"create table {chunks} (path, model, embedding)")
        for note, text in {"MEMORY.md": "a", "memory/deep/x.md": "old", "sessions/1": ""}.items():
            db.execute(f"insert into {files} values (?, ?)", [note, sha(text)])
            db.execute(f"insert into {chunks} values (?, 'm', '[0.1]')", [note])
        db.execute(f"insert into {chunks} values ('MEMORY.md', 'm', ?)", [no_vector])


def journal(state, by_folder):
    (state / "state").mkdir()
    with sqlite3.connect(state / "state/openclaw.sqlite") as db:
        db.execute(
            "create table plugin_state_entries (plugin_id, namespace, entry_key, value_json)"
        )
        insert = "insert into plugin_state_entries values ('memory-core', ?, ?, ?)"
        for folder, events in by_folder.items():
            db.execute(insert, ["short-term-recall", "k", json.dumps({"workspaceDir": folder})])
            for number, each in enumerate(events):
                key, value = (
                    f"{sha(folder)[:24]}:event:1:{number}",
                    {"event": each, "sequence": number},
                )
                db.execute(insert, ["memory-host.events", key, json.dumps(value)])


@pytest.fixture
def state(tmp_path, write):
    for path, text in (NOTES | {"AGENTS.md": "not a note"}).items():
        write(f"claw/workspace/{path}", text)
    return tmp_path / "claw"


@pytest.mark.parametrize("layouts", [["present"], ["older"], ["present", "older"]])
def test_both_layouts_read_the_same(layouts, state, write, reading):
    if "present" in layouts:
        database = state / "agents/main/agent/openclaw-agent.sqlite"
        index(database, "memory_index_sources", "memory_index_chunks", b"")
        journal(state, {"/elsewhere/acme": EVENTS})
    if "older" in layouts:
        index(state / "memory/main.sqlite", "files", "chunks", "[]")
        write_lines(write("claw/workspace/memory/.dreams/events.jsonl", ""), EVENTS)
    before = fingerprint(state)
    found = reading("openclaw", state)
    assert found("items", "item_id content_hash") == [(path, sha(x)) for path, x in NOTES.items()]
    assert found("index_entries", "item_id chunks content_hash has_vector") == [
        ("MEMORY.md", 2, sha("a"), False),
        ("memory/deep/x.md", 1, sha("old"), True),
    ]
    served = ["memory/2026-01-02.md", "memory/2026-01-02.md", "MEMORY.md", "memory/gone.md"]
    assert found("serves", "item_id") == served
    assert found("searches", "result_count") == [3, 12]
    assert "private" not in str(found.tables)
    assert fingerprint(state) == before


def test_each_agent_has_its_own_notes_and_a_foreign_journal_is_reported(state, write, reading):
    write("claw/workspace-ops/MEMORY.md", "d")
    folders = ["/old/workspace", "/old/workspace-ops", "/far/away"]
    journal(state, {x: [event("skipped", n, "MEMORY.md")] for n, x in enumerate(folders)})
    found = reading("openclaw", state)
    assert sorted(found("serves", "agent item_id")) == [
        ("main", "MEMORY.md"),
        ("ops", "workspace-ops/MEMORY.md"),
    ]
    assert "workspace that is not in this folder" in found.rejects[0][1]


def test_events_that_the_journal_has_dropped_stay_in_the_archive(state, write, home, load):
    file = write("claw/workspace/memory/.dreams/events.jsonl", "")
    for kept in (EVENTS[:1], EVENTS[:2], EVENTS[1:], EVENTS[4:]):
        write_lines(file, kept)
        load(f"openclaw:{state}")
    assert (len(archived(home, "requests")), len(archived(home, "serves"))) == (2, 4)


def test_notes_outside_the_state_folder_must_be_named(state, tmp_path, reading):
    notes = (state / "workspace").rename(tmp_path / "notes")
    with pytest.raises(InputError, match="set workspace"):
        reading("openclaw", state)
    assert reading("openclaw", state, workspace=notes)("items", "item_id") == list(NOTES)
