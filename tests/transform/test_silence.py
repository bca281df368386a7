"""Counters, logs and feeds that fall silent, beside healthy twins. Only the models' SQL runs."""

import random
from contextlib import closing
from datetime import timedelta

import pyarrow as pa
import pytest

from memcensus.archive.tables import TABLES
from tests.support import judging, models
from tests.support.stores import AS_OF, write_lines

pytestmark = pytest.mark.slow


def ago(days):
    return AS_OF - timedelta(days=days)


class System:
    """Writes and searches every day, with a counter that follows the searches."""

    def __init__(self, seed=0, days=60, writes=3, searches=6, idle_days=0):
        self.random, self.items, self.requests, self.calls = random.Random(seed), [], [], []
        for day in range(days, idle_days, -1):
            for _ in range(self.random.randint(1, writes)):
                self.write(day - self.random.random() / 2)
            for _ in range(self.random.randint(searches // 2, searches)):
                self.search(day - 0.5 - self.random.random() / 2)

    def write(self, age, **fields):
        item = {"item_id": f"m{len(self.items)}", "created_at": ago(age), "access_count": 0}
        self.items.append(item | fields)

    def search(self, age, agent="ada", found=None, **fields):
        found = found or self.random.sample(self.items, min(3, len(self.items)))
        for item in found:
            item["access_count"] += 1
            item["last_accessed_at"] = max(ago(age), item.get("last_accessed_at") or ago(age))
        request = {"request_id": f"r{len(self.requests)}", "agent": agent, "id_origin": "logged"}
        self.requests.append(request | {"at": ago(age), "found": found} | fields)

    def stop_writes(self, days):
        self.items = [item for item in self.items if item["created_at"] < ago(days)]
        return self

    def stop_log(self, days):
        self.requests = [each for each in self.requests if each["at"] < ago(days)]
        return self

    def log_calls_only(self):
        self.calls = [{"searched_at": x["at"], "result_count": 3} for x in self.requests]
        self.requests = []
        return self

    def zero_counter(self):
        for item in self.items:
            item.update(access_count=0, last_accessed_at=None)
        return self

    def tables(self):
        requests = [x | {"surface": "search", "requested_at": x["at"]} for x in self.requests]
        serves = [
            x | {"served_at": x["at"], "item_id": item["item_id"]}
            for x in requests
            for item in x["found"]
        ]
        return {"items": self.items, "requests": requests, "serves": serves, "searches": self.calls}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """Give a function that puts a system's rows in place of a real warehouse's archive."""
    folder = tmp_path_factory.mktemp("silence")
    items = write_lines(folder / "items.jsonl", [{"id": "a", "access_count": 0}])
    serve = {"item_id": "a", "ts": str(ago(1)), "surface": "search", "request_id": "r"}
    log = write_lines(folder / "serves.jsonl", [serve])
    with closing(models.extracted(folder, f"items:{items}", f"serves:{log}")) as db:
        db.execute("set threads = 1; begin")

        def holding(system):
            db.execute("rollback; begin")
            for name, rows in system.tables().items():
                db.register("given", pa.Table.from_pylist(rows, TABLES[name].schema))
                source = "serves" if name == "requests" else name
                db.execute(f"""drop view archive.{name}; create table archive.{name} as
                    select *, 'added' as change, '{source}' as source, 1 as load_id,
                        null::bigint as slots
                    from given""")
            return db

        yield holding


SHAPES = {
    "busy": {"days": 100},
    "light": {"days": 100, "writes": 1, "searches": 1},
    "young": {"days": 4, "writes": 9},
    "tiny": {"days": 9, "writes": 1, "searches": 1},
    "no writes and no traffic": {"days": 150, "searches": 2, "idle_days": 30},
    "never used": {"days": 90, "searches": 0, "idle_days": 70},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_healthy_system_is_quiet(shape, warehouse):
    for seed in range(4):
        assert judging.alarms(warehouse(System(seed, **SHAPES[shape]))) == {}, seed


def test_a_counter_of_zero_beside_searches_with_no_ids(warehouse):
    system = System().log_calls_only().zero_counter()
    assert judging.alarms(warehouse(system)) == {
        "instrument_alive": "The access counter is 0 for every memory, although the log shows "
        f"{len(system.calls)} searches that it should have counted."
    }
    for call in system.calls:
        call["result_count"] = 0
    assert judging.alarms(warehouse(system)) == {}


def test_a_store_that_grows_and_is_never_recalled(warehouse):
    (said,) = judging.alarms(warehouse(System(searches=0))).values()
    assert said.endswith("Either the counter is dead, or the agent never searches.")


def test_a_counter_that_stopped(warehouse):
    system = System()
    for item in system.items:
        item["last_accessed_at"] = ago(20)
    said = judging.alarms(warehouse(system), ["instrument_alive"])
    assert said == {"instrument_alive": "No longer written: access counter (20 days)."}


def test_a_counter_that_misses_one_agent(warehouse):
    system = System(searches=0)
    for number in range(40):
        system.search(6 - number / 10, found=[system.items[number]])
    system.zero_counter().search(2, "operator", found=system.items[:10])
    db = warehouse(system)
    assert judging.alarms(db, ["counter_agrees"]) == {
        "counter_agrees": "The access counter shows 0 recalls for 30 of the 40 items that this "
        "week's searches by ada returned."
    }
    assert models.rows("reach_summary", db)[0]["uncounted_items"] == 30


@pytest.mark.parametrize("is_of_calls", [False, True])
@pytest.mark.parametrize("searches", [2, 12])
def test_a_log_that_ended_months_ago(searches, is_of_calls, warehouse):
    system = System(days=150, searches=searches).stop_log(100)
    db = warehouse(system.log_calls_only() if is_of_calls else system)
    said = judging.alarms(db, ["instrument_alive", "log_gaps"])
    assert f"log has had no row since {ago(101).date()}" in said["instrument_alive"]
    if searches > 2:
        assert "log has no row in the whole week" in said["log_gaps"]
    else:
        assert models.rows("check_log_gaps", db) == []


def stopped_feeds(db):
    rows = models.rows("check_ingestion_fresh", db)
    return {row["path_prefix"] for row in rows if row["overdue_days"] > 3}


@pytest.mark.parametrize("days", [10, 95, 400])
def test_writes_that_stopped_while_searches_go_on(days, warehouse):
    db = warehouse(System(days=days + 30, searches=2).stop_writes(days))
    said = judging.alarms(db, ["ingestion_fresh"])["ingestion_fresh"]
    assert said.startswith("Nothing new has been stored for")
    assert said.endswith(f"days, since {ago(days + 1).date()}.")


def test_a_feed_that_ended_long_ago_is_named_unless_it_ended_on_purpose(warehouse):
    system = System(days=300, searches=2)
    spans = {"dead": (150, 100), "project": (130, 124), "old": (260, 200), "new": (199, 0)}
    for name, (first, last) in spans.items():
        for day in range(first, last, -1):
            system.write(day, path=f"{name}/{day}.md")
    assert stopped_feeds(warehouse(system)) == {"dead/"}


@pytest.mark.parametrize(
    ("path", "has_owner", "feed"),
    [
        ("notes/{}/a.md", True, "notes/*/"),
        ("users/{}/a.md", False, "users/*/"),
        ("by/{!r:.3}/a.md", True, "(whole store)"),
        (None, True, "(whole store)"),
    ],
)
def test_a_user_is_not_a_feed(path, has_owner, feed, warehouse):
    system = System(days=0)
    for day in range(40, 0, -1):
        for user in ["ann", "bob", "cy", "dee"][day < 20 :]:
            system.write(day, path=path and path.format(user), owner_id=user if has_owner else None)
            system.search(day, user_id=user)
    assert stopped_feeds(warehouse(system)) == set()
    assert stopped_feeds(warehouse(system.stop_writes(10))) == {feed}


def test_a_store_that_one_user_fills_is_judged_by_that_users_searches(warehouse):
    system = System(days=0)
    for day in range(40, 0, -1):
        if day > 10:
            system.write(day, owner_id="ann")
        if day in (12, 15):
            system.write(day, owner_id=f"guest{day}")
        system.search(day, user_id="ann" if day > 10 else "guest12")
    assert stopped_feeds(warehouse(system)) == set()
    for day in range(1, 5):
        system.search(day, user_id="ann")
    assert stopped_feeds(warehouse(system)) == {"(whole store)"}


def test_the_only_owners_feeds_are_each_judged(warehouse):
    system = System(days=0)
    for day in range(30, 0, -1):
        system.write(day, owner_id="ann", path=f"{'mail' if day > 10 else 'chat'}/{day}")
        system.search(day)
    assert stopped_feeds(warehouse(system)) == {"mail/"}


def test_new_items_are_not_established_and_old_ones_come_back(warehouse):
    system = System(days=0)
    for age in [90] * 10 + [10] * 2 + [6.9] * 30:
        system.write(age)
    system.write(90, role="machine_written")
    system.search(60, found=system.items[:2])
    system.search(20, found=[*system.items[1:4], system.items[10]])
    (row,) = models.rows("reach_summary", warehouse(system))
    assert (row["new_items"], row["established_items"], row["established_no_record"]) == (30, 12, 7)
    assert (row["comeback_days"], row["dormant_items"], row["comeback_share"]) == (28, 8, 0.25)

    system.requests = [each | {"at": ago(5)} for each in system.requests]
    system.write(0, created_at=None)
    db = warehouse(system)
    assert models.rows("reach_summary", db)[0]["comeback_share"] is None
    assert models.rows("reach_evidence", db)[0]["basis"] == "lower_bound"
