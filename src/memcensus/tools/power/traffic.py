"""What the audited week says of the tasks to come, and what the outcomes so far say of theirs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memcensus.core.formatting import things
from memcensus.core.sql import Connection
from memcensus.warehouse import published
from memcensus.warehouse.evidence import Evidence

# The marts are views, and each is read several times.
_TABLES = """
    create or replace temp table power_selected as from task_selections;
    create or replace temp table power_outcomes as from task_outcomes
"""
_WEEK = """
    select
        system,
        week_start::date as week,
        (select count(distinct task) from power_selected) as tasks,
        (select count(distinct task) from power_selected semi join power_outcomes using (task))
            as joined,
        (select count(distinct task) from power_selected where session_id is null) as lone,
        (select count(*) from power_outcomes where outcome_at between week_start and window_end)
            as outcomes,
        (select list(distinct surface order by surface) from week_callers) as surfaces,
        (select names from outcome_summary) as names,
        (select max(holdout_rate) from power_selected) as rate,
        epoch(window_end - greatest(week_start, coalesce(
            (select min(observed_since) from surface_summary),
            (select min(outcome_at) from power_outcomes)
        ))) / 86400 as days
    from audit.run
"""
# A ratio's variance is the delta method's, over tasks, as in the audit.
_BASELINE = """
    with whole as (select sum(total) / nullif(sum(weight), 0) as mean from power_outcomes)
    select
        mean, avg(pow(total - mean * weight, 2)) / pow(avg(weight), 2), bool_and(is_yes_or_no),
        min(name), count(*)
    from power_outcomes, whole where mean is not null group by mean
"""
_ITEMS = "select item_id, count(*) from power_selected group by all order by 2 desc, 1"
_KINDS = """
    select kind, count(*) from power_selected join item_exposure using (item_id)
    where kind <> '(none)' group by all order by 2 desc, 1
"""


class Baseline(NamedTuple):
    """One task's outcome, with no treatment."""

    mean: float | None
    variance: float
    is_yes_or_no: bool
    name: str | None = None
    # How many tasks it was measured on.
    tasks: int = 0


@dataclass
class Traffic:
    """Counts are of the `days` that the log covers in the audited week."""

    system: str | None = None
    week: str | None = None
    days: float = 0
    tasks: int = 0
    outcome_share: float = 1
    # How often each was selected, once for a task and item. The most selected come first.
    items: dict[str, int] = field(default_factory=dict)
    kinds: dict[str, int] = field(default_factory=dict)
    baseline: Baseline | None = None
    # Of a holdout that is running.
    rate: float | None = None
    notes: list[str] = field(default_factory=list)


def read(db: Connection) -> Traffic:
    db.execute(_TABLES)
    (week,) = published.rows(db, _WEEK)
    found = Traffic(week["system"], str(week["week"]), week["days"], week["tasks"])
    found.items, found.kinds = (dict(db.execute(x).fetchall()) for x in (_ITEMS, _KINDS))
    found.baseline = next((Baseline(*row) for row in db.execute(_BASELINE).fetchall()), None)
    found.rate = week["rate"]
    if not week["surfaces"]:
        found.tasks = week["outcomes"]
    elif week["joined"]:
        found.outcome_share = week["joined"] / week["tasks"]
    elif found.tasks:
        found.notes.append("No task of this week has an outcome. This assumes that each will.")
    if week["names"] and not found.baseline:
        found.notes.append(
            "Outcomes are logged, but none is chosen or has a value. Set outcomes.name."
        )
    if week["lone"]:
        found.notes.append(
            f"{things(week['lone'], 'request')} had no session_id, and each counts as a task. If a "
            "task makes several requests, these figures are too hopeful."
        )
    basis = Evidence(db).weakest(f"{each}.requests" for each in week["surfaces"] or [])
    found.notes += filter(None, [basis.reason])
    return found
