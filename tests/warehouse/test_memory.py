"""A week that only just fits its memory limit, and one that does not."""

from types import SimpleNamespace

import duckdb
import pytest

from memcensus import pipeline
from memcensus.core import sql
from memcensus.errors import StepError, out_of_memory
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.warehouse import models, portable
from tests.support.stores import AS_OF, WEEK


def test_a_mart_that_two_threads_cannot_store_is_stored_by_one(monkeypatch):
    db = sql.connect()
    db.execute("create view mart as select current_setting('threads') as threads")
    mart = SimpleNamespace(is_internal=False, reads_figures=False)
    monkeypatch.setattr(models, "read", lambda _: {"mart": mart})

    def execute(statement):
        if statement.startswith("create"):
            raise duckdb.OutOfMemoryException("Out of Memory Error")
        return db.execute(statement)

    portable.store_views(SimpleNamespace(execute=execute), late=False)
    assert db.sql("select table_name from duckdb_tables()").fetchall() == [("mart",)]
    assert db.sql("from mart").fetchall() == [(1,)]


def test_running_out_of_memory_names_the_setting(tmp_path, monkeypatch):
    def extract(*_):
        db = sql.connect(memory_limit="1MB")
        db.execute("select list(x) from range(10_000_000) as numbers(x)").fetchall()

    monkeypatch.setattr(pipeline, "extract", extract)
    with pytest.raises(StepError, match=r"^Out of Memory Error: [^\n]*; raise limits.memory_mb$"):
        pipeline.run_step("extract", SimpleNamespace(home=tmp_path), Request())


@pytest.mark.slow
def test_so_does_a_model_that_runs_out_of_it(tmp_path, configure):
    (tmp_path / "items.csv").write_text("id\na\n")
    greedy = b"""{{ config(materialized='table') }}
        select len(list(x)) as n from range(100_000_000) as numbers (x)"""
    overlay.write(tmp_path / "project", {"dbt_project/models/own/greedy.sql": greedy})
    sources = [{"kind": "items", "path": "items.csv"}]
    config = configure(tmp_path, sources, project="project", limits={"memory_mb": 128})
    with pytest.raises(StepError, match=r"^Out of Memory Error: [^\n]*; raise limits.memory_mb$"):
        pipeline.run(config, Request(WEEK, AS_OF))


@pytest.mark.parametrize("wrapper", ["", "Runtime Error in model own (models/own.sql)\n  "])
def test_a_text_that_an_error_quotes_is_not_taken_for_it(wrapper):
    with pytest.raises(duckdb.ConversionException) as caught:
        sql.connect().execute("select ?::int", ["a log:\nOut of Memory Error: heap"]).fetchall()
    assert out_of_memory(f"{wrapper}{caught.value}") is None
