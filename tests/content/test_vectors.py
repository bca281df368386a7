"""From a store's vectors to the flags on its items."""

import json
import os
import pickle
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pytest

from memcensus.content import neighbours
from memcensus.errors import InputError
from memcensus.readers import pickles
from memcensus.readers.values import Unreadable
from tests.support import models, vectors
from tests.support.stores import AS_OF, archived, at, checks, write_lines
from tests.support.vectors import embed

pytestmark = pytest.mark.slow


def flags(folder, *sources, **settings):
    with closing(models.extracted(folder, *sources, **settings)) as db:
        return {(x["item_id"], x["flag"]) for x in models.rows("item_flags", db)}


@pytest.fixture
def flagged(tmp_path):
    return lambda rows, **more: flags(
        tmp_path, f"items:{write_lines(tmp_path / 'i.jsonl', rows)}", **more
    )


def test_each_fault_gets_its_flag(flagged):
    rows = vectors.items(200)
    rows[0]["embedding"] = [0] * 96
    rows[1]["embedding"][5] = float("nan")
    rows[2]["embedding"] = embed(rows[2]["text"], width=32)
    rows[3]["embedding"] = rows[4]["embedding"]
    rows[5] |= {"text": rows[6]["text"].upper(), "embedding": rows[6]["embedding"]}
    for row in rows[10:20]:
        row["embedding"] = embed(row["text"], "b")
    assert flagged(rows) == {
        *(("m0", "zero_vector"), ("m1", "zero_vector"), ("m2", "wrong_width")),
        *(("m3", "shared_vector"), ("m4", "shared_vector")),
        *((f"m{n}", "other_model") for n in range(10, 20)),
    }


def test_the_latest_writes_say_which_model_is_in_use(flagged):
    rows = vectors.items(100)
    for row in rows[80:]:
        row["embedding"] = embed(row["text"], "b")
    assert flagged(rows) == {(f"m{n}", "other_model") for n in range(80)}


def test_another_language_is_no_other_model(flagged):
    rows = vectors.items(200)
    for row, text in zip(rows[150:], vectors.facts(50, "wort"), strict=True):
        row |= {"text": text, "embedding": embed(text, "far from the first")}
    assert flagged(rows) == set()


def test_a_hub_is_named(flagged):
    rows = vectors.items(300)
    rows[0]["embedding"] = np.mean([row["embedding"] for row in rows], axis=0).tolist()
    assert flagged(rows) == {("m0", "hub")}


def test_a_vector_that_stays_while_its_text_changes_is_stale_until_it_is_made_again(flagged, home):
    def week(number):
        as_of = AS_OF + timedelta(weeks=number)
        return flagged(rows, week=(as_of - timedelta(7)).date(), as_of=as_of)

    rows = vectors.items(60)
    assert week(0) == set()
    rows[0]["text"] = "word1 word2 word3"
    with patch.object(neighbours, "others", wraps=neighbours.others) as searched:
        assert week(1) == {("m0", "stale_vector")}
    assert searched.call_count == 1  # for the families, and for neither owner
    rows[0]["embedding"] = embed(rows[0]["text"])
    assert week(2) == set()
    changed = archived(home, "vectors", "load_id, item_id")
    assert all(int(item[1:]) % 2 == 0 for load, item in changed if load > 1)


def test_the_check_says_whose_and_since_when_and_no_vector_is_kept(tmp_path, audit, home, command):
    rows = vectors.items(100)
    for row in rows[:30]:
        row["embedding"] = embed(row["text"], "b")
    rows[40]["embedding"] = [0.123456789] * 96
    log = [{"ts": str(at(days=1)), "surface": "search", "item_ids": ["m50", "m52"]}]
    sources = write_lines(tmp_path / "i.jsonl", rows), write_lines(tmp_path / "s.jsonl", log)
    report = audit(f"items:{sources[0]}", f"serves:{sources[1]}")
    assert checks(report)["vectors_sound"]["observed"] == (
        "30 items of 2 owners have a vector from another embedding model, written from 2025-01-01 "
        "to 2025-02-02. This week's searches returned none of those."
    )
    assert command("export", "actions", "--home", home).stdout.count('"reindex"') == 30
    assert (
        "other_model: Its vector is from another" in command("explain", "m3", "--home", home).stdout
    )
    assert "0.1234" not in repr(archived(home, "vectors"))


@pytest.mark.parametrize(
    "source",
    [
        "chroma:chroma/chroma",
        "langgraph:langgraph/store.db",
        "mcp-memory-service:mcp-memory-service/week2.db",
    ],
)
def test_the_samples_vectors_are_read_and_sound(samples, tmp_path, source):
    kind, _, path = source.partition(":")
    with closing(models.extracted(tmp_path, f"{kind}:{samples / path}", as_of=None)) as db:
        (summary,) = models.rows("flag_summary", db)
        indexed = db.sql("from archive.index_entries where has_vector").fetchall()
        live = len(indexed or models.rows("int_live_items", db))
    assert (summary["with_vectors"], summary["unsound"]) == (live, 0)


def test_a_langgraph_item_that_was_put_without_its_index_is_stale(samples, tmp_path):
    file = shutil.copyfile(samples / "langgraph/store.db", tmp_path / "store.db")
    with closing(sqlite3.connect(file)) as db, db:
        edit = "update store set updated_at = '2026-12-20' where key = (select min(key) from store)"
        ((item_id,),) = db.execute(f"{edit} returning prefix || '/' || key").fetchall()
    found = flags(tmp_path, f"langgraph:{file}", as_of=None)
    assert {x for x in found if x[1].endswith("vector")} == {(item_id, "stale_vector")}


class Harmful:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_is_never_run(tmp_path, load):
    harmful = pickle.dumps({"id": 1, "payload": Harmful(tmp_path / "ran")})
    for data in (harmful, harmful[:20], b"cbuiltins\neval\n(V1\ntR.", pickle.dumps([1])):
        with pytest.raises(Unreadable, match="pickle"):
            pickles.fields(data)
    (folder := tmp_path / "q/collection/c").mkdir(parents=True)
    (tmp_path / "q/meta.json").write_text(json.dumps({"collections": {"c": {}}, "aliases": {}}))
    with closing(sqlite3.connect(folder / "storage.sqlite")) as db, db:
        db.execute("create table points as select 'id' as id, ? as point", [harmful])
    with pytest.raises(InputError, match=r"would run 'posix\.mkdir', and is refused"):
        load(str(tmp_path / "q"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_a_vectors_length_is_no_fault(flagged, scale):
    rows = vectors.items(200)
    assert flagged([x | {"embedding": [scale * y for y in x["embedding"]]} for x in rows]) == set()


def test_openclaw_packs_its_vectors_as_doubles(tmp_path, write):
    rows = vectors.items(200)
    rows[0]["embedding"] = rows[1]["embedding"]
    file = write("claw/agents/main/agent/openclaw-agent.sqlite", "")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("create table memory_index_sources (path, hash)")
        db.execute("create table memory_index_chunks (path, model, text, embedding)")
        for row in rows:
            path = f"memory/{row['id']}.md"
            write(f"claw/workspace/{path}", row["text"])
            packed = np.array(row["embedding"], "<f8").tobytes()
            db.execute("insert into memory_index_sources values (?, '')", [path])
            cells = path, row["text"], packed
            db.execute("insert into memory_index_chunks values (?, 'm', ?, ?)", cells)
    assert flags(tmp_path, "openclaw:claw") == {
        (f"memory/m{n}.md", "shared_vector") for n in (0, 1)
    }
    assert archived(tmp_path / "home", "vectors", "distinct width") == [(96,)]
