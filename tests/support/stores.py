"""Small stores and logs for tests."""

import hashlib
import json
import sqlite3
from datetime import date, datetime, timedelta

from memcensus.archive import views
from memcensus.archive.store import Archive
from memcensus.core.sql import connect

WEEK = date(2026, 1, 5)
START = datetime(2026, 1, 5)
AS_OF = datetime(2026, 1, 12)
# For stores whose briefs no ranker chose, where low fidelity is beside the point.
NO_REPLAY = {"replay": {"enabled": False}}


def at(**offset):
    return START + timedelta(**offset)


class NoxStore:
    """A nox-mem database that stays open for writing, as a live one does."""

    def __init__(self, path, *, brief_log=True, brief_id=True, wal=False):
        self.path = path
        self.source = f"nox-mem:{path}"
        self.has_ids = brief_id
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("pragma synchronous = off")
        if wal:
            self.db.executescript("pragma journal_mode = wal; pragma wal_autocheckpoint = 0")
        self.db.execute("""create table chunks (
            id integer primary key, source_file text, chunk_text text, chunk_type text,
            source_date text, created_at text, updated_at text, access_count integer,
            last_accessed_at text, importance real, pain real, retention_days integer)""")
        if brief_log:
            self.db.execute(f"""create table brief_log (
                id integer primary key, chunk_id integer, scope text, agent text, served_at text
                {", brief_id text" if brief_id else ""})""")

    def chunk(self, id, **fields):
        row = {
            "id": id,
            "source_file": f"notes/{id}.md",
            "chunk_text": f"heading{id}\nprivate body {id}",
            "chunk_type": "other",
            "created_at": "2026-01-01 00:00:00",
            "access_count": 0,
            "importance": 0.4,
        } | fields
        marks = ", ".join("?" * len(row))
        self.db.execute(f"replace into chunks ({', '.join(row)}) values ({marks})", [*row.values()])
        return self

    def chunks(self, ids, **fields):
        for id in ids:
            self.chunk(id, **fields)
        return self

    def brief(self, brief_id, when, items, agent="ada", scope="global"):
        for item in items:
            row = [item, scope, agent, str(when)] + ([brief_id] if self.has_ids else [])
            self.db.execute(f"insert into brief_log values (null{', ?' * len(row)})", row)
        return self

    def sql(self, statement, *parameters):
        self.db.execute(statement, parameters)
        return self


def write_lines(path, records):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def healthy_system(folder):
    """Sources for a week in which 30 briefs rotate over items 1 to 6, and item 6 is deleted."""
    store = NoxStore(folder / "memory.db").chunks(range(1, 11))
    store.chunk(1, access_count=3, last_accessed_at="2026-01-10T00:00:00.000Z")
    store.chunk(7, access_count=1, last_accessed_at="2026-01-10T00:00:00.000Z")
    store.chunks([2, 8], source_file="memory/entities/e.md", chunk_type="person", importance=0.9)
    deliveries = []
    for number in range(30):
        items, when = [1 + number % 6, 1 + (number + 1) % 6], at(hours=5 * number + 1)
        store.brief(f"b{number}", when, items)
        deliveries.append({"brief_id": f"b{number}", "delivered_at": str(when), "item_ids": items})
    store.sql("delete from chunks where id = 6")
    return store, [store.source, f"deliveries:{write_lines(folder / 'sent.jsonl', deliveries)}"]


def archived(home, table, columns="*", order="all"):
    """The rows that count."""
    archive, db = Archive(home / "archive"), connect()
    db.execute("create schema archive")
    views.create(db, archive, archive.open(None))
    return db.execute(f"select {columns} from archive.{table} order by {order}").fetchall()


def fingerprint(folder):
    """Every path under a folder, with a hash of each file."""
    return {
        str(path.relative_to(folder)): path.is_file() and hashlib.sha256(path.read_bytes()).digest()
        for path in folder.rglob("*")
    }


def values(report):
    return {name: figure["value"] for name, figure in report["figures"].items()}


def checks(report):
    return {check["id"]: check for check in report["checks"]}
