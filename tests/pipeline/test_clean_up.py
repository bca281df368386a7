"""From each source that can show waste to the report and the export."""

import csv
import sqlite3
from contextlib import closing

import pytest

from memcensus.archive import forget
from memcensus.config import load_config
from memcensus.readers import signature
from memcensus.readers.signature import signatures
from memcensus.storage.home import Home
from memcensus.tools.export import write
from memcensus.warehouse import published
from tests.support import models
from tests.support.operation import System
from tests.support.stores import START, archived, at, checks, values, write_lines
from tests.support.waste import CHECKS


def note(number, **fields):
    row = {"id": f"m{number}", "content": f"private{number}".ljust(40, "."), "type": "turn"}
    return row | {"created_at": str(at(days=-20)), "deleted_at": None} | fields


@pytest.mark.slow
def test_each_fault_is_named_and_the_list_is_exported(tmp_path):
    file = write_lines(tmp_path / "items.jsonl", map(note, range(105)))
    models.extracted(tmp_path, f"items:{file}", week=None, as_of=START).close()
    items = [note(n, content="x" * 40) for n in range(20)]
    items += [note(n, type="durable") for n in range(20, 50)]
    items += [note(50, superseded_by="m51"), note(52, expires_at=str(at(days=1)))]
    items += [note(51), note(53, content="y" * 4000), note(54, deleted_at=str(at(days=1)))]
    write_lines(file, items + [note(n) for n in range(55, 100)])
    served = (
        {"request_id": n, "ts": str(at(days=2, hours=n)), "surface": "search"}
        | {"item_ids": ["m0", "m1", "m2", "m50", "m52", "m53", f"m{60 + n}"]}
        for n in range(30)
    )
    log = write_lines(tmp_path / "serves.jsonl", served)
    report = models.quick_audit(tmp_path, f"items:{file}", f"serves:{log}")

    expected = {
        "corpus.duplicates": 19,
        "corpus.superseded": 1,
        "corpus.expired": 1,
        "corpus.week.vanished": 5,
        "corpus.week.changed_kind": 30,
        "search.week.duplicate_slots": 60,
        "search.week.superseded_slots": 30,
        "search.week.expired_slots": 30,
        "search.week.tokens": 30 * 1060,
        "brief.week.tokens": None,
        "actions.tokens_saved": 30 * (20 + 20 + 990),
    }
    assert {name: values(report)[name] for name in expected} == expected
    assert report["figures"]["search.week.tokens"]["basis"] == "estimate"
    assert {checks(report)[name]["status"] for name in CHECKS} == {"warn"}
    assert checks(report)["stale_served"]["observed"].startswith(
        "1 superseded item and 1 expired item were served 60 times"
    )
    config = load_config(tmp_path / "memcensus.yml")
    with published.opened(config) as db:
        write.write(db, write.select(db, config, "actions", None, False), "csv", tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text()
    rows = list(csv.DictReader(text.splitlines()))
    assert [x["action"] for x in rows] == ["retire"] * 2 + ["merge"] * 19 + ["shorten"]
    assert "private" not in text


def database(path, table, columns, rows):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"create table {table} ({columns})")
        db.executemany(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", rows)
    return path


def test_a_ledger_with_no_owners_is_never_merged(tmp_path):
    texts = ["Likes green tea"] * 12 + ["Reads crime novels", "The user reads crime novels."]
    rows = [(f"m{n}", "ADD", text, str(at()), None) for n, text in enumerate(texts)]
    columns = "memory_id, event, new_memory, created_at, updated_at"
    path = database(tmp_path / "history.db", "history", columns, rows)
    with models.extracted(tmp_path, f"mem0:{path}") as db:
        (check,), listed = models.rows("check_few_duplicates", db), models.rows("actions", db)
    assert (check["copies"], check["most_copies"], check["judged_share"]) == (11, 12, 11 / 14)
    assert [x["action"] for x in listed] == ["review"] * 12
    assert all("two users' memories" in x["reason"] for x in listed)


def test_a_column_of_marks_is_declared_even_if_it_is_empty(tmp_path, reading, write):
    columns = "content_hash, content, memory_type, metadata, created_at, superseded_by"
    rows = [("a", "Lives in Oslo", None, None, 1e9, "b"), ("b", "Oslo", None, None, 1e9, "")]
    found = reading("mcp-memory-service", database(tmp_path / "m.db", "memories", columns, rows))
    assert found("items", "superseded_by_id signature") == [
        ("b", *signatures(["lives in oslo"])),
        (None, None),
    ]
    assert ("corpus", "supersession") in found.observed
    found = reading("items", write("items.csv", "id,valid_to,deleted_at\na,,\n"))
    assert {evidence for _, evidence in found.observed} == {"snapshot", "expiry", "tombstones"}


def test_a_signature_stays_as_released_until_its_item_is_forgotten(tmp_path):
    file = write_lines(tmp_path / "items.jsonl", [note(1, content="Lives in Oslo")])
    models.extracted(tmp_path, f"items:{file}").close()
    assert archived(tmp_path / "home", "items", "signature") == [
        ("0c29f3d27c79c7143473c44812c12369d2e9db20c80b5f4c488ea75d85ee7d43",)
    ]
    forget.forget(Home(tmp_path / "home"), None, "m1")
    assert archived(tmp_path / "home", "items", "signature") == [(None,)]


def test_only_a_new_text_is_signed(tmp_path, monkeypatch):
    texts, signed = ["Lives in Oslo", "Likes green tea", "Works at the harbour"], []
    monkeypatch.setattr(signature, "signatures", lambda x: signed.extend(x) or signatures(x))
    system = System(tmp_path)
    for version in (texts[:2], [texts[0], texts[2], texts[1]]):
        rows = "".join(f"m{at},{text}\n" for at, text in enumerate(version))
        system.write("items.csv", "id,content\n" + rows)
        system.extract()
    assert signed == texts
    found = archived(system.home.root, "items", "signature", "load_id, item_id")
    assert [x for (x,) in found] == signatures([*texts[:2], texts[2], texts[1]])
