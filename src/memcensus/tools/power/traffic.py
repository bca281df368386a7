"""What the audited week says of the tasks to come, and what the outcomes so far say of theirs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memcensus.core.formatting import things
from memcensus.core.sql import Connection
from memcensus.warehouse import published
from memcensus.warehouse.evidence import Evidence

_TABLES = """
    create or replace temp table power_requests as
    select
        surface, request_id, requested_at, session_id,
        coalesce('task ' || session_id, 'request ' || request_id) as task
    from stg_requests;

    -- A task is drawn once, so one that began in an earlier week adds nothing.
    create or replace temp table power_selected as
    with requests as (
        select * from power_requests
        semi join (from int_week_requests where not is_probe) using (surface, request_id)
        anti join (
            select task from power_requests, audit.run where requested_at < week_start
        ) using (task)
    )
    select task, session_id, item_id from requests join int_week_serves using (surface, request_id)
    union
    select task, requests.session_id, item_id from requests join stg_holdouts using (request_id);

    create or replace temp table power_outcomes as
    select
        coalesce(named.task, 'task ' || session_id, 'request ' || request_id) as task,
        if(count(denominator) = 0, avg(value), sum(value)) as total,
        coalesce(sum(denominator), 1) as weight,
        bool_and(value in (0, 1) and denominator is null) as is_yes_or_no,
        min(name) as name,
        min(outcome_at) as outcome_at
    from int_outcomes
    left join (
        select request_id, min(task) as task from power_requests
        group by request_id having count(distinct task) = 1
    ) as named using (request_id)
    group by 1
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
        (select list(distinct surface order by surface) from int_week_requests) as surfaces,
        (select count(*) from int_outcome_names) as names,
        (select max(holdout_rate) from stg_holdouts where requested_at >= week_start
            and holdout_rate > 0 and holdout_rate < 1) as rate,
        epoch(window_end - greatest(week_start, coalesce(
            (select min(observed_since) from int_event_logs),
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
    select kind, count(*) from power_selected join int_live_items using (item_id)
    where kind is not null group by all order by 2 desc, 1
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
