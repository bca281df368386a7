"""The paper's production log, and the sample store, against their known answers."""

import csv
import json
from datetime import date, datetime
from html import unescape

import pytest

from memcensus.core import sql
from tests.support import printed
from tests.support.stores import NO_REPLAY, checks, values

PROBES = {"without_agent": True}


def test_the_production_shadow_log(samples, audit):
    source = f"nox-shadow-log:{samples}/paper/serving-log.ndjson"
    report = audit(source, week=date(2026, 8, 24), as_of=datetime(2026, 8, 27, 9), probes=PROBES)
    expected = {
        "brief.week.requests": 352,
        "brief.week.slots": 3510,
        "brief.week.distinct": 143,
        "brief.week.organic_distinct": 141,
        "brief.week.in_every_request": 3,
        "shadow.states": 350,
        "shadow.moved": 11,
        "shadow.churn": 12,
    }
    assert {name: values(report)[name] for name in expected} == expected
    for name in ("corpus.live", "brief.coverage", "exposure.no_record", "pool.eligible"):
        assert report["figures"][name]["basis"] == "not_measurable"
        assert "No source gives the corpus" in report["figures"][name]["reason"]
    assert "No policy is set" in checks(report)["replay_fidelity"]["reason"]
    fixed = [row for row in report["tables"]["requests_by_minute"] if row["is_fixed"]]
    assert [row["minute_of_hour"] for row in fixed] == [7, 22, 37, 52]


def test_the_sample_store_and_its_deliveries(samples, home, audit, command):
    folder = samples / "nox-mem"
    truth = json.loads((folder / "truth.json").read_text())
    sources = [f"nox-mem:{folder}/memory.db", f"deliveries:{folder}/deliveries.jsonl"]
    report = audit(*sources, week=date(2026, 8, 17), as_of=datetime(2026, 8, 24), **NO_REPLAY)

    assert report["status"] == "fail"
    assert (values(report)["delivery.dropped"], values(report)["delivery.unlogged"]) == (71, 0)
    named = {row["request_id"] for row in checks(report)["logged_vs_delivered"]["sample"]}
    assert named == set(truth["text_brief_ids"])
    page = (home / "reports/2026-08-17/details.html").read_text()
    assert all(brief in page for brief in named)
    suspects = {row["request_id"] for row in report["tables"]["suspected_probes"]}
    assert suspects == set(truth["probe_brief_ids"])

    assert printed.run_all(command, home)
    assert "100% of the week's session briefs have a delivery record" in unescape(page)

    db = sql.connect(home / "warehouse.duckdb", read_only=True)
    pool = db.execute("select item_id::int from pool_items order by 1").fetchall()
    assert [row[0] for row in pool] == truth["eligible_pool"]["ids"]["global"]
    ours = db.execute("select item_id, salience, salience_without_access from item_salience")
    scores = {row[0]: row[1:] for row in ours.fetchall()}
    theirs = list(csv.reader((folder / "salience.csv").read_text().splitlines()))[1:]
    assert len(theirs) == len(scores) == 5426
    for item, *expected in theirs:
        assert scores[item] == pytest.approx([float(each) for each in expected], abs=1e-9, rel=0)
