"""`explain --query` asks the live search why a memory is missed."""

import pytest

from memcensus.errors import InputError
from memcensus.tools.canary import lookup
from tests.support import searched

ITEMS = list(searched.memories(150))
SEAT = ITEMS[0] | {"id": "seat", "kind": "trip", "text": "books an aisle seat on long flights"}
RIVALS = [SEAT | {"id": f"r{n}", "text": f"which seat for row{n}"} for n in range(25)]


@pytest.fixture
def explain(tmp_path, configure):
    def run(items, named="aisle seat", query="which seat", user="ana", **settings):
        searched.store(tmp_path, [*ITEMS, *items], **settings)
        config = configure(tmp_path, ["items:items.jsonl"], canary=searched.CANARY)
        return lookup.explain(config, query, user, named, lambda _: None, tmp_path)

    return run


@pytest.mark.parametrize(
    ("items", "settings", "reason"),
    [
        ([SEAT], {}, "returned"),
        ([], {}, "never_stored"),
        ([SEAT | {"deleted_at": "2025-05-01"}], {}, "deleted"),
        ([SEAT | {"user_id": "bo"}], {}, "another_owner"),
        ([SEAT], {"unindexed": ["seat"]}, "not_indexed"),
        ([SEAT], {"hidden_kind": "trip"}, "filtered_out"),
        ([SEAT], {"threshold": 0.3}, "under_threshold"),
        ([SEAT, *RIVALS], {}, "ranked_low"),
    ],
)
def test_each_cause_is_told_from_the_others(explain, items, settings, reason):
    assert explain(items, **settings)["reason"] == reason


def test_a_low_rank_shows_the_text_of_those_ahead(explain, tmp_path):
    lines = [line for line, _ in lookup.lines(explain([SEAT, *RIVALS], "AISLE  flights"))]
    assert lines[:2] == [
        f"seat: {SEAT['text']}",
        "It ranks 26th, and the search returns 3 results.",
    ]
    assert len(lines) == 8 and lines[3] == "  1. 0.25  r0: which seat for row0"
    assert not (tmp_path / "home").exists()


def test_a_changed_model_is_named(explain):
    found = explain([SEAT], other_model=[each["id"] for each in [*ITEMS, SEAT]])
    assert "as after a change of embedding model" in found["says"][-1]


def test_an_unclear_question_is_refused(explain):
    with pytest.raises(InputError, match="25 memories have those words"):
        explain(RIVALS, "which seat")
    with pytest.raises(InputError, match="say who asks, with --user"):
        explain([SEAT], user=None)
