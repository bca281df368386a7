"""Every source spells an id the same way."""

import hashlib
import json
import os
import unicodedata
from dataclasses import asdict

import pytest

from memcensus.readers.values import identifier
from memcensus.tools.canary.canary import Call
from tests.sources.test_ledgers import store
from tests.sources.test_openclaw import event
from tests.sources.test_otlp import DOCUMENTS, GENAI, batch
from tests.support import notes
from tests.support.stores import NoxStore, write_lines

T = "2026-01-05T01:00:00Z"
NFC = "memory/café.md"
NFD = unicodedata.normalize("NFD", NFC)
SHADOW = {"ts": T, "servido": "controle", "ids_controle": [NFD], "ids_tratado": [NFD]}


def lines(*records):
    return lambda folder: write_lines(folder / "l.jsonl", list(records))


def database(table, columns, *row):
    return lambda folder: store(folder / "m.db", table, columns, [row])


def telemetry(folder):
    found = NoxStore(folder / "m.db").sql("drop table if exists search_telemetry")
    found.sql("create table search_telemetry (ts, top_chunk_ids)")
    return found.sql("insert into search_telemetry values (?, ?)", T, json.dumps([NFD])).path


def openclaw(folder):
    journal = json.dumps(event("recorded", 1, NFD)) + "\n"
    notes.write(folder / "workspace", {NFD: "x", "memory/.dreams/events.jsonl": journal})
    (folder / "memory").mkdir()
    store(folder / "memory/main.sqlite", "files", "path, hash", [(NFD, "h")])
    store(folder / "memory/main.sqlite", "chunks", "path, model", [(NFD, "m")])
    return folder


def markdown(folder):
    return notes.write(folder, {NFD: "x", "MEMORY.md": f"- [x]({NFD})"})


def claude_code(folder):
    markdown(folder / "memory")
    events = notes.brief("u", T, f"- [x]({NFD})", "/m"), notes.read("c", T, f"/m/{NFD}")
    return notes.write(folder, {"s.jsonl": notes.transcript(*events)})


MCP_COLUMNS = "content_hash, content, memory_type, metadata, created_at"
MEM0_COLUMNS = "memory_id, event, new_memory, created_at, updated_at"
SOURCES = {
    "items": (lines({"id": NFD}), "items"),
    "serves": (lines({"ts": T, "item_id": NFD}, {"ts": T, "item_ids": [NFD]}), "serves"),
    "deliveries": (lines({"request_id": "r", "item_id": NFD}), "deliveries"),
    "index": (lines({"path": NFD}), "index_entries"),
    "otlp": (lines(batch(GENAI | {DOCUMENTS: [{"id": NFD}]})), "serves"),
    "nox-shadow-log": (lines(SHADOW), "serves"),
    "canary": (lines(asdict(Call("canary-1-1", T, "control", NFD, 1, [NFD]))), "serves"),
    "nox-mem": (telemetry, "serves"),
    "mem0": (database("history", MEM0_COLUMNS, NFD, "ADD", "x", T, T), "items"),
    "mcp-memory-service": (database("memories", MCP_COLUMNS, NFD, "x", "note", "{}", T), "items"),
    "openclaw": (openclaw, "items serves index_entries"),
    "markdown": (markdown, "items index_entries"),
    "claude-code": (claude_code, "items serves index_entries"),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_decomposed_id_comes_out_composed(kind, tmp_path, reading):
    make, tables = SOURCES[kind]
    found = reading(kind, make(tmp_path))
    assert [set(found(table, "item_id")) for table in tables.split()] == [{NFC}] * len(
        tables.split()
    )
    assert found.rejects == []


def test_a_shadow_request_id_hashes_the_ids_as_written(tmp_path, reading):
    digest = hashlib.sha256(json.dumps([None, None, [NFD], [NFD]]).encode()).hexdigest()
    found = reading("nox-shadow-log", lines(SHADOW)(tmp_path))
    assert found("requests", "request_id") == [f"{T}-{digest[:8]}"]


def test_two_invalid_byte_strings_stay_two_ids(tmp_path, reading):
    names = [b"caf\xe9", b"caf\xe8"]
    assert list(map(identifier, names)) == ["636166e9", "636166e8"]
    notes.write(tmp_path / "workspace", {f"memory/{os.fsdecode(name)}.md": "x" for name in names})
    assert len(set(reading("openclaw", tmp_path)("items", "item_id"))) == 2


def test_of_two_notes_that_differ_in_unicode_form_the_composed_one_is_kept(tmp_path, reading):
    notes.write(openclaw(tmp_path) / "workspace", {NFC: "composed"})
    found = reading("openclaw", tmp_path)
    assert found("items", "item_id size") == [(NFC, 8)]
    assert found.rejects == [(NFD, "has the name of another file, in a different Unicode form")]
