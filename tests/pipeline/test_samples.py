"""The published figures, and the samples' own right answers."""

import csv
import json
import subprocess
import sys
from datetime import date, datetime

import pytest

from memcensus.core import sql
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


def test_the_twin_gives_the_papers_values(samples, tmp_path, audit):
    tool = samples.parent / "tools" / "paper_twin.py"
    if not tool.exists():
        pytest.skip(f"no twin generator at {tool}")
    subprocess.run([sys.executable, tool, tmp_path / "twin.db"], check=True)
    as_of = datetime(2026, 8, 28, 9, 52, 8)
    report = audit("nox-mem:twin.db", week=date(2026, 8, 20), as_of=as_of, probes=PROBES)
    tables = report["tables"]

    assert {name: values(report)[name] for name in PAPER} == PAPER
    assert report["figures"]["exposure.no_record"]["basis"] == "lower_bound"
    # No ranker chose the twin's briefs.
    assert values(report)["replay.fidelity"] < 0.1 and values(report)["replay.ceiling"] is None
    assert checks(report)["replay_fidelity"]["status"] == "warn"
    assert tables["dose_response"] == tables["levers"] == []
    kinds = csv.DictReader((samples / "paper/types.csv").read_text().splitlines())
    assert {row["kind"]: (row["items"], row["exposed"]) for row in tables["exposure_by_kind"]} == {
        row["tipo"]: (int(row["n"]), int(row["expostos"])) for row in kinds
    }
    ages = [(row["items"], row["no_record"]) for row in tables["exposure_by_age"]]
    assert ages == [(96, 90), (1213, 753), (4553, 3013), (61325, 52432)]
    curve = json.loads((samples / "paper/published.json").read_text())["week"]["slots_by_rank"]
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


def test_the_sample_store_and_its_deliveries(samples, home, audit):
    folder = samples / "nox-mem"
    truth = json.loads((folder / "truth.json").read_text())
    sources = [f"nox-mem:{folder}/memory.db", f"deliveries:{folder}/deliveries.jsonl"]
    report = audit(*sources, week=date(2026, 8, 17), as_of=datetime(2026, 8, 24), **NO_REPLAY)

    assert report["status"] == "fail"
    assert (values(report)["delivery.dropped"], values(report)["delivery.unlogged"]) == (71, 0)
    named = {row["request_id"] for row in checks(report)["logged_vs_delivered"]["sample"]}
    assert named == set(truth["text_brief_ids"])
    page = (home / "reports/2026-08-17/report.html").read_text()
    assert all(brief in page for brief in named)
    suspects = {row["request_id"] for row in report["tables"]["suspected_probes"]}
    assert suspects == set(truth["probe_brief_ids"])

    db = sql.connect(home / "warehouse.duckdb", read_only=True)
    pool = db.execute("select item_id::int from pool_items order by 1").fetchall()
    assert [row[0] for row in pool] == truth["eligible_pool"]["ids"]["global"]
    ours = db.execute("select item_id, salience, salience_without_access from item_salience")
    scores = {row[0]: row[1:] for row in ours.fetchall()}
    theirs = list(csv.reader((folder / "salience.csv").read_text().splitlines()))[1:]
    assert len(theirs) == len(scores) == 5426
    for item, *expected in theirs:
        assert scores[item] == pytest.approx([float(each) for each in expected], abs=1e-9, rel=0)
