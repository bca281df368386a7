"""From `init` to the report, on the stores that real libraries wrote for many users."""

import gzip
import re

import psycopg
import pytest
from typer.testing import CliRunner

from memcensus.cli import app
from memcensus.config import load_config
from memcensus.plan import Request
from memcensus.tools.init.starter import URL_VARIABLE
from tests.support import many_users
from tests.support.models import quick_run
from tests.support.postgres import running_postgres


@pytest.fixture
def audited(tmp_path, monkeypatch):
    def run(*paths):
        monkeypatch.chdir(tmp_path)
        CliRunner().invoke(app, ["init", *map(str, paths)], catch_exceptions=False)
        config = load_config(tmp_path / "memcensus.yml", home=tmp_path / "home")
        return quick_run(config, Request(*many_users.WEEK.values())).report

    return run


@pytest.mark.parametrize("name", ["langgraph", "mem0-users"])
def test_a_folder_with_a_store_and_its_log(name, samples, audited):
    many_users.assert_report_is_true(audited(samples / name), samples / name)


@pytest.mark.parametrize("traces", ["chroma/spans.otlp.jsonl.gz", "phoenix/phoenix.db"])
def test_chroma_and_its_traces(traces, samples, audited):
    folder = samples / "chroma"
    report = audited(folder / "chroma", samples / traces)
    many_users.assert_report_is_true(report, folder)


def test_langgraph_on_postgres(samples, audited, monkeypatch):
    folder = samples / "langgraph-postgres"
    dump = gzip.decompress((folder / "dump.sql.gz").read_bytes()).decode()
    # The rest of the dump needs pgvector.
    table = re.search(r"CREATE TABLE public\.store \(.*?\);", dump, re.S)[0]
    command, rows = re.search(r"(COPY public\.store \(.*?);\n(.*?\n)\\\.\n", dump, re.S).groups()
    with running_postgres() as url:
        with psycopg.connect(url) as db, db.execute(table).copy(command) as copy:
            copy.write(rows)
        monkeypatch.setenv(URL_VARIABLE, url)
        many_users.assert_report_is_true(audited(url, folder / "serves.jsonl"), folder)
