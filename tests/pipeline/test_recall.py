"""The canary's runs in an audit."""

import json
import re
from datetime import timedelta

import pytest

from memcensus.tools.canary.canary import run_canary
from tests.support import searched
from tests.support.stores import AS_OF, WEEK, at, checks, values, write_lines
from tests.tools.test_forget import holders

ITEMS = list(searched.memories(200))
SOURCES = ["items:items.jsonl", "serves:serves.jsonl"]
# A question has three words of a memory, and all four of one that outranks it.
QUESTIONS = [
    {
        "query": " ".join(item["text"].split()[:3] + rival["text"].split()[:4] * (number % 2)),
        "user": item["user_id"],
        "expected_ids": [item["id"]],
    }
    for number, (item, rival) in enumerate(zip(ITEMS[:40], ITEMS[100:], strict=False))
]


@pytest.fixture
def weeks(tmp_path, configure, audit):
    """Run the canary at the end of two weeks, with these settings, and audit the second."""
    log = [
        {"request_id": f"r{n}", "ts": str(at(hours=n)), "surface": "search", "user_id": "ana"}
        | {"item_ids": ["m0", "m5", "m10"], "scores": [0.9, 0.5, 0.2]}
        for n in range(150)
    ]
    write_lines(tmp_path / "serves.jsonl", log)
    write_lines(tmp_path / "questions.jsonl", QUESTIONS)
    canary = searched.CANARY | {"queries": "questions.jsonl"}

    def run(*settings, hours=2):
        for ago, each in enumerate(reversed(settings)):
            searched.store(tmp_path, ITEMS, **each)
            config = configure(tmp_path, SOURCES, canary=canary)
            run_canary(config, folder=tmp_path, at=AS_OF - timedelta(weeks=ago, hours=hours))
        return audit(*SOURCES, canary=canary)

    return run


def test_a_drop_leads_the_report_and_the_canary_is_no_reach(weeks, home):
    report = weeks({}, {"unindexed": [x["id"] for x in ITEMS if x["user_id"] == "bo"]})
    check, found = checks(report)["recall_held"], values(report)
    assert check["status"] == "fail" and report["findings"][0]["id"] == "recall_held"
    assert "40 of the 40 belong to bo" in check["observed"] and check["failing_rows"] == 48
    assert (found["recall.generated"], found["recall.labelled"]) == (0.8, 0.8)
    assert (found["exposure.live_union"], found["search.week.requests"]) == (3, 150)
    assert checks(report)["owner_isolation"]["status"] == "pass"
    assert not holders(home, re.compile("quokka"))


def test_a_lever_shows_its_cost_and_what_if_answers_for_a_larger_k(weeks, command):
    report = weeks({}, {})
    assert checks(report)["recall_held"]["status"] == "pass"
    levers = {x["lever"]: x for x in report["tables"]["search_levers"]}
    assert levers["Top 1"]["recall_change"] == -0.5
    assert levers["Top 1"]["recall_basis"] == "40 labelled questions"

    weeks({"k": 1}, hours=1)
    assert command("run", "--config", "memcensus.yml", "--week", WEEK, "--refresh").returncode < 2
    done = command("what-if", "--config", "memcensus.yml", "--k", "8", "--json")
    labelled = json.loads(done.stdout)["recall"][0]
    assert (labelled["recall_share"], labelled["change_share"]) == (1, 0.5)


def test_with_no_canary_recall_and_its_costs_are_unmeasured(weeks, tmp_path):
    searched.store(tmp_path, ITEMS)
    report = weeks()
    assert checks(report)["recall_held"]["status"] == "skipped"
    assert values(report)["recall.generated"] is None
    assert {x["recall_basis"] for x in report["tables"]["search_levers"]} == {None, "unmeasured"}


def test_a_leak_to_the_canary_fails_isolation_and_its_user_can_be_forgotten(weeks, home, command):
    check = checks(weeks({"leaks": True}))["owner_isolation"]
    assert check["status"] == "fail" and "of the canary's queries" in check["observed"]
    assert holders(home, re.compile(r"\bchen\b"))
    assert command("forget", "--config", "memcensus.yml", "--owner", "chen").returncode == 0
    assert not holders(home, re.compile(r"\bchen\b"))
