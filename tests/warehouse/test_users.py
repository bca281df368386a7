"""Leaks between users, users who get nothing, and empty and repeated requests."""

from datetime import timedelta

import pytest

from tests.support import models
from tests.support.stores import AS_OF, at, checks, values
from tests.support.users import System

pytestmark = pytest.mark.slow

HEALTHY = {
    "usual": {"miss": 0.3},
    "many light users": {"users": 150, "items": 4, "a_day": 120, "days": 10, "miss": 0.5},
    "young": {"days": 5, "age_days": 5, "miss": 0.2},
    "tiny": {"users": 2, "items": 2, "a_day": 2, "miss": 0.5},
}


@pytest.mark.parametrize("shape", HEALTHY)
def test_a_healthy_system_is_quiet(shape):
    assert [seed for seed in range(8) if System(seed, **HEALTHY[shape]).marts().alarms()] == []


def test_no_traffic_is_not_measurable():
    marts = System(a_day=0).marts()
    assert marts.alarms() == set()
    needs = ("owners.cross", "owners.empty", "search.empty", "search.repeats")
    assert {marts.basis(each) for each in needs} == {"not_measurable"}
    assert {row["requests"] for row in marts.rows("exposure_by_owner")} == {None}


@pytest.mark.slow
def test_a_report_names_each_fault(tmp_path):
    system = System()
    leaked = system.since(2)[:10]
    for each in leaked:
        each.update(user_id="u1", item_ids=["u0-1", "u0-2", "u1-1", "faq"])
    system.items.append({"id": "faq", "user_id": "everyone"})
    empty = system.since(4)
    for each in empty:
        each["item_ids"] = []
    system.repeat(system.since()[:12], milliseconds=4)
    system.count_results()
    settings = {"owners": {"shared": ["everyone"]}, "replay": {"enabled": False}}
    report = models.quick_audit(tmp_path, *system.sources(tmp_path), **settings)
    figures, found = values(report), checks(report)
    assert (figures["owners.week.cross_slots"], figures["owners.week.cross_requests"]) == (20, 10)
    assert figures["search.week.empty"] == len(empty)
    assert figures["search.week.repeated_requests"] == 12
    assert figures["search.week.requests"] == len(system.since())
    bases = {x: report["figures"][f"search.week.{x}"]["basis"] for x in ("slots", "distinct")}
    assert bases == {"slots": "upper_bound", "distinct": "exact"}
    assert report["status"] == "fail" and report["findings"][0]["id"] == "owner_isolation"
    assert (
        "07. That is 2 different memories of 1 owner. User u1 got 20 from u0."
        in found["owner_isolation"]["observed"]
    )
    assert "from 2026-01-09 to 2026-01-11" in found["searches_find_results"]["observed"]
    assert found["requests_logged_once"]["status"] == "warn"


def test_who_is_served():
    system = System(users=3, items=2, a_day=0)
    system.items[0]["tokens"] = 7
    system.ask("u0", ["u0-0", "u0-1"]).ask("u0", []).ask("u1", []).ask("guest", [])
    system.ask("u2", ["u0-0"], agent="monitor")
    columns = "owner, items, exposed, requests, empty_requests, tokens"
    rows = system.marts().rows(f"exposure_by_owner select {columns} order by owner")
    assert [tuple(row.values()) for row in rows] == [
        ("guest", 0, 0, 1, 1, 0),
        ("u0", 2, 2, 2, 1, 17),
        ("u1", 2, 0, 1, 1, 0),
        ("u2", 2, 0, 0, 0, 0),
    ]


@pytest.mark.parametrize(
    ("later", "user", "expected"),
    [
        ({"change": "removed"}, "u1", (1, "exact")),
        ({"change": "changed", "deleted_at": at(days=6)}, "u1", (1, "exact")),
        ({"change": "changed", "user_id": "u1"}, "u1", (0, "lower_bound")),
        ({"change": "changed", "user_id": "u1"}, "u0", (0, "lower_bound")),
        ({"change": "changed", "user_id": "u1"}, "u2", (1, "exact")),
    ],
)
def test_an_item_has_the_owner_that_it_had(later, user, expected):
    system = System(days=7)
    system.items += [{"id": "x", "user_id": "u0"}, {"id": "x", "snapshot": 2} | later]
    assert system.ask(user, ["x"]).marts().cross() == expected


def test_a_filter_that_is_lost_for_everyone_is_a_leak_and_not_another_scheme():
    system = System(days=7).ask("guest", [])
    for each in system.requests:
        others = [item["id"] for item in system.items if item["user_id"] != each["user_id"]]
        each["item_ids"] = system.random.sample(others, 13)
    assert system.marts().cross() == (13 * len(system.requests), "exact")


def test_a_user_with_memories_gets_nothing():
    system = System(miss=0.1)
    for each in system.requests:
        each["item_ids"] = [] if each["user_id"] == "u2" else each["item_ids"]
    marts = system.marts()
    assert marts.alarms() == {"owners_served"}
    assert [x["owner"] for x in marts.rows("check_owners_served where relative_share < 1")] == [
        "u2"
    ]


def test_a_wave_of_new_users_finds_nothing_and_is_no_fault():
    system = System()
    for number in range(400):
        system.ask(f"new{number % 20}", [])
    marts = system.marts()
    assert marts.alarms() == set() and marts.rows("request_summary")[0]["empty_requests"] == 400


def test_user_ids_that_change_form_and_find_nothing_are_no_new_users():
    system = System()
    for each in system.since(3):
        each.update(user_id=f"user:{each['user_id']}", item_ids=[])
    assert system.marts().alarms() == {"searches_find_results"}


@pytest.mark.parametrize("age_days", [60, 6])
def test_searches_that_were_always_empty_warn(age_days):
    assert System(miss=2, age_days=age_days).marts().alarms() == {"searches_find_results"}


def test_result_counts_show_what_a_log_of_served_ids_leaves_out():
    system = System(miss=0.3)
    empty = sum(not each["item_ids"] for each in system.since())
    system.ask(None, [], agent="monitor").count_results()
    system.requests = [each for each in system.requests if each["item_ids"]]
    marts = system.marts()
    assert marts.rows("request_summary")[0]["empty_requests"] == empty > 0
    assert (marts.basis("search.empty"), marts.basis("owners.empty")) == ("exact", "not_measurable")
    system.searches = []
    assert system.marts().basis("search.logs_empty") == "not_measurable"


def test_a_repeat_has_the_same_caller_and_items_within_50_ms():
    system, when = System(a_day=0), at(days=1)
    for user, items, ms in [("u0", "ab", 0), ("u1", "ab", 1), ("u0", "a", 2), ("u0", "ba", 50)]:
        system.ask(user, list(items), when + timedelta(milliseconds=ms))
    system.ask("u0", ["a", "b"], when + timedelta(milliseconds=101))
    assert system.marts().rows("request_summary")[0]["repeated_requests"] == 1


@pytest.mark.parametrize("grain", [0.001, 1, 60])
def test_a_busy_caller_repeats_itself_by_chance(grain):
    system = System(a_day=0)
    for _ in range(1500):
        seconds = system.random.uniform(1, 1500) // grain * grain
        system.ask("u0", ["u0-0"], AS_OF - timedelta(seconds=seconds + grain))
    assert system.marts().alarms() == set()
