"""The statistics of holdouts and trials, on rows with a known answer."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from benchmarks import holdout_worlds
from tests.support import compiled, experiments, models
from tests.support.experiments import add, by, finish, select

TASKS = np.arange(2000)


@pytest.fixture
def db():
    with closing(experiments.connect()) as made:
        yield made


@pytest.fixture
def random():
    return np.random.default_rng(1)


def drawn(db, random, *items, rate=0.2, **more):
    """Every task selects each item. Gives which tasks kept each."""
    is_withheld = random.random((len(items), len(TASKS))) < rate
    select(db, TASKS, np.array(items)[:, None], is_withheld, rate, **more)
    return ~is_withheld


def effects(db):
    return by("item_id", "item_effects", db)


def verdicts(db):
    return {item: row["verdict"] for item, row in effects(db).items()}


def faults(db):
    return {x["test"] for x in models.rows("check_holdout_balanced", db) if x["faults"]}


def reason(db, evidence_id):
    return by("evidence_id", "experiment_evidence", db)[evidence_id]["reason"]


def configure(db, key, value):
    db.execute("delete from audit.settings where key = ?", [f"experiment.{key}"])
    db.execute("insert into audit.settings values (?, ?)", [f"experiment.{key}", value])


def macro(db, name, *arguments):
    return db.sql(f"select ({compiled.macro(name, *arguments)})::double").fetchall()[0][0]


@pytest.mark.parametrize(("better", "verdict"), [("higher", "helps"), ("lower", "hurts")])
def test_an_effect_is_a_difference_of_means_over_tasks(db, random, better, verdict):
    good, _ = kept = drawn(db, random, "good", "idle")
    # Each task selects them again, and that is no more evidence.
    select(db, TASKS, np.array([["good"], ["idle"]]), ~kept, request_id=TASKS + 10_000)
    value = random.normal(1e8 + 0.6 * good)
    finish(db, TASKS, value)
    db.execute("update audit.outcome set better = ?", [better])
    row = effects(db)["good"]
    assert (row["kept"], row["withheld"]) == (good.sum(), (~good).sum())
    assert row["effect"] == pytest.approx(value[good].mean() - value[~good].mean(), abs=1e-5)
    once = stats.ttest_ind(value[good], value[~good], equal_var=False).confidence_interval()
    assert 2 < (row["high"] - row["low"]) / (once.high - once.low) < 2.8
    assert (verdicts(db), faults(db)) == ({"good": verdict, "idle": "unknown"}, set())


def test_a_ratio_is_of_sums_over_a_tasks_requests(db, random):
    (kept,) = drawn(db, random, "a")
    tries = random.integers(0, 30, (2, len(TASKS)))
    wins = random.binomial(tries, 0.3 + 0.1 * kept)
    # The second request selected nothing, so only the log of requests knows its task.
    add(db, "stg_requests", request_id=TASKS + 10_000, session_id=TASKS)
    add(db, "int_outcomes", request_id=[TASKS, TASKS + 10_000], value=wins, denominator=tries)
    shares = [wins[:, arm].sum() / tries[:, arm].sum() for arm in (kept, ~kept)]
    assert effects(db)["a"]["effect"] == pytest.approx(shares[0] - shares[1])


def test_a_change_of_rate_beside_a_change_of_outcomes_is_no_effect(db, random):
    is_late = TASKS >= 1000
    rate = np.where(is_late, 0.1, 0.6)
    (kept,) = drawn(db, random, "a", rate=rate, week=is_late * 1)
    # The lower rate gives the item to long tasks that had gone without it.
    select(db, TASKS[:50], "a", False, 0.1, week=1)
    value = random.random(len(TASKS)) < np.where(is_late, 0.9, 0.1)
    finish(db, TASKS, value * 1.0)
    assert value[kept].mean() - value[~kept].mean() > 0.4
    assert abs(effects(db)["a"]["effect"]) < 0.08
    assert (verdicts(db), faults(db)) == ({"a": "unknown"}, set())


def test_a_kind_has_the_average_effect_of_its_items(db, random):
    kept = drawn(db, random, *"abcd")
    add(db, "stg_item_changes", item_id=[*"abcd"], kind=["tip", "tip", "rumour", "rumour"])
    finish(db, TASKS, random.normal([0.6, 0.2, -0.4, -0.4] @ kept))
    rows = by("kind", "memory_effects", db)
    assert {kind: (x["verdict"], x["tasks"]) for kind, x in rows.items()} == {
        "tip": ("helps", 2000),
        "rumour": ("hurts", 2000),
        None: ("unknown", 2000),
    }
    assert rows["tip"]["effect"] == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize("design", [{"design": "all"}, {}])
def test_withholding_all_memory_judges_no_item_or_kind(db, random, design):
    is_withheld = random.random(len(TASKS)) < 0.2
    select(db, TASKS, np.array([["a"], ["b"]]), is_withheld, **design)
    select(db, TASKS, "pinned", False, 0 if design else 0.2, **design)
    add(db, "stg_item_changes", item_id=["a", "b"], kind="tip")
    finish(db, TASKS, random.normal(0.5 * ~is_withheld))
    (row,) = models.rows("memory_effects", db)
    assert (row["scope"], row["verdict"], row["withheld"]) == (
        "all_memory",
        "helps",
        sum(is_withheld),
    )
    assert (effects(db), faults(db)) == ({}, set())


def test_an_exempt_item_is_neither_judged_nor_a_fault(db, random):
    drawn(db, random, "a", "b")
    select(db, TASKS, "declared", False, 0, design="item")
    select(db, TASKS, "undeclared", False)
    finish(db, TASKS, random.normal(size=len(TASKS)))
    exempt = {item for item, row in effects(db).items() if "exempt" in row["reason"]}
    assert (exempt, faults(db)) == ({"declared", "undeclared"}, set())


@pytest.mark.parametrize(
    ("withheld", "value", "has_interval"),
    [
        pytest.param(100, np.full(2000, 0.1), False, id="constant"),
        pytest.param(9, TASKS < 9, False, id="small arm"),
        pytest.param(20, TASKS % 20 == 0, True, id="one event"),
        pytest.param(20, (TASKS >= 20) & (TASKS % 10 == 0), True, id="no event in one arm"),
        pytest.param(20, np.where(TASKS, TASKS % 2, 1e9), True, id="one outlier"),
        pytest.param(20, np.where(TASKS, TASKS % 2, 1e200), False, id="overflow"),
    ],
)
def test_thin_evidence_gives_no_verdict(db, withheld, value, has_interval):
    select(db, TASKS, "a", TASKS < withheld, withheld / len(TASKS))  # noqa: SIM300
    finish(db, TASKS, value * 1.0)
    row = effects(db)["a"]
    assert (row["verdict"], row["low"] is not None) == ("unknown", has_interval)


def test_unknown_says_how_long_an_effect_would_take(db, random):
    """Four weeks give 80 of information each. The forecast is the first week that has enough."""
    week = TASKS // 500
    select(db, TASKS, "a", TASKS % 5 == 0, week=week)
    db.execute("update stg_holdouts set requested_at = requested_at - interval 12 hours")
    select(db, "last", "b", False, requested_at=experiments.noon(4) - np.timedelta64(721, "m"))
    finish(db, TASKS, TASKS % 2 * 1.0)
    row = effects(db)["a"]
    weeks, alpha = row["weeks_needed"], macro(db, "effect_alpha", "'item'", 1)
    then, before = (
        macro(db, "detectable_effect", 0.25, 80 * (x + 4), alpha) for x in (weeks, weeks - 1)
    )
    assert then <= 0.05 < before
    assert row["reason"] == f"An effect of 0.05 would show in about {weeks} more weeks."


BREAKS = {
    "share": "update stg_holdouts set holdout_rate = 0.1",
    "both_arms": """insert into stg_holdouts
        select * replace (not is_withheld as is_withheld) from stg_holdouts limit 1""",
    "missing": """delete from int_outcomes where value < 0 and session_id in (
        select session_id from stg_holdouts where is_withheld and item_id = 'b')""",
    "together": """update stg_holdouts set is_withheld = session_id::int % 5 = 0
        where session_id::int < 1000""",
    "trial_share": "update int_outcomes set arm = 'control' where session_id::int < 800",
    "trial_both_arms": """insert into int_outcomes (session_id, value, arm)
        values ('0', 1, 'control')""",
}


@pytest.mark.parametrize("fault", BREAKS)
def test_a_broken_experiment_gives_no_verdict_and_says_why(db, random, fault):
    good, _ = drawn(db, random, "good", "b")
    arm = np.where(TASKS % 2, "control", "treatment")
    finish(db, TASKS, random.normal(2 * good - TASKS % 2), arm=arm)
    db.execute(BREAKS[fault])
    assert faults(db) == {fault}
    for model in ("item_effects", "memory_effects", "trial_summary"):
        assert {(x["verdict"], x["effect"]) for x in models.rows(model, db)} == {("unknown", None)}
    assert "holdout_balanced fails" in reason(db, "trial")
    assert reason(db, "holdout") == reason(db, "trial")


def test_a_holdout_that_withholds_nothing_is_broken_until_it_starts_again(db, random):
    select(db, TASKS + 10_000, "a", False)
    db.execute("begin")
    assert faults(db) == {"share"}
    db.execute("rollback")
    (kept,) = drawn(db, random, "a", week=1)
    finish(db, TASKS, random.normal(kept))
    configure(db, "since", experiments.noon(1).astype("datetime64[s]").astype(int).item())
    assert (verdicts(db), faults(db)) == ({"a": "helps"}, set())


def trial(db, treated, controls, names=("treatment", "control")):
    arm = np.repeat(names, [len(treated), len(controls)])
    finish(db, np.arange(len(arm)), np.concatenate([treated, controls]) * 1.0, arm=arm)
    (row,) = models.rows("trial_summary", db)
    return row


def test_a_trial_of_numbers_has_scipys_welch_interval(db, random):
    treated, controls = random.normal(5, 3, 7), random.normal(0, 1, 90)
    configure(db, "treatment_share", 0.1)
    row = trial(db, treated, controls, ("new prompt", "control"))
    welch = stats.ttest_ind(treated, controls, equal_var=False).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(tuple(welch), rel=1e-4)
    assert row["verdict"] == "helps"


def test_a_trial_of_yes_or_no_combines_scipys_wilson_intervals(db):
    row = trial(db, np.zeros(20), np.arange(20) < 3)
    none, some = (stats.binomtest(x, 20).proportion_ci(method="wilson") for x in (0, 3))
    ends = (-0.15 - (some.high - 0.15), -0.15 + np.hypot(none.high, 0.15 - some.low))
    assert (row["low"], row["high"]) == pytest.approx(ends, abs=1e-6)
    # As statsmodels' confint_proportions_2indep(0, 20, 3, 20) gives them.
    assert ends == pytest.approx((-0.360419, 0.038396), abs=1e-6)


@pytest.mark.parametrize(
    "arms", [([2, 2, 2], [3, 4, 3]), ([1, 1], [0, 0]), ([9], [1, 2]), ([0, 1e200], [1, 2])]
)
def test_a_trial_with_no_spread_to_go_by_has_no_interval(db, arms):
    row = trial(db, *arms)
    assert (row["low"], row["verdict"]) == (None, "unknown") and row["effect"]


def test_a_trial_names_arms_that_it_cannot_tell_apart(db):
    assert trial(db, [1, 2], [3, 4], ("a", "b"))["effect"] is None
    assert reason(db, "trial").endswith("The outcomes have: a, b.")


def test_the_constants_are_scipys(db):
    for freedom in (1, 2, 3, 4.5, 14, 1e6):
        exact = stats.t.ppf(0.975, freedom)
        assert macro(db, "t_quantile", freedom) == pytest.approx(exact, rel=2e-3)
    # At the limit, the likelihood ratio under a normal prior on the effect is 1 / alpha.
    score = np.sqrt(macro(db, "chi_square_limit", 400, 0.01) * 400)
    prior = stats.norm(scale=0.2)
    ratio, _ = integrate.quad(lambda x: np.exp(x * score - x * x * 200) * prior.pdf(x), -1, 1)
    assert ratio == pytest.approx(100)


def test_the_comparisons_share_five_percent_however_many_come(db):
    alpha = compiled.macro("effect_alpha", "scope", "n")
    ((total,),) = db.sql(f"""
        select sum({alpha})
        from range(1, 100000) as counts (n),
            unnest(['item', 'kind', 'average_item', 'all_memory']) as scopes (scope)
        where n = 1 or scope in ('item', 'kind')
    """).fetchall()
    assert 0.0499 < total <= 0.05


@pytest.mark.slow
def test_few_simulated_worlds_with_no_effect_ever_get_a_verdict():
    found = holdout_worlds.measure(holdout_worlds.NULL[0], range(20))
    assert found["false_verdicts"] <= 1 and not found["alarms"] and found["intervals"] > 10_000


@pytest.mark.slow
def test_a_look_of_the_benchmark_is_an_audit_of_that_week(db):
    scenario = replace(holdout_worlds.PLANTED[0], weekly_tasks=200)
    with closing(experiments.connect()) as other:
        holdout_worlds.looks(other, scenario, range(2))
        columns = "scope, subject, kept, verdict, round(low, 6), round(high, 6)"
        look = other.sql(f"select {columns} from looks where world = 1 and look = 20").fetchall()
    holdout_worlds.simulate(db, scenario, 1)
    add(db, "stg_item_changes", item_id=np.arange(40), kind=np.arange(40) % 4)
    db.execute(f"delete from stg_holdouts where requested_at >= '{experiments.noon(20)}'")
    assert set(models.run("int_effects", db).select(columns).fetchall()) == set(look)
    assert len(look) == 45
