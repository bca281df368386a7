"""A generated source of each kind. Each function writes `count` records, and gives their path."""

import hashlib
import json
import random
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks import linked_store
from benchmarks.stores import PAPER_ITEMS, Store
from tests.support import applications, notes, spans
from tests.support.stores import write_lines

Maker = Callable[[Path, int], Path]
_START = datetime(2026, 1, 5)
_RESULTS, _WORDS, _USERS, _READS_A_FILE = 5, 25, 97, 20_000


def memories(count: int) -> Iterator[tuple[str, str, str]]:
    """An id, an owner and a text."""
    chance = random.Random(count)
    for number in range(count):
        text = " ".join(linked_store.prose(chance, _WORDS).split())
        yield str(uuid.UUID(int=chance.getrandbits(128))), f"u{number % _USERS}", text


def _calls(count: int) -> Iterator[tuple[str, str, list[str]]]:
    """A request's id, its time within one week, and what it returned."""
    chance = random.Random(count)
    for number in range(count):
        at = _START + timedelta(days=7) * number / count
        yield (
            f"r{number}",
            f"{at.isoformat()}Z",
            [f"m{chance.randrange(count)}" for _ in "." * _RESULTS],
        )


def _csv(folder: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    lines = (",".join(f'"{x}"' if "," in str(x) else str(x) for x in row) for row in rows)
    (file := folder / "rows.csv").write_text("\n".join([header, *lines, ""]))
    return file


def _lines(folder: Path, records: Iterable[object]) -> Path:
    return write_lines(folder / "rows.jsonl", records)


def recorder(folder: Path, count: int) -> Path:
    """One process, with a write for every tenth read."""
    (reads := folder / "reads").mkdir()
    files: dict[int, list[object]] = {}
    for number, (key, at, ids) in enumerate(_calls(count)):
        shared = {"v": 2, "at": at, "id": key, "user": f"u{number % _USERS}", "ids": ids}
        scores = [0.9 - rank / 10 for rank in range(_RESULTS)]
        lines = files.setdefault(number // _READS_A_FILE, [])
        lines.append({"event": "read", "purpose": "search", "scores": scores, **shared})
        lines += [{"event": "write", **shared, "ids": ids[:1]}] * (number % 10 == 0)
    for number, lines in files.items():
        name = f"memcensus-{_START:%Y%m%dT%H%M%SZ}-{0:012x}-{number:06}.jsonl"
        write_lines(reads / name, lines)
    return reads


def _mcp_memory_service(folder: Path, count: int) -> Path:
    rows = ((key, text, "note", "{}", 1.7e9) for key, _, text in memories(count))
    with closing(sqlite3.connect(file := folder / "memory.db")) as db, db:
        db.execute(
            "create table memories (content_hash, content, memory_type, metadata, created_at)"
        )
        db.executemany("insert into memories values (?, ?, ?, ?, ?)", rows)
    return file


def _qdrant(folder: Path, count: int) -> Path:
    payloads = {key: {"data": text, "user_id": user} for key, user, text in memories(count)}
    applications.qdrant_store(folder / "qdrant", payloads)
    return folder / "qdrant"


def _markdown(folder: Path, count: int) -> Path:
    linked_store.write_store(folder / "memory", count, count, words=200)
    return folder / "memory"


def _openclaw(folder: Path, count: int) -> Path:
    files = {f"workspace/memory/{key}.md": text for key, _, text in memories(count)}
    events = (
        {"type": "memory.recall.recorded", "timestamp": at, "query": key, "results": [found]}
        for (key, at, _), name in zip(_calls(count), files, strict=True)
        if (found := {"path": name.removeprefix("workspace/"), "score": 0.5})
    )
    files["workspace/memory/.dreams/events.jsonl"] = notes.transcript([*events])
    return notes.write(folder / "claw", files)


def _claude_code(folder: Path, count: int) -> Path:
    """As many sessions as memories, each with its brief and three reads."""
    project, root = folder / "projects/-app", "/home/me/.claude/projects/-app/memory"
    linked_store.write_store(project / "memory", count, count, words=200)
    index = "".join((project / "memory/MEMORY.md").read_text().splitlines(keepends=True)[:50])
    for number, (key, at, _) in enumerate(_calls(count)):
        names = (linked_store.name_of((number + x) % count) for x in range(3))
        reads = (notes.read(f"{key}{x}", at, f"{root}/{x}.md") for x in names)
        text = notes.transcript(notes.brief(key, at, index, root), *reads)
        (project / f"{key}.jsonl").write_text(text)
    return project


def _spans(count: int) -> list[object]:
    return [spans.retriever(100 + x, None, "abcde", at=x) for x in range(count)]


def _otlp(folder: Path, count: int) -> Path:
    (file := folder / "traces.jsonl").write_text(spans.lines(_spans(count)))
    return file


def _shadow(at: str, ids: list[str]) -> dict[str, object]:
    return {"ts": at, "servido": "controle", "ids_controle": ids, "ids_tratado": ids[::-1]}


def _probe(key: str, at: str, ids: list[str]) -> dict[str, object]:
    return {"at": at, "query": "control", "item_ids": ids, "request_id": key, "latency_ms": 9}


def _sha(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


# By kind, the share of the usual count that makes a large source of it, and its maker.
KINDS: dict[str, tuple[float, Maker]] = {
    "items": (1, lambda x, n: _csv(x, "id,user_id,content", memories(n))),
    "serves": (
        1,
        lambda x, n: _lines(x, ({"id": a, "ts": b, "item_ids": c} for a, b, c in _calls(n))),
    ),
    "deliveries": (
        1,
        lambda x, n: _csv(x, "request_id,ts,item_id", ((a, b, c[0]) for a, b, c in _calls(n))),
    ),
    "searches": (
        1,
        lambda x, n: _csv(x, "request_id,ts,result_count", ((a, b, 5) for a, b, _ in _calls(n))),
    ),
    "uses": (
        1,
        lambda x, n: _csv(x, "request_id,ts,item_id", ((a, b, c[0]) for a, b, c in _calls(n))),
    ),
    "outcomes": (
        1,
        lambda x, n: _csv(x, "request_id,ts,value", ((a, b, len(a) % 2) for a, b, _ in _calls(n))),
    ),
    "index": (1, lambda x, n: _csv(x, "path,file_hash", ((a, _sha(c)) for a, _, c in memories(n)))),
    "table": (1, lambda x, n: _csv(x, "id,team,note", memories(n))),
    "recorder": (1, recorder),
    "mem0": (
        1,
        lambda x, n: applications.mem0_ledger(
            x / "history.db", ((a, "ADD", c, str(_START), None) for a, _, c in memories(n))
        ),
    ),
    "langgraph": (
        1,
        lambda x, n: applications.langgraph_store(
            x / "store.db", {f"memories.{b}/{a}": {"content": c} for a, b, c in memories(n)}
        ),
    ),
    "chroma": (
        1,
        lambda x, n: applications.chroma_store(
            x / "chroma",
            {"c": {a: {"chroma:document": c, "user_id": b} for a, b, c in memories(n)}},
        ),
    ),
    "qdrant": (1, _qdrant),
    "mcp-memory": (
        1,
        lambda x, n: _lines(
            x,
            (
                {"type": "entity", "name": a, "entityType": "note", "observations": [c]}
                for a, _, c in memories(n)
            ),
        ),
    ),
    "mcp-memory-service": (1, _mcp_memory_service),
    "nox-mem": (1, lambda x, n: Store(x / "memory.db", n / PAPER_ITEMS).create(weeks=1).path),
    "nox-shadow-log": (1, lambda x, n: _lines(x, (_shadow(b, c) for _, b, c in _calls(n)))),
    "canary": (0.1, lambda x, n: _lines(x, (_probe(*call) for call in _calls(n)))),
    "markdown": (0.1, _markdown),
    "openclaw": (0.1, _openclaw),
    "claude-code": (0.04, _claude_code),
    "otlp": (0.2, _otlp),
    "phoenix": (0.2, lambda x, n: spans.phoenix(x / "phoenix.db", shop=_spans(n))),
}


def fill_pgvector(url: str, count: int) -> None:
    """mem0's table, with vectors of 64 dimensions."""
    import psycopg

    chance = random.Random(count)
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("""create extension if not exists vector; drop table if exists mem0;
            create table mem0 (id uuid primary key, vector vector(64), payload jsonb)""")
        with db.cursor().copy("copy mem0 from stdin") as rows:
            for key, user, text in memories(count):
                vector = [round(chance.gauss(), 4) for _ in range(64)]
                rows.write_row((key, str(vector), json.dumps({"data": text, "user_id": user})))
