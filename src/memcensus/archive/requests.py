"""The requests that staged serves belong to."""

from memcensus.archive.matching import Matcher
from memcensus.archive.tables import TABLES
from memcensus.core import sql

# Rows of one file with one id are one request, unless they are further apart than this.
LONGEST_SECONDS = 60
LONGEST_REQUEST = f"interval {LONGEST_SECONDS} second"
_ID = "part, surface, request_id, agent, user_id"
_SUMMARY = """
    min(scope) as scope, min(session_id) as session_id, min(id_origin) as id_origin,
    min(served_at) as requested_at, max(served_at) as ended_at, count(*) as slots,
    min(number) as first_number, bool_or(is_as_stored is null) as has_new,
    bool_and(is_as_stored) as is_as_stored
"""


def with_restarts(serves: str, request: str) -> str:
    """Number in `restart` the lists within each request. One begins where the ranks begin again."""
    return f"""(
        select * exclude (is_first), greatest(1, count(*) filter (where is_first) over (
            partition by {request}, channel order by served_at, number
        )) as restart
        from (
            select *,
                rank = min(rank) over (partition by {request}, channel)
                and coalesce(rank < lag(rank) over (
                    partition by {request}, channel order by served_at, number
                ), true)
                -- A line that was logged twice begins nothing.
                and 1 = row_number() over (
                    partition by {request}, served_at, item_id, rank order by number
                ) as is_first
            from {serves}
        )
    )"""


def _group(db: sql.Connection, serves: str) -> None:
    """Fill `grouped` with a row for each request that has serves."""
    db.execute(f"""
        create or replace temp table grouped as
        select {_ID}, {_SUMMARY},
            count(*) filter (where rank = 1) > 1 or ended_at - requested_at > {LONGEST_REQUEST}
                as may_be_several
        from {serves} group by {_ID}
    """)
    if not sql.count(db, "grouped where may_be_several"):
        return
    in_order = f"(partition by {_ID} order by served_at, number)"
    bursts = f"""(
        select *, count(*) filter (where is_late) over {in_order} as burst from (
            select *, served_at - lag(served_at) over {in_order} > {LONGEST_REQUEST} as is_late
            from {serves} where (part, request_id) in (select (part, request_id) from several)
        )
    )"""
    db.execute(f"""
        create or replace temp table several as from grouped where may_be_several;
        delete from grouped where (part, request_id) in (select (part, request_id) from several);
        insert into grouped select {_ID}, {_SUMMARY}, false
        from {with_restarts(bursts, f"{_ID}, burst")} group by {_ID}, burst, restart
    """)


def stage(matcher: Matcher, serves: str, given: str, *, has_held: bool) -> None:
    """Fill `calls` with every request of the parts, whether the source gave a row for it or not.

    The serves have just been matched. A request with serves `is_wanted` when the archive lacks
    some of them, or has them all and no request for them.
    """
    db, table = matcher.drafts.db, TABLES["requests"]
    state = "select *, null::boolean as is_as_stored from {}"
    if has_held:
        state = """
            select staged.*, if(held.number is null, null, coalesce(is_as_stored, false))
                as is_as_stored
            from {} as staged left join held using (number)
        """
    _group(db, f"({state.replace('{}', serves)})")
    is_near = f"""
        other.surface = grouped.surface and other.request_id = grouped.request_id
        and other.requested_at between grouped.requested_at - {LONGEST_REQUEST}
            and grouped.ended_at + {LONGEST_REQUEST}
    """
    is_missing = "false"
    if has_held:
        stored = matcher.pool(table, matcher.drafts.files(table))
        is_missing = f"is_as_stored and not exists (from {stored} as other where {is_near})"
    db.execute(f"""
        create or replace temp table calls as
        with described as (
            select grouped.first_number, min(other.agent) as agent, min(other.scope) as scope,
                bool_or(other.is_probe) as is_probe, min(other.purpose) as purpose
            from {given} as other join grouped on other.part = grouped.part and {is_near}
            group by all
        )
        select part, surface, request_id, coalesce(grouped.agent, described.agent) as agent,
            coalesce(grouped.scope, described.scope) as scope, id_origin, requested_at, ended_at,
            user_id, session_id, slots, is_probe, purpose,
            described.first_number is null as is_implied,
            has_new or ({is_missing}) as is_wanted, first_number
        from grouped left join described using (first_number)
        union all by name
        select part, surface, request_id, agent, scope, user_id, session_id, id_origin,
            requested_at, purpose,
            requested_at as ended_at, 0 as slots, bool_or(is_probe) as is_probe,
            false as is_implied, false as is_wanted, min(number) as first_number
        from {given} as other anti join grouped on other.part = grouped.part and {is_near}
        group by all
    """)
