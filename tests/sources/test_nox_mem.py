import shutil
from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcensus.errors import InputError
from memcensus.sources.requests import with_request_ids
from tests.support.stores import NoxStore, archived, at, fingerprint


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


def requests_in(home):
    rows = archived(home, "serves", "request_id, item_id", "load_id, log_order")
    grouped = {}
    for request, item in rows:
        grouped.setdefault(request, []).append(int(item))
    assert sorted(grouped) == [row[0] for row in archived(home, "requests", "request_id")]
    return list(grouped.values())


def test_rows_in_the_wal_are_read_and_an_open_transaction_is_not(folder, home, load):
    store = NoxStore(folder / "m.db", wal=True).chunks([1, 2]).brief("a", at(hours=1), [1])
    store.sql("begin").brief("uncommitted", at(hours=2), [2])
    load(store.source)
    assert archived(home, "serves", "request_id") == [("a",)]


@pytest.mark.parametrize("state", ["closed", "copied with its wal"])
def test_nothing_is_written_beside_the_database(state, tmp_path, folder, home, load):
    store = NoxStore(tmp_path / "m.db", wal=True).chunk(1).brief("a", at(hours=1), [1])
    if state == "closed":
        store.db.close()
    else:
        shutil.copy(tmp_path / "m.db-wal", folder)
    shutil.copy(store.path, folder)
    before = fingerprint(folder)
    load(f"nox-mem:{folder / 'm.db'}")
    assert fingerprint(folder) == before
    assert archived(home, "serves", "item_id") == [("1",)]


def test_memory_text_is_not_archived(folder, home, load):
    load(NoxStore(folder / "m.db").chunk(1).source)
    assert "private body" not in str(archived(home, "items"))


def test_requests_are_inferred_without_brief_ids(folder, home, load):
    store = NoxStore(folder / "m.db", brief_id=False).chunk(1)
    store.brief(None, at(seconds=0), [1, 2]).brief(None, at(seconds=1), [3])  # straddles a second
    store.brief(None, at(seconds=1), [1, 2])  # a chunk comes again
    store.brief(None, at(seconds=1), [4], agent="bo")
    store.brief(None, at(seconds=1), [5], agent="bo", scope="docs")
    store.brief(None, at(seconds=3), [6], agent="bo", scope="docs")
    load(store.source)
    assert requests_in(home) == [[1, 2, 3], [1, 2], [4], [5], [6]]
    assert set(archived(home, "requests", "id_origin")) == {("inferred",)}


@pytest.mark.parametrize("brief_id", [True, False])
def test_a_brief_that_is_half_written_at_one_load_is_whole_at_the_next(
    brief_id, folder, home, load
):
    store = NoxStore(folder / "m.db", brief_id=brief_id).chunk(1)
    load(store.brief("a", at(hours=1), [1, 2]).brief("b", at(hours=2), [1]).source)
    load(store.brief("b", at(hours=2, seconds=1), [2, 3]).source)
    assert requests_in(home) == [[1, 2], [1, 2, 3]]


@given(
    st.lists(st.tuples(st.sampled_from([0, 0, 0, 1, 2]), st.sampled_from("abcd")), min_size=1),
    st.integers(1, 5),
)
def test_inferred_requests_do_not_depend_on_the_batch_size(rows, size):
    seconds = [sum(gap for gap, _ in rows[: index + 1]) for index in range(len(rows))]
    nulls = pa.nulls(len(rows), pa.string())
    log = pa.table(
        {
            "served_at": [at(seconds=second) for second in seconds],
            "item_id": [item for _, item in rows],
            "log_order": range(len(rows)),
            **dict.fromkeys(["request_id", "agent", "scope"], nulls),
        }
    )

    def ids(batches):
        return [
            id for part, _ in with_request_ids(batches) for id in part["request_id"].to_pylist()
        ]

    whole = ids([log])
    assert ids(log.slice(start, size) for start in range(0, len(log), size)) == whole
    assert len(set(zip(whole, log["item_id"].to_pylist(), strict=True))) == len(rows)


def test_unreadable_rows_are_rejected_and_unreadable_values_keep_their_item(folder, home, load):
    store = NoxStore(folder / "m.db").chunk(1, source_date="soon", access_count=1.5, pain="high")
    store.brief("a", at(hours=1), [1, "x", 2.5]).brief("b", "yesterday", [1])
    store.brief("c", "2026-01-05T12:00:00+02:00", [1])
    load(store.source)
    assert archived(home, "serves", "served_at") == [(at(hours=1),), (at(hours=10),)]
    assert archived(home, "items", "content_at, access_count, pain, unreadable") == [
        (None, None, None, ["content_at", "access_count", "pain"])
    ]
    assert archived(home, "rejects", "location, reason")[:3] == [
        ("brief_log id 2", "chunk_id is not a number"),
        ("brief_log id 3", "chunk_id is not a whole number: 2.5"),
        ("brief_log id 4", "served_at is not an ISO 8601 time"),
    ]


def test_a_log_that_is_mostly_unreadable_stops_the_run(folder, load):
    store = NoxStore(folder / "m.db").chunk(1).brief("a", "05/01/2026", range(20))
    with pytest.raises(InputError, match=r"20 of 20 rows are unreadable.*05/01/2026"):
        load(store.source)


def test_telemetry_gives_search_events_only_where_it_has_ids(folder, home, load):
    store = NoxStore(folder / "m.db", brief_log=False).chunk(1)
    store.sql("create table search_telemetry (ts, top_chunk_ids, requesting_agent)")
    for row in [(None, "ada"), ("[]", "ada"), ("[1, 2]", "probe:cron")]:
        store.sql("insert into search_telemetry values ('2026-01-06 00:00:00', ?, ?)", *row)
    load(store.source)
    load(store.source)
    assert archived(home, "searches", "searched_at") == [(datetime(2026, 1, 6),)] * 3
    assert archived(home, "requests", "agent, is_probe") == [("ada", False), ("probe:cron", True)]
    assert archived(home, "serves", "surface, item_id") == [("search", "1"), ("search", "2")]
