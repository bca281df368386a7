"""mem0's and LangChain's tables, on a real server."""

import json
import re
import uuid

import psycopg
import pytest

from memcensus.errors import InputError
from tests.support import vectors
from tests.support.postgres import running_postgres
from tests.support.stores import checks, values
from tests.support.vectors import embed
from tests.tools.test_forget import holders

TEXTS = vectors.facts(3000)


@pytest.fixture(scope="module")
def server():
    with running_postgres() as url, psycopg.connect(url, autocommit=True) as db:
        if not db.execute("select 1 from pg_available_extensions where name = 'vector'").fetchall():
            pytest.skip("the Postgres on PATH has no pgvector")
        db.execute("""
            create extension vector;
            create table mem0 (id uuid primary key, vector vector(96), payload jsonb);
            create table mem0migrations (like mem0);
            create schema chain;
            create table chain.langchain_pg_embedding (
                id varchar primary key, collection_id uuid, embedding vector, document text,
                cmetadata jsonb)
        """)
        with db.cursor().copy("copy mem0 from stdin") as rows:
            for n, text in enumerate(TEXTS):
                owner = "it's {} %s " + str(n % 10)  # it is put into the trial's searches
                keys = {"data": text, "user_id": owner, "created_at": "2025-06-01"}
                rows.write_row((uuid.UUID(int=n), str(embed(text, n < 90)), json.dumps(keys)))
        with db.cursor().copy("copy chain.langchain_pg_embedding from stdin") as rows:
            for n, text in enumerate(TEXTS[:50]):
                vector = str(embed(text, width=96 if n else 8)) if n != 1 else None
                rows.write_row((f"d{n}", uuid.UUID(int=1), vector, text, '{"user_id": "ana"}'))
        db.execute("create index on mem0 using hnsw (vector vector_cosine_ops); analyze")
        yield url


def test_mem0s_table_its_other_model_and_an_index_that_hides_rows(server, audit):
    # On a table this small the planner would scan it, as it does not on a large one.
    with_index = f"{server}?options=-c%20enable_seqscan%3Doff"
    report = audit({"kind": "pgvector", "url": with_index, "table": "mem0"})
    assert [values(report)[x] for x in ("corpus.live", "owners.count")] == [3000, 10]
    assert checks(report)["vectors_sound"]["observed"].startswith("90 memories of 10 owners")
    hiding = checks(report)["index_finds_nearest"]
    assert hiding["status"] == "fail" and "where an exact one returns 10.0" in hiding["observed"]

    mended = f"{with_index}%20-c%20hnsw.iterative_scan%3Dstrict_order"
    report = audit({"kind": "pgvector", "url": mended, "table": "mem0"}, refresh=True)
    assert checks(report)["index_finds_nearest"]["status"] == "pass"


def test_langchains_table(server, audit, home):
    report = audit({"kind": "pgvector", "url": server, "table": "chain.langchain_pg_embedding"})
    assert [values(report)[x] for x in ("corpus.live", "flags.with_vectors")] == [50, 49]
    assert [(x["item_id"], x["flag"]) for x in report["tables"]["item_flags"]] == [
        ("d0", "wrong_width")
    ]
    assert holders(home, re.compile(re.escape(TEXTS[5]))) == set()


def test_a_table_must_be_named_among_several(server, load):
    with pytest.raises(InputError, match=r"needs a `table`.*mem0"):
        load(server)
