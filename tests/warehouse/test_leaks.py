"""The leak check fails on every leak that it can see, and passes only where it could see any."""

import random

import pytest

from tests.support.stores import at
from tests.support.users import System

pytestmark = pytest.mark.slow


def small(seed=0, **shape):
    return System(seed, **({"users": 4, "items": 4, "a_day": 5, "days": 7} | shape))


def renamed(rename):
    system = small()
    for each in system.requests:
        each["user_id"] = rename(each["user_id"])
    return system


def test_a_new_user_who_gets_one_owners_items_is_a_leak():
    system = small()
    assert system.isolation() == "pass"
    for _ in range(20):
        system.ask("newcomer", ["u0-0", "u0-1"])
    assert (system.isolation(), system.marts().cross()) == ("fail", (40, "exact"))


@pytest.mark.parametrize(
    ("rename", "setting"),
    [
        (lambda x: x[1:], "update audit.owners set pattern = 'u{user}'"),
        (
            lambda x: f"u{(int(x[1:]) + 1) % 4}",
            "insert into audit.owner_aliases select 'u' || (n + 1) % 4, 'u' || n "
            "from range(4) as users(n)",
        ),
        (lambda x: x.replace("u1", "U1"), "insert into audit.owner_aliases values ('U1', 'u1')"),
    ],
)
def test_ids_that_differ_are_a_leak_until_the_config_maps_them(rename, setting):
    system = renamed(rename)
    assert (system.isolation(), system.isolation(setting)) == ("fail", "pass")
    served = system.marts(setting).rows("exposure_by_owner")
    assert {x["owner"] for x in served if x["requests"] and x["items"]} == {"u0", "u1", "u2", "u3"}
    assert system.ask(rename("u1"), ["u2-0"]).isolation(setting) == "fail"


@pytest.mark.parametrize(
    ("recorded", "user", "item", "status"),
    [
        ({}, None, "u0-0", "blind"),
        ({}, "u0", "gone", "blind"),
        ({}, "u0", "unowned", "blind"),
        ({"is_user_from_filter": True}, "u0", "u0-0", "blind"),
        ({"is_user_from_filter": True}, "u0", "u1-0", "fail"),
        ({"owner_id": "u0"}, "u0", "gone", "pass"),
        ({"owner_id": "u1"}, "u0", "gone", "fail"),
        # It has changed owner since, and no snapshot saw that.
        ({"owner_id": "u1"}, "u0", "u0-0", "fail"),
        ({"owner_id": "everyone"}, "u0", "gone", "pass"),
        ({"writer_id": "u1"}, "u0", "unowned", "fail"),
        ({"writer_id": "u0"}, "u0", "gone", "pass"),
        ({"writer_id": "support"}, "u0", "u0-0", "pass"),
    ],
)
def test_it_passes_only_if_it_knows_who_asked_and_who_owned(recorded, user, item, status):
    system = small()
    system.items.append({"id": "unowned"})
    assert system.ask(user, [item], **recorded).isolation() == status


def test_items_with_no_owner_are_anyones_where_the_config_says_so():
    system = small().ask("u0", ["faq"]).ask("u1", ["faq"], writer_id="u0")
    system.items.append({"id": "faq"})
    assert system.isolation("update audit.owners set unowned_are_shared = true") == "pass"


def test_a_blind_spot_needs_several_users_and_some_doubt():
    assert renamed(lambda _: None).isolation() == "blind"
    assert small(users=1).ask("u0", ["gone"]).isolation() == "skipped"
    assert small(miss=9).isolation() == "skipped"


@pytest.mark.parametrize(
    ("exception", "left"),
    [
        ("'u0', null, null", {("u0", "u1"), ("u0", "u2"), ("u3", "u1")}),
        ("'u0', null, '2026-01-06'", {("u0", "u2"), ("u3", "u1")}),
        ("'u0', 'u2', null", {("u0", "u1"), ("u3", "u1")}),
        ("'u0', 'u2', '2026-01-06'", {("u0", "u1"), ("u0", "u2"), ("u3", "u1")}),
        ("'u0', '*', null", {("u3", "u1")}),
        ("'*', null, '2026-01-06'", {("u0", "u2")}),
    ],
)
def test_an_exception_covers_what_it_was_written_for(exception, left):
    system, last_minute = small(), at(days=2, minutes=-1)
    system.ask("u0", ["u1-0"], last_minute).ask("u3", ["u1-0"], last_minute)
    system.ask("u0", ["u2-0"], at(days=2))
    setting = f"insert into audit.exceptions values ('owner_isolation', {exception})"
    rows = system.marts(setting, ["check_owner_isolation"]).rows("check_owner_isolation")
    assert {(row["user_id"], row["owner_id"]) for row in rows} == left


def _plant(system, draw):
    """Give some requests another's items, and hide that in some of the ways that logs do."""
    users = sorted({each["user_id"] for each in system.items})
    victims = draw.sample(users, draw.randint(1, len(users)))
    requests = draw.sample(system.requests, draw.choice([1, 2, 10, len(system.requests)]))
    recipient, hiding = draw.choice([None, "newcomer", "same"]), draw.randrange(7)
    for each in requests:
        owner = draw.choice(victims)
        others = [x for x in users if x != owner]
        is_same = recipient == "same" and each["user_id"] != owner
        each["user_id"] = each["user_id"] if is_same else recipient == "newcomer" and "newcomer"
        each["user_id"] = each["user_id"] or draw.choice(others)
        leaked = [f"{owner}-{n}" for n in range(draw.randint(1, 4))]
        each["item_ids"] = leaked + draw.choice([[], each["item_ids"]])
        stored = [x for x in system.items if x["id"] in leaked]
        if hiding == 0:
            each["user_id"] = None
        elif hiding == 1:
            each.update(user_id=owner, is_user_from_filter=True)
        elif hiding == 2:
            system.items = [x for x in system.items if x not in stored]
        elif hiding in (3, 4):
            for item in stored:
                item["user_id"] = None if hiding == 3 else "default"
        elif hiding == 5:
            later = {"snapshot": 2, "change": "changed", "user_id": each["user_id"]}
            changed = {x["id"] for x in stored if x.get("snapshot")}
            system.items += [x | later for x in stored if x["id"] not in changed]
    return hiding


def test_no_leak_of_any_shape_or_size_passes():
    seen = set()
    for seed in range(60):
        draw = random.Random(seed)
        system = small(seed, users=draw.choice([2, 3, 12]))
        hiding = _plant(system, draw)
        status = system.isolation()
        assert status == "fail" if hiding in (4, 6) else status != "pass", (seed, hiding, status)
        seen.add(hiding)
    assert seen == set(range(7))
