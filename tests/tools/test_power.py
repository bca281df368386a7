"""The power command. tests/replay/test_published.py has its doses."""

import json
import random
from datetime import timedelta

import numpy as np
import pytest
from scipy.stats import norm

from memcensus.config import Config
from memcensus.tools.power import lines, plan
from tests.support import models
from tests.support.stores import at, write_lines

TASKS, RATE = 2100, 0.25


def planned(db=None, config=None, weeks=(1,), **flags):
    return plan.make(config or Config(), db, plan.Asked([*weeks], [], **flags))


def by_subject(found):
    return {x["subject"] or x["scope"]: x for x in found["holdouts"]}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """A week's holdout. Each task searches twice, and six in seven have an outcome."""
    folder, draw = tmp_path_factory.mktemp("power"), random.Random(0)
    serves, outcomes = [], []
    for task in range(TASKS):
        began = at() + timedelta(days=7) * task / TASKS
        selected = ["always", f"third{task % 3}"]
        withheld = [each for each in selected if draw.random() < RATE]
        kept = [each for each in selected if each not in withheld]
        shared = {"session_id": f"s{task}", "ts": str(began)}
        holdout = {"item_ids": kept, "withheld_ids": withheld, "holdout_rate": RATE}
        serves += [
            {"request_id": f"r{task}-{turn}", "surface": "search", **shared, **holdout}
            for turn in range(2)
        ]
        if task % 7:
            outcomes.append({**shared, "name": "success", "value": int(draw.random() < 0.7)})
    plain = {"surface": "search", "item_ids": ["always"]}
    serves += [
        {"request_id": "before", "session_id": "old", "ts": str(at(days=-1)), **plain},
        {"request_id": "again", "session_id": "old", "ts": str(at(days=1)), **plain},
        {"request_id": "probe", "ts": str(at(days=1)), "is_probe": True, **plain},
    ]
    write_lines(folder / "serves.jsonl", serves)
    write_lines(folder / "outcomes.jsonl", outcomes)
    (folder / "items.csv").write_text("id,kind\nalways,rule\nthird0,fact\nthird1,fact\nthird2,\n")
    db = models.extracted(
        folder, "items:items.csv", "serves:serves.jsonl", "outcomes:outcomes.jsonl"
    )
    marts = ("task_selections", "task_outcomes", "week_callers", "outcome_summary", "item_exposure")
    models.build(db, "int_effects", "concentration_evidence", "surface_summary", *marts)
    return db


def test_seventy_to_seventy_five_percent_takes_1251_tasks_an_arm():
    found = planned(baseline=0.7, effect=0.05, tasks_per_week=2 * 1251 / 6, weeks=[6])
    trial = found["trial"]
    assert (trial["treatment_units"], trial["control_units"], trial["weeks_needed"]) == (
        1251,
        1251,
        6,
    )
    assert trial["detectable"] == [pytest.approx(0.05, rel=1e-3)]


def test_a_fall_a_number_and_unequal_arms():
    def arms(**more):
        trial = planned(**more)["trial"]
        return trial["treatment_units"], trial["control_units"], trial["is_rise"]

    lower = Config.model_validate({"outcomes": {"better": "lower"}})
    assert (
        arms(baseline=0.75, effect=-0.05)
        == arms(baseline=0.75, config=lower)
        == (1251, 1251, False)
    )
    assert arms(baseline=0.98)[2] is False
    # 2 (1.96 + 0.8416)² / 0.1² an arm. With a fifth treated, 6.25 (1.96 + 0.8416)² / 0.1² in all.
    assert arms(sd=20) == (1570, 1570, True)
    fifth = Config.model_validate({"experiment": {"treatment_share": 0.2}})
    assert arms(sd=20, config=fifth) == (982, 3925, True)


def test_a_trial_of_the_planned_size_finds_the_effect_four_times_in_five():
    fifth = Config.model_validate({"experiment": {"treatment_share": 0.2}})
    trial = planned(baseline=0.1, effect=0.05, config=fifth)["trial"]
    sizes = np.array([trial["treatment_units"], trial["control_units"]])
    counts = np.random.default_rng(0).binomial(sizes, [0.15, 0.1], (20_000, 2))
    pooled = counts.sum(1) / sizes.sum()
    z = (counts / sizes) @ [1, -1] / np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())
    assert np.mean(z > 1.96) == pytest.approx(0.8, abs=0.02)


def test_too_few_tasks_show_nothing():
    found = planned(baseline=0.7, tasks_per_week=2, weeks=[1, 26])
    assert found["trial"]["detectable"][0] is None
    (whole,) = found["holdouts"]
    assert (whole["detectable"], whole["weeks_needed"]) == ([None, None], None)
    assert "over 520" in "".join(text for text, _ in lines.of(found))


@pytest.mark.slow
def test_traffic_is_the_weeks_new_tasks_with_what_they_selected(db):
    found = planned(db)
    assert (found["tasks_per_week"], found["rate"], found["notes"]) == (TASKS, RATE, [])
    assert found["outcome_share"] == 6 / 7
    assert (
        found["baseline"]["mean"] == db.execute("select avg(value) from int_outcomes").fetchone()[0]
    )
    thirds = dict.fromkeys(("third0", "third1", "third2"), 700)
    others = {"all_memory": 2100, "average_item": 4200, "rule": 2100, "fact": 1400, "always": 2100}
    assert {x: y["draws_a_week"] for x, y in by_subject(found).items()} == thirds | others
    assert by_subject(planned(db, tasks_per_week=21))["fact"]["draws_a_week"] == 14
    text = [text for text, _ in lines.of(found)]
    assert "Traffic: 2,100 tasks a week, 85.7% with an outcome." in text
    assert any(each.startswith("  Kind fact") for each in text)


@pytest.mark.slow
def test_it_foresees_the_audits_own_intervals_and_weeks(db):
    found = by_subject(planned(db))
    audited = db.sql("""
        select subject, scope, (e.high - e.low) / 2, sqrt(variance / information), weeks_needed
        from int_effects as e join int_comparisons using (scope, subject)
    """).fetchall()
    assert len(audited) == 7
    for subject, scope, half_width, error, weeks_left in audited:
        foreseen = found[subject or scope]
        # The audit's width follows the number really withheld, which for one item varies by 7%.
        assert foreseen["detectable"] == [
            pytest.approx(half_width + norm.ppf(0.8) * error, rel=0.1 if scope == "item" else 0.02)
        ]
        assert foreseen["weeks_needed"] == pytest.approx(1 + weeks_left, rel=0.08, abs=1)


@pytest.mark.fast
def test_it_needs_no_audit_if_it_is_given_a_baseline(command):
    assert "1,251 tasks an arm" in command("power", "--baseline", 0.7).stdout
    done = command("power", "--sd", 3, "--tasks-per-week", 500, "--weeks", 2, "--json")
    assert json.loads(done.stdout)["trial"]["detectable"] == [pytest.approx(0.5316, abs=1e-4)]
    assert command("power").returncode == 2
    assert command("power", "--baseline", 0.7, "--home", "missing").returncode == 2


@pytest.mark.fast
@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--baseline 70", "--baseline must be a share"),
        ("--baseline 0.7 --rate 10", "--rate must be a share"),
        ("--baseline 0.7 --effect 5", "write 5 points as 0.05"),
        ("--baseline 0.7 --effect 0", "--effect must be"),
        ("--sd nan", "--sd must be"),
        ("--sd 1 --tasks-per-week -3", "--tasks-per-week must be"),
        ("--sd 1 --dose 2", "--dose needs replay"),
    ],
)
def test_bad_flags_are_named(command, flags, says):
    done = command("power", *flags.split())
    assert done.returncode == 2 and says in done.stderr
