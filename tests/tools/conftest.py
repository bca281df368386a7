import shutil
from contextlib import closing
from datetime import date, datetime

import pytest

from memcensus.archive.forget import forget
from memcensus.core import sql
from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.storage.home import Home
from tests.support.models import quick_run, render
from tests.support.stores import AS_OF, START, WEEK, NoxStore, at, write_lines


@pytest.fixture(scope="session")
def nox(tmp_path_factory, configure):
    """Two snapshots of a system that serves 1 and 2 by score, and 6 and 7 in turn."""
    folder = tmp_path_factory.mktemp("nox")
    store = NoxStore(folder / "m.db")
    store.chunk(1, importance=1.0).chunk(2, importance=0.9).chunk(3, importance=0.8)
    store.chunk(4, importance=0.95, source_file="copies/1.md", chunk_text="heading1")
    store.chunk(5, importance=0.75, source_file="=cmd|\x1b[31m[red].md", created_at=None)
    store.chunks([6, 7], importance=0.7, source_file="memory/entities/e.md")
    store.chunk(8, importance=-0.5, pain=0.7, source_file="-secret.md").chunk(9).chunk(10)
    store.brief("old", at(days=-10), [1, 9, 404])
    policy = {"coverage": {"slots": 1}, "routing": {"agent_patterns": []}}
    sources = [store.source, f"deliveries:{folder / 'sent.jsonl'}"]
    sent = []
    for hour in range(6):
        items = [1, 2, 6 + hour % 2]
        store.brief(f"b{hour}", at(hours=hour), items)
        kept = items[:2] if hour == 0 else items
        sent.append({"brief_id": f"b{hour}", "delivered_at": str(at(hours=hour)), "item_ids": kept})
    write_lines(folder / "sent.jsonl", sent)
    config = configure(folder, sources, policy=policy, replay={"levers": False, "draws": 0})
    extract_only(config, START)
    store.sql("delete from chunks where id = 9")
    store.chunk(10, access_count=2, last_accessed_at=str(at(days=1)), chunk_text="other words")
    store.chunk(11, importance=0.72, created_at=str(at(days=5)))
    forget(Home(config.home), None, "8")
    quick_run(config, Request(WEEK, AS_OF))
    return config


@pytest.fixture
def altered(nox, tmp_path):
    """That audit, with its warehouse changed by some SQL, and item_status built again."""

    def alter(statement):
        config = nox.model_copy(update={"home": tmp_path / "altered"})
        shutil.copytree(nox.home, config.home)
        with closing(sql.connect(Home(config.home).warehouse)) as db:
            db.execute(statement)
            db.execute(f"create or replace table item_status as {render('item_status')[0]}")
        return config

    return alter


@pytest.fixture(scope="session")
def claude(samples, tmp_path_factory, configure):
    source = f"claude-code:{samples}/claude-code/projects/-home-dev-acme"
    config = configure(tmp_path_factory.mktemp("claude"), [source])
    quick_run(config, Request(date(2026, 12, 21), datetime(2026, 12, 28)))
    return config
