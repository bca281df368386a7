"""item_status gives an item one reason, which the items page, the lists and `explain` all show."""

import pytest

from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.tools.explain.facts import explain
from memcensus.warehouse import published
from tests.support.items_page import held, listed
from tests.support.models import quick_run
from tests.support.stores import AS_OF, START, WEEK, NoxStore, at

pytestmark = pytest.mark.slow

ENTITY = "memory/entities/e.md"


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    """Briefs of three: the high-pain 1 and 2, and then 6 or 7 in turn."""
    folder = tmp_path_factory.mktemp("status")
    store = NoxStore(folder / "m.db")
    store.chunk(1, importance=1.0, pain=1.0).chunk(2, importance=0.98, pain=1.0)
    old = {"source_file": ENTITY, "created_at": str(at(days=-200))}
    store.chunk(3, importance=0.95, **old).chunk(4, importance=0.75, **old)
    store.chunk(5, importance=0.1).chunks([6, 7], importance=0.7, source_file=ENTITY)
    store.chunk(8, importance=0.1).chunk(9, importance=0.1)
    store.brief("old", at(days=-10), [5])
    for hour in range(6):
        store.brief(f"b{hour}", at(hours=hour), [1, 2, 6 + hour % 2])
    policy = {"coverage": {"slots": 1}, "routing": {"agent_patterns": []}}
    config = configure(folder, [store.source], policy=policy, replay={"levers": False, "draws": 0})
    extract_only(config, START)
    store.chunk(8, importance=0.1, access_count=1, last_accessed_at=str(at(days=1)))
    store.chunk(9, importance=0.2)
    week = quick_run(config, Request(WEEK, AS_OF)).html_path.parent
    with published.opened(config) as db:
        rows = {each["item_id"]: each for each in published.rows(db, "from item_status")}
    return config, week, rows


def test_an_item_that_scores_enough_is_not_said_to_be_too_old(audited):
    config, _, rows = audited
    assert (rows["3"]["reason"], rows["4"]["reason"]) == ("crowded_out", "too_old")
    (pool,) = explain(config, "3")["cut"]["pools"]
    assert (pool["rank"], pool["is_held_by_pins"]) == (3, True)


def test_an_item_with_a_record_gets_no_reason_for_never_being_served(audited):
    assert [audited[2][x]["reason"] for x in ("5", "8")] == ["not_this_week", "counted_only"]


def test_a_counter_that_rises_is_no_change(audited):
    assert [audited[2][x]["changed_at"] for x in ("8", "9")] == [None, AS_OF]


def test_the_page_the_list_and_explain_say_what_the_mart_does(audited):
    config, week, rows = audited
    page = held(week / "items.html")
    assert {x: page[x]["reason"] for x in page} == {x: rows[x]["reason"] for x in rows}
    important = {x["item_id"]: x["reason"] for x in listed(week / "lists/important_no_record.csv")}
    assert important == {x: rows[x]["explanation"] for x in ("3", "4")}
    for item_id, sentence in important.items():
        assert explain(config, item_id)["verdict"]["says"][0] == sentence
        assert sentence in (week / "items.html").read_text()
    assert "pinned chunks" in important["3"]
