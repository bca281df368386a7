import json

import pytest

from memcensus.archive.store import Archive
from memcensus.errors import InputError
from tests.support.stores import archived, at, write_lines

RECORD = {"brief_id": "é", "delivered_at": "2026-01-05T03:00:00+02:00", "item_ids": [7, "007"]}
SHADOWED = {
    "ts": "2026-01-05T01:00:00.000Z",
    "servido": "controle",
    "agent": "ada",
    "ids_controle": [1, 2],
    "ids_tratado": [1, 3],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n\r\n"])
def test_encodings_and_line_endings_read_the_same(encoding, ending, tmp_path, home, load):
    file = tmp_path / "d.jsonl"
    file.write_bytes((json.dumps(RECORD, ensure_ascii=False) + ending).encode(encoding))
    load(f"deliveries:{file}")
    assert archived(home, "deliveries", "request_id, item_id, delivered_at") == [
        ("é", "007", at(hours=1)),
        ("é", "7", at(hours=1)),
    ]


def test_each_bad_line_is_kept_with_its_number_and_cause(tmp_path, home, load):
    bad = ["{oops", "[1]", {"brief_id": "b"}, RECORD | {"item_ids": [1.5]}, "[" * 100_000]
    source = f"deliveries:{write_lines(tmp_path / 'd.jsonl', [RECORD, *bad])}"
    load(source)
    load(source)
    assert archived(home, "rejects", "location, reason") == [
        ("line 2", "not valid JSON"),
        ("line 3", "not a JSON object"),
        ("line 4", "item_id is missing"),
        ("line 5", "item_ids has an entry that is not an id: 1.5"),
        ("line 6", "nested over 200 levels deep, which is the limit"),
    ]


def test_a_half_written_last_line_waits_for_the_next_run(tmp_path, home, load):
    file = tmp_path / "d.jsonl"
    file.write_text(json.dumps(RECORD)[:20])
    load(f"deliveries:{file}")
    assert Archive(home / "archive").open(None).loads[0].ledger[0].deferred == 1
    load(f"deliveries:{write_lines(file, [RECORD])}")
    assert len(archived(home, "deliveries")) == 2
    assert archived(home, "rejects") == []


def test_a_file_of_another_kind_is_refused(tmp_path, load):
    with pytest.raises(InputError, match="line 1: ts is missing"):
        load(f"nox-shadow-log:{write_lines(tmp_path / 'd.jsonl', [RECORD])}")


def test_the_served_arm_is_the_brief_and_twin_records_stay_apart(tmp_path, home, load):
    records = [SHADOWED, SHADOWED, SHADOWED | {"servido": "tratado", "ids_tratado": [9]}]
    source = f"nox-shadow-log:{write_lines(tmp_path / 's.ndjson', records)}"
    load(source)
    load(source)
    assert len(archived(home, "requests")) == 3
    assert [row[0] for row in archived(home, "serves", "item_id", "log_order")] == [*"12129"]
