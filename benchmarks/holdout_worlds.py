"""False verdicts, coverage and power of the shipped SQL, in simulated holdouts with weekly looks.

python -m benchmarks.holdout_worlds [WORLDS]
"""

import sys
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from memcensus.core.sql import Connection
from tests.support import experiments, models

WEEKS, ITEMS, PER_TASK = 26, 40, 3
_TO_SUMS = ("int_holdout_draws", "int_holdout_outcomes", "int_holdout_sums")
_FROM_SUMS = ("int_comparisons", "int_balance_tests", "int_effects")


@dataclass(frozen=True)
class Scenario:
    name: str
    outcome: str = "yes or no"
    design: str = "item"
    # The holdout's rate in the first and the second 13 weeks.
    rates: tuple[float, float] = (0.2, 0.2)
    weekly_tasks: int = 100
    first_items: int = 10
    # By the item's number. Where all memory is withheld at once, item 0 stands for it.
    effects: dict[int, float] = field(default_factory=dict)


NULL = (
    Scenario("yes or no, rate from 0.5 to 0.1", rates=(0.5, 0.1)),
    Scenario("yes in 2% of tasks", "rare"),
    Scenario("heavy-tailed cost", "heavy"),
    Scenario("ratio", "ratio"),
    Scenario("all memory at once", design="all"),
)
PLANTED = (
    Scenario(
        "items",
        weekly_tasks=1000,
        first_items=ITEMS,
        effects={1: 0.05, 2: -0.1, 3: 0.15, 4: -0.2},
    ),
    Scenario("all memory, 0.05", design="all", weekly_tasks=250, effects={0: 0.05}),
    Scenario("all memory, 0.1", design="all", weekly_tasks=250, effects={0: 0.1}),
)


def simulate(db: Connection, scenario: Scenario, seed: int) -> None:
    """Hard tasks do worse and draw item 0. Outcomes drift, a tenth are lost, the store grows."""
    random = np.random.default_rng([seed, *scenario.name.encode()])
    week = np.repeat(np.arange(WEEKS), scenario.weekly_tasks)
    task, size = np.arange(len(week)), len(week)
    is_hard = random.random(size) < 0.25
    stored = np.linspace(scenario.first_items, ITEMS, WEEKS)[week, None]
    order = random.random((size, ITEMS)) + (np.arange(ITEMS) >= stored)
    order[:, 0] = np.where(is_hard, -1, 2)
    item = np.argsort(order)[:, : PER_TASK + 1]
    rate = np.where(week < WEEKS // 2, *scenario.rates)[:, None]
    is_withheld = random.random(item.shape if scenario.design == "item" else (size, 1)) < rate
    # A task searches again, and finds one more item, only if its best result was withheld.
    is_selected = np.ones(item.shape, bool)
    is_selected[:, -1] = is_withheld[:, 0]
    columns = np.broadcast_arrays(task[:, None], item, is_withheld, rate, week[:, None])
    experiments.select(db, *(each[is_selected] for each in columns), design=scenario.design)

    effect = np.array([scenario.effects.get(each, 0) for each in range(ITEMS)])
    if scenario.design == "all":
        added = effect[0] * ~is_withheld[:, 0]
    else:
        added = (effect[item] * (is_selected & ~is_withheld)).sum(axis=1)
    chance = np.where(is_hard, 0.35, 0.6) + 0.1 * week / WEEKS + added
    tries = random.geometric(0.1, size)
    value = {
        "yes or no": random.random(size) < chance,
        "rare": random.random(size) < chance / 30,
        "heavy": random.lognormal(chance, 2.5),
        "ratio": random.binomial(tries, random.beta(4 * chance, 4 - 4 * chance)),
    }[scenario.outcome]
    is_known = random.random(size) < 0.9
    more = {"denominator": tries[is_known]} if scenario.outcome == "ratio" else {}
    experiments.finish(db, task[is_known], value[is_known].astype(float), **more)


def _steps(names: Iterable[str]) -> str:
    return ", ".join(f"{name} as materialized ({models.render(name)[0]})" for name in names)


def looks(db: Connection, scenario: Scenario, seeds: range) -> None:
    """Make the table `looks`, which is int_effects for each world and week.

    A world's rows go through the models once, to weekly sums. The later models run unchanged in a
    lateral join, which DuckDB turns into one query over all worlds and looks.
    """
    number = np.arange(ITEMS)
    experiments.add(db, "stg_item_changes", item_id=number, kind=number % 4)
    to_sums = f"with {_steps(_TO_SUMS)} select ? as world, * from int_holdout_sums"
    db.execute(f"create table sums as {to_sums}", [0])
    for seed in seeds:
        db.execute("truncate stg_holdouts; truncate int_outcomes")
        simulate(db, scenario, seed)
        db.execute(f"insert into sums {to_sums}", [seed])
    # These two give only the size of effect to forecast for, and the tests of a trial.
    models.build(db, "int_holdout_outcomes", "int_trial_arms")
    db.execute(f"""
        create table looks as
        select world, dense_rank() over (order by until) as look, judged.*
        from (select distinct world, week as until from sums) as times, lateral (
            with int_holdout_sums as materialized (
                select * exclude (world) from sums
                where sums.world = times.world and sums.week <= times.until
            ), {_steps(_FROM_SUMS)}
            from int_effects
        ) as judged
    """)


def measure(scenario: Scenario, seeds: range) -> dict[str, Any]:
    """Counts of worlds, and for each planted effect the worlds with its verdict at each look."""
    with closing(experiments.connect()) as db:
        looks(db, scenario, seeds)
        truth = " ".join(f"when '{item}' then {size}" for item, size in scenario.effects.items())
        db.execute(f"""
            create view judged as
            select *, case if(scope = 'all_memory', '0', subject) {truth} when '' then 0 else 0 end
                as truth
            from looks
            -- An average over planted effects is not one of them.
            where scope in ('item', 'all_memory') or {not scenario.effects}
        """)
        (counts,) = (
            db.sql("""
                select
                    count(distinct world) filter (verdict <> 'unknown' and truth = 0
                        or effect * truth < 0 and verdict <> 'unknown') as false_verdicts,
                    count(distinct world) filter (truth not between low and high) as missed,
                    count(distinct world) filter (reason like '%broken%') as alarms,
                    count(low) as intervals,
                    count(*) filter (truth not between low and high) as missed_intervals,
                from judged
            """)
            .to_arrow_table()
            .to_pylist()
        )
        power = db.sql("""
            select truth::double, look, count(*) filter (verdict = if(truth > 0, 'helps', 'hurts'))
            from judged where truth <> 0 group by all order by all
        """)
        return {**counts, "power": {(size, look): n for size, look, n in power.fetchall()}}


def main(worlds: int = 1000) -> None:
    for scenario in (*NULL, *PLANTED):
        count = worlds // (20 if scenario.effects else len(NULL))
        found = measure(scenario, range(count))
        power = found.pop("power")
        print(f"{scenario.name}: {count} worlds, {found}")
        for size in scenario.effects.values():
            shares = (f"week {x} {power[size, x] / count:.0%}" for x in (4, 8, 13, WEEKS))
            print(f"  effect {size} has its verdict in {', '.join(shares)}")
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
