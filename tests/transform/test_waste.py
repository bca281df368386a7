"""Copies, stale items, tokens, lost rows and promotions, and the clean-up list."""

import random
from datetime import datetime

import pytest

from memcensus.readers.signature import signatures
from tests.support.stores import at
from tests.support.waste import World, item, request

pytestmark = pytest.mark.slow

TEXT = "Deploys go out on Friday unless the nightly build of the billing service fails twice"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    made = World(tmp_path_factory.mktemp("waste"))
    yield made
    made.db.close()


def copies(prefix, count, **fields):
    return [item(f"{prefix}{n}", content_hash=prefix, **fields) for n in range(count)]


def others(count, **fields):
    return [item(f"o{n}", **fields) for n in range(count)]


def test_copies_are_merged_only_where_that_loses_nothing(world):
    def same(item_id, content, **fields):
        return item(item_id, content_hash=content, **fields)

    world.set(
        [
            same("ann1", "x", owner_id="ann", created_at=at(days=-1)),
            same("ann2", "x", owner_id="ann"),
            same("bob", "x", owner_id="bob"),
            same("expiring", "y", expires_at=at(days=30)),
            same("lasting", "y", created_at=at(days=-1)),
            same("a/1", "z", merge_key="a"),
            same("b/1", "z", merge_key="b"),
            same("b/2", "z", merge_key="b"),
            same("note", "w"),
            same("root", "w", role="always_loaded"),
            *copies("empty", 2, size=0),
            *copies("dream", 2, role="machine_written"),
        ]
    )
    assert world.actions() == {
        "ann1": ("merge", "ann2"),
        "expiring": ("merge", "lasting"),
        "b/1": ("review", "a/1"),
        "b/2": ("merge", "b/1"),
        "note": ("merge", "root"),
    }
    assert world.one("waste_summary", "duplicates tokens_saved") == (6, None)


def test_copies_with_no_owner_among_many_users_are_only_reviewed(world):
    slots = request(1, ["o0"], user_id="ann") + request(2, ["o1"], user_id="bob")
    world.set(copies("x", 30) + others(70), slots)
    assert {action for action, _ in world.actions().values()} == {"review"}
    assert world.bases("waste.owners") == {"upper_bound"}
    assert not world.alarms("few_duplicates")
    assert world.set(copies("x", 30) + others(70)).alarms("few_duplicates")


def effects(**verdicts):
    rows = ", ".join(f"('{key}', '{x}', -0.5::double)" for key, x in verdicts.items())
    return f"""
        create table item_effects as from values {rows} as given (item_id, verdict, effect);
        create view int_effects as
        select 'item' as scope, item_id as subject, verdict, effect from item_effects
    """


def test_an_item_that_hurts_is_never_kept_and_its_copies_go_with_it(world):
    items = [*copies("x", 4), item("bobs", content_hash="x", owner_id="bob"), *copies("y", 3)]
    items.append(item("old", superseded_by_id="x1"))
    after = [x for x in items if x["item_id"] != "y0"]
    world.set(after, before=items, sql=effects(x0="hurts", y0="hurts"))
    assert world.actions() == dict.fromkeys(
        ["x0", "x1", "x2", "x3", "y1", "y2", "old"], ("review", None)
    )
    assert all("hurt" in x["reason"] for x in world.rows("actions"))


def test_nothing_goes_in_favour_of_an_item_that_will_not_last(world):
    items = [item("x0", content_hash="x", expires_at=at(days=30)), item("x1", content_hash="x")]
    items += [item("old", superseded_by_id="new"), item("new", deleted_at=at(days=30))]
    assert world.set(items, sql=effects(x0="helps")).actions() == {
        "x0": ("review", "x1"),
        "old": ("review", None),
    }


@pytest.mark.parametrize("verdicts", [{"x1": "helps"}, {"x2": "helps", "x0": "hurts"}])
def test_two_systems_that_share_a_store_keep_the_same_copy(world, verdicts):
    lists = [world.set(copies("x", 3), sql=sql).actions() for sql in (None, effects(**verdicts))]
    merged = {key for each in lists for key, (action, _) in each.items() if action == "merge"}
    assert merged == {"x1", "x2"}


def test_an_older_archives_items_are_only_reviewed_and_a_plugins_marks_count(world):
    older = {"merge_key": None, "attributes": None}
    items = [*copies("x", 2, **older), item("passport", expires_at=at(), **older)]
    items += [item("code", expires_at=at(), source="plugin", **older)]
    assert world.set(items).actions() == {
        "x1": ("review", "x0"),
        "passport": ("review", None),
        "code": ("retire", None),
    }


def test_repeats_count_within_a_request_and_without_probes(world):
    slots = request(1, ["x2", "x0", "x1", "o0"]) + request(2, ["x1"]) + request(3, ["o0", "o0"])
    slots += request(4, ["x0", "x1"], is_probe=True) + request(5, ["x0", "gone", "unknown"])
    items = copies("x", 3) + others(1)
    world.set(items, slots, before=[*items, item("gone", content_hash="x")])
    assert world.one("week_waste", "slots duplicate_slots tokens") == (10, 3, 180)
    assert world.bases("search.contents") == {"lower_bound"}
    assert [(x["item_id"], x["tokens_saved"]) for x in world.rows("actions")] == [
        ("x1", 20),
        ("x2", 20),
    ]


def test_near_duplicates_are_reviewed_within_an_owner(world):
    texts = {"a": TEXT, "b": f"{TEXT.upper()}!", "c": "Lives in Oslo with two cats"}
    items = [item(key, signature=signatures([x])[0], owner_id="ann") for key, x in texts.items()]
    items += [
        item("bob", signature=signatures([TEXT])[0], owner_id="bob"),
        item("r"),
        *copies("x", 2),
    ]
    world.set(
        items,
        sql="insert into int_record_versions (item_id, twin_id) values ('r', 'x1'), ('x1', 'x0')",
    )
    assert world.actions() == {"b": ("review", "a"), "r": ("review", "x0"), "x1": ("merge", "x0")}


def test_chains_cycles_and_broken_marks(world):
    marks = {"a": "b", "b": "x1", "c": "d", "d": "c", "tail": "c", "self": "self", "e": "old"}
    marks |= {"lost": "nowhere", "f": "bobs"}
    items = [item(key, superseded_by_id=later) for key, later in marks.items()]
    items += [item("old", expires_at=at(days=1)), item("never", expires_at=datetime(1970, 1, 1))]
    items += [item("bobs", owner_id="bob"), item("g"), item("h", supersedes_ids=["g", "none"])]
    assert world.set(items + copies("x", 2)).actions() == {
        **dict.fromkeys(("a", "b"), ("retire", "x0")),
        **dict.fromkeys(("e", "old"), ("retire", None)),
        **dict.fromkeys(("c", "d", "tail", "lost", "f"), ("review", None)),
        "g": ("retire", "h"),
        "x1": ("merge", "x0"),
    }
    assert world.one("waste_summary", "superseded expired") == (8, 1)


def test_a_long_chain_ends_at_its_last_item(world):
    world.set([item(str(n), superseded_by_id=str(n + 1)) for n in range(3000)] + [item("3000")])
    assert set(world.actions().values()) == {("retire", "3000")}


@pytest.mark.parametrize("seed", range(4))
def test_the_list_is_safe_to_follow_blindly(world, seed):
    draw, ids = random.Random(seed), [str(n) for n in range(400)]

    def sometimes(value):
        return value if draw.random() < 0.2 else None

    items = {
        key: item(
            key,
            content_hash=str(text := draw.randrange(80)),
            signature=signatures([f"{TEXT} {'z' * (1 + text % 15)}"])[0],
            owner_id=draw.choice(["ann", "ann", "bob", None]),
            merge_key=draw.choice(["a", "a", "b", None]),
            **sometimes({"attributes": None}) or {},
            superseded_by_id=sometimes(draw.choice(ids[:60])) or sometimes(draw.choice(ids)),
            supersedes_ids=sometimes(draw.sample(ids, 2)),
            expires_at=sometimes(at(days=draw.randrange(20))),
        )
        for key in ids[5:]
    }
    rows = world.set([*items.values()]).rows("actions")
    going = [x["item_id"] for x in rows if x["action"] in ("merge", "retire")]
    assert {x["action"] for x in rows} == {"merge", "retire", "review"}
    assert sorted(going) == sorted(x["item_id"] for x in rows if x["item_id"] in going)
    for row in (x for x in rows if x["keep_id"]):
        own, kept = items[row["item_id"]], items[row["keep_id"]]
        assert row["keep_id"] not in (*going, row["item_id"])
        assert own["owner_id"] == kept["owner_id"] == row["owner"]
        if row["action"] == "merge":
            assert own["content_hash"] == kept["content_hash"]
            assert own["merge_key"] == kept["merge_key"] is not None


def test_a_slot_is_stale_only_after_the_replacement_or_the_expiry(world):
    items = [item("old", superseded_by_id="new"), item("new", created_at=at(days=2))]
    items += [item("brief", expires_at=at(days=4)), item("late", superseded_by_id="first")]
    items += [item("first", created_at=at(days=-90))]
    before = [item(x["item_id"]) for x in items]
    slots = [x for n in (1, 3, 5) for x in request(n, ["old", "brief", "late"], at(days=n))]
    world.set(items, slots + request(9, ["old"], is_probe=True), before)
    assert world.one("week_waste", "superseded_slots expired_slots") == (2, 1)
    assert world.bases("search.replacement_times") == {"lower_bound"}
    assert world.alarms("stale_served")
    assert not world.set(items, request(1, ["old"], at(days=2, minutes=1))).alarms("stale_served")


def test_what_no_source_records_is_not_a_zero(world):
    world.set(others(3, content_hash=None, size=None, kind=None), request(1, ["o0", "o1"]))
    columns = "duplicates near_duplicates superseded expired vanished changed_kind"
    assert set(world.one("waste_summary", columns)) == {None}
    assert set(world.one("week_waste", "duplicate_slots superseded_slots tokens")) == {None}
    for name in ("waste.duplicates", "waste.stale", "waste.tombstones", "search.tokens"):
        assert world.bases(name) == {"not_measurable"}


def test_a_few_long_items_are_listed_to_shorten(world):
    slots = [x for n in range(40) for x in request(n, [f"o{n}", "long"][: 1 + n % 2])]
    items = [*others(40, tokens=30), item("long", tokens=1000)]
    world.set([*items, item("root", role="always_loaded", lines_beyond_cap=3)], slots)
    assert world.one("week_waste", "tokens") == (40 * 30 + 20 * 1000,)
    assert world.bases("search.tokens") == {"exact"} and world.alarms("tokens_spread")
    assert [(x["item_id"], x["action"], x["tokens_saved"]) for x in world.rows("actions")] == [
        ("long", "shorten", 20 * 970),
        ("root", "shorten", None),
    ]
    world.set(items, slots, sql="insert into int_index_entries values ('long', 'retrieval', 25)")
    assert world.bases("search.tokens") == {"estimate"} and not world.alarms("tokens_spread")


def test_an_item_that_goes_is_not_also_reindexed(world):
    problems = "select unnest(['x0', 'x1', 'gone']), 'retrieval', 'no vector'"
    world.set(
        copies("x", 2), sql=f"insert into index_items (item_id, index_name, problem) {problems}"
    )
    reindexed = dict.fromkeys(("x0", "gone"), ("reindex", None))
    assert world.actions() == reindexed | {"x1": ("merge", "x0")}


def test_only_a_live_row_that_goes_unmarked_has_vanished(world):
    before = [*others(4), item("purged", deleted_at=at(days=-30)), item("ttl", expires_at=at())]
    after = [item("o0", deleted_at=at(days=1)), item("again", content_hash="o1"), item("o2")]
    world.set(after, before=before)
    assert world.one("waste_summary", "vanished") == (3,)
    assert [x["item_id"] for x in world.rows("check_deletions_marked")] == ["o3"]
    assert not world.set(others(2), before=others(4)).alarms("deletions_marked")


def test_a_small_tier_is_flooded_from_a_large_store(world):
    tier = [item(f"d{n}", kind="durable") for n in range(60)]
    after = others(200, kind="durable") + others(2000)[200:]
    assert world.set(tier + after, before=tier + others(2000)).alarms("kinds_stable")


def healthy(draw, size, age_days, writes, requests):
    """A few copies, promotions, replacements and marked deletions, and skewed sizes and traffic."""
    before = [
        item(
            f"m{n}",
            content_hash=str(n - (draw.random() < 0.04)),
            owner_id=f"u{n // 50}",
            size=round(draw.lognormvariate(5.5, 0.6)),
            kind=draw.choice(["turn", "turn", "durable"]),
            created_at=at(days=7 - draw.uniform(0, age_days)),
        )
        for n in range(size)
    ]
    after, until = [], {}
    for old in before:
        when, key = at(days=draw.uniform(0, 7)), old["item_id"]
        edits = [{"kind": "durable"}, {"deleted_at": when}, {"expires_at": when}]
        edits.append({"superseded_by_id": f"{key}+"})
        edit = draw.choice(edits) if draw.random() < writes else {}
        after.append(old | edit)
        if "superseded_by_id" in edit:
            after.append(item(f"{key}+", owner_id=old["owner_id"], created_at=when))
        if edit.keys() - {"kind"}:
            until[key] = when
    slots, weights = [], [1 / (n + 3) for n in range(size)]
    for number in range(requests):
        when = at(days=draw.uniform(0, 7))
        drawn = {x["item_id"] for x in draw.choices(before, weights, k=5)}
        slots += request(number, [x for x in drawn if when <= until.get(x, when)], when)
    return after, slots, [x for x in before if x["created_at"] < at()]


SHAPES = {
    "busy": (600, 200, 0.2, 300),
    "young": (150, 9, 0.3, 40),
    "tiny": (6, 30, 0.6, 25),
    "idle": (100, 200, 0, 0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_healthy_system_raises_no_alarm(world, shape):
    for seed in range(6):
        assert not world.set(*healthy(random.Random(seed), *SHAPES[shape])).alarms(), seed
