"""Against briefs that the studied system's own code chose, and its published rules."""

import csv
import json
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from memcensus.config import Config, load_config
from memcensus.config.policy import Policy
from memcensus.core import sql
from memcensus.errors import TooLarge
from memcensus.plan import Request
from memcensus.readers.replay_files import read_candidates
from memcensus.replay import step
from memcensus.replay.corpus import Scorer
from memcensus.replay.designation import designate
from memcensus.replay.traffic import Traffic
from memcensus.tools.explain.facts import explain
from memcensus.tools.power import plan
from tests.replay.plain import microseconds
from tests.support.models import quick_run
from tests.support.stores import checks, values

AS_OF = datetime(2026, 8, 24)


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("sample")


@pytest.fixture(scope="module")
def sample(samples, place, configure):
    folder = samples / "nox-mem"
    truth = json.loads((folder / "truth.json").read_text())
    replay = {
        "candidates": str(folder / "candidates.csv"),
        "seed": truth["designation"]["seed"],
        "other_seeds": [each["seed"] for each in truth["summary"]["other_seeds"]],
        "levers": False,
    }
    sources, probes = [f"nox-mem:{folder}/memory.db"], {"without_agent": True}
    config = configure(place, sources, replay=replay, probes=probes)
    report = quick_run(config, Request(date(2026, 8, 17), AS_OF)).report
    # A copy, since one process cannot open a DuckDB file twice with different settings.
    copy = shutil.copy(config.home / "warehouse.duckdb", place)
    return truth, report, sql.connect(copy, read_only=True)


def test_every_brief_is_reproduced_and_the_counts_match(sample):
    _, report, _ = sample
    expected = {
        "replay.requests": 4729,
        "replay.reproduced": 4729,
        "replay.in_order": 4729,
        "replay.matched": 350,
        "replay.coverage_slots": 700,
        "replay.ceiling_states": 28,
        "replay.ceiling_without_probes": 22,
        "replay.saturation_dose": pytest.approx(4.951728, abs=1e-6),
    }
    assert {name: values(report)[name] for name in expected} == expected
    assert report["figures"]["replay.ceiling"]["basis"] == "exact"
    moved = {name: [row.get("moved") for row in rows] for name, rows in report["tables"].items()}
    assert moved["dose_response"] == [0, 15, 19, 25, 26, 28, 28, 28, 28]
    assert moved["ceiling_by_resolution"] == [28, 190, 280, 350]
    assert (moved["ceiling_by_draw"][:3], len(moved["ceiling_by_draw"])) == ([32, 31, 31], 1000)
    assert checks(report)["replay_controls"]["status"] == "pass"


def test_each_state_matches_id_by_id(sample):
    truth, _, db = sample
    ours = defaultdict(dict)
    for experiment, request_id, ids in db.execute("from replay_moves").fetchall():
        ours[experiment][request_id] = sorted(map(int, ids))

    def moves(by_state):
        return {state: sorted(ids) for state, ids in by_state.items() if ids}

    for dose in truth["doses"]:
        theirs = {state["brief_id"]: state["would_enter"][str(dose)] for state in truth["states"]}
        assert ours[f"dose {dose:g}"] == moves(theirs)
    for resolution, theirs in truth["summary"]["truncation"].items():
        assert ours[resolution] == moves(theirs["would_enter"])
    assert ours["without probes"] == moves(truth["summary"]["without_probes"]["would_enter"])


def test_replay_scores_as_dbt_does(sample):
    db = sample[2]
    traffic = Traffic(db, 1)
    corpus = traffic.corpus(traffic.briefs[0].snapshot_id)
    scores = Scorer(corpus, Policy().salience).at(corpus.matching([]), microseconds(AS_OF))
    in_dbt = db.execute("select salience from item_salience order by item_id::int").fetchall()
    assert scores.tolist() == pytest.approx([row[0] for row in in_dbt], abs=1e-12, rel=0)


def findings(db, policy=None, **settings):
    config = Config(policy=policy or {}, replay={"draws": 20} | settings)
    return step.findings(db, config, lambda _: None)


def test_holding_only_the_contenders_changes_no_figure(sample, samples):
    settings = {
        "candidates": samples / "nox-mem/candidates.csv",
        "states": 100,
        "max_requests": 400,
        "lever_requests": 200,
    }
    whole, sifted = (findings(sample[2], max_items=most, **settings) for most in (10**6, 5400))
    assert sifted.summary == whole.summary and whole.summary["reproduced"] == 400
    assert sifted.evidence == whole.evidence
    assert "only the last 200 of the week's 4,729" in whole.evidence["levers"].reason
    for name in whole.tables.keys() - {"tie_breaks", "replay_moves"}:
        assert sifted.tables[name] == whole.tables[name]
    # A shuffle is of the items held, so only the reversed order must come out the same.
    assert sifted.tables["tie_breaks"][0] == whole.tables["tie_breaks"][0]


def test_what_does_not_fit_is_not_measurable(sample):
    found = findings(sample[2], max_items=100)
    assert not found.summary and not found.tables
    for basis, reason in found.evidence.values():
        assert basis == "not_measurable" and "Raise replay.max_items" in reason

    # Rotating a pool that has no shortlist can bring up any item; serving its top cannot.
    top_k = {"preset": "top-k", "coverage": {"slots": 2}}
    config = Config(policy=top_k, replay={"max_items": 1500, "max_requests": 20})
    assert step.todays_model(sample[2], config).traffic.is_partial
    with pytest.raises(TooLarge):
        step.todays_model(sample[2], config, [{"main": {"rotation_penalty": 1}}])


def test_a_hopeless_gate_is_decided_on_a_sample_and_says_so(sample):
    found = findings(sample[2], {"salience": {"weights": {"importance": -1}}})
    assert (found.summary["states"], found.summary["reproduced"]) == (350, 0)
    assert 350 < found.summary["requests"] < 1100
    basis, reason = found.evidence["run"]
    assert basis == "estimate" and f"{found.summary['requests']:,} of the week's 4,729" in reason
    assert "none in a sample of the earlier ones" in found.evidence["bonus"].reason


@pytest.mark.parametrize(
    ("item", "status"),
    [
        (202995, "outside_shortlist"),
        (204227, "in_brief"),
        (208490, "in_brief"),
        (209498, "below_cut"),
    ],
)
def test_explain_agrees_with_the_systems_own_code(sample, samples, place, item, status):
    truth = sample[0]
    facts = explain(Config(home=place / "home"), str(item))
    with (samples / "nox-mem/salience.csv").open() as stream:
        scores = {int(row["id"]): float(row["salience"]) for row in csv.DictReader(stream)}
    assert sum(term["adds"] for term in facts["score"]["terms"]) == pytest.approx(scores[item])
    assert facts["score"]["rank"] == 1 + sum(x > scores[item] + 1e-9 for x in scores.values())
    assert facts["coverage"]["is_eligible"] == (item in truth["eligible_pool"]["ids"]["global"])

    latest = {state["agent"]: state for state in truth["states"]}
    by_score = {a: set(x["control_ids"]) - set(x["coverage_picks"]) for a, x in latest.items()}
    for pool in facts["cut"]["pools"]:
        last = int(pool["last_item_id"])
        assert (pool["status"] == "in_brief") == (item in by_score[pool["agent"]])
        assert last in by_score[pool["agent"]]
        assert pool["gap"] == pytest.approx(scores[last] - scores[item], abs=1e-9)
    assert status in {pool["status"] for pool in facts["cut"]["pools"]}


def test_each_group_designates_its_smallest_hash(write):
    file = write("c.csv", "group,id,severity\n" + "".join(f"{n % 2},{n},S2\n" for n in range(1, 7)))
    # By sha256sum, c0ffee|1 to c0ffee|6 begin 06, e1, be, 09, 14 and 5a.
    assert sorted(each.item_id for each in designate(read_candidates(file), "c0ffee")) == ["1", "4"]


def test_the_papers_designation(samples):
    published = json.loads((samples / "paper/designation.json").read_text())
    chosen = designate(read_candidates(samples / "paper/candidates.csv"), published["seed"])
    assert sorted(int(each.item_id) for each in chosen) == published["designados_ids"]


def test_power_says_what_a_dose_changes_and_when_its_items_age_out(sample, samples, place):
    truth, _, db = sample
    found = plan.make(load_config(place / "memcensus.yml"), db, plan.Asked([4], []))["replay"]
    moved = {x["w"]: x["states_moved"] for x in truth["summary"]["by_dose"] if x["w"]}
    assert {x["dose"]: x["moved"] for x in found["doses"]} == moved
    assert found["doses"][2]["briefs_a_week"] == pytest.approx(found["briefs_a_week"] * 25 / 350)
    with closing(
        sqlite3.connect(f"file:{samples}/nox-mem/memory.db?immutable=1", uri=True)
    ) as store:
        dated = dict(store.execute("select id, coalesce(source_date, created_at) from chunks"))
    ends = sorted(
        datetime.fromisoformat(dated[each]) + timedelta(days=30)
        for each in truth["designation"]["designated_ids"]
    )
    days = [str(each.date()) for each in ends if each >= AS_OF]
    assert (found["treated"]["items"], found["treated"]["in_pool"]) == (len(ends), len(days))
    leaving = [each["on"] for each in found["treated"]["leaving"].values()]
    assert leaving == [days[0], days[(len(days) - 1) // 2], days[-1]]
