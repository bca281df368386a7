"""An audit gives the figures published in "Spare capacity, narrow surface".

The expected values are the paper's (github.com/totobusnello/memoria-nox, MIT licence). They are
written out here, apart from the generator's inputs, so that a slip in either one shows.
"""

from datetime import date, datetime

import pytest

from tests.support.paper_twin import write_twin
from tests.support.stores import checks, values
from tests.support.waste import CHECKS as WASTE_CHECKS

PAPER = {
    "corpus.live": 67187,
    "brief.slots": 583763,
    "brief.capacity_ratio": pytest.approx(8.7, abs=0.05),
    "brief.uniform_coverage": pytest.approx(0.9998, abs=5e-5),
    "brief.distinct": 1787,
    "brief.distinct_live": 1635,
    "brief.served_then_deleted": 152,
    "brief.coverage": pytest.approx(0.0243, abs=5e-5),
    "search.distinct_live": 9755,
    "exposure.both": 491,
    "exposure.live_union": 10899,
    "exposure.no_record": 56288,
    "exposure.no_record_share": pytest.approx(0.8378, abs=5e-5),
    "exposure.size_pearson": pytest.approx(-0.334, abs=5e-4),
    "exposure.size_logit_slope": pytest.approx(-0.961, abs=5e-4),
    "exposure.size_logit_error": pytest.approx(0.471, abs=5e-4),
    "floor.items": 13388,
    "floor.no_record": 10008,
    "brief.week.requests": 4632,
    "brief.week.slots": 46295,
    "brief.week.distinct": 201,
    "brief.week.distinct_live": 149,
    "brief.week.in_every_request": 3,
    "brief.week.top10_share": pytest.approx(0.4716, abs=5e-5),
    "brief.week.top20_share": pytest.approx(0.6146, abs=5e-5),
    "brief.week.probe_requests": 5,
    "brief.week.organic_requests": 4627,
    "brief.week.organic_slots": 46270,
    "brief.week.organic_distinct": 196,
    "pool.eligible": 108,
    "pool.share": pytest.approx(0.0016, abs=5e-5),
    "pool.never_served": 0,
}
ITEMS_AND_EXPOSED = {
    "other": (32920, 3515),
    "team": (15308, 3327),
    "distilled": (14456, 2822),
    "daily": (3231, 798),
    "graph_node": (1046, 282),
    "lesson": (53, 53),
    "project": (43, 36),
    "shared": (40, 13),
    "digest": (25, 15),
    "feedback": (17, 12),
    "test": (14, 14),
    "person": (14, 8),
    "decision": (11, 4),
    "pending": (6, 0),
    "procedure": (3, 0),
}
# (slots, items with that many), from the first rank to the last.
RANK_CURVE = [
    (4632, 3),
    (1322, 5),
    (664, 5),
    (661, 5),
    (660, 14),
    (618, 2),
    (339, 1),
    (321, 1),
    (52, 4),
    (51, 41),
    (50, 93),
    (49, 18),
    (48, 4),
    (1, 5),
]


def test_the_twin_gives_the_papers_values(tmp_path, audit):
    when = {"week": date(2026, 8, 20), "as_of": datetime(2026, 8, 28, 9, 52, 8)}
    report = audit(
        write_twin(tmp_path / "twin.db"), **when, with_dbt=True, probes={"without_agent": True}
    )
    tables = report["tables"]

    assert {name: values(report)[name] for name in PAPER} == PAPER
    assert report["figures"]["exposure.no_record"]["basis"] == "lower_bound"
    # No ranker chose the twin's briefs.
    assert values(report)["replay.fidelity"] < 0.1 and values(report)["replay.ceiling"] is None
    assert checks(report)["replay_fidelity"]["status"] == "warn"
    assert {checks(report)[name]["status"] for name in WASTE_CHECKS} == {"pass", "skipped"}
    assert tables["dose_response"] == tables["levers"] == []
    kinds = {row["kind"]: (row["items"], row["exposed"]) for row in tables["exposure_by_kind"]}
    assert kinds == ITEMS_AND_EXPOSED
    ages = [(row["items"], row["no_record"]) for row in tables["exposure_by_age"]]
    assert ages == [(96, 90), (1213, 753), (4553, 3013), (61325, 52432)]
    curve = [slots for slots, items in RANK_CURVE for _ in range(items)]
    assert [row["slots"] for row in tables["week_items"]] == curve

    ranks = {row["item_id"]: row for row in tables["salience_ranks"]}
    top = [ranks[item] for item in ("116467", "112241", "116107")]
    assert [round(row["salience"], 6) for row in top] == [0.887333, 0.864537, 0.860740]
    assert [(row["rank"], row["days_since_last_access"]) for row in top] == [
        (1, 42),
        (3, 90),
        (4, 30),
    ]
    assert {(r["rank_without_access_best"], r["rank_without_access_worst"]) for r in top} == {
        (44, 46)
    }
    days = [row for row in tables["pool_days"] if row["sub_pool"] == "global"][-2:]
    assert [(row["served"], round(row["slots_per_candidate"], 1)) for row in days] == [
        (108, 12.4),
        (108, 12.5),
    ]
