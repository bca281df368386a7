"""Holding a report against the truth.json of a sample application with many users."""

import json
from datetime import date, datetime

import pytest

from tests.support.stores import checks, values

WEEK = {"week": date(2026, 12, 14), "as_of": datetime(2026, 12, 21)}
_OF_THE_STORE = {
    "corpus.live": "live",
    "exposure.live_union": "reached_live",
    "corpus.duplicates": "exact_duplicates_live",
    "corpus.superseded": "superseded_live",
}
_OF_THE_WEEK = {
    "search.week.requests": "requests",
    "search.week.empty": "empty",
    "search.week.slots": "slots",
    "owners.week.cross_slots": "cross_user_slots",
    "search.week.superseded_slots": "superseded_slots",
}


def truth_of(folder):
    return json.loads((folder / "truth.json").read_text())


def assert_figures_are_true(report, truth):
    summary = truth["summary"]
    week = summary["weeks"][str(WEEK["week"])]
    expected = {name: summary[key] for name, key in _OF_THE_STORE.items()}
    expected |= {name: week[key] for name, key in _OF_THE_WEEK.items()}
    expected |= {"extract.rejected": 0, "extract.unreadable_values": 0}
    found = {name: values(report)[name] for name in expected}
    assert found == expected, f"{found} is not {expected}"
    assert values(report)["search.week.tokens"] == pytest.approx(week["tokens"], rel=0.25)
    keys = ("live", "reached", "week2_requests", "week2_empty")
    assert {
        row["owner"]: [row[name] for name in ("items", "exposed", "requests", "empty_requests")]
        for row in report["tables"]["exposure_by_owner"]
    } == {user: [counts[key] for key in keys] for user, counts in summary["users"].items()}


def assert_faults_are_named(report, truth):
    """The user who never searches is no fault, and shows only as an owner with no request."""
    planted, memories = truth["planted"], truth["memories"]

    def named(check, column):
        assert check in [finding["id"] for finding in report["findings"]], f"{check} is silent"
        return {row[column] for row in checks(report)[check]["sample"]}

    def listed(action):
        return {row["item_id"] for row in report["tables"]["actions"] if row["action"] == action}

    leaks = [call for call in truth["calls"] if call["unscoped"]]
    assert named("owner_isolation", "user_id") == {call["user"] for call in leaks}
    assert values(report)["owners.week.cross_requests"] == len(leaks)
    assert named("owners_served", "owner") == {planted["misrouted"]}
    huge = {memory["id"] for memory in memories if memory.get("bloat")}
    assert set() < named("tokens_spread", "item_id") <= huge
    assert set() < named("stale_served", "item_id") <= listed("retire") | listed("review")
    # A copy with a key or a time of the application's own is only reviewed.
    reasons = [row["reason"] for row in report["tables"]["actions"]]
    copies = [x for x in reasons if "exact copy" in x or "the same text" in x]
    assert len(copies) == truth["summary"]["exact_duplicates_live"]
    idle = {row["owner"] for row in report["tables"]["exposure_by_owner"] if not row["requests"]}
    assert idle == {planted["dormant"]}


def assert_report_is_true(report, folder):
    truth = truth_of(folder)
    assert_figures_are_true(report, truth)
    assert_faults_are_named(report, truth)
