"""Following the clean-up list blindly loses no fact, whatever store it is of."""

import csv
import json
import random
import sqlite3
from contextlib import closing
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memcensus.archive import forget
from memcensus.readers import merge_keys
from memcensus.storage.home import Home
from tests.support import models
from tests.support.applications import chroma_store, langgraph_store, mem0_memory
from tests.support.stores import START, NoxStore, archived, at, write_lines

TEXT = "chroma:document"
LAPSED = "2020-01-01"


def uuid(number):
    return str(UUID(int=random.Random(number).getrandbits(128), version=4))


def listed(folder, *sources, **settings):
    with models.extracted(folder, *sources, **settings) as db:
        return {x["item_id"]: (x["action"], x["keep_id"]) for x in models.rows("actions", db)}


def deleted(actions):
    return {key for key, (action, _) in actions.items() if action in ("merge", "retire")}


def write_table(path, rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    rows = [{name: row.get(name) for name in names} for row in rows]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".db":
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(f"create table items ({', '.join(names)})")
            db.executemany(f"insert into items values (:{', :'.join(names)})", rows)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows([names, *(row.values() for row in rows)])
    else:
        write_lines(path, rows)
    return f"items:{path}"


# Each pair has one text, and differs in this alone.
DIFFERENT = [
    ({"tenant_id": "acme"}, {"tenant_id": "cobalt"}),
    ({"source_date": "2026-01-01"}, {"source_date": "2026-01-02"}),
    ({"date": "2026-01-01"}, {"date": "2026-01-02"}),
    ({"title": "Smokes?"}, {"title": "Drives?"}),
    ({"path": "notes/son.md"}, {"path": "notes/daughter.md"}),
    ({"importance": 0.1}, {"importance": 0.9}),
    ({"meta": '{"run": 1}'}, {"meta": '{"run": 2}'}),
    ({"deleted_at": "2030-01-01"}, {}),
    ({"id": "birth_city"}, {"id": "home_city"}),
    ({"id": "u1-m1"}, {"id": "u2-m1"}),
    ({"id": "dose-2026-01-01"}, {"id": "dose-2026-01-02"}),
    *([({"text": x},) * 2 for x in ("[redacted]", "Card is ****", "<PERSON> is ill", "Is on...")]),
]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "db"])
def test_rows_of_a_table_merge_only_if_all_but_their_bookkeeping_is_equal(suffix, tmp_path):
    rows = [
        {"id": f"m{2 * number + side}", "text": f"Fact{number}"} | each
        for number, pair in enumerate(DIFFERENT)
        for side, each in enumerate(pair)
    ]
    reviews = len(DIFFERENT)
    rows += [{"id": f"c{n}", "text": f"Chunk{n}", "sha256": "f" * 64} for n in range(3)]
    rows += [{"id": f"d{n}", "text": f"Part{n}", "content_hash": "e" * 64} for n in range(3)]
    rows += [{"id": "code", "text": "Has a door code", "expires_at": LAPSED}]
    for n in (1, 2):
        own = {"created_at": f"2026-01-0{n}", "access_count": n, "embedding": f"[0.{n}]"}
        rows.append({"id": uuid(n), "text": "喜欢绿茶", "tenant_id": "acme"} | own)
    actions = listed(tmp_path, write_table(tmp_path / f"items.{suffix}", rows))
    assert actions.pop(uuid(2)) == ("merge", uuid(1))
    assert actions.pop("code") == ("retire", None)
    assert [action for action, _ in actions.values()] == ["review"] * reviews


def test_keys_files_and_guessed_columns_delete_nothing(tmp_path):
    tables = {
        "keys": [{"key": key, "text": "Delivered"} for key in ("17", "18")],
        "acme": [{"id": "t1", "text": "Tea"}],
        "cobalt": [{"id": "t2", "text": "Tea"}],
        "chunks": [{"id": f"c{n}", "sha256": "f" * 64} for n in (1, 2)],
        "papers": [{"id": "passport", "text": "Has a passport", "expiration_date": LAPSED}],
        "jobs": [{"id": "job", "text": "Worked in Oslo", "valid_to": LAPSED}],
        "hashed": [{"id": f"h{n}", "digest": "e" * 64} for n in (1, 2)],
    }
    *sources, _ = (write_table(tmp_path / f"{x}.csv", rows) for x, rows in tables.items())
    hashed = {"kind": "items", "path": "hashed.csv", "columns": {"content_hash": "digest"}}
    assert listed(tmp_path, *sources, hashed) == {
        "18": ("review", "17"),
        "t2": ("review", "t1"),
        "c2": ("review", "c1"),
        "h2": ("merge", "h1"),
        "job": ("review", None),
    }


def test_a_parquet_column_that_python_cannot_hold_stops_nothing(tmp_path, reading):
    never = pa.array([2**62] * 2, pa.timestamp("us"))
    rows = pa.table({"id": ["a", "b"], "text": ["Tea"] * 2, "until": never})
    pq.write_table(rows, tmp_path / "plain.parquet")
    assert len({*reading("items", tmp_path / "plain.parquet")("items", "merge_key")}) == 1
    nested = rows.append_column("span", pa.StructArray.from_arrays([never], ["end"]))
    pq.write_table(nested, tmp_path / "nested.parquet")
    assert len({*reading("items", tmp_path / "nested.parquet")("items", "merge_key")}) == 2


@pytest.mark.parametrize("is_mapped", [False, True])
def test_an_applications_own_marks_retire_only_if_the_config_names_them(is_mapped, tmp_path):
    values = {
        "m.ana/passport": {"text": "Has a passport", "expiration_date": LAPSED},
        "m.ana/visa": {"text": "Has a visa", "expires_at": LAPSED},
        "m.ana/lease": {"text": "Rented in Oslo"},
        "m.ana/deed": {"text": "Owns in Lima", "supersedes": "lease"},
        "m.ana/code": {"text": "Has a door code"},
        f"m.ana/{uuid(1)}": {"text": "Took the dose", "created_at": "2026-01-01"},
        f"m.ana/{uuid(2)}": {"text": "Took the dose", "created_at": "2026-01-02"},
    }
    langgraph_store(tmp_path / "store.db", values, expiry={"code": LAPSED})
    columns = {x: x for x in ("expires_at", "supersedes", "created_at") if is_mapped}
    source = {"kind": "langgraph", "path": "store.db", "namespace": "m.{owner}", "columns": columns}
    actions = listed(tmp_path, source)
    named = {"m.ana/visa", "m.ana/lease", f"m.ana/{uuid(2)}"}
    assert deleted(actions) == {"m.ana/code"} | (named if is_mapped else set())
    assert actions.keys() - named == {"m.ana/code"} and "m.ana/lease" in actions


def test_files_chunks_and_tagged_memories(tmp_path):
    (tmp_path / "notes").mkdir()
    for name in ("son", "daughter"):
        (tmp_path / f"notes/{name}.md").write_text("Is allergic to peanuts\n")
    nox = NoxStore(tmp_path / "nox.db")
    nox.db.execute("alter table chunks add column section text")
    for number, (file, section) in enumerate(["aa", "aa", "ab", "ba"], 1):
        nox.chunk(number, chunk_text="Yes", source_file=file, access_count=number)
        nox.db.execute("update chunks set section = ? where id = ?", [section, number])
    nox.db.commit()
    with closing(sqlite3.connect(tmp_path / "mcp.db")) as db, db:
        db.execute("""create table memories (
            id, content_hash, content, tags, memory_type, metadata, created_at)""")
        rows = [("son", {}), ("son", {"access_count": 2}), ("daughter", {}), ("son", {"a": 1})]
        for number, (tags, metadata) in enumerate(rows, 1):
            row = number, f"h{number}", tags, json.dumps(metadata), 1e9 + number
            db.execute("insert into memories values (?, ?, 'No nuts', ?, 'note', ?, ?)", row)
    assert listed(tmp_path, "markdown:notes", "nox-mem:nox.db", "mcp-memory-service:mcp.db") == {
        "son.md": ("review", "daughter.md"),
        "2": ("merge", "1"),
        **dict.fromkeys(("3", "4"), ("review", "1")),
        "h2": ("merge", "h1"),
        **dict.fromkeys(("h3", "h4"), ("review", "h1")),
    }


def test_hosted_mem0(tmp_path):
    def tea(number, **keys):
        times = {"created_at": f"2026-01-0{number}", "structured_attributes": {"day": number}}
        return mem0_memory(f"t{number}", memory="Tea", replaced_by=None, **times, **keys)

    results = [tea(1), tea(2), tea(3, app_id="x"), tea(4, session_id="x"), mem0_memory("new")]
    results += [mem0_memory("old", replaced_by="new"), mem0_memory("x", expiration_date=LAPSED)]
    results += [mem0_memory("visa", metadata={"expiration_date": LAPSED, "replaced_by": "new"})]
    page = {"count": len(results), "next": None, "previous": None, "results": results}
    (tmp_path / "all.json").write_text(json.dumps(page))
    assert listed(tmp_path, "mem0:all.json") == {
        "t2": ("merge", "t1"),
        **dict.fromkeys(("t3", "t4"), ("review", "t1")),
        "old": ("retire", "new"),
        "x": ("retire", None),
    }


def test_facts_from_one_template_are_no_near_duplicates(tmp_path):
    said = "Order {} was delivered to the front door by the usual courier"
    names = ["".join(chr(97 + int(x)) for x in str(number)) for number in range(1000, 2000)]
    rows = [("ana", said.format(number)) for number in range(1000)]
    rows += [(f"u{number % 100}", said.format(f"AB-{number}")) for number in range(500)]
    rows += [("ben", said.format(f"for {name}")) for name in names]
    rows += [("ana", f"{said.format(7).upper()}!")]
    items = [{"id": n, "owner": owner, "text": text} for n, (owner, text) in enumerate(rows)]
    actions = listed(tmp_path, write_table(tmp_path / "items.csv", items))
    assert actions == {"7": ("review", "2500")}


def test_an_upgrade_changes_no_item_and_what_came_before_is_not_merged(tmp_path, monkeypatch):
    rows = [{"id": f"m{n}", "text": text} for n, text in enumerate(["Tea", "Tea", "Rum"])]
    source = write_table(tmp_path / "items.csv", rows)
    with monkeypatch.context() as before:
        before.setattr(merge_keys, "of", lambda *_: None)
        assert listed(tmp_path, source, week=None, as_of=START) == {"m1": ("review", "m0")}
    write_table(tmp_path / "items.csv", [*rows[:2], {"id": "m2", "text": "Gin"}])
    assert listed(tmp_path, source, as_of=at(days=7)) == {"m1": ("merge", "m0")}
    changes = archived(tmp_path / "home", "items", "load_id, item_id, change")
    assert sorted(changes)[3:] == [
        (2, "m0", "refreshed"),
        (2, "m1", "refreshed"),
        (2, "m2", "changed"),
    ]
    forget.forget(Home(tmp_path / "home"), None, "m2")
    assert {
        x for key, x in archived(tmp_path / "home", "items", "item_id, merge_key") if key == "m2"
    } == {None}


def random_memories(draw, form):
    """Each has an id, and a fact: its user, scope, key, text and fields."""
    names = draw.sample(["allergic", "title", "topic", "date", "kind", "expiration_date"], 2)
    for number in range(150):
        choices = {"date": ["2026-01-01", LAPSED], "expiration_date": [LAPSED, "2021-01-01"]}
        fields = {x: draw.choice(choices.get(x, ["yes", "no"])) for x in names}
        key = draw.choice([None] * 5 + [f"{draw.choice(['birth', 'home'])}_{number}_city"])
        fact = {
            "user": draw.choice(["ana", "ben"]),
            "scope": draw.choice(["likes", "allergies"]),
            "key": None if form == "mem0" else key and f"{form}_{key}",
            "text": draw.choice(["peanuts", "Paris", "[redacted]"]),
            "fields": fields,
        }
        yield fact["key"] or uuid(draw.random()), fact


@pytest.mark.parametrize("seed", range(4))
def test_every_fact_is_still_in_each_scope_that_had_it(seed, tmp_path):
    draw, facts = random.Random(seed), {}
    rows, values, memories, collections = [], {}, [], {"likes": {}, "allergies": {}}
    column, entity = (
        draw.choice(["tenant_id", "org", "thread"]),
        draw.choice(["agent_id", "run_id"]),
    )
    for form in ("table", "langgraph", "mem0", "chroma"):
        for item_id, fact in random_memories(draw, form):
            user, scope, _, text, fields = fact.values()
            when = str(at(days=-draw.uniform(1, 50)))
            if form == "table":
                own = {"id": item_id, "user_id": user, column: scope, "created_at": when}
                rows.append(own | {"text": text} | fields)
            elif form == "langgraph":
                item_id = f"m.{user}.{scope}/{item_id}"
                values[item_id] = {"content": text} | fields
            elif form == "mem0":
                own = {"memory": text, entity: scope, "metadata": fields, "created_at": when}
                memories.append(mem0_memory(item_id, user, **own))
            else:
                collections[scope][item_id] = {TEXT: text, "user_id": user} | fields
            facts[item_id] = json.dumps([form, fact])
    langgraph_store(tmp_path / "store.db", values)
    (tmp_path / "all.json").write_text(json.dumps(memories))
    actions = listed(
        tmp_path,
        write_table(tmp_path / f"items.{['csv', 'jsonl', 'parquet', 'db'][seed % 4]}", rows),
        {"kind": "langgraph", "path": "store.db", "namespace": "m.{owner}"},
        {"kind": "mem0", "path": "all.json", "complete": True},
        f"chroma:{chroma_store(tmp_path / 'chroma', collections)}",
    )
    left = [fact for item_id, fact in facts.items() if item_id not in deleted(actions)]
    assert set(left) == set(facts.values())
    for item_id in deleted(actions):
        assert facts[actions[item_id][1]] == facts[item_id]
    # No masked text goes, and every true copy does.
    masked = [fact for fact in facts.values() if "[redacted]" in fact]
    assert sorted(left) == sorted([*masked, *set(facts.values()).difference(masked)])
    assert len(left) < len(facts) - 50
