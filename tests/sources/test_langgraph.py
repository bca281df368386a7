import json
import sqlite3
from contextlib import closing
from datetime import datetime
from uuid import UUID

import psycopg
import pytest
from typer.testing import CliRunner

from memcensus.cli import app
from memcensus.errors import InputError
from memcensus.sources.langgraph import namespaces
from tests.support.applications import langgraph_store
from tests.support.postgres import running_postgres


@pytest.fixture
def read(tmp_path, reading):
    def run(items, expiry=None, **keys):
        (tmp_path / "store.db").unlink(missing_ok=True)
        store = langgraph_store(tmp_path / "store.db", items, expiry=expiry)
        return reading("langgraph", store, **keys)

    return run


def test_a_key_may_repeat_across_users_and_supersedes_within_its_namespace(read):
    items = {
        "memories.acme.ana/city": {"text": "Oslo", "kind": "profile", "owner": "her landlord"},
        "memories.acme.ben.work/city": {"text": "Lima", "supersedes": "old/city"},
        "memories.acme.ben/new": {"text": "Rome", "supersedes": ["memories.acme.ben.work/city"]},
        "handbook/leave": {"text": "Ask first", "superseded_by": "leave-2"},
    }
    found = read(items, {"new": "2026-02-01 01:00:00+01:00"}, namespace="memories.*.{owner}")
    assert found("items", "item_id owner_id supersedes_ids superseded_by_id") == [
        ("memories.acme.ana/city", "ana", None, None),
        ("memories.acme.ben.work/city", "ben", ["memories.acme.ben.work/old/city"], None),
        ("memories.acme.ben/new", "ben", ["memories.acme.ben.work/city"], None),
        ("handbook/leave", None, None, "handbook/leave-2"),
    ]
    assert found("items", "kind size created_at")[0] == ("profile", 4, datetime(2026, 1, 1, 9))
    assert found("items", "expires_at") == [None, None, datetime(2026, 2, 1), None]
    assert {("corpus", "expiry"), ("corpus", "supersession")} <= found.observed.keys()


def test_a_store_that_cannot_mark_an_item_claims_no_zero(read):
    assert list(read({"a/b": {"text": "x"}}).observed) == [("corpus", "snapshot")]


@pytest.mark.parametrize(
    "value",
    [
        {"content": "Likes tea"},
        {"kind": "Memory", "content": {"content": "Likes tea"}},
        {"data": "Likes tea"},
        {"memory": "Likes tea", "id": 7, "date": "in spring"},
    ],
)
def test_the_text_is_found_under_its_usual_keys(value, read):
    found = read({"m/plain": {"text": "Likes tea"}, "m/other": value})
    plain, other = found("items", "content_hash size created_at")
    assert (other, found.rejects) == (plain, [])


def test_a_value_with_no_text_counts_whole_and_leaves_nothing_of_itself(read):
    profile = {"name": "Ana Lopez", "title": "Surgeon", "size": "XL", "pain": "knee"}
    keys = ["tea", "coffee", UUID(int=1), UUID(int=2)]
    found = read({f"m/{key}": profile for key in keys})
    tea, coffee, one, copy = found("items", "content_hash")
    assert tea != coffee
    assert one == copy
    assert found("items", "size")[2] == len(json.dumps(profile))
    assert set(found("items", "name title pain")) == {(None, None, None)}
    assert not found.rejects


def test_a_structured_memory_is_measured_in_its_own_script(read):
    triple = {"subject": "花子", "object": "緑茶"}
    found = read(
        {"m/a": {"kind": "Triple", "content": triple}}, columns={"owner": "content.subject"}
    )
    size = len(json.dumps(triple, ensure_ascii=False).encode())
    assert found("items", "kind owner_id size") == [("Triple", "花子", size)]


def test_columns_name_other_keys_and_a_key_that_no_item_has_is_refused(read):
    items = {
        "m/a": {"fact": "Tea", "about": {"who": "ana"}, "until": "13/01/2026", "kind": "x"},
        "m/b": {"fact": "Rum", "metadata": {"until": "01/02/2026"}},
    }
    columns = {"content": "fact", "owner": "about.who", "expires_at": "until", "kind": None}
    assert read(items, columns=columns)("items", "size owner_id expires_at kind") == [
        (3, "ana", datetime(2026, 1, 13), None),
        (3, None, datetime(2026, 2, 1), None),
    ]
    with pytest.raises(InputError, match=r"no item has a key 'facts' for content.*'fact'"):
        read(items, columns={"content": "facts"})


def test_a_bad_value_costs_one_item_or_one_field(read):
    found = read({"m/a": b"{", "m/b": b"[1]", "m/c": {"text": "x", "created_at": "soon"}})
    assert found("items", "item_id created_at") == [("m/c", datetime(2026, 1, 1, 9))]
    assert found("rejects", "is_row_kept") == [False, False, True]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("memories.{user_id}", r"must have \{owner\} once"),
        ("memory.{owner}", "fits none of the store's namespaces, such as 'memories.ana'"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(pattern, cause, read):
    with pytest.raises(InputError, match=cause):
        read({"memories.ana/a": {}}, namespace=pattern)


@pytest.mark.parametrize(
    ("prefixes", "users", "expected"),
    [
        ("memories.ana memories.ben", "", ["memories.{owner}"]),
        ("memories.x.ana memories.x.ben memories.y.eli", "", ["memories.*.{owner}"]),
        ("ana.memories ana.profile ana.episodes ben.memories", "", ["{owner}.*"]),
        ("users.ana.t1 users.ana.t2", "", ["users.{owner}.*"]),
        ("chat.ana.t1 chat.ana.t2 chat.ben.t3", "ana", ["chat.{owner}.*"]),
        ("memories.ana memories.ben memories.ben.a memories.eli.a", "", ["memories.{owner}"]),
        ("memories.ana ana.profile", "ana", ["memories.{owner}", "{owner}.profile"]),
        ("memories.ana docs.law docs.tax", "ana", ["memories.{owner}"]),
        ("memories.ana memories.ben todo.ana docs.law", "", ["memories.{owner}", "todo.{owner}"]),
        ("memories my_app", "", []),
    ],
)
def test_the_owners_segment_is_proposed(prefixes, users, expected):
    assert namespaces.likeliest(prefixes.split(), users.split()) == expected


def test_a_store_in_use_is_read_with_its_committed_writes(tmp_path, reading):
    path = langgraph_store(tmp_path / "store.db", {"m/a": {}})
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("""pragma journal_mode = wal;
            insert into store (prefix, key, value) values ('m', 'b', '{}');
            begin; delete from store""")
        assert reading("langgraph", path)("items", "item_id") == ["m/a", "m/b"]


@pytest.mark.slow
def test_postgres_is_recognised_and_its_password_stays_out_of_the_config(tmp_path, reading, load):
    config = tmp_path / "first.yml"
    with running_postgres() as url, psycopg.connect(url, autocommit=True) as db:
        with pytest.raises(InputError, match="no known store on its search path"):
            load(url)
        db.execute("""
            create table store (prefix text, key text, value jsonb, created_at timestamptz,
                updated_at timestamptz, expires_at timestamptz);
            insert into store select 'memories.' || name, 'city', '{"text": "Évora"}',
                '2026-01-01 10:00+01', now(), null from unnest(array['ana', 'ben']) as name""")
        said = CliRunner().invoke(app, ["init", url, "--config", str(config)]).stdout
        found = reading("langgraph", url=url, table="public.store", namespace="memories.{owner}")
        assert load(url).snapshot_id == 1
    assert found("items", "item_id owner_id size created_at") == [
        (f"memories.{name}/city", name, 6, datetime(2026, 1, 1, 9)) for name in ("ana", "ben")
    ]
    assert "kind: langgraph" in config.read_text()
    assert 'namespace: "memories.{owner}"' in config.read_text()
    assert psycopg.conninfo.conninfo_to_dict(url)["password"] not in config.read_text() + said
