"""Stores that the real programs wrote, against what each can show."""

import json
from datetime import date, datetime

import pytest

from tests.support.stores import checks, values

WEEK = {"week": date(2026, 12, 21), "as_of": datetime(2026, 12, 28)}


@pytest.fixture
def truth(samples):
    return lambda system: json.loads((samples / system / "truth.json").read_text())


def assert_matches(report, visible):
    found = values(report)
    assert found["corpus.live"] == visible["live_count"]
    assert found["search.distinct_live"] == visible["distinct_served_live_count"]
    assert found["exposure.no_record"] == visible["never_served_count"]
    assert found["search.served_then_deleted"] == len(visible["served_but_not_live_ids"])
    slots = {row["item_id"]: row["slots"] for row in report["tables"]["week_items"]}
    assert slots == visible["times_served"]
    top = sorted(slots.values())[-10:]
    assert found["search.week.top10_share"] == pytest.approx(sum(top) / visible["total_returned"])
    assert found["search.week.gini_corpus"] > found["search.week.gini_served"] > 0
    assert report["tables"]["lorenz_curve"]
    assert report["figures"]["brief.slots"]["basis"] == "not_measurable"
    assert report["figures"]["search.week.requests"]["basis"] == "lower_bound"


def test_openclaw(samples, truth, audit):
    report = audit(str(samples / "openclaw"), **WEEK)
    assert_matches(report, truth("openclaw")["visible_in_journal"])
    assert (values(report)["store.index_stale"], values(report)["store.unindexed"]) == (1, 1)
    assert checks(report)["search_results_recorded"]["status"] == "pass"


def test_otlp(samples, truth, audit):
    report = audit(str(samples / "otlp"), **WEEK)
    assert_matches(report, truth("otlp")["visible_in_file"])
    planted = truth("otlp")["planted_defects"]
    listed = report["tables"]["incomplete_searches"]
    assert [(row["request_id"][-16:], row["is_truncated"]) for row in listed] == [
        (planted["over_attribute_limit"]["span_id"], True),
        (planted["no_documents_attribute"]["span_id"], False),
    ]
    assert checks(report)["search_results_recorded"]["status"] == "warn"


def test_mcp_memory_service_over_two_weeks(samples, truth, audit):
    later = {"week": date(2026, 12, 28), "as_of": datetime(2027, 1, 4)}
    for name, when in {"week1": WEEK, "week2": later}.items():
        report = audit(str(samples / "mcp-memory-service" / f"{name}.db"), **when)
        expected, counted = (
            truth("mcp-memory-service")[name],
            report["figures"]["search.distinct_live"],
        )
        assert counted["value"] == expected["counter_view"]["live_with_count_above_zero"]
        assert counted["basis"] == "estimate"
        assert values(report)["corpus.live"] == expected["live_count"]
        assert values(report)["search.served_then_deleted"] == len(
            expected["served_but_not_live_ids"]
        )


def test_mem0_shows_no_exposure_alone_or_beside_a_foreign_log(samples, audit):
    ledger = str(samples / "mem0" / "history.db")
    alone = audit(ledger, **WEEK)
    assert (values(alone)["corpus.live"], values(alone)["corpus.deleted"]) == (35, 5)
    assert "No surface is observed" in alone["figures"]["exposure.no_record"]["reason"]

    beside = audit(ledger, f"otlp:{samples}/otlp", **WEEK)
    for name in ("exposure.no_record", "search.served_then_deleted", "search.week.distinct_live"):
        assert values(beside)[name] is None
        assert "Only 0 of the 88 ids in the search log" in beside["figures"][name]["reason"]
    assert values(beside)["search.week.distinct"] == 88
    assert checks(beside)["served_ids_match"]["status"] == "warn"
