"""The monitor: on simulated totals, and from a log to its finding."""

import random
import re
from datetime import timedelta

import pytest

from benchmarks import signals
from memcensus.project import overlay
from memcensus.report import charts
from tests.support.stores import AS_OF, WEEK, at, checks, write_lines

pytestmark = pytest.mark.slow


def test_few_healthy_weeks_alarm_and_faults_are_named_with_their_day():
    assert sum(signals.false_alarms(weekly, 17) for weekly in (20, 1000, 100_000)) / 3 <= 1 / 50
    assert [signals.named(x, range(1), 4)[1] for x in ("empty", "tokens", "outcome")] == [1] * 3


@pytest.fixture
def system(tmp_path):
    """Six weeks. From the day `since` of the last, scores and success are as given."""

    def write(since, score, success, agent="chat"):
        draw, log, outcomes = random.Random(0), [], []
        for number in range(42 * 30):
            day = number // 30 - 35
            top, chance, name = (score, success, agent) if day >= since else (0.6, 0.67, "chat")
            row = {"request_id": number, "ts": str(at(days=day, minutes=number % 30))}
            top *= draw.uniform(0.8, 1.2)
            found = {"item_ids": draw.sample(range(200), 2), "scores": [top, top / 2]}
            log.append(row | found | {"surface": "search", "agent": name})
            outcomes.append(row | {"value": int(draw.random() < chance)})
        files = write_lines(tmp_path / "s.jsonl", log), write_lines(tmp_path / "o.jsonl", outcomes)
        return f"serves:{files[0]}", f"outcomes:{files[1]}"

    return write


def test_signals_that_collapse_together_are_one_finding_with_what_else_happened(system, audit):
    noted = [{"date": str(WEEK + timedelta(2)), "note": "a new model"}]
    report = audit(*system(2, 0.1, 0.07, "helper"), changes=noted)
    check = checks(report)["signals_stable"]
    assert check["status"] == "fail" and check["observed"].count("Since 2026-01-07") == 1
    assert {x["signal"] for x in check["sample"]} == {"search.top_score", "outcome"}
    assert "fell from 0.6 to 0.1" in check["observed"]
    assert "a new model; the agent helper first appeared" in check["observed"]


def test_a_fault_lasts_until_it_is_accepted(system, audit):
    sources = system(-21, 0.35, 0.67)
    assert checks(audit(*sources))["signals_stable"]["status"] == "warn"
    noted = [{"date": str(WEEK - timedelta(21)), "note": "scores are on a new scale"}]
    report = audit(*sources, changes=noted)
    assert checks(report)["signals_stable"]["status"] == "pass"
    assert [x["verdict"] for x in report["tables"]["signal_changes"]] == ["accepted"]


def test_good_news_is_reported_and_passes(system, audit):
    report = audit(*system(1, 0.6, 1))
    assert checks(report)["signals_stable"]["status"] == "pass"
    assert [x["verdict"] for x in report["tables"]["signal_changes"]] == ["better"]


def test_check_runs_the_monitor_on_a_signal_that_one_select_adds(system, tmp_path, configure, cli):
    name = "dbt_project/models/marts/signals/daily_signals.sql"
    own = f"""measured as (
        select day, 'own' as signal, if(day < date '{WEEK}', 10, 30) as value, 50 as count
        from calendar
        union all by name"""
    edited = overlay.installed()[name].replace(b"measured as (", own.encode())
    overlay.write(tmp_path / "own", {name: edited})
    configure(tmp_path, list(system(9, 0, 0)), project="own")
    done = cli("check", "--config", "memcensus.yml", "--as-of", AS_OF - timedelta(hours=1))
    assert "Since 2026-01-05, own rose from 10 to 30." in done.stdout, done.stderr


def test_the_chart_of_what_moved_has_a_width(system, audit):
    drawn = charts.draw_all(audit(*system(2, 0.1, 0.07)))["chart-moved_signals"]
    full, narrow = map(int, re.findall(r'<svg[^>]* width="(\d+)"', drawn))
    assert 400 < full <= 450 and 250 < narrow <= 310
